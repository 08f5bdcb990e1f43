//! Reductions over a square window, along rows and then along columns, with edge pixels repeated.
//! The radius is the overlap. The cost grows with it, but for the least only with its logarithm.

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
    let (mut output, mut reached) = (input.clone(), 0);
    while reached < radius {
        // The least of a wide window is the least of a few narrower ones that cover it.
        let taps = match window {
            Window::Least => {
                let spacing = (2 * reached + 1).min(radius - reached);
                Taps { each_way: ((radius - reached) / spacing).min(TAPS_AT_ONCE / 2), spacing }
            }
            Window::Mean | Window::Gaussian { .. } => Taps { each_way: radius, spacing: 1 },
        };
        output = pass(on, &pass(on, &output, taps, window, false)?, taps, window, true)?;
        reached += taps.each_way * taps.spacing;
    }
    Ok(output)
}

#[derive(Clone, Copy)]
struct Taps {
    each_way: usize,
    spacing: usize,
}

fn pass(
    on: &Backend,
    input: &Planes,
    Taps { each_way, spacing }: Taps,
    window: Window,
    is_down: bool,
) -> Result<Planes> {
    let falloff = if let Window::Gaussian { sigma } = window { 0.5 / (sigma * sigma) } else { 0.0 };
    let mut weights =
        Vec::from_iter((0..=2 * each_way).map(|tap| (-falloff * (tap.abs_diff(each_way) as f32).powi(2)).exp()));
    let (gain, is_least) = (weights.iter().sum::<f32>().recip(), matches!(window, Window::Least));
    weights.iter_mut().for_each(|weight| *weight *= gain);
    let mut output = on.planes(input.size(), input.channels())?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("separable", &mut output, |mut tile| {
            vectorised!(simd => sweep(simd, input.rows(), &weights, spacing, is_down, is_least, &mut tile));
        })?,
        Backend::OpenCl(cl) => {
            let step = if is_down { [0, spacing] } else { [spacing, 0] };
            cl.kernel(kernel_source!("separable"), "separable", &[("LEAST", is_least.into())])?.run(
                input.size(),
                &[input, &input.shape(), &input.channels(), &each_way, &step, &falloff, &gain, &output],
            )?;
        }
    }
    Ok(output)
}

#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    input: Rows,
    weights: &[f32],
    spacing: usize,
    is_down: bool,
    is_least: bool,
    tile: &mut RowsMut,
) {
    let radius = (weights.len() / 2 * spacing) as isize;
    let mut line = vec![0.0; input.stride() + weights.len() * spacing];
    for channel in 0..input.channels {
        for y in tile.region.rows() {
            if !is_down {
                input.copy_clamped(channel, -radius, y as isize, &mut line);
            }
            let (output, row) = (tile.row(channel, y), |tap: usize| {
                if is_down {
                    input.clamped_row(channel, (y + tap * spacing) as isize - radius)
                } else {
                    &line[tap * spacing..]
                }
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
