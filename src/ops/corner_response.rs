//! How sharply the lines of equal brightness bend, times the cube of the gradient.

use crate::compute::opencl::Struct;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

/// Pixels that one work-item makes.
const RUN: usize = 8;

/// Smoothing, first derivative and second derivative, each from its first tap on.
type Sobel = [[f32; 7]; 3];

fn sobel(aperture: usize) -> Sobel {
    let taps: [[i8; 7]; 3] = match aperture {
        1 => [[0, 1, 0, 0, 0, 0, 0], [-1, 0, 1, 0, 0, 0, 0], [1, -2, 1, 0, 0, 0, 0]],
        3 => [[1, 2, 1, 0, 0, 0, 0], [-1, 0, 1, 0, 0, 0, 0], [1, -2, 1, 0, 0, 0, 0]],
        5 => [[1, 4, 6, 4, 1, 0, 0], [-1, -2, 0, 2, 1, 0, 0], [1, 0, -2, 0, 1, 0, 0]],
        _ => [[1, 6, 15, 20, 15, 6, 1], [-1, -4, -5, 0, 5, 4, 1], [1, 2, -1, -4, -1, 2, 1]],
    };
    taps.map(|row| row.map(f32::from))
}

pub fn overlap(aperture: usize) -> usize {
    (aperture / 2).max(1)
}

/// `aperture` is 1, 3, 5 or 7.
pub fn corner_response(on: &Backend, grey: &Planes, aperture: usize, factor: f32) -> Result<Planes> {
    let (size, taps, reach) = (grey.size(), sobel(aperture), overlap(aperture));
    let scale = factor / 8f32.powi(aperture as i32 - 1);
    let mut response = on.planes(size, 1)?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("corner_response", &mut response, |mut tile| match reach {
            1 => vectorised!(simd => respond::<_, 3>(simd, grey.rows(), &taps, scale, &mut tile)),
            2 => vectorised!(simd => respond::<_, 5>(simd, grey.rows(), &taps, scale, &mut tile)),
            _ => vectorised!(simd => respond::<_, 7>(simd, grey.rows(), &taps, scale, &mut tile)),
        })?,
        Backend::OpenCl(cl) => {
            let kernel = |name| cl.kernel(kernel_source!("corner_response"), name, &[("RUN", RUN)]);
            [kernel("corner_response_3")?, kernel("corner_response_5")?, kernel("corner_response_7")?][reach - 1].run(
                Size::new(size.width, size.height.div_ceil(RUN)),
                &[grey, &grey.shape(), &Struct(taps), &scale, &response],
            )?;
        }
    }
    Ok(response)
}

/// The place that `at` reflects to, without repeating the edge.
fn mirrored(at: isize, length: usize) -> usize {
    let period = (2 * length - 2).max(1);
    let phase = at.unsigned_abs() % period;
    phase.min(period - phase)
}

#[inline(always)]
fn respond<S: Simd, const TAPS: usize>(simd: S, grey: Rows, taps: &Sobel, scale: f32, tile: &mut RowsMut) {
    let (Size { width, height }, reach, zero) = (grey.size, TAPS / 2, splat(simd, 0.0));
    // Derivatives are taken of differences from the middle tap, which makes them exactly zero along a
    // straight edge, and loses less to rounding.
    let smoothing: f32 = taps[0].iter().sum();
    // The three filters applied down the columns, with the first pixel at WIDEST.
    let mut lines = Lines::new(3, padded(width) + 2 * WIDEST);
    for y in tile.region.rows() {
        let rows: [&[f32]; TAPS] =
            std::array::from_fn(|i| grey.row(0, mirrored((y + i) as isize - reach as isize, height)));
        for x in vectors::<S>(width) {
            let middle = load(simd, rows[reach], x);
            let mut sums = [(middle - 0.5) * smoothing, zero, zero];
            for (i, row) in rows.into_iter().enumerate() {
                let value = load(simd, row, x) - middle;
                for (sum, taps) in sums.iter_mut().zip(taps) {
                    *sum = value.mul_add(taps[i], *sum);
                }
            }
            for (order, sum) in sums.into_iter().enumerate() {
                store::<S>(sum, lines.line_mut(order), WIDEST + x);
            }
        }
        for order in 0..3 {
            let line = lines.line_mut(order);
            for beyond in (1..=reach as isize).flat_map(|by| [-by, width as isize - 1 + by]) {
                line[WIDEST.wrapping_add_signed(beyond)] = line[WIDEST + mirrored(beyond, width)];
            }
        }
        let down: [&[f32]; 3] = std::array::from_fn(|order| &lines.line(order)[WIDEST - reach..]);
        let output = tile.row(0, y);
        for x in vectors::<S>(width) {
            let [mut dx, mut dy, mut dxx, mut dyy, mut dxy] = [zero; 5];
            let middle = [load(simd, down[0], x + reach), load(simd, down[1], x + reach)];
            for (i, tap) in (0..TAPS).map(|i| (i, [taps[0][i], taps[1][i], taps[2][i]])) {
                let (smooth, first, second) =
                    (load(simd, down[0], x + i), load(simd, down[1], x + i), load(simd, down[2], x + i));
                dx = (smooth - middle[0]).mul_add(tap[1], dx);
                dxx = (smooth - middle[0]).mul_add(tap[2], dxx);
                dy = first.mul_add(tap[0], dy);
                dxy = (first - middle[1]).mul_add(tap[1], dxy);
                dyy = second.mul_add(tap[0], dyy);
            }
            store::<S>((dx * dx * dyy + dy * dy * dxx - dx * dy * dxy * 2.0) * scale, output, x);
        }
    }
}
