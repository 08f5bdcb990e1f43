//! The guided filter: fits the source as a linear function of the guide in every window, then
//! averages the fits that cover each pixel.

mod banded;
mod cpu;

pub use super::window_means::LARGEST_RADIUS;
use super::window_means::WindowPass;
use crate::compute::{Backend, Planes, Result};
use crate::kernel_source;

/// Below this damping, the drift of plain `f32` running sums would show.
const LEAST_PLAIN_DAMPING: f32 = 2e-4;

#[derive(Clone, Copy, Debug)]
pub struct Guided {
    pub radius: usize,
    /// Added to the guide's variance. Edges with a smaller variance are smoothed away.
    pub damping: f32,
    /// How much of what was smoothed away is put back.
    pub detail: f32,
    pub least: f32,
    pub greatest: f32,
}

/// How many planes of each kind a run has.
#[derive(Clone, Copy)]
struct Model {
    guides: usize,
    channels: usize,
    /// The source is its own guide and needs no clamping, so its moments are the guide's.
    is_self: bool,
}

impl Model {
    fn inputs(self) -> usize {
        self.guides + if self.is_self { 0 } else { self.channels }
    }

    fn pairs(self) -> usize {
        self.guides * (self.guides + 1) / 2
    }

    fn moments(self) -> usize {
        self.guides + self.pairs() + (self.inputs() - self.guides) * (self.guides + 1)
    }

    fn coefficients(self) -> usize {
        self.channels + if self.is_self { self.pairs() } else { self.channels * self.guides }
    }
}

impl Guided {
    pub fn smoothing(radius: usize, damping: f32) -> Self {
        Self { radius, damping, detail: 0.0, least: f32::MIN, greatest: f32::MAX }
    }

    pub fn overlap(radius: usize) -> usize {
        2 * radius
    }

    pub fn run(self, on: &Backend, source: &Planes, guide: &Planes) -> Result<Planes> {
        let is_unit_range = source.is_unit_range() && guide.is_unit_range();
        let is_self = is_unit_range && source.is_same_as(guide);
        let model = Model { guides: guide.channels(), channels: source.channels(), is_self };
        let mut output = on.planes(source.size(), source.channels())?;
        match on {
            Backend::Cpu(cpu) => cpu::run(on, cpu, self, model, [source, guide], &mut output)?,
            Backend::OpenCl(cl) => {
                let coefficients = on.planes(source.size(), model.coefficients())?;
                let defines = |fit| {
                    [("FIT", fit), ("GUIDES", model.guides), ("CHANNELS", model.channels), ("SELF", is_self.into())]
                };
                let fit = WindowPass {
                    source: kernel_source!("guided", after "window_means"),
                    names: ["guided_fit_plain", "guided_fit_exact", "guided_fit_pieces"],
                    defines: &defines(1),
                    inputs: model.inputs(),
                    values: model.moments(),
                    radius: self.radius,
                    exact: !is_unit_range || self.damping < LEAST_PLAIN_DAMPING,
                    settings: [self.damping, 0.0, 0.0, 0.0],
                };
                fit.run(on, cl, [guide, source, source], &coefficients)?;
                let apply = WindowPass {
                    names: ["guided_apply_plain", "guided_apply_exact", "guided_apply_pieces"],
                    defines: &defines(0),
                    inputs: model.coefficients(),
                    values: model.coefficients(),
                    exact: !is_unit_range,
                    settings: [self.detail, self.least, self.greatest, 0.0],
                    ..fit
                };
                apply.run(on, cl, [guide, if self.detail == 0.0 { guide } else { source }, &coefficients], &output)?;
            }
        }
        Ok(output.with_unit_range(self.least >= 0.0 && self.greatest <= 1.0))
    }
}
