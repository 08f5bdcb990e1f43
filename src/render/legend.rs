//! What the colours of a map stand for.

use super::Result;
use crate::compute::{self, Backend, Planes};
use crate::ops::Frame;
use crate::ops::colour_map::colour_map;
use crate::ops::difference::Difference;
use crate::ops::samples::{pack, unpack};
use crate::pixels::{Depth, Picture, Size};

const SIZE: Size = Size::new(65, 1);
/// A signed stage has no end, so its legend stops at this many times its half saturation.
const SIGNED_REACH: f32 = 4.0;

#[derive(Clone, Debug)]
pub struct Legend {
    /// The values at its two ends.
    pub span: [f32; 2],
    /// In sRGB, evenly spaced.
    pub colours: Vec<[u8; 3]>,
}

impl Legend {
    pub fn of_difference(on: &Backend, difference: Difference) -> Result<Self> {
        let zero = Frame::opaque(on.zeros(SIZE, 1)?);
        Self::new(on, difference.span(), |ramp| difference.colours(on, [&zero, ramp], false))
    }

    pub(super) fn of_signed(on: &Backend, half_saturation: f32) -> Result<Self> {
        let span = [-SIGNED_REACH, SIGNED_REACH].map(|reach| reach * half_saturation);
        Self::new(on, span, |ramp| colour_map(on, &ramp.colour, half_saturation))
    }

    /// The map itself paints a ramp, so the two cannot disagree.
    fn new(on: &Backend, span: [f32; 2], paint: impl Fn(&Frame) -> compute::Result<Planes>) -> Result<Self> {
        let ramp =
            Picture::from_fn(SIZE, 1, |x, _, _| span[0] + (span[1] - span[0]) * x as f32 / (SIZE.width - 1) as f32);
        let painted = Frame::opaque(paint(&unpack(on, &ramp, SIZE.whole(), 1)?)?);
        let mut colours = Picture::blank(SIZE, painted.layout(), Depth::Eight);
        pack(on, &painted, SIZE.whole(), &mut colours, SIZE.whole())?;
        Ok(Self { span, colours: colours.bytes().as_chunks().0.to_vec() })
    }
}
