//! The difference between two frames, as values or through a colour map.

use super::Frame;
use super::formula::{Formula, Real};
use crate::compute::{Backend, Planes, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColourMap {
    /// Of the channel that differs most: from black to yellow, or if signed from blue through black to red.
    #[default]
    Heat,
    /// The same in grey, with a signed zero in the middle.
    Grey,
    /// Each channel on its own.
    Channels,
}

const HEAT: &[[f32; 3]] = &[[0.0, 0.0, 0.0], [0.3, 0.07, 0.45], [0.75, 0.2, 0.32], [0.98, 0.56, 0.08], [1.0, 1.0, 0.7]];
const DIVERGING: &[[f32; 3]] =
    &[[0.7, 0.9, 1.0], [0.1, 0.42, 0.85], [0.0, 0.0, 0.0], [0.85, 0.25, 0.12], [1.0, 0.85, 0.6]];

/// The second frame less the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub is_signed: bool,
    pub gain: f32,
    pub map: ColourMap,
}

impl Difference {
    pub const USUAL: Self = Self { is_signed: false, gain: 8.0, map: ColourMap::Heat };

    /// The differences at which the map starts and ends.
    pub fn span(self) -> [f32; 2] {
        [if self.is_signed { -self.gain.recip() } else { 0.0 }, self.gain.recip()]
    }

    /// A plane for each colour. If `clips`, the frames are first limited to 0..1.
    pub fn values(self, on: &Backend, frames: [&Frame; 2], clips: bool) -> Result<Planes> {
        let formula = Formula::new(frames[0].size());
        let values = self.scaled(&formula, frames.map(|frame| &frame.colour), clips);
        formula.run(on, "difference", &values)
    }

    /// In sRGB. A difference in alpha shows in every channel.
    pub fn colours(self, on: &Backend, frames: [&Frame; 2], clips: bool) -> Result<Planes> {
        let formula = Formula::new(frames[0].size());
        let mut values = self.scaled(&formula, frames.map(|frame| &frame.colour), clips);
        if frames.iter().any(|frame| frame.alpha.is_some()) {
            let alpha =
                self.scaled(&formula, [&frames[0].alpha_or_opaque(on)?, &frames[1].alpha_or_opaque(on)?], clips);
            values.iter_mut().for_each(|value| *value = self.farther(*value, alpha[0]));
        }
        let position = |value| if self.is_signed { Real::clamp(value, -1.0, 1.0) * 0.5 + 0.5 } else { value.min(1.0) };
        let farthest = || position(values[1..].iter().fold(values[0], |far, value| self.farther(far, *value)));
        let colours = match self.map {
            ColourMap::Heat => along(if self.is_signed { DIVERGING } else { HEAT }, farthest()),
            ColourMap::Grey => [farthest(); 3],
            ColourMap::Channels => [0, 1, 2].map(|channel| position(values[channel % values.len()])),
        };
        formula.run(on, "difference_map", &colours)
    }

    fn scaled<'f>(self, formula: &'f Formula, planes: [&Planes; 2], clips: bool) -> Vec<Real<'f>> {
        let [first, second] = planes.map(|planes| formula.channels(planes));
        let value = |all: &[Real<'f>], channel: usize| match all[channel % all.len()] {
            value if clips => value.clamp(0.0, 1.0),
            value => value,
        };
        let each = (0..first.len().max(second.len())).map(|at| (value(&second, at) - value(&first, at)) * self.gain);
        each.map(|difference| if self.is_signed { difference } else { difference.max(0.0 - difference) }).collect()
    }

    /// The one that is farther from zero.
    fn farther<'f>(self, a: Real<'f>, b: Real<'f>) -> Real<'f> {
        if self.is_signed { a.max(b).mix(a.min(b), (a + b).is_below(0.0)) } else { a.max(b) }
    }
}

/// The colour at `position`, from 0 to 1, of evenly spaced stops.
fn along<'f>(stops: &[[f32; 3]], position: Real<'f>) -> [Real<'f>; 3] {
    let scaled = position * (stops.len() - 1) as f32;
    let shares = Vec::from_iter((1..stops.len()).map(|stop| (scaled - (stop - 1) as f32).clamp(0.0, 1.0)));
    [0, 1, 2].map(|channel| {
        let rises =
            stops.array_windows().zip(&shares).map(|([from, to], share)| *share * (to[channel] - from[channel]));
        rises.reduce(|sum, rise| sum + rise).expect("a map has two stops") + stops[0][channel]
    })
}
