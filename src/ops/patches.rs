//! Dense inverse search (Kroeger et al. 2016): matches patches, then spreads their vectors.
//!
//! Patch (i, j) is centred on block (i, j) of [`STRIDE`] by [`STRIDE`] pixels, so a field of patch
//! vectors is a flow reduced by that factor.

use crate::compute::opencl::Source;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("patches");
pub const STRIDE: usize = 4;
const SIDE: usize = 2 * STRIDE;
/// How much of a change in a patch's mean brightness is ignored.
const MEAN_SHARE: f32 = 0.9;
/// Keeps the steps of a patch without texture short.
const DAMPING: f32 = 1e-3;
/// A neighbour's vector this close to the best, in pixels, is not worth trying.
const SAME_FLOW: f32 = 0.25;
/// Errors below this all count as a perfect fit.
const LEAST_ERROR: f32 = 1.0 / 255.0;

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// How many patches away the neighbours are whose vectors are tried.
    pub reach: usize,
    /// The most Gauss-Newton steps.
    pub steps: usize,
}

/// Improves the patch vectors `prior`, from the grey plane `first` to `second`.
pub fn search(on: &Backend, first: &Planes, second: &Planes, prior: &Planes, search: Search) -> Result<Planes> {
    let grid = prior.size();
    let mut found = on.planes(grid, 2)?;
    match on {
        Backend::Cpu(cpu) => cpu.each("search_patches", found.tiles_mut(Size::new(grid.width, 4)), |mut tile| {
            vectorised!(simd => search_tile(simd, first.rows(), second.rows(), prior.rows(), search, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl.kernel(SOURCE, "search_patches", &[("STRIDE", STRIDE)])?.run(
            grid,
            &[
                first,
                second,
                &first.shape(),
                prior,
                &prior.shape(),
                &search.reach,
                &search.steps,
                &MEAN_SHARE,
                &DAMPING,
                &SAME_FLOW,
                &found,
            ],
        )?,
    }
    Ok(found)
}

/// A dense flow: at each pixel the mean of the patches over it, weighted by how well each fits there.
pub fn spread(on: &Backend, first: &Planes, second: &Planes, found: &Planes) -> Result<Planes> {
    let mut flow = on.planes(first.size(), 2)?;
    match on {
        Backend::Cpu(cpu) => {
            cpu.each("spread_patches", flow.tiles_mut(Size::new(first.size().width, 32)), |mut tile| {
                vectorised!(simd => spread_tile(simd, first.rows(), second.rows(), found.rows(), &mut tile));
            })?
        }
        Backend::OpenCl(cl) => cl
            .kernel(SOURCE, "spread_patches", &[("STRIDE", STRIDE)])?
            .run(first.size(), &[first, second, &first.shape(), found, &found.shape(), &LEAST_ERROR, &flow])?,
    }
    Ok(flow)
}

type Patch<S> = [f32x8<S>; SIDE];

fn corner_of(patch: usize) -> isize {
    (patch * STRIDE) as isize - STRIDE as isize / 2
}

#[inline(always)]
fn read_patch<S: Simd>(simd: S, plane: Rows, x: isize, y: isize) -> Patch<S> {
    let (mut patch, mut spare) = ([f32x8::splat(simd, 0.0); SIDE], [[0.0; SIDE]; SIDE]);
    let (values, pitch) = plane.window(0, x, y, &mut spare);
    for (index, row) in patch.iter_mut().enumerate() {
        *row = f32x8::from_slice(simd, &values[index * pitch..][..SIDE]);
    }
    patch
}

/// The patch at `flow` from the corner (`x`, `y`), interpolated.
#[inline(always)]
fn sample_patch<S: Simd>(simd: S, plane: Rows, x: isize, y: isize, flow: [f32; 2]) -> Patch<S> {
    let (whole_x, whole_y) = (flow[0].floor(), flow[1].floor());
    let mut spare = [[0.0; SIDE + 1]; SIDE + 1];
    let (values, pitch) = plane.window(0, x + whole_x as i32 as isize, y + whole_y as i32 as isize, &mut spare);
    let mut patch = [f32x8::splat(simd, 0.0); SIDE];
    let mut above = patch[0];
    for index in 0..=SIDE {
        let row = &values[index * pitch..][..=SIDE];
        let left = f32x8::from_slice(simd, &row[..SIDE]);
        let across = (f32x8::from_slice(simd, &row[1..]) - left).mul_add(flow[0] - whole_x, left);
        if index > 0 {
            patch[index - 1] = (across - above).mul_add(flow[1] - whole_y, above);
        }
        above = across;
    }
    patch
}

#[inline(always)]
fn search_tile<S: Simd>(simd: S, first: Rows, second: Rows, prior: Rows, search: Search, tile: &mut RowsMut) {
    let (zero, reach, share) = (f32x8::splat(simd, 0.0), search.reach as isize, MEAN_SHARE / (SIDE * SIDE) as f32);
    let neighbours = [(0, 0), (-reach, 0), (reach, 0), (0, -reach), (0, reach)];
    for row in tile.region.rows() {
        for column in tile.region.columns() {
            let (x, y) = (corner_of(column), corner_of(row));
            let patch = read_patch(simd, first, x, y);
            let (mut gx, mut gy) = (read_patch(simd, first, x + 1, y), read_patch(simd, first, x, y + 1));
            let (left, above) = (read_patch(simd, first, x - 1, y), read_patch(simd, first, x, y - 1));
            let [mut sum_x, mut sum_y, mut xx, mut xy, mut yy] = [zero; 5];
            for i in 0..SIDE {
                (gx[i], gy[i]) = (gx[i] - left[i], gy[i] - above[i]);
                (sum_x, sum_y) = (sum_x + gx[i], sum_y + gy[i]);
                (xx, xy, yy) = (gx[i].mul_add(gx[i], xx), gx[i].mul_add(gy[i], xy), gy[i].mul_add(gy[i], yy));
            }
            let (sum_x, sum_y) = (sum_x.reduce_sum(), sum_y.reduce_sum());
            let xx = xx.reduce_sum() + DAMPING - share * sum_x * sum_x;
            let xy = xy.reduce_sum() - share * sum_x * sum_y;
            let yy = yy.reduce_sum() + DAMPING - share * sum_y * sum_y;
            // The gradients span two pixels, which the 2 makes up for.
            let scale = 2.0 / (xx * yy - xy * xy);

            let (mut best, mut step, mut least) = ([0.0f32; 2], [0.0; 2], f32::INFINITY);
            for attempt in 0..neighbours.len() + search.steps {
                let mut flow = [best[0] - step[0], best[1] - step[1]];
                if let Some((across, down)) = neighbours.get(attempt) {
                    let (column, row) =
                        (column.saturating_add_signed(*across).min(prior.size.width - 1), row as isize + down);
                    flow = [prior.clamped_row(0, row)[column], prior.clamped_row(1, row)[column]];
                    if attempt > 0 && (flow[0] - best[0]).abs() < SAME_FLOW && (flow[1] - best[1]).abs() < SAME_FLOW {
                        continue;
                    }
                }
                let sampled = sample_patch(simd, second, x, y, flow);
                let [mut along_x, mut along_y, mut sum, mut squares] = [zero; 4];
                for i in 0..SIDE {
                    let difference = sampled[i] - patch[i];
                    (along_x, along_y) = (difference.mul_add(gx[i], along_x), difference.mul_add(gy[i], along_y));
                    (sum, squares) = (sum + difference, difference.mul_add(difference, squares));
                }
                let sum = sum.reduce_sum();
                let cost = squares.reduce_sum() - share * sum * sum;
                if cost < least {
                    let slope =
                        [along_x.reduce_sum() - share * sum * sum_x, along_y.reduce_sum() - share * sum * sum_y];
                    step = [scale * (yy * slope[0] - xy * slope[1]), scale * (xx * slope[1] - xy * slope[0])];
                    (best, least) = (flow, cost);
                } else if attempt >= neighbours.len() {
                    break;
                }
            }
            tile.row(0, row)[column] = best[0];
            tile.row(1, row)[column] = best[1];
        }
    }
}

#[inline(always)]
fn spread_tile<S: Simd>(simd: S, first: Rows, second: Rows, found: Rows, tile: &mut RowsMut) {
    let (region, rim) = (tile.region, STRIDE / 2);
    let patch_rows = ((region.y + rim) / STRIDE).saturating_sub(1)
        ..((region.rows().end - 1 + rim) / STRIDE + 1).min(found.size.height);
    // For each row from the first patch's top on: the weighted sums of x and of y, and the weights.
    let mut sums = Lines::new(3 * (patch_rows.len() + 1) * STRIDE, padded(region.size.width) + SIDE + STRIDE);
    for (index, row) in patch_rows.clone().enumerate() {
        // Even patches and then odd ones, as a load stalls on a store that it half overlaps.
        for column in (0..found.size.width).step_by(2).chain((1..found.size.width).step_by(2)) {
            let (x, y, flow) =
                (corner_of(column), corner_of(row), [found.row(0, row)[column], found.row(1, row)[column]]);
            let (patch, sampled) = (read_patch(simd, first, x, y), sample_patch(simd, second, x, y, flow));
            for i in 0..SIDE {
                let weight = (sampled[i] - patch[i]).abs().max(LEAST_ERROR).recip();
                for (plane, value) in [flow[0], flow[1], 1.0].into_iter().enumerate() {
                    let sum = &mut sums.line_mut(3 * (index * STRIDE + i) + plane)[column * STRIDE..][..SIDE];
                    weight.mul_add(value, f32x8::from_slice(simd, sum)).store_slice(sum);
                }
            }
        }
    }
    for y in region.rows() {
        let line = 3 * (y + rim - patch_rows.start * STRIDE);
        for plane in 0..2 {
            let (sum, weight, output) = (sums.line(line + plane), sums.line(line + 2), tile.row(plane, y));
            for x in vectors::<S>(region.size.width) {
                store::<S>(load(simd, sum, x + rim) / load(simd, weight, x + rim), output, x);
            }
        }
    }
}
