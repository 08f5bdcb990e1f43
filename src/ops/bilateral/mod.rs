//! The bilateral filter: a mean over a square patch, weighted by likeness in the guide.

mod cpu;

use std::f32::consts::LOG2_E;

use crate::compute::opencl::OpenCl;
use crate::compute::{Backend, Planes, Result};
use crate::kernel_source;
use crate::pixels::Size;

/// Pixels that one work-item makes.
const RUN: usize = 8;
const TILE_WIDTH: usize = 32;
/// The sides of the patch's chunks, best first.
const CHUNKS: [usize; 2] = [15, 5];

#[derive(Clone, Copy, Debug)]
pub struct Bilateral {
    /// The patch is twice this plus one wide. It is also the overlap.
    pub radius: usize,
    pub range_sigma: f32,
    /// Zero for a flat patch.
    pub spatial_sigma: f32,
}

/// Scaled by these, a weight is 2 to the power of minus the squared distance.
#[derive(Clone, Copy)]
struct Weighting {
    radius: usize,
    range_scale: f32,
    spatial_scale: f32,
}

impl Bilateral {
    pub fn run(self, on: &Backend, source: &Planes, guide: &Planes) -> Result<Planes> {
        let (size, guides, channels) = (source.size(), guide.channels(), source.channels());
        let range_scale = (LOG2_E / 2.0 / guides as f32).sqrt() / self.range_sigma;
        let spatial_scale = match self.spatial_sigma {
            0.0 => 0.0,
            sigma => (LOG2_E / 2.0).sqrt() / sigma.max(1e-3),
        };
        let mut output = on.planes(size, channels)?;
        let weighting = Weighting { radius: self.radius, range_scale, spatial_scale };
        match on {
            Backend::Cpu(cpu) => cpu::run(cpu, weighting, source, guide, &mut output)?,
            Backend::OpenCl(cl) => launch(cl, weighting, source, guide, &output)?,
        }
        Ok(output.with_unit_range(source.is_unit_range()))
    }
}

fn launch(cl: &OpenCl, weighting: Weighting, source: &Planes, guide: &Planes, output: &Planes) -> Result<()> {
    let Weighting { radius, range_scale, spatial_scale } = weighting;
    let (size, guides, channels, is_self) =
        (source.size(), guide.channels(), source.channels(), source.is_same_as(guide));
    let planes = if is_self { guides } else { guides + channels };
    let tile_for = |group: usize| Size::new(TILE_WIDTH, group / TILE_WIDTH * RUN);
    let (kernel, group) = cl.fit_group("bilateral", |group| {
        let tile = tile_for(group);
        let bytes = |chunk: &usize| planes * (tile.width + chunk - 1) * (tile.height + chunk - 1) * size_of::<f32>();
        // Smaller chunks are a last resort, after smaller groups.
        let chunks = if group > 2 * TILE_WIDTH { &CHUNKS[..1] } else { &CHUNKS };
        let Some(&chunk) = chunks.iter().find(|chunk| bytes(chunk) <= cl.device().local_memory) else {
            return Ok(None);
        };
        let shape = [("GROUP", group), ("WIDTH", TILE_WIDTH), ("RUN", RUN), ("CHUNK", chunk)];
        let defines = [&shape[..], &[("GUIDES", guides), ("CHANNELS", channels), ("SELF", is_self.into())]].concat();
        Ok(Some((cl.kernel(kernel_source!("bilateral"), "bilateral", &defines)?, group)))
    })?;
    let tile = tile_for(group);
    let rows = cl.rows_per_launch(size.width * (2 * radius + 1).pow(2)).next_multiple_of(tile.height);
    for slice in size.whole().tiles(Size::new(size.width, rows)) {
        if slice.y > 0 {
            // Queued launches could not be cancelled.
            cl.finish()?;
        }
        let groups = Size::new(size.width.div_ceil(tile.width), slice.size.height.div_ceil(tile.height));
        kernel.run_groups(
            groups,
            group,
            &[source, guide, &source.shape(), &radius, &range_scale, &spatial_scale, &slice.y, output],
        )?;
    }
    Ok(())
}
