//! What is open, and how the selected picture is being edited.

use std::sync::Arc;

use super::entry::Entry;
use super::tools::{Brush, Tool};
use crate::filters::{Shape, Stage, StageKind, Value, crop, mask};
use crate::recipe::{Asset, Clip, FileError, History, Owner, Recipe, Snapshot, Source};
use crate::render::Request;

/// What the user is looking at and pointing with. It is no part of the edits.
#[derive(Default)]
pub struct Focus {
    /// The stage that is shown instead of the result.
    pub stage: Option<(Owner, Stage)>,
    /// Whether a flow is drawn as arrows instead of as colours.
    pub as_arrows: bool,
    pub tool: Option<Tool>,
    pub brush: Brush,
    /// For the interpolation's card, and for each step's.
    pub is_collapsed: (bool, Vec<bool>),
}

impl Focus {
    pub fn shows_flow(&self) -> bool {
        self.stage.is_some_and(|(_, stage)| stage.kind == StageKind::Flow)
    }

    pub fn put_down_tool(&mut self) {
        self.tool = None;
        self.stage.take_if(|(_, stage)| *stage == mask::OVERLAY);
    }
}

pub struct Document {
    pub entries: Vec<Entry>,
    selected: usize,
    /// The selected entry's.
    pub history: History<Recipe>,
    pub focus: Focus,
    /// The file that the selected picture is compared with and tuned against, in its colour.
    pub reference: Option<Arc<Asset>>,
    /// The latest, with the index that it had.
    pub deleted_snapshot: Option<(usize, Snapshot)>,
    /// The settings that auto-tune has found, until they are accepted.
    pub tuned: Option<Recipe>,
    /// Settings on their way to another picture.
    pub copied: Option<Recipe>,
    /// With saved edits, and not yet told to the user.
    pub problems: Vec<FileError>,
}

