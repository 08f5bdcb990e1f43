//! Runs recipes. Preview, export and benchmark are all the same computation.

mod assemble;
mod comparer;
mod cpu_timer;
mod engine;
mod framing;
mod histogram;
mod legend;
mod mailbox;
mod pair;
mod part;
mod place;
mod preview;
mod standby;
mod timing;
mod worker;

pub use assemble::Form;
pub use comparer::{Compared, Comparer, Comparison, Operand};
pub use cpu_timer::{CpuTime, CpuTimer};
pub use engine::{Engine, Pass, Rendered};
pub use histogram::Histogram;
pub use legend::Legend;
pub use mailbox::Mailbox;
pub use part::Part;
pub use preview::{Layer, Preview};
pub use timing::{StepTime, Timings, figure_of};
pub use worker::{GRACE, NO_DRAFT_WITHIN, Outcome, Sight, Worker};

use std::sync::Arc;

use crate::compute;
use crate::filters::interpolation::INTERPOLATION;
use crate::filters::{SettingError, Stage, StageKind, closest};
use crate::media::{self, Cause};
use crate::pixels::{Colour, Depth, Framing, Light, Size};
use crate::recipe::{Asset, Owner, Recipe, Source, SourceError};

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
        matches!(
            self,
            Self::Compute(compute::Error::Cancelled)
                | Self::Source(SourceError::Media(media::Error { cause: Cause::Cancelled, .. }))
        )
    }

    /// Whether the CPU might do what the device could not.
    pub fn is_of_device(&self) -> bool {
        use compute::Error::{Build, GroupTooSmall, OpenCl, OutOfMemory};
        matches!(self, Self::Compute(OpenCl(_) | Build { .. } | GroupTooSmall(_) | OutOfMemory))
    }

    /// The cause without its advice, for when the CPU has taken over.
    pub fn fallback_note(&self, device: &str) -> String {
        let message = self.to_string();
        format!(
            "{device} could not go on ({}), so the CPU has taken over",
            message.split(';').next().unwrap_or_default()
        )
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
    pub fn plain(asset: Arc<Asset>) -> Self {
        Self { source: Source::Still(asset), recipe: Recipe::default(), stage: None }
    }

    /// Flows and integral images are of the whole source, as a crop would make their values wrong.
    pub fn framing(&self) -> Option<Framing> {
        let is_whole = self.stage.is_some_and(|stage| matches!(stage.kind, StageKind::Flow | StageKind::Integral));
        self.recipe.framing(self.source.size()).filter(|_| !is_whole)
    }

    /// The result's.
    pub fn size(&self) -> Size {
        self.framing().map_or(self.source.size(), |framing| framing.size)
    }

    /// Whether it is of a stage whose values are seen through a colour map.
    pub fn shows_field(&self) -> bool {
        self.stage.is_some_and(|stage| matches!(stage.kind, StageKind::Signed | StageKind::Flow))
    }

    /// A stage instead of the result, without the steps after its owner.
    pub fn of_stage(mut self, owner: Owner, stage: Stage) -> Self {
        match owner {
            Owner::Interpolation => self.recipe.steps.clear(),
            Owner::Step(index) => self.recipe.truncate(index + 1),
        }
        Self { stage: Some(stage), ..self }
    }

    /// What [`Preview::original`] shows: the source before any filter, or a pair's first frame if there is none.
    pub fn of_original(&self) -> Self {
        let has_steps = self.recipe.enabled_steps().next().is_some();
        let source = if has_steps { self.source.clone() } else { Source::Still(self.source.first().clone()) };
        let mut recipe = self.recipe.unfiltered();
        recipe.steps.retain(|_| self.framing().is_some());
        Self { source, recipe, stage: None }
    }

    /// A picture to compare this with. One of the source's size is cropped like the source.
    pub fn of_reference(&self, reference: &Arc<Asset>) -> std::result::Result<Self, SourceError> {
        let mut recipe = Recipe::default();
        let is_mirrored = self
            .framing()
            .is_some_and(|framing| framing.size == self.source.size() && framing != Framing::whole(framing.size));
        if is_mirrored && reference.size == self.size() {
            return Err(SourceError::AmbiguousFraming(reference.path.clone()));
        } else if reference.size != self.size() {
            reference.check_size("pictures that are compared", self.source.first())?;
            recipe = self.recipe.unfiltered();
        }
        Ok(Self { source: Source::Still(reference.clone()), recipe, stage: None })
    }

    /// Whether the two are compared as integer files would hold them: within 0..1.
    pub fn clips_beside(&self, other: &Self) -> bool {
        self.source.depth().max(other.source.depth()) < Depth::Float
    }

    /// What the result's values mean. A stage is drawn in plain sRGB.
    pub fn colour(&self) -> &Colour {
        const SRGB: &Colour = &Colour { profile: None, light: Light::Display };
        if self.stage.is_some() { SRGB } else { &self.source.first().colour }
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
        Err(format!(
            "there is no stage \"{name}\", as only some filters and a pair of frames have any; `lightbench filters` lists them"
        ))
    } else {
        Err(format!(
            "there is no stage \"{name}\" here; {}",
            closest(name, of_step.iter().chain(of_source).map(|stage| stage.name))
        ))
    }
}
