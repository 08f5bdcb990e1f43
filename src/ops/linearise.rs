//! The linear system of one step of variational flow refinement, after Brox et al. 2004, with each
//! constraint normalised by its gradient.

use crate::compute::opencl::Struct;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

/// The data term's matrix (xx, xy, yy), its right side, and the smoothness weight.
pub const SYSTEM_PLANES: usize = 6;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Weights {
    /// Of keeping a pixel's brightness.
    pub brightness: f32,
    /// Of keeping its gradient, which survives a change of light.
    pub gradient: f32,
    pub smoothness: f32,
    /// Gradients below this are mostly noise, and count for less.
    pub flat_gradient: f32,
    /// Where the robust penalties turn quadratic, in pixels.
    pub least_residual: f32,
    pub least_flow_change: f32,
}

/// `warped` is the second grey plane, pulled along `flow`.
pub fn linearise(on: &Backend, first: &Planes, warped: &Planes, flow: &Planes, weights: Weights) -> Result<Planes> {
    let mut system = on.planes(first.size(), SYSTEM_PLANES)?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("linearise", &mut system, |mut tile| {
            vectorised!(simd => linearise_tile(simd, first.rows(), warped.rows(), flow.rows(), weights, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("linearise"), "linearise", &[])?
            .run(first.size(), &[first, warped, flow, &first.shape(), &Struct(weights), &system])?,
    }
    Ok(system)
}

/// Sums over constraints, each divided by its slope's squared length: xx, xy, yy, the slope times
/// the residual, and the squared residual.
#[inline(always)]
fn add_constraint<S: Simd>(term: &mut [S::f32s; 6], x: S::f32s, y: S::f32s, residual: S::f32s, flat: f32) {
    let normal = x.mul_add(x, y.mul_add(y, flat * flat)).recip();
    let products = [x * x, x * y, y * y, x * residual, y * residual, residual * residual];
    for (sum, product) in term.iter_mut().zip(products) {
        *sum = product.mul_add(normal, *sum);
    }
}

#[inline(always)]
fn linearise_tile<S: Simd>(simd: S, first: Rows, warped: Rows, flow: Rows, weights: Weights, tile: &mut RowsMut) {
    let (size, zero, flat) = (first.size, splat(simd, 0.0), weights.flat_gradient);
    // For three rows in turn: both planes and the flow, with a rim of one.
    let mut ring = Lines::new(3 * 4, padded(size.width) + 2);
    for below in tile.region.y..tile.region.rows().end + 2 {
        for (plane, (rows, channel)) in [(first, 0), (warped, 0), (flow, 0), (flow, 1)].into_iter().enumerate() {
            rows.copy_clamped(channel, -1, below as isize - 1, ring.line_mut(below % 3 * 4 + plane));
        }
        let Some(y) = below.checked_sub(2).filter(|y| *y >= tile.region.y) else { continue };
        let lines: [[&[f32]; 3]; 4] =
            std::array::from_fn(|plane| std::array::from_fn(|row| ring.line((y + row) % 3 * 4 + plane)));
        for x in vectors::<S>(size.width) {
            let (mut mean, mut change) = ([[zero; 3]; 3], [[zero; 3]; 3]);
            for row in 0..3 {
                for column in 0..3 {
                    let (before, after) =
                        (load(simd, lines[0][row], x + column), load(simd, lines[1][row], x + column));
                    (mean[row][column], change[row][column]) = ((after + before) * 0.5, after - before);
                }
            }
            let (xx, yy) = (mean[1][0] + mean[1][2] - mean[1][1] * 2.0, mean[0][1] + mean[2][1] - mean[1][1] * 2.0);
            let xy = ((mean[2][2] - mean[2][0]) - (mean[0][2] - mean[0][0])) * 0.25;
            let (mut brightness, mut gradient) = ([zero; 6], [zero; 6]);
            add_constraint::<S>(
                &mut brightness,
                (mean[1][2] - mean[1][0]) * 0.5,
                (mean[2][1] - mean[0][1]) * 0.5,
                change[1][1],
                flat,
            );
            add_constraint::<S>(&mut gradient, xx, xy, (change[1][2] - change[1][0]) * 0.5, flat);
            add_constraint::<S>(&mut gradient, xy, yy, (change[2][1] - change[0][1]) * 0.5, flat);

            // A pixel that has left the picture has nothing to match, and follows its neighbours.
            let (u, v) = (load(simd, lines[2][1], x + 1), load(simd, lines[3][1], x + 1));
            let (target_x, target_y) = (columns(simd, x) + u, v + y as f32);
            let is_seen = target_x.simd_ge(-0.5)
                & target_x.simd_le(size.width as f32 - 0.5)
                & target_y.simd_ge(-0.5)
                & target_y.simd_le(size.height as f32 - 0.5);
            let (seen, least) = (is_seen.select(splat(simd, 1.0), zero), weights.least_residual.powi(2));
            let by_brightness = seen * weights.brightness / (brightness[5] + least).sqrt();
            let by_gradient = seen * weights.gradient / (gradient[5] + least).sqrt();
            let mut data = [zero; 5];
            for (index, sum) in data.iter_mut().enumerate() {
                *sum = by_brightness.mul_add(brightness[index], by_gradient * gradient[index]);
            }

            let mut roughness = splat(simd, weights.least_flow_change.powi(2));
            for flow in &lines[2..] {
                let across = load(simd, flow[1], x + 2) - load(simd, flow[1], x);
                let down = load(simd, flow[2], x + 1) - load(simd, flow[0], x + 1);
                roughness = (across * across + down * down).mul_add(0.25, roughness);
            }
            let right_side = [data[0] * u + data[1] * v - data[3], data[1] * u + data[2] * v - data[4]];
            let smoothness = splat(simd, weights.smoothness) / roughness.sqrt();
            for (plane, value) in
                [data[0], data[1], data[2], right_side[0], right_side[1], smoothness].into_iter().enumerate()
            {
                store::<S>(value, tile.row(plane, y), x);
            }
        }
    }
}
