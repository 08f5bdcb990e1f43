//! Makes one frame of two guesses, and removes the grain on which the two frames disagree.

use std::f32::consts::LOG2_E;

use super::Frame;
use crate::compute::cpu::band_of;
use crate::compute::opencl::Source;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Layout;
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("fuse");
pub const OVERLAP: usize = 3;
/// Squared differences below this all count as a perfect match.
const LEAST_ERROR: f32 = 1.0 / (255.0 * 255.0);
/// A neighbour's weight falls by e when its squared difference is this many times the local variance.
const SMOOTHING: f32 = 3.0;
/// A Gaussian of one pixel.
const SPATIAL_SCALE: f32 = LOG2_E / 2.0;

/// `guesses` are those of [`super::predict`] for frames of `layout`.
pub fn fuse(on: &Backend, guesses: &Planes, paths: &Planes, layout: Layout, theta: f32) -> Result<Frame> {
    let (size, channels) = (guesses.size(), layout.channels());
    let range_scale = LOG2_E / SMOOTHING / channels as f32;
    let (mut fused, mut frame) = (on.planes(size, channels + 1)?, Frame::new(on, size, layout)?);
    match on {
        Backend::Cpu(cpu) => {
            cpu.fill(
                "fuse",
                &mut fused,
                |mut tile| vectorised!(simd => mix(simd, guesses.rows(), paths.rows(), theta, &mut tile)),
            )?;
            let mut alphas =
                frame.alpha.as_mut().map(|alpha| alpha.tiles_mut(band_of(size))).unwrap_or_default().into_iter();
            let tiles =
                frame.colour.tiles_mut(band_of(size)).into_iter().map(|colour| (colour, alphas.next())).collect();
            cpu.each("fuse_smooth", tiles, |(mut colour, mut alpha)| match channels {
                1 => vectorised!(simd => smooth::<_, 1>(simd, fused.rows(), range_scale, &mut colour, &mut alpha)),
                2 => vectorised!(simd => smooth::<_, 2>(simd, fused.rows(), range_scale, &mut colour, &mut alpha)),
                3 => vectorised!(simd => smooth::<_, 3>(simd, fused.rows(), range_scale, &mut colour, &mut alpha)),
                _ => vectorised!(simd => smooth::<_, 4>(simd, fused.rows(), range_scale, &mut colour, &mut alpha)),
            })?;
        }
        Backend::OpenCl(cl) => {
            let (defines, shape) = ([("COLOURS", layout.colours), ("CHANNELS", channels)], guesses.shape());
            cl.kernel(SOURCE, "fuse", &defines)?.run(size, &[guesses, paths, &shape, &theta, &LEAST_ERROR, &fused])?;
            cl.kernel(SOURCE, "fuse_smooth", &defines)?
                .run(size, &[&fused, &shape, &range_scale, &SPATIAL_SCALE, &frame.colour, frame.alpha_or_colour()])?;
        }
    }
    Ok(frame)
}

/// Room for the vectors within two pixels of one.
type Spare = [[f32; WIDEST + 4]; 5];

#[inline(always)]
fn mean_around<S: Simd>(simd: S, planes: Rows, channel: usize, x: usize, y: usize, spare: &mut Spare) -> S::f32s {
    let (window, pitch) = planes.window(channel, x as isize - 2, y as isize - 2, spare);
    let mut sum = splat(simd, 0.0);
    for index in 0..9 {
        sum += load(simd, window, (1 + index / 3) * pitch + 1 + index % 3);
    }
    sum * (1.0 / 9.0)
}

/// Writes the values, and then their variance.
#[inline(always)]
fn mix<S: Simd>(simd: S, guesses: Rows, paths: Rows, theta: f32, tile: &mut RowsMut) {
    let (next, mut spare) = (guesses.channels / 2, Spare::default());
    for y in tile.region.rows() {
        for x in vectors::<S>(guesses.size.width) {
            let first =
                splat(simd, 1.0 - theta) / (mean_around(simd, guesses, next - 1, x, y, &mut spare) + LEAST_ERROR);
            let second =
                splat(simd, theta) / (mean_around(simd, guesses, 2 * next - 1, x, y, &mut spare) + LEAST_ERROR);
            let share = second / (first + second);
            for plane in 0..next {
                let (mut first, mut second) =
                    (load(simd, guesses.row(plane, y), x), load(simd, guesses.row(next + plane, y), x));
                if plane == next - 1 {
                    let mixing = (load(simd, paths.row(2, y), x), load(simd, paths.row(5, y), x));
                    (first, second) = (first * mixing.0 * (-mixing.0 + 1.0), second * mixing.1 * (-mixing.1 + 1.0));
                }
                store::<S>((second - first).mul_add(share, first), tile.row(plane, y), x);
            }
        }
    }
}

/// A bilateral mean over 5 by 5 pixels whose range follows the local variance.
#[inline(always)]
fn smooth<S: Simd, const CHANNELS: usize>(
    simd: S,
    fused: Rows,
    range_scale: f32,
    colour: &mut RowsMut,
    alpha: &mut Option<RowsMut>,
) {
    let (zero, mut spares) = (splat(simd, 0.0), [Spare::default(); CHANNELS]);
    for y in colour.region.rows() {
        for x in vectors::<S>(fused.size.width) {
            let sharpness =
                splat(simd, range_scale) / (mean_around(simd, fused, CHANNELS, x, y, &mut spares[0]) + 1e-14);
            let (mut windows, mut centre, mut sums, mut total) =
                ([(&[][..], 0); CHANNELS], [zero; CHANNELS], [zero; CHANNELS], zero);
            for (channel, spare) in spares.iter_mut().enumerate() {
                windows[channel] = fused.window(channel, x as isize - 2, y as isize - 2, spare);
                centre[channel] = load(simd, fused.row(channel, y), x);
            }
            for down in 0..5usize {
                let rows = windows.map(|(window, pitch)| &window[down * pitch..][..WIDEST + 4]);
                for across in 0..5usize {
                    let (mut differences, mut squares) = ([zero; CHANNELS], zero);
                    for channel in 0..CHANNELS {
                        differences[channel] = load(simd, rows[channel], across) - centre[channel];
                        squares = differences[channel].mul_add(differences[channel], squares);
                    }
                    let spatial = (across.abs_diff(2).pow(2) + down.abs_diff(2).pow(2)) as f32 * SPATIAL_SCALE;
                    let weight = exp2_negative(simd, squares.mul_add(sharpness, spatial));
                    total += weight;
                    for (sum, difference) in sums.iter_mut().zip(differences) {
                        *sum = weight.mul_add(difference, *sum);
                    }
                }
            }
            for (channel, (centre, sum)) in centre.into_iter().zip(sums).enumerate() {
                let row = match alpha {
                    Some(alpha) if channel == CHANNELS - 1 => alpha.row(0, y),
                    _ => colour.row(channel, y),
                };
                store::<S>(centre + sum / total, row, x);
            }
        }
    }
}
