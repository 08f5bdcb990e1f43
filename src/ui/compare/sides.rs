//! The window's end of the comparer: what it has asked for, and what has come back.

use std::sync::Arc;

use super::{Comparing, Subject, View};
use crate::ops::errors::Errors;
use crate::render::{self, Compared, Comparer, Comparison, Layer, Legend, Operand};
use crate::ui::document::Document;
use crate::ui::live::{Live, Ticketed, next_ticket};
use crate::ui::tasks::{Message, Tasks};

pub struct Sides {
    comparer: Comparer,
    /// The subjects and the assets of the latest request. Tickets from `first_ticket` on are for these.
    about: ([Subject; 2], Vec<u64>),
    first_ticket: u64,
    submitted: Option<Ticketed<Comparison>>,
    pub latest: Option<Compared>,
    /// These two stay in view until newer ones come.
    pub difference: Option<(Arc<Layer>, Legend)>,
    errors: Option<Ticketed<Errors>>,
    pub problem: Option<String>,
    /// Why there are no figures, although both sides can be shown.
    pub remark: Option<String>,
}

impl Comparing {
    /// Has the sides and their figures made, unless that is done or under way.
    pub fn want(&mut self, document: &Document, live: &Live, tasks: &Tasks) -> render::Result<()> {
        let is_wanted = self.view != View::Result && live.problem.is_none() && document.focus.tool.is_none();
        let Some(result) = document.shown().filter(|_| is_wanted) else {
            self.sides.iter_mut().for_each(Sides::rest);
            return Ok(());
        };
        let sides = match &mut self.sides {
            Some(sides) => sides,
            none => none.insert(Sides::new(live, tasks)?),
        };
        let reference = document.reference.iter().filter(|_| self.subjects.contains(&Subject::File));
        let about = (self.subjects, reference.map(|asset| asset.id).chain(result.source.family()).collect());
        if sides.about != about {
            sides.forget();
            sides.about = about;
        }
        let requests = match self.subjects.map(|subject| subject.request(&result, document)) {
            [Ok(first), Ok(second)] => [first, second],
            [Err(error), _] | [_, Err(error)] => {
                sides.rest();
                sides.problem = Some(error.to_string());
                return Ok(());
            }
        };
        if live.preview.is_some() {
            let operand = |index: usize| {
                let (subject, request) = (self.subjects[index], requests[index].clone());
                subject
                    .at_hand(live)
                    .map_or(Operand::Wanted { request, on_cpu: subject == Subject::Cpu }, Operand::Ready)
            };
            sides.submit(Comparison {
                operands: [0, 1].map(operand),
                difference: (self.view == View::Difference).then_some(self.difference),
                clips: requests[0].clips_beside(&requests[1]),
                revision: live.reader.device.kernel_revision(),
            });
        }
        Ok(())
    }
}

impl Sides {
    fn new(live: &Live, tasks: &Tasks) -> render::Result<Self> {
        let tasks = tasks.clone();
        Ok(Self {
            comparer: Comparer::spawn(live.spare_engine()?, move |ticket, outcome| {
                tasks.send(Message::Compared(ticket, outcome.map(Box::new)))
            }),
            about: (Subject::USUAL, Vec::new()),
            first_ticket: next_ticket(),
            submitted: None,
            latest: None,
            difference: None,
            errors: None,
            problem: None,
            remark: None,
        })
    }

    pub fn receive(&mut self, ticket: u64, outcome: render::Result<Box<Compared>>) {
        match outcome {
            _ if ticket < self.first_ticket => {}
            Ok(compared) => {
                (self.problem, self.remark) = (None, compared.objection());
                self.difference =
                    compared.difference.clone().or(self.difference.take()).filter(|_| self.remark.is_none());
                let errors = compared.errors.map(|value| Ticketed { ticket, value });
                self.errors = errors.or(self.errors.take()).filter(|_| self.remark.is_none());
                self.latest = Some(*compared);
            }
            Err(error) => {
                (self.latest, self.difference, self.errors, self.problem) = (None, None, None, Some(error.to_string()))
            }
        }
    }

    /// The latest figures, and whether they are of what is on screen.
    pub fn errors(&self) -> Option<(Errors, bool)> {
        let is_current = |ticket| self.submitted.as_ref().is_some_and(|submitted| submitted.ticket == ticket);
        self.errors.as_ref().map(|errors| (errors.value, is_current(errors.ticket)))
    }

    fn submit(&mut self, comparison: Comparison) {
        if self.submitted.as_ref().is_none_or(|submitted| submitted.value != comparison) {
            let ticket = next_ticket();
            self.comparer.submit(ticket, Some(comparison.clone()));
            self.submitted = Some(Ticketed { ticket, value: comparison });
        }
    }

    fn rest(&mut self) {
        if self.submitted.is_some() {
            self.comparer.submit(next_ticket(), None);
        }
        self.forget();
    }

    fn forget(&mut self) {
        (self.submitted, self.latest, self.difference, self.errors, self.problem, self.remark) = Default::default();
        self.first_ticket = next_ticket();
    }
}
