//! Refines corners to the point that the gradients around them are most nearly orthogonal to.

use super::peaks::Peak;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

/// Half the window's side. A fit that strays further than this is dropped.
const REACH: usize = 7;
const SIDE: usize = 2 * REACH + 1;
pub const OVERLAP: usize = 2 * REACH + 2;
const ITERATIONS: usize = 20;
/// A step shorter than this, in pixels, is the last.
const SETTLED: f32 = 0.005;
/// As a share of the squared trace. Below it the window holds a straight edge, which fixes no point.
const LEAST_DETERMINANT: f32 = 1e-4;
const PEAKS_PER_TASK: usize = 256;

/// How far each corner lies from its peak.
pub fn subpixel(on: &Backend, grey: &Planes, peaks: &[Peak]) -> Result<Vec<[f32; 2]>> {
    if peaks.is_empty() {
        return Ok(Vec::new());
    }
    match on {
        Backend::Cpu(cpu) => {
            let weight = |i: usize| if i < SIDE { (-(i as f32 / REACH as f32 - 1.0).powi(2)).exp() } else { 0.0 };
            let weights = std::array::from_fn(weight);
            let refine_all = |peaks: &[Peak]| -> Vec<_> {
                peaks.iter().map(|peak| vectorised!(simd => refine(simd, grey.rows(), peak, &weights))).collect()
            };
            Ok(cpu.map("subpixel", peaks.chunks(PEAKS_PER_TASK).collect(), refine_all)?.concat())
        }
        Backend::OpenCl(cl) => {
            // Few sizes, so that the pool has one ready whatever a slider does to the count.
            let room = peaks.len().next_multiple_of(1 << 16);
            let (mut listed, offsets) = (on.buffer::<Peak>(room)?, on.buffer::<[f32; 2]>(room)?);
            cl.write(&mut listed, peaks)?;
            cl.kernel(kernel_source!("subpixel"), "subpixel", &[("REACH", REACH), ("ITERATIONS", ITERATIONS)])?
                .moving(0)
                .run(
                    Size::new(peaks.len(), 1),
                    &[grey, &grey.shape(), &listed, &peaks.len(), &LEAST_DETERMINANT, &SETTLED, &offsets],
                )?;
            on.download(&offsets, peaks.len())
        }
    }
}

#[inline(always)]
fn refine<S: Simd>(simd: S, grey: Rows, peak: &Peak, weights: &[f32; 16]) -> [f32; 2] {
    let mut offset = [0.0; 2];
    for _ in 0..ITERATIONS {
        let step = fit_step(simd, grey, peak, offset, weights);
        offset = [offset[0] + step[0], offset[1] + step[1]];
        if !offset.iter().all(|part| part.abs() <= REACH as f32) {
            return [0.0; 2];
        }
        if step[0] * step[0] + step[1] * step[1] < SETTLED * SETTLED {
            break;
        }
    }
    offset
}

/// The step to the best position for the window at `offset`. One vector holds a row of the window.
#[inline(always)]
fn fit_step<S: Simd>(simd: S, grey: Rows, peak: &Peak, offset: [f32; 2], weights: &[f32; 16]) -> [f32; 2] {
    let corner = |at: u32, offset: f32| at as isize + offset.floor() as isize - REACH as isize - 1;
    let (left, top) = (corner(peak.x, offset[0]), corner(peak.y, offset[1]));
    let (across, down) = (offset[0] - offset[0].floor(), offset[1] - offset[1].floor());
    let zero = f32x16::splat(simd, 0.0);
    // Each interpolated row, shifted left, not at all, and right.
    let (mut rows, mut previous) = ([[zero; 3]; SIDE + 3], [zero; 3]);
    let mut spare = [[0.0; 16 + 3]; SIDE + 3];
    let (values, pitch) = grey.window(0, left, top, &mut spare);
    for (row, line) in rows.iter_mut().zip(values.chunks(pitch)) {
        for shift in 0..3 {
            let near = f32x16::from_slice(simd, &line[shift..][..16]);
            let value = (f32x16::from_slice(simd, &line[shift + 1..][..16]) - near).mul_add(across, near);
            row[shift] = (value - previous[shift]).mul_add(down, previous[shift]);
            previous[shift] = value;
        }
    }
    let x = f32x16::from_fn(simd, |i| i as f32 - REACH as f32);
    let [mut xx, mut xy, mut yy, mut target_x, mut target_y] = [zero; 5];
    for (i, rows) in rows[1..].windows(3).enumerate() {
        let (gx, gy) = (rows[1][2] - rows[1][0], rows[2][1] - rows[0][1]);
        let weight = f32x16::from_slice(simd, weights) * weights[i];
        let (weighted_x, weighted_y, along) = (weight * gx, weight * gy, gx * x + gy * (i as f32 - REACH as f32));
        xx = weighted_x.mul_add(gx, xx);
        xy = weighted_x.mul_add(gy, xy);
        yy = weighted_y.mul_add(gy, yy);
        target_x = weighted_x.mul_add(along, target_x);
        target_y = weighted_y.mul_add(along, target_y);
    }
    let (xx, xy, yy) = (xx.reduce_sum(), xy.reduce_sum(), yy.reduce_sum());
    let (target_x, target_y, determinant) = (target_x.reduce_sum(), target_y.reduce_sum(), xx * yy - xy * xy);
    if determinant > LEAST_DETERMINANT * (xx + yy) * (xx + yy) {
        [(yy * target_x - xy * target_y) / determinant, (xx * target_y - xy * target_x) / determinant]
    } else {
        [0.0; 2]
    }
}
