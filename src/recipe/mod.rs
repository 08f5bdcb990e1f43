//! What to make: a source, the filters to run on it, and their saved form.

mod file;
mod history;
mod source;

use std::path::Path;

pub use file::FileError;
pub use history::History;
pub use source::{Asset, Library, Source, SourceError};

use crate::filters::interpolation::INTERPOLATION;
use crate::filters::{Settings, Step};

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// Used when the source is a pair of frames.
    pub interpolation: Settings,
    pub steps: Vec<Step>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { interpolation: Settings::new(&INTERPOLATION), steps: Vec::new() }
    }
}

impl Recipe {
    pub fn enabled_steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.steps.iter().filter(|step| step.enabled)
    }

    /// Every file that a parameter names.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let settings = self.steps.iter().map(|step| &step.settings).chain([&self.interpolation]);
        settings.flat_map(Settings::files).map(|(.., path)| path)
    }
}
