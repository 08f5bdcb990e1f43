//! Comparing any two pictures: which they are, how they are shown, and the tools that read both.

pub mod bar;
mod loupe;
mod profile;
mod sides;
mod subject;

pub use loupe::Loupe;
pub use profile::Profile;
pub use sides::Sides;
pub use subject::Subject;

use super::document::Document;
use super::live::Live;
use crate::export::Arrangement;
use crate::ops::difference::Difference;
use crate::render::Preview;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Result,
    Wipe,
    SideBySide,
    Flicker,
    Difference,
}

impl View {
    pub const ALL: [Self; 5] = [Self::Result, Self::Wipe, Self::SideBySide, Self::Flicker, Self::Difference];

    pub fn label(self) -> &'static str {
        match self {
            Self::Result => "Result",
            Self::Wipe => "Wipe",
            Self::SideBySide => "Side by side",
            Self::Flicker => "Flicker",
            Self::Difference => "Difference",
        }
    }
}

/// One side as it is drawn.
pub struct Side {
    pub label: String,
    /// Absent while it is being made.
    pub preview: Option<Preview>,
}

pub struct Comparing {
    pub view: View,
    pub subjects: [Subject; 2],
    pub difference: Difference,
    /// The share of the visible picture that the first side takes.
    pub wipe: f32,
    pub loupe: Option<Loupe>,
    pub profile: Option<Profile>,
    /// Absent in the plain view.
    pub sides: Option<Sides>,
}

impl Default for Comparing {
    fn default() -> Self {
        Self {
            view: View::default(),
            subjects: Subject::USUAL,
            difference: Difference::USUAL,
            wipe: 0.5,
            loupe: None,
            profile: None,
            sides: None,
        }
    }
}

impl Comparing {
    /// Puts `subject` on one side, and leaves the plain view.
    pub fn choose(&mut self, side: usize, subject: Subject) {
        self.subjects[side] = subject;
        if self.view == View::Result {
            self.view = View::Wipe;
        }
    }

    /// Moves the first side on through the original and the snapshots.
    pub fn step_through_snapshots(&mut self, steps: i8, document: &Document) {
        let count = document.entry().map_or(0, |entry| entry.snapshots.len()) as isize;
        let now = if let Subject::Snapshot(index) = self.subjects[0] { index as isize } else { count };
        let next = (now + isize::from(steps)).rem_euclid(count + 1);
        self.choose(0, if next == count { Subject::Original } else { Subject::Snapshot(next as usize) });
    }

    /// Those after it move up.
    pub fn forget_snapshot(&mut self, deleted: usize) {
        if self.subjects.contains(&Subject::Snapshot(deleted)) {
            self.subjects = Subject::USUAL;
        }
        for subject in &mut self.subjects {
            if let Subject::Snapshot(index) = subject {
                *index -= usize::from(*index > deleted);
            }
        }
    }

    pub fn drop_lost_subjects(&mut self, document: &Document, live: &Live) {
        let offered = Subject::all(document, live);
        let before = self.subjects;
        for (subject, usual) in self.subjects.iter_mut().zip(Subject::USUAL) {
            if !offered.contains(subject) {
                *subject = usual;
            }
        }
        if self.subjects != before && self.subjects[0] == self.subjects[1] {
            self.subjects = Subject::USUAL;
        }
    }

    pub fn labels(&self, document: &Document, live: &Live) -> [String; 2] {
        let subjects = self.subjects_in_view();
        subjects.map(|subject| match subject {
            Subject::Result if subjects.contains(&Subject::Cpu) => format!("{} result", live.side_name()),
            subject => subject.label(document),
        })
    }

    /// The original and the result come straight from the worker, so they never lag behind a slider.
    pub fn shown(&self, document: &Document, live: &Live) -> [Side; 2] {
        let (subjects, mut labels) = (self.subjects_in_view(), self.labels(document, live).into_iter());
        [0, 1].map(|index| {
            let made = || Some(self.sides.as_ref()?.latest.as_ref()?.sides[index].clone());
            Side { label: labels.next().unwrap_or_default(), preview: subjects[index].at_hand(live).or_else(made) }
        })
    }

    pub fn arrangement(&self) -> Arrangement {
        match self.view {
            View::Wipe => Arrangement::Wipe(self.wipe),
            View::Result | View::SideBySide => Arrangement::SideBySide,
            View::Flicker => Arrangement::Flicker,
            View::Difference => Arrangement::Difference(self.difference),
        }
    }

    pub fn subjects_in_view(&self) -> [Subject; 2] {
        if self.view == View::Result { Subject::USUAL } else { self.subjects }
    }
}
