//! The thread that makes the two sides of a comparison, their difference and their figures.

use std::sync::Arc;

use super::worker::GRACE;
use super::{Engine, Layer, Legend, Mailbox, Pass, Preview, Request, Result};
use crate::compute::{Backend, Cancel};
use crate::ops::Frame;
use crate::ops::difference::Difference;
use crate::ops::errors::Errors;

#[derive(Clone)]
pub enum Operand {
    Ready(Preview),
    Wanted { request: Request, on_cpu: bool },
}

impl PartialEq for Operand {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Ready(own), Self::Ready(other)) => Arc::ptr_eq(&own.result, &other.result),
            (Self::Wanted { request, on_cpu }, Self::Wanted { request: other, on_cpu: other_on_cpu }) => {
                (request, on_cpu) == (other, other_on_cpu)
            }
            _ => false,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Comparison {
    pub operands: [Operand; 2],
    pub difference: Option<Difference>,
    /// Whether pictures are limited to 0..1 first, as an integer file would limit them.
    pub clips: bool,
    /// [`Backend::kernel_revision`], as results of other kernels are other results.
    pub revision: u64,
}

#[derive(Clone)]
pub struct Compared {
    pub sides: [Preview; 2],
    /// These two are absent where the sides do not line up, and the figures for drafts.
    pub difference: Option<(Arc<Layer>, Legend)>,
    pub errors: Option<Errors>,
}

impl Compared {
    /// Why the sides cannot be subtracted, if they cannot.
    pub fn objection(&self) -> Option<String> {
        let [first, second] = &self.sides;
        let kind = |side: &Preview| match side.values.as_ref().map(|values| values.frame().colour.channels()) {
            None => "a picture",
            Some(1) => "signed values",
            Some(_) => "a flow",
        };
        if first.size != second.size {
            Some(format!("One side is {} and the other {}.", first.size, second.size))
        } else {
            (kind(first) != kind(second)).then(|| {
                format!("One side is {} and the other {}, so they cannot be subtracted.", kind(first), kind(second))
            })
        }
    }
}

pub struct Comparer {
    mailbox: Mailbox<(u64, Option<Comparison>)>,
}

impl Comparer {
    /// A comparison may be delivered twice: first without its figures.
    pub fn spawn(engine: Engine, deliver: impl Fn(u64, Result<Compared>) + Send + 'static) -> Self {
        let mut state = State { engine, sides: [None, None], measured: None };
        let mailbox = Mailbox::spawn(move |(ticket, comparison): (u64, Option<Comparison>), cancel: Cancel, _| {
            let Some(comparison) = comparison else { return state.clear() };
            match state.serve(&comparison, &cancel.after_grace(GRACE), &|compared| deliver(ticket, Ok(compared))) {
                Err(error) if !error.is_cancellation() => deliver(ticket, Err(error)),
                _ => {}
            }
        });
        Self { mailbox }
    }

    /// With `None`, it lets go of what it holds.
    pub fn submit(&mut self, ticket: u64, comparison: Option<Comparison>) {
        self.mailbox.post((ticket, comparison));
    }
}

struct State {
    engine: Engine,
    /// For a side that is rendered here: its own engine, so that neither spoils the other's cache.
    sides: [Option<(Engine, bool)>; 2],
    measured: Option<(Comparison, Option<Errors>, [Preview; 2])>,
}

impl State {
    fn clear(&mut self) {
        (self.sides, self.measured) = Default::default();
    }

    fn serve(&mut self, comparison: &Comparison, cancel: &Cancel, deliver: &dyn Fn(Compared)) -> Result<()> {
        self.engine.on.obey(cancel.clone());
        self.measured.take_if(|(known, ..)| known.revision != comparison.revision);
        let sides = [self.side(0, comparison, cancel)?, self.side(1, comparison, cancel)?];
        let known = self.measured.take().filter(|(known, ..)| known.operands == comparison.operands);
        let mut compared = Compared { sides, difference: None, errors: known.and_then(|(_, errors, _)| errors) };
        self.measured = Some((comparison.clone(), compared.errors, compared.sides.clone()));
        let layers = compared.sides.each_ref().map(|side| side.values.as_ref().unwrap_or(&side.result).clone());
        if compared.objection().is_some() || !layers[0].lines_up_with(&layers[1]) {
            deliver(compared);
            return Ok(());
        }
        let frames = layers.each_ref().map(|layer| layer.frame());
        let clips = comparison.clips && compared.sides[0].values.is_none();
        if let Some(difference) = comparison.difference {
            compared.difference = Some(self.engine.with_both(frames, |on, frames| {
                let colours = Frame::opaque(difference.colours(on, frames, clips)?);
                Ok((layers[0].with_frame(on, colours)?, Legend::of_difference(on, difference)?))
            })?);
        }
        deliver(compared.clone());
        if compared.errors.is_none() && compared.sides.iter().all(|side| side.draft_of.is_none()) {
            compared.errors = Some(self.engine.errors(frames, clips)?);
            self.measured.iter_mut().for_each(|(_, errors, _)| *errors = compared.errors);
            deliver(compared);
        }
        Ok(())
    }

    fn side(&mut self, index: usize, comparison: &Comparison, cancel: &Cancel) -> Result<Preview> {
        let (operand, slot) = (&comparison.operands[index], &mut self.sides[index]);
        let (request, on_cpu) = match operand {
            Operand::Wanted { request, on_cpu } => (request, *on_cpu),
            Operand::Ready(preview) => {
                *slot = None;
                return Ok(preview.clone());
            }
        };
        let earlier = self.measured.iter().flat_map(|(known, _, previews)| known.operands.iter().zip(previews));
        if let Some((_, preview)) = earlier.clone().find(|(known, _)| *known == operand) {
            return Ok(preview.clone());
        }
        let engine = match slot.take().filter(|(_, is_cpu)| *is_cpu == on_cpu) {
            Some((engine, _)) => engine,
            None if on_cpu => Engine::new(Backend::cpu(None)?, self.engine.library().clone()),
            None => self.engine.sibling()?,
        };
        let (engine, _) = slot.insert((engine, on_cpu));
        engine.on.obey(cancel.clone());
        engine.preview(request, Pass::Whole, earlier.map(|(_, preview)| preview.clone()).collect())
    }
}
