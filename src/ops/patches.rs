//! Dense inverse search (Kroeger et al. 2016): matches patches, then spreads their vectors.
//!
//! Patch (i, j) is centred on block (i, j) of [`STRIDE`] by [`STRIDE`] pixels, so a field of patch
//! vectors is a flow reduced by that factor.

use crate::compute::opencl::{Source, Struct};
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("patches");
pub const STRIDE: usize = 4;
const SIDE: usize = 2 * STRIDE;
/// A scan tries this many places squared.
const SCAN_SIDE: usize = 7;
const DEFINES: [(&str, usize); 2] = [("STRIDE", STRIDE), ("SCAN_SIDE", SCAN_SIDE)];
/// Errors below this all count as a perfect fit.
const LEAST_ERROR: f32 = 0.01;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tuning {
    /// How much of a change in a patch's mean brightness is ignored.
    mean_share: f32,
    /// Keeps the steps of a patch without texture short.
    damping: f32,
    /// A neighbour's vector this close to the best, in pixels, is not worth trying.
    same_flow: f32,
    /// Nor is a step this short.
    settled: f32,
    /// A patch whose squared differences add up to this is scanned for,
    poor_cost: f32,
    /// at places this far apart,
    scan_pitch: f32,
    /// and moves only if its cost falls to this share.
    scan_gain: f32,
    /// A patch that is carried to within this of the edge has nothing to match there, and keeps its vector.
    margin: f32,
}

const TUNING: Tuning = Tuning {
    mean_share: 0.9,
    damping: 0.02,
    same_flow: 0.25,
    settled: 0.02,
    poor_cost: 0.1,
    scan_pitch: 2.0,
    scan_gain: 0.5,
    margin: 2.0,
};

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// How many patches away the neighbours are whose vectors are tried.
    pub reach: usize,
    /// The most Gauss-Newton steps.
    pub steps: usize,
    /// Whether a patch that fits poorly also tries a grid of places around it.
    pub scans: bool,
}

