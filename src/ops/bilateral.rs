//! The bilateral filter: a mean over a square patch, weighted by likeness in the guide.

use std::f32::consts::LOG2_E;

use crate::compute::simd::*;
use crate::compute::{Backend, Cancel, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

/// Pixels that one work-item makes, as in the kernel.
const LONG_RUN: usize = 8;
const SHORT_RUN: usize = 4;
const CPU_TILE: Size = Size::new(256, 64);

#[derive(Clone, Copy, Debug)]
pub struct Bilateral {
    /// The patch is twice this plus one wide. It is also the overlap.
    pub radius: usize,
    pub range_sigma: f32,
    /// Zero for a flat patch.
    pub spatial_sigma: f32,
}

impl Bilateral {
    pub fn run(self, on: &Backend, source: &Planes, guide: &Planes) -> Result<Planes> {
        let (size, guides, channels) = (source.size(), guide.channels(), source.channels());
        let is_self = source.is_same_as(guide);
        // Scaled like this, a weight is 2 to the power of minus the squared distance.
        let range_scale = (LOG2_E / 2.0 / guides as f32).sqrt() / self.range_sigma;
        let spatial_scale = match self.spatial_sigma {
            0.0 => 0.0,
            sigma => (LOG2_E / 2.0).sqrt() / sigma.max(1e-3),
        };
        let mut output = on.planes(size, channels)?;
        match on {
            Backend::Cpu(cpu) => {
                let (source, guide, cancel) = (source.rows(), guide.rows(), cpu.cancel());
                let job = Job { source, guide, radius: self.radius, range_scale, spatial_scale, cancel };
                cpu.each("bilateral", output.tiles_mut(CPU_TILE), |mut tile| match (guides, channels, is_self) {
                    (1, 1, true) => vectorised!(simd => job.filter::<_, 1, 1, true>(simd, &mut tile)),
                    (_, _, true) => vectorised!(simd => job.filter::<_, 3, 3, true>(simd, &mut tile)),
                    (1, 1, _) => vectorised!(simd => job.filter::<_, 1, 1, false>(simd, &mut tile)),
                    (1, _, _) => vectorised!(simd => job.filter::<_, 1, 3, false>(simd, &mut tile)),
                    (_, 1, _) => vectorised!(simd => job.filter::<_, 3, 1, false>(simd, &mut tile)),
                    _ => vectorised!(simd => job.filter::<_, 3, 3, false>(simd, &mut tile)),
                })?;
            }
            Backend::OpenCl(cl) => {
                let side = 2 * self.radius + 1;
                let (name, run) = match (side + 1 < LONG_RUN, spatial_scale > 0.0) {
                    (true, _) => ("bilateral_small", SHORT_RUN),
                    (false, true) => ("bilateral_spatial", LONG_RUN),
                    (false, false) => ("bilateral", LONG_RUN),
                };
                let defines = [("GUIDES", guides), ("CHANNELS", channels), ("SELF", is_self.into())];
                cl.kernel(kernel_source!("bilateral"), name, &defines)?.run_in_slices(
                    Size::new(size.width, size.height.div_ceil(run)),
                    run * side * side,
                    &[source, guide, &source.shape(), &self.radius, &range_scale, &spatial_scale, &output],
                )?;
            }
        }
        Ok(output.with_unit_range(source.is_unit_range()))
    }
}

struct Job<'a> {
    source: Rows<'a>,
    guide: Rows<'a>,
    radius: usize,
    range_scale: f32,
    spatial_scale: f32,
    cancel: Cancel,
}

impl Job<'_> {
    #[inline(always)]
    fn filter<S: Simd, const GUIDES: usize, const CHANNELS: usize, const SELF: bool>(
        &self,
        simd: S,
        tile: &mut RowsMut,
    ) {
        let (region, radius, side) = (tile.region, self.radius, 2 * self.radius + 1);
        // The tile with its overlap: for each row the scaled guide, then any other source.
        let planes = if SELF { GUIDES } else { GUIDES + CHANNELS };
        let mut lines = Lines::new((region.size.height + 2 * radius) * planes, padded(region.size.width) + 2 * radius);
        for row in 0..region.size.height + 2 * radius {
            let (x, y) = (region.x as isize - radius as isize, (region.y + row) as isize - radius as isize);
            for plane in 0..planes {
                let line = lines.line_mut(row * planes + plane);
                if plane < GUIDES {
                    self.guide.copy_clamped(plane, x, y, line);
                    line.iter_mut().for_each(|value| *value *= self.range_scale);
                } else {
                    self.source.copy_clamped(plane - GUIDES, x, y, line);
                }
            }
        }
        let squared = |offset: usize| ((offset as f32 - radius as f32) * self.spatial_scale).powi(2);
        let spatial: Vec<f32> = (0..side * side).map(|index| squared(index / side) + squared(index % side)).collect();
        let (zero, span) = (splat(simd, 0.0), side - 1 + S::f32s::LEN);

        for (row, y) in region.rows().enumerate() {
            if self.cancel.is_cancelled() {
                return;
            }
            for x in vectors::<S>(region.size.width) {
                let (mut centre, mut sums, mut total) = ([zero; GUIDES], [zero; CHANNELS], zero);
                for (plane, centre) in centre.iter_mut().enumerate() {
                    *centre = load(simd, lines.line((row + radius) * planes + plane), x + radius);
                }
                for (down, spatial) in spatial.chunks_exact(side).enumerate() {
                    let line = |plane: usize| &lines.line((row + down) * planes + plane)[x..][..span];
                    let guides: [&[f32]; GUIDES] = std::array::from_fn(line);
                    let sources: [&[f32]; CHANNELS] = std::array::from_fn(|channel| line(planes - CHANNELS + channel));
                    for (across, spatial) in spatial.iter().enumerate() {
                        let mut distance = splat(simd, *spatial);
                        for (guide, centre) in guides.into_iter().zip(centre) {
                            let difference = load(simd, guide, across) - centre;
                            distance = difference.mul_add(difference, distance);
                        }
                        let weight = exp2_negative(simd, distance);
                        total += weight;
                        for (sum, source) in sums.iter_mut().zip(sources) {
                            *sum = weight.mul_add(load(simd, source, across), *sum);
                        }
                    }
                }
                let share = if SELF { total * self.range_scale } else { total }.recip();
                for (channel, sum) in sums.into_iter().enumerate() {
                    store::<S>(sum * share, tile.row(channel, y), x);
                }
            }
        }
    }
}
