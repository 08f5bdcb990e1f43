//! How long each step of a recipe took.

use std::time::{Duration, Instant};

use super::Result;
use crate::compute::{Backend, Work};

#[derive(Clone, Debug)]
pub struct StepTime {
    pub label: &'static str,
    /// From submission to completion.
    pub wall: Duration,
    pub work: Vec<Work>,
}

impl StepTime {
    pub(super) fn measure<T>(on: &Backend, label: &'static str, run: impl FnOnce() -> Result<T>) -> Result<(T, Self)> {
        on.take_log()?;
        let start = Instant::now();
        let value = run()?;
        on.finish()?;
        Ok((value, Self { label, wall: start.elapsed(), work: on.take_log()? }))
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.wall += other.wall;
        other.work.iter().for_each(|work| work.clone().add_to(&mut self.work));
    }
}

/// A step whose result came from the cache has the time that it took when it ran.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// Bringing the inputs to the device. It is not part of the total.
    pub loading: Vec<Work>,
    /// Finding a pair's flow, which is done once for all values of theta.
    pub flow: Option<StepTime>,
    /// A pair's interpolation, and then each enabled filter.
    pub steps: Vec<StepTime>,
    /// The part of the steps' time that went into overviews. It is the same for a draft of any size.
    pub survey: Duration,
}

impl Timings {
    pub fn all(&self) -> impl Iterator<Item = &StepTime> {
        self.flow.iter().chain(&self.steps)
    }

    pub fn total(&self) -> Duration {
        self.all().map(|step| step.wall).sum()
    }

    /// Without finding a pair's flow.
    pub fn of_steps(&self) -> Duration {
        self.steps.iter().map(|step| step.wall).sum()
    }

    /// Every kernel and transfer of the steps, summed by name.
    pub fn work(&self) -> Vec<Work> {
        let mut all = Vec::new();
        self.all().flat_map(|step| &step.work).for_each(|work| work.clone().add_to(&mut all));
        all
    }

    /// Adds the times of another tile of the same request.
    pub(super) fn add_tile(&mut self, tile: &Self) {
        tile.loading.iter().for_each(|work| work.clone().add_to(&mut self.loading));
        self.flow.clone_from(&tile.flow);
        if self.steps.is_empty() {
            self.steps.clone_from(&tile.steps);
        } else {
            self.steps.iter_mut().zip(&tile.steps).for_each(|(sum, step)| sum.add(step));
        }
    }
}

/// Three significant digits, with the unit.
pub fn figure_of(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        milliseconds @ ..9.995 => format!("{milliseconds:.2} ms"),
        milliseconds @ ..99.95 => format!("{milliseconds:.1} ms"),
        milliseconds @ ..999.5 => format!("{milliseconds:.0} ms"),
        milliseconds => format!("{:.2} s", milliseconds / 1e3),
    }
}
