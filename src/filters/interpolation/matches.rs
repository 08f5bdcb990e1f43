//! The methods `best` and `fast`: what is learnt once about a pair's flows, and a frame made from it.

use super::{Field, Flows};
use crate::compute::{Backend, Planes, Result};
use crate::ops::Frame;
use crate::ops::fuse::{self, fuse};
use crate::ops::halve::halve;
use crate::ops::land::land;
use crate::ops::mend::mend;
use crate::ops::paths::{VECTOR_PLANES, paths};
use crate::ops::predict::{self, Moment, lanczos_taps, predict};
use crate::ops::reliability::reliability;
use crate::ops::resample::{Gain, resample};

/// Beyond the longest vector.
pub const OVERLAP: usize = predict::OVERLAP + fuse::OVERLAP;
/// Whether the frames match at all is judged in cells of which there are at most this many to a side.
const WIDE_CELLS: usize = 6;

pub struct Matches {
    mended: [Planes; 2],
    /// From 0 where a pixel of the first frame is found in the second, to 1 where it is not.
    pub occlusion: Field,
    wide_mismatch: Planes,
    taps: Planes,
    gain: f32,
}

impl Matches {
    /// `vectors` are the forward and the backward flow, at the scale of `flows`.
    pub fn new(on: &Backend, flows: &Flows, vectors: [&Planes; 2]) -> Result<Self> {
        let judge =
            |from: usize| reliability(on, flows.grey(from), flows.grey(1 - from), vectors[from], vectors[1 - from]);
        let (forward, backward) = (judge(0)?, judge(1)?);
        let (mut wide, mut step) = (forward.mismatch.clone(), 1.0);
        while wide.size().longer_side() > WIDE_CELLS {
            (wide, step) = (halve(on, &wide, 1.0)?, step / 2.0);
        }
        Ok(Self {
            mended: [
                mend(on, vectors[0], &forward.scores, &backward.scores)?,
                mend(on, vectors[1], &backward.scores, &forward.scores)?,
            ],
            wide_mismatch: resample(on, &wide, forward.mismatch.size().whole(), step, Gain::NONE)?,
            occlusion: Field { planes: forward.mismatch, scale: flows.scale, vector_planes: 0 },
            taps: lanczos_taps(on)?,
            gain: flows.gain,
        })
    }

    /// Where each pixel of the frame at `theta` comes from.
    pub fn paths(&self, on: &Backend, theta: f32) -> Result<Field> {
        let mended = self.mended.each_ref();
        let planes = paths(on, &land(on, mended, theta)?, mended, &self.wide_mismatch, theta)?;
        Ok(Field { planes, scale: self.occlusion.scale, vector_planes: VECTOR_PLANES })
    }

    /// `paths` cover the same region as the frames.
    pub fn frame(&self, on: &Backend, frames: [&Frame; 2], paths: &Planes, theta: f32) -> Result<Frame> {
        let frame = fuse(
            on,
            &predict(on, frames, paths, &self.taps, Moment { theta, gain: self.gain })?,
            paths,
            frames[0].layout(),
            theta,
        )?;
        let is_unit_range = frames.iter().all(|frame| frame.colour.is_unit_range());
        Ok(Frame { colour: frame.colour.with_unit_range(is_unit_range), ..frame })
    }
}
