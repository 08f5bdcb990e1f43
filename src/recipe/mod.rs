//! What to make: a source, the filters to run on it, and their saved form.

mod asset;
mod clip;
mod file;
mod history;
mod sidecar;
mod source;

use std::path::Path;

pub use asset::{Asset, Place};
pub use clip::{Clip, Footage, Moment, Reader, Retiming, Shots};
pub use file::FileError;
pub use history::History;
pub use sidecar::Sidecar;
pub use source::{Library, Source, SourceError};

use crate::filters::clip::CLIP;
use crate::filters::interpolation::{INTERPOLATION, THETA};
use crate::filters::{Settings, Step, Value, crop};
use crate::pixels::{Framing, Size};

/// Whose settings or stage something is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Owner {
    Interpolation,
    Step(usize),
}

/// Settings that were put aside to come back to.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub name: String,
    pub recipe: Recipe,
}

/// All that is saved for a picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    pub recipe: Recipe,
    pub snapshots: Vec<Snapshot>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// Used when the source is a pair of frames.
    pub interpolation: Settings,
    /// Used when the source is a video or a sequence.
    pub clip: Settings,
    pub steps: Vec<Step>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { interpolation: Settings::new(&INTERPOLATION), clip: Settings::new(&CLIP), steps: Vec::new() }
    }
}

impl Recipe {
    pub fn enabled_steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.steps.iter().filter(|step| step.enabled)
    }

    pub fn settings(&self, owner: Owner) -> Option<&Settings> {
        match owner {
            Owner::Interpolation => Some(&self.interpolation),
            Owner::Step(index) => self.steps.get(index).map(|step| &step.settings),
        }
    }

    /// A filter's label, with a number if the stack has it more than once.
    pub fn title_of(&self, owner: Owner) -> String {
        let label = self.settings(owner).map_or("", |settings| settings.about.label);
        let count = |steps: &[Step]| steps.iter().filter(|step| step.filter.about.label == label).count();
        match owner {
            Owner::Step(index) if count(&self.steps) > 1 => format!("{label} {}", count(&self.steps[..=index])),
            _ => label.into(),
        }
    }

    pub fn settings_mut(&mut self, owner: Owner) -> Option<&mut Settings> {
        match owner {
            Owner::Interpolation => Some(&mut self.interpolation),
            Owner::Step(index) => self.steps.get_mut(index).map(|step| &mut step.settings),
        }
    }

    pub fn at_theta(&self, theta: f64) -> Self {
        let mut recipe = self.clone();
        recipe.interpolation.set(&THETA, Value::Number(theta));
        recipe
    }

    /// For a moment of a clip. Flow files suit only one pair, so they are left out.
    pub fn at(&self, moment: Moment) -> Self {
        let mut recipe = self.at_theta(moment.towards.map_or(0.0, |(_, theta)| theta));
        recipe
            .interpolation
            .iter_mut()
            .filter(|(_, value)| matches!(value, Value::File(_)))
            .for_each(|(_, value)| *value = Value::Unset);
        recipe
    }

    /// Whether a filter would flicker in a clip unless it knew the shots.
    pub fn needs_shots(&self) -> bool {
        self.enabled_steps().any(|step| step.filter.survey.as_ref().is_some_and(|survey| survey.is_steadied))
    }

    /// Its crops and its interpolation, without any other filter.
    pub fn unfiltered(&self) -> Self {
        Self { steps: self.enabled_steps().filter(|step| step.is_crop()).cloned().collect(), ..self.clone() }
    }

    /// Takes all but the crops from `other`, as a crop suits only its own picture.
    pub fn take_filters_from(&mut self, other: &Self) {
        self.steps.retain(Step::is_crop);
        self.steps.extend(other.steps.iter().filter(|step| !step.is_crop()).cloned());
        self.interpolation.clone_from(&other.interpolation);
    }

    /// What its crops make of a source, one after another, if it has any.
    pub fn framing(&self, source: Size) -> Option<Framing> {
        let mut crops = self.enabled_steps().filter(|step| step.is_crop()).peekable();
        crops.peek()?;
        Some(crops.fold(Framing::whole(source), |so_far, step| so_far.then(crop::framing(&step.settings, so_far.size))))
    }

    /// Leaves out the filters after the first `count` steps. Crops stay, and go to the front.
    pub fn truncate(&mut self, count: usize) {
        let later = self.steps.split_off(count.min(self.steps.len()));
        self.steps.extend(later.into_iter().filter(Step::is_crop));
        self.steps.sort_by_key(|step| !step.is_crop());
    }

    /// Every file that a parameter names.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let settings = self.steps.iter().map(|step| &step.settings).chain([&self.interpolation]);
        settings.flat_map(Settings::files).map(|(.., path)| path)
    }
}
