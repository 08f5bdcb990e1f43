//! Turns landed flows into two guesses at the path of each pixel of the frame between.

use crate::compute::opencl::Struct;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

/// Pixels that one work-item makes.
const RUN: usize = 4;
const BINOMIAL: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
/// The planes that hold vectors, as bits.
pub const VECTOR_PLANES: usize = 0b001_1011;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Blending {
    theta: f32,
    /// How much the other direction counts in a guess: just enough to fill its holes.
    other_direction: f32,
    /// What a frame still counts where it cannot see the pixel.
    least_share: f32,
    /// As the mismatch over a wide area goes from the second of these up to the first, the result
    /// turns into a plain fade.
    all_mismatch: f32,
    no_mismatch: f32,
}

/// Seven planes: for each guess its vector and the second frame's share, and then how far the paths
/// are trusted at all.
pub fn paths(
    on: &Backend,
    landed: &Planes,
    mended: [&Planes; 2],
    wide_mismatch: &Planes,
    theta: f32,
) -> Result<Planes> {
    let blending = Blending { theta, other_direction: 1e-4, least_share: 1e-3, all_mismatch: 0.85, no_mismatch: 0.7 };
    let size = landed.size();
    let mut output = on.planes(size, 7)?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("paths", &mut output, |mut tile| {
            let inputs = [landed, mended[0], mended[1], wide_mismatch].map(Planes::rows);
            vectorised!(simd => guess(simd, inputs, blending, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl.kernel(kernel_source!("paths"), "paths", &[("RUN", RUN)])?.run(
            Size::new(size.width, size.height.div_ceil(RUN)),
            &[landed, mended[0], mended[1], wide_mismatch, &landed.shape(), &Struct(blending), &output],
        )?,
    }
    Ok(output)
}

/// 1 inside the picture, falling to 0 a pixel outside.
#[inline(always)]
fn presence<S: Simd>(size: Size, x: S::f32s, y: S::f32s) -> S::f32s {
    let room = x.min(-x + (size.width - 1) as f32).min(y.min(-y + (size.height - 1) as f32));
    (room + 1.0).max(0.0).min(1.0)
}

#[inline(always)]
fn guess<S: Simd>(
    simd: S,
    [landed, forward, backward, wide_mismatch]: [Rows; 4],
    blending: Blending,
    tile: &mut RowsMut,
) {
    let (Blending { theta, other_direction, least_share, all_mismatch, no_mismatch }, size) = (blending, landed.size);
    let mut down = Lines::new(6, padded(size.width) + 4);
    for y in tile.region.rows() {
        for plane in 0..6 {
            let line = down.line_mut(plane);
            for x in vectors::<S>(size.width) {
                let mut sum = splat(simd, 0.0);
                for (weight, row) in BINOMIAL.into_iter().zip(y as isize - 2..) {
                    sum = load(simd, landed.clamped_row(plane, row), x).mul_add(weight, sum);
                }
                store::<S>(sum, line, x + 2);
            }
            let (first, last) = (line[2], line[size.width + 1]);
            line[..2].fill(first);
            line[size.width + 2..].fill(last);
        }
        for x in vectors::<S>(size.width) {
            let mut sums = [splat(simd, 0.0); 6];
            for (plane, sum) in sums.iter_mut().enumerate() {
                for (weight, at) in BINOMIAL.into_iter().zip(x..) {
                    *sum = load(simd, down.line(plane), at).mul_add(weight, *sum);
                }
            }
            for (own, other) in [(0, 3), (3, 0)] {
                let total = sums[other + 2].mul_add(other_direction, sums[own + 2]);
                let u = sums[other].mul_add(other_direction, sums[own]) / total;
                let v = sums[other + 1].mul_add(other_direction, sums[own + 1]) / total;
                let (back, forth) = ([u * -theta, v * -theta], [u * (1.0 - theta), v * (1.0 - theta)]);
                // What one frame knows to be hidden in the other is not taken from the other.
                let only_first = Nearest::new(simd, forward, x, y, back).read(3);
                let only_second = Nearest::new(simd, backward, x, y, forth).read(3);
                let in_first = presence::<S>(size, columns(simd, x) + back[0], back[1] + y as f32);
                let in_second = presence::<S>(size, columns(simd, x) + forth[0], forth[1] + y as f32);
                let first = (in_first + least_share) * (-only_second + (1.0 + least_share)) * (1.0 - theta);
                let second = (in_second + least_share) * (-only_first + (1.0 + least_share)) * theta;
                for (plane, value) in (own..).zip([u, v, second / (first + second)]) {
                    store::<S>(value, tile.row(plane, y), x);
                }
            }
            let trust = (-load(simd, wide_mismatch.row(0, y), x) + all_mismatch) / (all_mismatch - no_mismatch);
            store::<S>(trust.max(0.0).min(1.0), tile.row(6, y), x);
        }
    }
}
