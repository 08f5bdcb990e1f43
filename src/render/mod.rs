//! Runs recipes. Preview, export and benchmark are all the same computation.

mod assemble;
mod cpu_timer;
mod engine;
mod framing;
mod histogram;
mod mailbox;
mod pair;
mod place;
mod preview;
mod timing;
mod worker;

pub use assemble::Form;
pub use cpu_timer::{CpuTime, CpuTimer};
pub use engine::{Engine, Pass, Rendered};
pub use histogram::Histogram;
pub use preview::{Layer, Preview};
pub use timing::{StepTime, Timings};
pub use worker::{Outcome, Sight, Worker};

use crate::compute;
use crate::filters::interpolation::INTERPOLATION;
use crate::filters::{SettingError, Stage, StageKind, closest};
use crate::pixels::{Colour, Framing, Light, Size};
use crate::recipe::{Recipe, Source, SourceError};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Compute(#[from] compute::Error),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Setting(#[from] SettingError),
}

impl Error {
    pub fn is_cancellation(&self) -> bool {
        matches!(self, Self::Compute(compute::Error::Cancelled))
    }

    fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Compute(compute::Error::OutOfMemory))
    }
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub source: Source,
    pub recipe: Recipe,
    /// A stage of the last enabled step, or of the interpolation if there is none.
    pub stage: Option<Stage>,
}

impl Request {
    /// Flows and integral images are of the whole source, as a crop would make their values wrong.
    pub fn framing(&self) -> Option<Framing> {
        let is_whole = self.stage.is_some_and(|stage| matches!(stage.kind, StageKind::Flow | StageKind::Integral));
        self.recipe.framing(self.source.size()).filter(|_| !is_whole)
    }

    /// The result's.
    pub fn size(&self) -> Size {
        self.framing().map_or(self.source.size(), |framing| framing.size)
    }

    /// What the result's values mean. A stage is drawn in plain sRGB.
    pub fn colour(&self) -> &Colour {
        const SRGB: &Colour = &Colour { profile: None, light: Light::Display };
        if self.stage.is_some() { SRGB } else { &self.source.first().picture.colour }
    }
}

/// Finds the stage `name` in the last step or in a pair's interpolation, and drops the steps after it.
pub fn cut_at_stage(recipe: &mut Recipe, is_pair: bool, name: &str) -> std::result::Result<Stage, String> {
    recipe.truncate(recipe.steps.len());
    let last = recipe.enabled_steps().next_back();
    let of_step = &Vec::from_iter(last.into_iter().flat_map(|step| step.filter.about.all_stages()));
    let of_source = if is_pair { INTERPOLATION.stages } else { &[] };
    let named = |stages: &[Stage]| stages.iter().copied().find(|stage| stage.name == name);
    if let Some(stage) = named(of_step) {
        Ok(stage)
    } else if let Some(stage) = named(of_source) {
        recipe.steps.clear();
        Ok(stage)
    } else if of_step.is_empty() && of_source.is_empty() {
        Err(format!("there is no stage \"{name}\", as the last filter has none; `lightbench filters` lists them"))
    } else {
        Err(format!(
            "there is no stage \"{name}\" here; {}",
            closest(name, of_step.iter().chain(of_source).map(|stage| stage.name))
        ))
    }
}
