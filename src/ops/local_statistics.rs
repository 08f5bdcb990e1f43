//! The mean and deviation in a clipped window, from integral images.

use super::integral::{Integral, level_of, top_level};
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

#[derive(Clone, Copy, Debug)]
pub enum Measure {
    Mean,
    Deviation,
    /// 1 where the pixel is above Sauvola's threshold, and 0 elsewhere.
    Sauvola {
        k: f32,
    },
}

/// Of levels of `bits`, as for an [`Integral`]. The overlap is `radius`.
pub fn local_statistics(on: &Backend, grey: &Planes, bits: u32, radius: usize, measure: Measure) -> Result<Planes> {
    let mut output = on.planes(grey.size(), 1)?;
    match on {
        Backend::Cpu(cpu) => {
            let tiles = output.tiles_mut(cpu.tile_for(grey.size(), usize::MAX, radius));
            cpu.each("local_statistics", tiles, |mut tile| {
                vectorised!(simd => measure_tile(simd, grey.rows(), top_level(bits), radius, measure, &mut tile));
            })?
        }
        Backend::OpenCl(cl) => {
            let integral = Integral::new(on, grey, bits)?;
            let (measure, k): (usize, _) = match measure {
                Measure::Mean => (0, 0.0),
                Measure::Deviation => (1, 0.0),
                Measure::Sauvola { k } => (2, k),
            };
            cl.kernel(kernel_source!("local_statistics"), "local_statistics", &[])?.run(
                grey.size(),
                &[&*integral.sums, grey, &grey.shape(), &radius, &integral.top_level, &measure, &k, &output],
            )?;
        }
    }
    Ok(output.with_unit_range(true))
}

/// The difference of two rows of the integral image is the running sum of the columns between them. Sliding
/// those down the tile gives the same whole numbers with no table in memory.
#[inline(always)]
fn measure_tile<S: Simd>(simd: S, grey: Rows, top_level: f32, radius: usize, measure: Measure, tile: &mut RowsMut) {
    let Size { width, height } = grey.size;
    let window = |centre: usize, length: usize| centre.saturating_sub(radius)..(centre + radius + 1).min(length);
    let column_shares: Vec<f64> = (0..width).map(|x| 1.0 / window(x, width).len() as f64).collect();
    let (unit, top, outside) = (top_level.recip(), tile.region.y, vec![0.0; width]);
    let (mut sums, mut squares) = (vec![0u32; width], vec![0u64; width]);
    // With the ends repeated to clip the window.
    let [mut sums_across, mut squares_across] = [0; 2].map(|_| vec![0u64; width + 2 * radius + 1]);
    let (mut means, mut variances) = (vec![0f32; padded(width)], vec![0f32; padded(width)]);
    for bottom in top.saturating_sub(radius)..tile.region.rows().end + radius {
        let leaving = bottom.checked_sub(2 * radius + 1).filter(|y| y + radius >= top);
        let [entering, leaving] =
            [Some(bottom).filter(|y| *y < height), leaving].map(|y| y.map_or(&outside[..], |y| grey.row(0, y)));
        for ((sum, squares), (new, old)) in sums.iter_mut().zip(&mut squares).zip(entering.iter().zip(leaving)) {
            let (new, old) = (level_of(*new, top_level), level_of(*old, top_level));
            (*sum, *squares) = (*sum + new - old, *squares + u64::from(new * new) - u64::from(old * old));
        }
        let Some(y) = bottom.checked_sub(radius).filter(|y| *y >= top) else { continue };

        let (mut so_far, across) =
            ((0, 0), sums_across[radius + 1..].iter_mut().zip(&mut squares_across[radius + 1..]));
        for ((sum, squares), across) in sums.iter().zip(&squares).zip(across) {
            so_far = (so_far.0 + u64::from(*sum), u64::wrapping_add(so_far.1, *squares));
            (*across.0, *across.1) = so_far;
        }
        sums_across[radius + width..].fill(so_far.0);
        squares_across[radius + width..].fill(so_far.1);

        let row_share = 1.0 / window(y, height).len() as f64;
        let [sums, squares] = [&sums_across, &squares_across].map(|line| line.iter().zip(&line[2 * radius + 1..]));
        for (((sum, squares), column_share), (mean, variance)) in
            sums.zip(squares).zip(&column_shares).zip(means.iter_mut().zip(&mut variances))
        {
            let share = column_share * row_share;
            let exact_mean = (sum.1 - sum.0) as f64 * share;
            *variance = (squares.1.wrapping_sub(*squares.0) as f64 * share - exact_mean * exact_mean) as f32;
            *mean = exact_mean as f32;
        }
        let (values, output) = (grey.row(0, y), tile.row(0, y));
        for x in vectors::<S>(width) {
            let (mean, deviation) = (load(simd, &means, x) * unit, load(simd, &variances, x).max(0.0).sqrt() * unit);
            let measured = match measure {
                Measure::Mean => mean.min(1.0),
                Measure::Deviation => deviation,
                Measure::Sauvola { k } => {
                    let threshold = mean * ((deviation * 2.0 - 1.0) * k + 1.0);
                    load(simd, values, x).simd_gt(threshold).select(splat(simd, 1.0), splat(simd, 0.0))
                }
            };
            store::<S>(measured, output, x);
        }
    }
}
