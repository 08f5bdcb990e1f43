//! The guided filter on the CPU for windows that are tall beside a thread's share of the picture.
//!
//! Tiles would repeat most of each other's work, so each pass is finished everywhere before the next
//! starts. The column sums that a band starts from are put together from pieces that all bands share.

use super::cpu::Job;
use crate::compute::cpu::Cpu;
use crate::compute::simd::*;
use crate::compute::{Planes, Result, Rows, RowsMut};
use crate::ops::window_means::{SlidingMeans, clipped_share};
use crate::pixels::Size;
use crate::vectorised;

pub(super) fn run<const GUIDES: usize>(
    cpu: &Cpu,
    job: &Job,
    coefficients: &mut Planes,
    output: &mut Planes,
) -> Result<()> {
    slide::<GUIDES>(cpu, job, None, coefficients)?;
    slide::<GUIDES>(cpu, job, Some(coefficients.rows()), output)
}

/// It averages `coefficients` and applies them, or without any fits them to the means of the moments.
struct Pass<'a> {
    job: &'a Job<'a>,
    coefficients: Option<Rows<'a>>,
    means: SlidingMeans,
    lines: [Lines; 3],
}

fn slide<const GUIDES: usize>(cpu: &Cpu, job: &Job, coefficients: Option<Rows>, output: &mut Planes) -> Result<()> {
    let (Size { width, height }, radius) = (output.size(), job.settings.radius);
    let band = Size::new(width, height.div_ceil(cpu.threads()));
    let above = |top: usize| top.saturating_sub(radius + 1)..(top + radius).min(height);
    let windows = Vec::from_iter((0..height).step_by(band.height).map(above));
    let mut cuts = Vec::from_iter(
        windows
            .iter()
            .flat_map(|window| [window.start, window.end])
            .chain((0..height).step_by(band.height.div_ceil(2))),
    );
    cuts.sort_unstable();
    cuts.dedup();
    let pieces = cuts
        .array_windows()
        .map(|[start, end]| *start..*end)
        .filter(|piece| windows.iter().any(|window| window.contains(&piece.start)));
    let start = || {
        let count = coefficients.map_or(job.factors.len(), |planes| planes.channels);
        let lines =
            [job.model.inputs(), job.model.inputs(), job.model.coefficients()].map(|count| Lines::new(count, width));
        Pass { job, coefficients, means: SlidingMeans::new(count, radius, 0..width, 0..width, width), lines }
    };
    let pieces = cpu.map("guided", pieces.collect(), |rows| {
        let mut pass = start();
        vectorised!(simd => for y in rows.clone() {
            pass.advance(simd, [Some(y), None], None);
        });
        (rows.start, pass.means.into_sums())
    })?;
    cpu.each("guided", output.tiles_mut(band), |mut tile| {
        let (mut pass, window) = (start(), above(tile.region.y));
        pieces.iter().filter(|(first, _)| window.contains(first)).for_each(|(_, sums)| pass.means.add_sums(sums));
        vectorised!(simd => pass.fill::<_, GUIDES>(simd, &mut tile));
    })
}

impl Pass<'_> {
    /// With the rows that enter the window and leave it.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, rows: [Option<usize>; 2], share: Option<f32>) {
        let [entering, leaving, zeros] = &mut self.lines;
        let Some(coefficients) = self.coefficients else {
            return self.job.advance_moments(
                simd,
                &mut self.means,
                rows,
                0..self.job.guide.size.width,
                [entering, leaving],
                share,
            );
        };
        for index in 0..coefficients.channels {
            let [new, old] = rows.map(|y| y.map_or(zeros.line(0), |y| coefficients.row(index, y)));
            self.means.advance(
                simd,
                index,
                share,
                #[inline(always)]
                |x| (load(simd, new, x), load(simd, old, x)),
            );
        }
    }

    #[inline(always)]
    fn fill<S: Simd, const GUIDES: usize>(&mut self, simd: S, tile: &mut RowsMut) {
        let (job, size, radius) = (self.job, self.job.guide.size, self.job.settings.radius);
        for y in tile.region.rows().take_while(|_| !job.cancel.is_cancelled()) {
            let rows = [Some(y + radius).filter(|y| *y < size.height), y.checked_sub(radius + 1)];
            self.advance(simd, rows, Some(clipped_share(y, radius, size.height)));
            if self.coefficients.is_some() {
                job.apply::<S, GUIDES>(simd, &self.means, y, tile);
                continue;
            }
            for x in vectors::<S>(size.width) {
                job.fit::<S, GUIDES>(simd, &self.means, x, &mut self.lines[2], 0);
            }
            for index in 0..job.model.coefficients() {
                tile.row(index, y).copy_from_slice(&self.lines[2].line(index)[..padded(size.width)]);
            }
        }
    }
}