/// Improves the patch vectors `prior`, from the grey plane `first` to `second`.
pub fn search(on: &Backend, first: &Planes, second: &Planes, prior: &Planes, search: Search) -> Result<Planes> {
    let grid = prior.size();
    let mut found = on.planes(grid, 2)?;
    match on {
        Backend::Cpu(cpu) => cpu.each("search_patches", found.tiles_mut(Size::new(grid.width, 4)), |mut tile| {
            vectorised!(simd => search_tile(simd, first.rows(), second.rows(), prior.rows(), search, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl.kernel(SOURCE, "search_patches", &DEFINES)?.run(
            grid,
            &[
                first,
                second,
                &first.shape(),
                prior,
                &prior.shape(),
                &search.reach,
                &search.steps,
                &search.scans,
                &Struct(TUNING),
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
            .kernel(SOURCE, "spread_patches", &DEFINES)?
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

/// A patch of the first plane, and the best place found for it so far.
struct Template<'a, S: Simd> {
    simd: S,
    second: Rows<'a>,
    corner: [isize; 2],
    values: Patch<S>,
    gradients: [Patch<S>; 2],
    gradient_sums: [f32; 2],
    /// Of the Hessian: xx, xy and yy.
    inverse: [f32; 3],
    best: [f32; 2],
    cost: f32,
    /// The Gauss-Newton step from `best`.
    step: [f32; 2],
}

impl<'a, S: Simd> Template<'a, S> {
    const SHARE: f32 = TUNING.mean_share / (SIDE * SIDE) as f32;

    #[inline(always)]
    fn new(simd: S, first: Rows, second: Rows<'a>, x: isize, y: isize) -> Self {
        let (mut gx, mut gy) = (read_patch(simd, first, x + 1, y), read_patch(simd, first, x, y + 1));
        let (left, above) = (read_patch(simd, first, x - 1, y), read_patch(simd, first, x, y - 1));
        let [mut sum_x, mut sum_y, mut xx, mut xy, mut yy] = [f32x8::splat(simd, 0.0); 5];
        for i in 0..SIDE {
            (gx[i], gy[i]) = (gx[i] - left[i], gy[i] - above[i]);
            (sum_x, sum_y) = (sum_x + gx[i], sum_y + gy[i]);
            (xx, xy, yy) = (gx[i].mul_add(gx[i], xx), gx[i].mul_add(gy[i], xy), gy[i].mul_add(gy[i], yy));
        }
        let (sum_x, sum_y) = (sum_x.reduce_sum(), sum_y.reduce_sum());
        let xx = xx.reduce_sum() + TUNING.damping - Self::SHARE * sum_x * sum_x;
        let xy = xy.reduce_sum() - Self::SHARE * sum_x * sum_y;
        let yy = yy.reduce_sum() + TUNING.damping - Self::SHARE * sum_y * sum_y;
        // The gradients span two pixels, which the 2 makes up for.
        let scale = 2.0 / (xx * yy - xy * xy);
        Self {
            simd,
            second,
            corner: [x, y],
            values: read_patch(simd, first, x, y),
            gradients: [gx, gy],
            gradient_sums: [sum_x, sum_y],
            inverse: [scale * yy, -scale * xy, scale * xx],
            best: [0.0; 2],
            cost: f32::INFINITY,
            step: [0.0; 2],
        }
    }

    /// Takes `flow` as the best if it costs less than `bar`, and says whether it did.
    #[inline(always)]
    fn attempt(&mut self, flow: [f32; 2], bar: f32) -> bool {
        let sampled = sample_patch(self.simd, self.second, self.corner[0], self.corner[1], flow);
        let [mut along_x, mut along_y, mut sum, mut squares] = [f32x8::splat(self.simd, 0.0); 4];
        for (i, sampled) in sampled.into_iter().enumerate() {
            let difference = sampled - self.values[i];
            (along_x, along_y) =
                (difference.mul_add(self.gradients[0][i], along_x), difference.mul_add(self.gradients[1][i], along_y));
            (sum, squares) = (sum + difference, difference.mul_add(difference, squares));
        }
        let sum = sum.reduce_sum();
        let cost = squares.reduce_sum() - Self::SHARE * sum * sum;
        if cost < bar {
            let x = along_x.reduce_sum() - Self::SHARE * sum * self.gradient_sums[0];
            let y = along_y.reduce_sum() - Self::SHARE * sum * self.gradient_sums[1];
            let [xx, xy, yy] = self.inverse;
            (self.best, self.cost, self.step) = (flow, cost, [xx * x + xy * y, xy * x + yy * y]);
        }
        cost < bar
    }

    #[inline(always)]
    fn descend(&mut self, steps: usize) {
        for _ in 0..steps {
            let [across, down] = self.step;
            if across.abs().max(down.abs()) < TUNING.settled
                || !self.attempt([self.best[0] - across, self.best[1] - down], self.cost)
            {
                break;
            }
        }
    }
}

#[inline(always)]
fn leaves(patch: usize, by: f32, length: usize) -> bool {
    let centre = corner_of(patch) as f32 + STRIDE as f32 + by;
    (by < -1.0 && centre < TUNING.margin) || (by > 1.0 && centre > length as f32 - TUNING.margin)
}

#[inline(always)]
fn search_tile<S: Simd>(simd: S, first: Rows, second: Rows, prior: Rows, search: Search, tile: &mut RowsMut) {
    let reach = search.reach as isize;
    for row in tile.region.rows() {
        for column in tile.region.columns() {
            let own = [0, 1].map(|axis| prior.row(axis, row)[column]);
            if leaves(column, own[0], first.size.width) || leaves(row, own[1], first.size.height) {
                (tile.row(0, row)[column], tile.row(1, row)[column]) = (own[0], own[1]);
                continue;
            }
            let mut patch = Template::new(simd, first, second, corner_of(column), corner_of(row));
            for (index, (across, down)) in
                [(0, 0), (-reach, 0), (reach, 0), (0, -reach), (0, reach)].into_iter().enumerate()
            {
                let (column, row) =
                    (column.saturating_add_signed(across).min(prior.size.width - 1), row as isize + down);
                let flow = [prior.clamped_row(0, row)[column], prior.clamped_row(1, row)[column]];
                if index == 0
                    || (flow[0] - patch.best[0]).abs().max((flow[1] - patch.best[1]).abs()) >= TUNING.same_flow
                {
                    patch.attempt(flow, patch.cost);
                }
            }
            patch.descend(search.steps);
            if search.scans && patch.cost >= TUNING.poor_cost {
                let (centre, bar) = (patch.best, patch.cost * TUNING.scan_gain);
                let offset = |index: usize| (index as f32 - (SCAN_SIDE / 2) as f32) * TUNING.scan_pitch;
                for index in 0..SCAN_SIDE * SCAN_SIDE {
                    patch.attempt(
                        [centre[0] + offset(index % SCAN_SIDE), centre[1] + offset(index / SCAN_SIDE)],
                        bar.min(patch.cost),
                    );
                }
                patch.descend(if patch.cost < bar { search.steps } else { 0 });
            }
            tile.row(0, row)[column] = patch.best[0];
            tile.row(1, row)[column] = patch.best[1];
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
