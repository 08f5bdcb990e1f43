//! The mean and deviation in a clipped window, from integral images.

use super::integral::{Integral, Sums};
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

/// `integral` must be that of `grey`. The overlap is `radius`.
pub fn local_statistics(
    on: &Backend,
    grey: &Planes,
    integral: &Integral,
    radius: usize,
    measure: Measure,
) -> Result<Planes> {
    let mut output = on.planes(grey.size(), 1)?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("local_statistics", &mut output, |mut tile| {
            vectorised!(_ => measure_tile(grey.rows(), integral, radius, measure, &mut tile));
        })?,
        Backend::OpenCl(cl) => {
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

#[inline(always)]
fn measure_tile(grey: Rows, integral: &Integral, radius: usize, measure: Measure, tile: &mut RowsMut) {
    let Size { width, height } = grey.size;
    let window = |centre: usize, length: usize| centre.saturating_sub(radius)..(centre + radius + 1).min(length);
    let table_row = |y: usize| &integral.sums.host::<Sums>()[y * (width + 1)..][..=width];
    let column_shares: Vec<f64> = (0..width).map(|x| 1.0 / window(x, width).len() as f64).collect();
    let unit = integral.top_level.recip();
    // The sums over the window's rows, with the ends repeated to clip the window.
    let mut strip = vec![[0u64; 2]; width + 2 * radius + 1];
    for y in tile.region.rows() {
        let rows = window(y, height);
        let ends = table_row(rows.end).as_flattened().iter().zip(table_row(rows.start).as_flattened());
        for (sum, (bottom, top)) in strip[radius..].as_flattened_mut().iter_mut().zip(ends) {
            *sum = bottom.wrapping_sub(*top);
        }
        let last = strip[radius + width];
        strip[radius + width..].fill(last);

        let row_share = 1.0 / rows.len() as f64;
        let windows = strip.iter().zip(&strip[2 * radius + 1..]).zip(&column_shares);
        for ((output, value), ((left, right), column_share)) in
            tile.row(0, y).iter_mut().zip(grey.row(0, y)).zip(windows)
        {
            let share = column_share * row_share;
            let mean = right[0].wrapping_sub(left[0]) as f64 * share;
            let variance = right[1].wrapping_sub(left[1]) as f64 * share - mean * mean;
            let (mean, deviation) = (mean as f32 * unit, (variance as f32).max(0.0).sqrt() * unit);
            *output = match measure {
                Measure::Mean => mean.min(1.0),
                Measure::Deviation => deviation,
                Measure::Sauvola { k } => f32::from(*value > mean * (1.0 + k * (2.0 * deviation - 1.0))),
            };
        }
    }
}
