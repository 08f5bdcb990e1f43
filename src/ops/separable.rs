//! Reductions over a square window, along rows and then along columns, with edge pixels repeated.
//! The cost grows with the radius, which is also the overlap.

use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

const TAPS_AT_ONCE: usize = 7;

#[derive(Clone, Copy)]
pub enum Window {
    Least,
    Mean,
    Gaussian { sigma: f32 },
}

pub fn separable(on: &Backend, input: &Planes, radius: usize, window: Window) -> Result<Planes> {
    if radius == 0 {
        return Ok(input.clone());
    }
    let falloff = if let Window::Gaussian { sigma } = window { 0.5 / (sigma * sigma) } else { 0.0 };
    let mut weights: Vec<f32> =
        (0..=2 * radius).map(|tap| (-falloff * (tap.abs_diff(radius) as f32).powi(2)).exp()).collect();
    let gain = weights.iter().sum::<f32>().recip();
    weights.iter_mut().for_each(|weight| *weight *= gain);
    let is_least = matches!(window, Window::Least);
    let pass = |input: &Planes, is_down: bool| -> Result<Planes> {
        let mut output = on.planes(input.size(), input.channels())?;
        match on {
            Backend::Cpu(cpu) => cpu.fill("separable", &mut output, |mut tile| {
                vectorised!(simd => sweep(simd, input.rows(), &weights, is_down, is_least, &mut tile));
            })?,
            Backend::OpenCl(cl) => {
                cl.kernel(kernel_source!("separable"), "separable", &[("LEAST", is_least.into())])?.run(
                    input.size(),
                    &[input, &input.shape(), &input.channels(), &radius, &is_down, &falloff, &gain, &output],
                )?
            }
        }
        Ok(output)
    };
    pass(&pass(input, false)?, true)
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, input: Rows, weights: &[f32], is_down: bool, is_least: bool, tile: &mut RowsMut) {
    let radius = (weights.len() / 2) as isize;
    let mut line = vec![0.0; input.stride() + weights.len()];
    for channel in 0..input.channels {
        for y in tile.region.rows() {
            if !is_down {
                input.copy_clamped(channel, -radius, y as isize, &mut line);
            }
            let (output, row) = (tile.row(channel, y), |tap: usize| {
                if is_down { input.clamped_row(channel, (y + tap) as isize - radius) } else { &line[tap..] }
            });
            output.fill(if is_least { f32::MAX } else { 0.0 });
            // Several taps at a time, so that the sums seldom pass through memory. Spare ones weigh nothing.
            for first in (0..weights.len()).step_by(TAPS_AT_ONCE) {
                let taps: [_; TAPS_AT_ONCE] = std::array::from_fn(|index| {
                    let tap = first + index;
                    (&row(tap.min(weights.len() - 1))[..output.len()], weights.get(tap).copied().unwrap_or(0.0))
                });
                for x in vectors::<S>(output.len()) {
                    let mut so_far = load(simd, output, x);
                    for (row, weight) in taps {
                        let value = load(simd, row, x);
                        so_far = if is_least { so_far.min(value) } else { value.mul_add(weight, so_far) };
                    }
                    store::<S>(so_far, output, x);
                }
            }
        }
    }
}
