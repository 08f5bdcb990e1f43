//! Changing an engine's device: to a GPU only for work that repays its start, and to the CPU when a device fails.

use std::time::Duration;

use super::{Engine, Request, Result};
use crate::compute::Backend;
use crate::filters::interpolation::{self, Method};

/// Loading a GPU's driver and kernels, and leaving them again, takes about this long.
const GPU_START: Duration = Duration::from_millis(400);
/// What one thread takes for a pixel at an effort of 1.
const NANOSECONDS_PER_PIXEL: f64 = 10.0;

#[derive(Default)]
pub(super) struct Standby {
    open_faster: Option<Box<dyn FnOnce() -> Option<Backend> + Send>>,
    may_fall_back: bool,
    failure: Option<String>,
}

impl Engine {
    /// Lets [`Engine::persist`] go on without the device.
    pub fn may_fall_back(mut self, is_allowed: bool) -> Self {
        self.standby.may_fall_back = is_allowed;
        self
    }

    /// `open` is called once [`Engine::expect`] is told of enough work.
    pub fn with_faster(mut self, open: impl FnOnce() -> Option<Backend> + Send + 'static) -> Self {
        self.standby.open_faster = Some(Box::new(open));
        self
    }

    /// Announces about `count` results like that of `request`. It goes by their settings and not by a
    /// clock, so that one command always runs on one device.
    pub fn expect(&mut self, request: &Request, count: usize) {
        let (size, recipe) = (request.source.size(), &request.recipe);
        let of_steps: f32 = recipe.enabled_steps().map(|step| (step.filter.effort)(&step.settings)).sum();
        let of_source =
            if request.source.is_pair() { interpolation::effort(Method::of(&recipe.interpolation)) } else { 0.0 };
        let nanoseconds = NANOSECONDS_PER_PIXEL * f64::from(of_steps + of_source) * size.area() as f64 * count as f64;
        let repays = nanoseconds / rayon::current_num_threads() as f64 > GPU_START.as_nanos() as f64;
        if let Some(faster) = self.standby.open_faster.take_if(|_| repays).and_then(|open| open()) {
            self.move_to(faster);
        }
    }

    /// Runs `work`, and again on the CPU if the device fails or has too little memory for any tile.
    pub fn persist<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        match work(self) {
            Err(error) if self.standby.may_fall_back && !self.on.is_cpu() && error.is_of_device() => {
                self.standby.failure = Some(error.fallback_note(&self.on.name()));
                self.move_to(Backend::cpu(None)?);
                work(self)
            }
            outcome => outcome,
        }
    }

    /// Why the work has moved to the CPU, if it has.
    pub fn failure(&self) -> Option<&str> {
        self.standby.failure.as_deref()
    }

    fn move_to(&mut self, on: Backend) {
        on.obey(self.on.cancel());
        let moved = Self::new(on, self.library().clone());
        self.standby = std::mem::replace(self, moved).standby;
    }
}
