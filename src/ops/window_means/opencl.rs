//! Fits `kernels/window_means.cl` to the device and launches it.

use super::LARGEST_RADIUS;
use crate::compute::opencl::{Kernel, OpenCl, Source};
use crate::compute::{Backend, Buffer, Planes, Result};
use crate::pixels::Size;

/// With one column for each work-item and with two, about this many lines keep a group busy while it sums across.
const LINES: [usize; 2] = [4, 9];
/// The lines of local memory have this much padding, and a segment must not be longer.
const PADDING: usize = 32;
/// A band first sums twice the radius of rows, so it is as tall as the radius while this many groups remain.
const LEAST_GROUPS_PER_UNIT: usize = 2;
const PIECE_LANES: usize = 8;
/// Plain running sums start afresh at least this often, in rows, before their rounding adds up.
const LONGEST_BAND: usize = 256;

/// One pass of a kernel that builds on `window_means.cl`.
pub struct WindowPass<'a> {
    pub source: Source<'static>,
    /// The kernels that `WINDOW_KERNELS` makes: plain, exact and pieces.
    pub names: [&'static str; 3],
    pub defines: &'a [(&'static str, usize)],
    pub inputs: usize,
    pub values: usize,
    pub radius: usize,
    /// Whether the running sums must leave no residue, which costs a little more.
    pub exact: bool,
    pub settings: [f32; 4],
}

impl WindowPass<'_> {
    pub fn run(&self, on: &Backend, cl: &OpenCl, inputs: [&Planes; 3], output: &Planes) -> Result<()> {
        let prepare = |group, columns| {
            let Some(defines) = self.defines_for(group, columns, cl.device().local_memory) else { return Ok(None) };
            let kernel = |name| cl.kernel(self.source, name, &defines);
            // The exact kernel needs the most registers, so a group that suits it suits them all.
            let others = [kernel(self.names[0])?, kernel(self.names[2])?, kernel("window_gaps")?];
            Ok(Some((kernel(self.names[1])?, (others, group, columns))))
        };
        let (size, radius, narrow) =
            (output.size(), self.radius, cl.fit_group(self.names[1], |group| prepare(group, 1))?);
        // Two columns each halve a strip's share of overlap. They are prepared at any radius, so that no slider waits.
        let group = narrow.1.1;
        let suits_wide = ((group / 8).max(PADDING / 2)..=group / 2).contains(&radius);
        let wide = prepare(group, 2)?.filter(|(exact, _)| suits_wide && exact.takes_group(group));
        let (exact, ([plain, sum_pieces, sum_gaps], _, columns)) = wide.unwrap_or(narrow);
        let half = columns * group / 2;
        // Whole multiples of eight floats keep a strip's writes aligned.
        let strip = (2 * half).saturating_sub(2 * radius).max(half) / 8 * 8;
        let strips = size.width.div_ceil(strip);
        let band_for = |groups_per_unit: usize| {
            size.height.div_ceil((cl.device().compute_units * groups_per_unit / strips).max(1))
        };
        let least = radius.min(band_for(LEAST_GROUPS_PER_UNIT)).max(8);
        let band = band_for(self.groups_per_unit(columns)).clamp(least, LONGEST_BAND.max(2 * radius));
        let tile = Size::new(strip, band);

        let launch = |kernel: &Kernel, groups: Size, gaps: &Buffer| {
            let [first, second, third] = inputs;
            let shape = output.shape();
            kernel.run_groups(
                groups,
                group,
                &[first, second, third, output, &shape, &self.settings, &radius, &tile, gaps],
            )
        };
        // Sized for the largest radius, so that a slider never allocates.
        let piece_values = size.height * self.values;
        let most_pieces = 2 * (size.width + 2 * LARGEST_RADIUS).div_ceil(group / 2);
        let pieces = on.buffer::<f32>(most_pieces * piece_values)?;
        let gaps = on.buffer::<f32>(size.width.div_ceil(group / 2) * piece_values)?;
        if 2 * radius > half {
            let in_gap = 2 * (2 * radius / half) - 1;
            let groups = Size::new((size.height * PIECE_LANES).div_ceil(group), 2 * (strips - 1) + in_gap);
            launch(&sum_pieces.moving(self.inputs * size.area() * size_of::<f32>()), groups, &pieces)?;
            let grid = Size::new(piece_values, strips);
            sum_gaps.moving(0).run(grid, &[&pieces, &grid, &in_gap, &gaps])?;
        }
        launch(if self.exact { &exact } else { &plain }, Size::new(strips, size.height.div_ceil(band)), &gaps)
    }

    /// A multiple of the groups that a large GPU's unit holds at once, so that none runs half empty at the end.
    fn groups_per_unit(&self, columns: usize) -> usize {
        match (columns, self.values) {
            (2, _) | (_, ..=4) => 4,
            (_, ..=9) => 3,
            _ => 6,
        }
    }

    /// The compile-time constants for a group of this size, if its lines fit in local memory.
    fn defines_for(&self, group: usize, columns: usize, local_memory: usize) -> Option<Vec<(&'static str, usize)>> {
        let rows = (LINES[columns - 1] / self.values).clamp(1, 4);
        let (lines, span) = (rows * self.values, columns * group);
        let segment = (3..PADDING).step_by(2).find(|segment| lines * span.div_ceil(*segment) <= group)?;
        let floats = lines * (span.next_multiple_of(segment) + PADDING) + group;
        let own = [
            ("GROUP", group),
            ("COLUMNS", columns),
            ("ROWS", rows),
            ("SEGMENT", segment),
            ("INPUTS", self.inputs),
            ("VALUES", self.values),
        ];
        (floats * size_of::<f32>() <= local_memory).then(|| [self.defines, &own].concat())
    }
}
