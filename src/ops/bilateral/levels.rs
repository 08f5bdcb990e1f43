//! Plans `kernels/bilateral_levels.cl`, whose cost follows the range of the guide and not the patch's area.

use std::f32::consts::SQRT_2;

use super::Weighting;
use crate::compute::opencl::{Kernel, OpenCl};
use crate::compute::{Planes, Result};
use crate::kernel_source;
use crate::pixels::Size;

/// In the scaled guide, where a sigma is 1.2. Summing levels in place of integrating is then off by 3e-4 of a weight.
const SPACING: f32 = 0.9;
/// Levels further than this beyond a tile's values would add less than 5e-4 of a weight.
const REACH: f32 = 2.3;
/// Windows that a work-item sums at once. Longer runs share more terms, but these already fill its registers.
const GREY_RUN: usize = 10;
const COLOUR_RUN: usize = 8;
/// What a term of every possible level costs, in neighbours of the direct filter: a little more in noise, and less
/// in a photograph, whose tiles skip many levels.
const TERM_COST: f32 = 1.2;

pub(super) struct Levels<'a> {
    pub tile: Size,
    /// For a pixel, in neighbours of the direct filter.
    pub cost: usize,
    kernel: Kernel<'a>,
    group: usize,
    inputs: [&'a Planes; 2],
    radius: usize,
    scale: f32,
}

impl<'a> Levels<'a> {
    /// None where the method does not apply.
    pub fn plan(cl: &'a OpenCl, weighting: Weighting, source: &'a Planes, guide: &'a Planes) -> Result<Option<Self>> {
        if guide.channels() > 1 || !guide.is_unit_range() {
            return Ok(None);
        }
        let (channels, radius) = (source.channels(), weighting.radius);
        let run = if channels == 1 { GREY_RUN } else { COLOUR_RUN };
        // It is prepared for any settings, so that no slider waits for a compiler.
        let (kernel, group) = cl.fit_group("bilateral_levels", |group| {
            let bytes = ((channels + 1) * run * (group + 1) + 2) * size_of::<f32>();
            let defines = [("GROUP", group), ("RUN", run), ("CHANNELS", channels)];
            let kernel = || cl.kernel(kernel_source!("bilateral_levels"), "bilateral_levels", &defines);
            (bytes <= cl.device().local_memory).then(|| Ok((kernel()?, group))).transpose()
        })?;
        let tile = Size::new(group.saturating_sub(2 * radius) / run * run, run);
        if weighting.spatial_scale != 0.0 || 2 * radius + 1 < run || tile.width == 0 {
            return Ok(None);
        }
        let scale = SQRT_2 * weighting.range_scale;
        let levels = (scale + 2.0 * REACH) / SPACING;
        let terms = (2 * radius + run) as f32 / run as f32 * (1.0 + group as f32 / tile.width as f32);
        let cost = (TERM_COST * levels * terms * (channels as f32).sqrt()).ceil() as usize;
        Ok(Some(Self { tile, cost, kernel, group, inputs: [source, guide], radius, scale }))
    }

    pub fn launch(&self, groups: Size, first_row: usize, output: &Planes) -> Result<()> {
        let ([source, guide], levels) = (self.inputs, [self.scale, SPACING, REACH, 0.0]);
        let (shape, width) = (source.shape(), self.tile.width);
        self.kernel.run_groups(
            groups,
            self.group,
            &[source, guide, &shape, &self.radius, &levels, &width, &first_row, output],
        )
    }
}
