//! How a result's values are spread, from a grid of its pixels. They are not averaged, which would hide clipping.

use std::sync::Arc;

use super::Result;
use crate::compute::{Backend, Planes};
use crate::ops::Frame;
use crate::ops::samples::to_picture;
use crate::ops::transform::transform;
use crate::pixels::Affine;

const GRID_SIDE: usize = 256;

pub struct Histogram {
    /// For each channel, from 0 to 1. The ends also hold what lies beyond them.
    pub counts: Vec<[u32; Self::BINS]>,
    /// The shares of pixels that are black, or white, in some channel.
    pub clipped: [f32; 2],
}

impl Histogram {
    pub const BINS: usize = 128;

    pub(super) fn of(on: &Backend, colour: &Planes) -> Result<Arc<Self>> {
        // An odd step puts the grid on the centres of pixels.
        let step = colour.size().longer_side().div_ceil(GRID_SIDE) | 1;
        let grid = transform(on, colour, Affine::scale(step as f64), colour.size().reduced(step))?;
        let (grid, channels) = (to_picture(on, &Frame::opaque(grid))?, colour.channels());
        let (mut counts, mut clipped) = (vec![[0; Self::BINS]; channels], [0u32; 2]);
        for pixel in grid.floats().chunks(channels) {
            for (counts, value) in counts.iter_mut().zip(pixel) {
                counts[((value * Self::BINS as f32) as usize).min(Self::BINS - 1)] += 1;
            }
            clipped[0] += u32::from(pixel.iter().any(|value| *value < 0.5 / 255.0));
            clipped[1] += u32::from(pixel.iter().any(|value| *value > 254.5 / 255.0));
        }
        Ok(Arc::new(Self { counts, clipped: clipped.map(|count| count as f32 / grid.size.area() as f32) }))
    }
}
