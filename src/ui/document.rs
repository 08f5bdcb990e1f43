//! What is open, and how the selected picture is being edited.

use super::entry::Entry;
use super::tools::{Brush, Tool};
use crate::filters::{Settings, Shape, Stage, StageKind, Step, Value, crop, mask};
use crate::recipe::{FileError, History, Recipe, Source};
use crate::render::Request;

/// Whose settings or stage something is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Owner {
    Interpolation,
    Step(usize),
}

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
            copied: None,
            problems: Vec::new(),
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entries.get(self.selected)
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn is_pair(&self) -> bool {
        self.entry().is_some_and(|entry| entry.source.is_pair())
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
                if old.has_files() { Entry::from_files(source) } else { (Entry::new(source), Vec::new()) };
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
    }

    /// Ends a step of undo, and saves the edits if they have changed.
    pub fn save(&mut self, is_left: bool) {
        self.history.settle();
        if let Some(entry) = self.entries.get_mut(self.selected) {
            self.problems.extend(entry.save(&self.history.current, is_left).err());
        }
    }

    /// A crop suits only its own picture, so it stays.
    pub fn paste_settings(&mut self) {
        let (Some(copied), own) = (&self.copied, &mut self.history.current) else { return };
        own.steps.retain(Step::is_crop);
        own.steps.extend(copied.steps.iter().filter(|step| !step.is_crop()).cloned());
        own.interpolation.clone_from(&copied.interpolation);
    }

    pub fn settings_mut(&mut self, owner: Owner) -> Option<&mut Settings> {
        let recipe = &mut self.history.current;
        match owner {
            Owner::Interpolation => Some(&mut recipe.interpolation),
            Owner::Step(index) => recipe.steps.get_mut(index).map(|step| &mut step.settings),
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

    fn request_for(&self, stage: Option<(Owner, Stage)>) -> Option<Request> {
        let mut recipe = self.history.current.clone();
        match stage {
            Some((Owner::Interpolation, _)) => recipe.steps.clear(),
            Some((Owner::Step(index), _)) => recipe.truncate(index + 1),
            None => {}
        }
        Some(Request { source: self.entry()?.source.clone(), recipe, stage: stage.map(|(_, stage)| stage) })
    }
}
