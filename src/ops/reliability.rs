//! How far each vector of a flow can be believed.

use crate::compute::cpu::band_of;
use crate::compute::opencl::Struct;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tolerances {
    /// A vector is half believed if going there and back misses by this, in squared pixels,
    round_trip: f32,
    /// plus this share of its own squared length,
    round_trip_share: f32,
    /// or if the brightness at its ends differs by this.
    poor_match: f32,
    /// Differences in brightness below this hardly lower its weight.
    noise: f32,
}

const TOLERANCES: Tolerances =
    Tolerances { round_trip: 2.0, round_trip_share: 0.02, poor_match: 15.0 / 255.0, noise: 2.0 / 255.0 };

pub struct Reliability {
    /// From 0 where the reverse flow leads back to the pixel, to 1 where it has no match.
    pub mismatch: Planes,
    /// The reliability from 0 to 1, and then the weight with which the vector claims a place.
    pub scores: Planes,
}

/// `flow` leads from the grey plane `first` to `second`, and `reverse` back.
pub fn reliability(
    on: &Backend,
    first: &Planes,
    second: &Planes,
    flow: &Planes,
    reverse: &Planes,
) -> Result<Reliability> {
    let size = first.size();
    let (mut mismatch, mut scores) = (on.planes(size, 1)?, on.planes(size, 2)?);
    match on {
        Backend::Cpu(cpu) => {
            let (band, inputs) = (band_of(size), [first, second, flow, reverse].map(Planes::rows));
            let tiles = mismatch.tiles_mut(band).into_iter().zip(scores.tiles_mut(band)).collect();
            cpu.each(
                "reliability",
                tiles,
                |(mut mismatch, mut scores)| vectorised!(simd => judge(simd, inputs, &mut mismatch, &mut scores)),
            )?;
        }
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("reliability"), "reliability", &[])?
            .run(size, &[first, second, flow, reverse, &first.shape(), &Struct(TOLERANCES), &mismatch, &scores])?,
    }
    Ok(Reliability { mismatch, scores })
}

#[inline(always)]
fn judge<S: Simd>(simd: S, [first, second, flow, reverse]: [Rows; 4], mismatch: &mut RowsMut, scores: &mut RowsMut) {
    let Tolerances { round_trip, round_trip_share, poor_match, noise } = TOLERANCES;
    for y in scores.region.rows() {
        for x in vectors::<S>(first.size.width) {
            let (u, v) = (load(simd, flow.row(0, y), x), load(simd, flow.row(1, y), x));
            let target = Bilinear::new(simd, reverse, x, y, [u, v]);
            let (gap_x, gap_y) = (u + target.read(0), v + target.read(1));
            let allowed = (u * u + v * v).mul_add(round_trip_share, round_trip);
            let consistency = allowed / (allowed + gap_x * gap_x + gap_y * gap_y);
            let error = (target.read_from(second, 0) - load(simd, first.row(0, y), x)).abs();
            let (poorness, closeness) = (error / poor_match, splat(simd, noise) / (error + noise));
            let believed = consistency / poorness.mul_add(poorness, 1.0);
            store::<S>(splat(simd, 1.0) - consistency, mismatch.row(0, y), x);
            store::<S>(believed, scores.row(0, y), x);
            store::<S>((believed + 0.01) * closeness * closeness, scores.row(1, y), x);
        }
    }
}