impl Document {
    pub fn new(recipe: Recipe) -> Self {
        Self {
            entries: Vec::new(),
            selected: 0,
            history: History::new(recipe),
            focus: Focus::default(),
            reference: None,
            deleted_snapshot: None,
            tuned: None,
            copied: None,
            problems: Vec::new(),
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entries.get(self.selected)
    }

    pub fn entry_mut(&mut self) -> Option<&mut Entry> {
        self.entries.get_mut(self.selected)
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn is_pair(&self) -> bool {
        self.entry().is_some_and(|entry| entry.poster.is_pair())
    }

    pub fn select(&mut self, index: usize) {
        if index != self.selected {
            self.rearrange(|_, _| index);
        }
    }

    /// Selects the first of them. The sample makes way, and so does an earlier entry of the same files.
    /// Into an empty window, they take the filters that are there.
    pub fn add(&mut self, mut entries: Vec<Entry>) {
        if self.entries.is_empty() {
            entries.iter_mut().for_each(|entry| entry.start_with(&self.history.current));
        }
        if !entries.is_empty() {
            self.rearrange(|all, _| {
                all.retain(|old| !old.is_sample && !entries.iter().any(|new| new.is_of_same_files(old)));
                let first = all.len();
                all.extend(entries);
                first
            });
        }
    }

    /// Puts `sources` in the place of the selected entry. Those without edits of their own take its edits.
    pub fn replace(&mut self, sources: impl FnOnce(&Source) -> Vec<Source>) {
        self.save(true);
        let Some(old) = self.entries.get(self.selected) else { return };
        let mut entries = Vec::new();
        for source in sources(&old.source) {
            let (mut entry, problems) =
                if old.has_files() { Entry::from_files(source, None) } else { (Entry::new(source), Vec::new()) };
            if !entry.has_restored_edits {
                entry.start_with(&self.history.current);
            }
            // Two entries of one file would overwrite each other's edits.
            let is_open = |(index, other): (usize, &Entry)| index != self.selected && other.is_of_same_files(&entry);
            if !self.entries.iter().enumerate().any(is_open) {
                entries.push(entry);
            }
            self.problems.extend(problems);
        }
        self.rearrange(|all, selected| {
            all.splice(selected..=selected, entries);
            selected.min(all.len().saturating_sub(1))
        });
    }

    /// `change` is given the selected index and returns the new one. Each entry keeps its edits.
    fn rearrange(&mut self, change: impl FnOnce(&mut Vec<Entry>, usize) -> usize) {
        self.save(true);
        let left = std::mem::replace(&mut self.history, History::new(Recipe::default()));
        if let Some(entry) = self.entries.get_mut(self.selected) {
            entry.history = left;
        }
        self.selected = change(&mut self.entries, self.selected);
        if let Some(entry) = self.entries.get_mut(self.selected) {
            std::mem::swap(&mut self.history, &mut entry.history);
        }
        self.focus.put_down_tool();
        self.focus.is_collapsed.1.clear();
        (self.reference, self.deleted_snapshot, self.tuned) = Default::default();
    }

    /// Ends a step of undo, and saves the edits if they have changed.
    pub fn save(&mut self, is_left: bool) {
        self.history.settle();
        if let Some(entry) = self.entries.get_mut(self.selected) {
            self.problems.extend(entry.save(&self.history.current, is_left).err());
        }
    }

    pub fn paste_settings(&mut self) {
        self.copied.iter().for_each(|copied| self.history.current.take_filters_from(copied));
    }

    pub fn snapshot(&self, index: usize) -> Option<&Snapshot> {
        self.entry()?.snapshots.get(index)
    }

    pub fn take_snapshot(&mut self) {
        let recipe = self.history.current.clone();
        let Some(Entry { snapshots, .. }) = self.entry_mut() else { return };
        let mut names = (snapshots.len() + 1..).map(|number| format!("Snapshot {number}"));
        let name = names.find(|name| snapshots.iter().all(|snapshot| snapshot.name != *name)).unwrap_or_default();
        snapshots.push(Snapshot { name, recipe });
    }

    pub fn delete_snapshot(&mut self, index: usize) {
        let entry = self.entry_mut().filter(|entry| index < entry.snapshots.len());
        self.deleted_snapshot = entry.map(|entry| (index, entry.snapshots.remove(index)));
    }

    pub fn bring_back_snapshot(&mut self) {
        if let Some(((index, snapshot), entry)) = self.deleted_snapshot.take().zip(self.entry_mut()) {
            entry.snapshots.insert(index.min(entry.snapshots.len()), snapshot);
        }
    }

    /// Lets go of a stage or a tool that an edit has taken away.
    pub fn drop_lost_focus(&mut self) {
        let (is_pair, steps) = (self.is_pair(), &self.history.current.steps);
        let settings = |index: usize| steps.get(index).filter(|step| step.enabled).map(|step| &step.settings);
        self.focus.stage.take_if(|(owner, stage)| match owner {
            Owner::Interpolation => !is_pair,
            Owner::Step(index) => !settings(*index).is_some_and(|settings| {
                settings.about.stages.contains(stage) || mask::has_mask(settings) && mask::STAGES.contains(stage)
            }),
        });
        self.focus.tool.take_if(|tool| {
            !settings(tool.step)
                .is_some_and(|settings| settings.in_use().any(|(param, _)| param.name == tool.param.name))
        });
    }

    /// What an export makes: the result, or the stage in view. The overlay is only an aid.
    pub fn request(&self) -> Option<Request> {
        self.request_for(self.focus.stage.filter(|(_, stage)| *stage != mask::OVERLAY))
    }

    /// What the screen should show. A tool may need the picture as it is before its own step.
    pub fn shown(&self) -> Option<Request> {
        let Some(tool) = self.focus.tool.filter(|tool| matches!(tool.shape(), Shape::Colour | Shape::Box)) else {
            return self.request_for(self.focus.stage);
        };
        let mut request = self.request_for(None)?;
        let steps = &mut request.recipe.steps;
        if tool.shape() == Shape::Colour {
            request.recipe.truncate(tool.step);
        } else {
            steps[tool.step].settings.set(&crop::BOX, Value::Unset);
            steps[tool.step].settings.set(&crop::ASPECT, crop::ASPECT.default_value());
            steps[tool.step + 1..].iter_mut().for_each(|later| later.enabled &= !later.is_crop());
        }
        Some(request)
    }

    /// For the selected picture, or the moment of a clip that is shown.
    pub fn request_with(&self, recipe: &Recipe) -> Option<Request> {
        let entry = self.entry()?;
        let recipe = entry.reel.as_ref().map_or_else(|| recipe.clone(), |reel| recipe.at(reel.shown));
        Some(Request { source: entry.source.clone(), recipe, stage: None })
    }

    pub fn clip(&self) -> Option<&Arc<Clip>> {
        self.entry()?.clip()
    }

    fn request_for(&self, stage: Option<(Owner, Stage)>) -> Option<Request> {
        let request = self.request_with(&self.history.current)?;
        Some(match stage {
            Some((owner, stage)) => request.of_stage(owner, stage),
            None => request,
        })
    }
}
