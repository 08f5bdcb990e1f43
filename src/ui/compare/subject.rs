//! What can stand on one side of a comparison.

use crate::filters::interpolation::INTERPOLATION;
use crate::filters::{Stage, StageKind, mask};
use crate::recipe::{Owner, SourceError};
use crate::render::{Preview, Request};
use crate::ui::document::Document;
use crate::ui::live::Live;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Original,
    /// Or the stage that is shown in its place.
    Result,
    /// The same, as the CPU back end makes it.
    Cpu,
    /// Of a pair: 0 or 1.
    Frame(usize),
    /// What auto-tune has found.
    Tuned,
    /// What the step at this index hands on.
    After(usize),
    Stage(Owner, Stage),
    Snapshot(usize),
    /// The document's reference.
    File,
}

impl Subject {
    pub const USUAL: [Self; 2] = [Self::Original, Self::Result];

    pub fn all(document: &Document, live: &Live) -> Vec<Self> {
        let mut all = Self::USUAL.to_vec();
        all.extend((!live.reader.device.is_cpu()).then_some(Self::Cpu));
        all.extend(document.tuned.as_ref().map(|_| Self::Tuned));
        all.extend([0, 1].map(Self::Frame).into_iter().filter(|_| document.is_pair()));
        let of_pair = INTERPOLATION.stages.iter().filter(|_| document.is_pair());
        all.extend(of_pair.map(|stage| Self::Stage(Owner::Interpolation, *stage)));
        for (index, step) in document.history.current.steps.iter().enumerate() {
            if step.enabled && !step.is_crop() {
                let is_shown = |stage: &Stage| match mask::STAGES.contains(stage) {
                    true => mask::has_mask(&step.settings) && *stage != mask::OVERLAY,
                    false => stage.kind != StageKind::Integral,
                };
                all.push(Self::After(index));
                all.extend(
                    step.filter.about.all_stages().filter(is_shown).map(|stage| Self::Stage(Owner::Step(index), stage)),
                );
            }
        }
        all.extend((0..document.entry().map_or(0, |entry| entry.snapshots.len())).map(Self::Snapshot));
        all.extend(document.reference.as_ref().map(|_| Self::File));
        all
    }

    pub fn label(self, document: &Document) -> String {
        match self {
            Self::Original => "Original".into(),
            Self::Result => document.focus.stage.map_or("Result", |(_, stage)| stage.label).into(),
            Self::Cpu => "CPU result".into(),
            Self::Frame(index) => ["First frame", "Second frame"][index].into(),
            Self::Tuned => "Tuned".into(),
            Self::After(index) => {
                format!("After {}", document.history.current.title_of(Owner::Step(index)).to_lowercase())
            }
            Self::Stage(owner, stage) => {
                format!("{}: {}", document.history.current.title_of(owner), stage.label.to_lowercase())
            }
            Self::Snapshot(index) => document.snapshot(index).map(|snapshot| snapshot.name.clone()).unwrap_or_default(),
            Self::File => document.reference.as_ref().map(|reference| reference.name()).unwrap_or_default(),
        }
    }

    /// For those that the window's own worker makes.
    pub fn at_hand(self, live: &Live) -> Option<Preview> {
        let preview = &live.preview.as_ref()?.value;
        match self {
            Self::Original => Some(preview.of_original()),
            Self::Result => Some(preview.clone()),
            _ => None,
        }
    }

    /// Every side has the result's crop, so that the two line up. `result` is the document's request.
    pub fn request(self, result: &Request, document: &Document) -> Result<Request, SourceError> {
        let mut recipe =
            document.tuned.as_ref().filter(|_| self == Self::Tuned).unwrap_or(&document.history.current).clone();
        if let Some(snapshot) = if let Self::Snapshot(index) = self { document.snapshot(index) } else { None } {
            recipe.take_filters_from(&snapshot.recipe);
        }
        let mut request = document.request_with(&recipe).unwrap_or_else(|| result.clone());
        match self {
            Self::Result | Self::Cpu => request = result.clone(),
            Self::Original => request = result.of_original(),
            Self::After(index) => request.recipe.truncate(index + 1),
            Self::Stage(owner, stage) => request = request.of_stage(owner, stage),
            Self::Snapshot(_) | Self::Tuned => {}
            Self::Frame(index) => request.recipe = request.recipe.unfiltered().at_theta(index as f64),
            Self::File => {
                return document.reference.as_ref().map_or(Ok(request), |reference| result.of_reference(reference));
            }
        }
        Ok(request)
    }
}
