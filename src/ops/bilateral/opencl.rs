//! Fits the bilateral kernels to the device, and launches them in slices.

use super::Weighting;
use super::levels::Levels;
use crate::compute::opencl::{Argument, OpenCl};
use crate::compute::{Planes, Result};
use crate::kernel_source;
use crate::pixels::Size;

/// Pixels that one work-item makes.
const RUN: usize = 8;
const TILE_WIDTH: usize = 32;
/// The sides of the patch's chunks, best first.
const CHUNKS: [usize; 2] = [15, 5];
/// Weights up to 2 to the power of this can be summed without overflow.
const LARGEST_EXPONENT: f32 = 100.0;

pub(super) fn run(cl: &OpenCl, weighting: Weighting, source: &Planes, guide: &Planes, output: &Planes) -> Result<()> {
    let Weighting { radius, range_scale, spatial_scale } = weighting;
    let (size, guides, channels, is_self) =
        (source.size(), guide.channels(), source.channels(), source.is_same_as(guide));
    // Three planes alone leave room for their square.
    let planes = if is_self { guides.next_power_of_two() } else { guides + channels };
    let tile_for = |group: usize| Size::new(TILE_WIDTH, group / TILE_WIDTH * RUN);
    let kernel = |name, defines: &[_]| cl.kernel(kernel_source!("bilateral"), name, defines);
    let (by_distance, (group, defines)) = cl.fit_group("bilateral", |group| {
        let tile = tile_for(group);
        let bytes = |chunk: &usize| planes * (tile.width + chunk - 1) * (tile.height + chunk - 1) * size_of::<f32>();
        // Smaller chunks are a last resort, after smaller groups.
        let chunks = if group > 2 * TILE_WIDTH { &CHUNKS[..1] } else { &CHUNKS };
        let Some(&chunk) = chunks.iter().find(|chunk| bytes(chunk) <= cl.device().local_memory) else {
            return Ok(None);
        };
        let shape = [("GROUP", group), ("WIDTH", TILE_WIDTH), ("RUN", RUN), ("CHUNK", chunk)];
        let defines =
            [&shape[..], &[("PLANES", planes), ("GUIDES", guides), ("CHANNELS", channels), ("SELF", is_self.into())]]
                .concat();
        Ok(Some((kernel("bilateral_by_distance", &defines)?, (group, defines))))
    })?;
    // Both are prepared, so that no slider waits for a compiler.
    let by_product = (is_self && guides == 3 && source.is_unit_range())
        .then(|| kernel("bilateral_by_product", &defines))
        .transpose()?;
    let is_bounded = 0.75 * range_scale * range_scale <= LARGEST_EXPONENT;
    let (kernel, tile) =
        (by_product.filter(|_| spatial_scale == 0.0 && is_bounded).unwrap_or(by_distance), tile_for(group));

    let neighbours = (2 * radius + 1).pow(2);
    if let Some(levels) = Levels::plan(cl, weighting, source, guide)?.filter(|levels| levels.cost < neighbours) {
        return in_slices(cl, size, levels.tile, levels.cost, |groups, top| levels.launch(groups, top, output));
    }
    in_slices(cl, size, tile, neighbours, |groups, top| {
        let arguments: [&dyn Argument; _] =
            [source, guide, &source.shape(), &radius, &range_scale, &spatial_scale, &top, output];
        kernel.run_groups(groups, group, &arguments)
    })
}

/// Calls `launch` with each slice's groups and first row. `cost` is for a pixel, in neighbours.
fn in_slices(
    cl: &OpenCl,
    size: Size,
    tile: Size,
    cost: usize,
    launch: impl Fn(Size, usize) -> Result<()>,
) -> Result<()> {
    let rows = cl.rows_per_launch(size.width * cost).next_multiple_of(tile.height);
    for slice in size.whole().tiles(Size::new(size.width, rows)) {
        if slice.y > 0 {
            // Queued launches could not be cancelled.
            cl.finish()?;
        }
        launch(Size::new(size.width.div_ceil(tile.width), slice.size.height.div_ceil(tile.height)), slice.y)?;
    }
    Ok(())
}
