//! The guided filter on the CPU. Each tile streams through both passes at once, so the
//! coefficients live in a ring of rows that stays in the cache.

use std::ops::Range;

use super::{Guided, Model, banded};
use crate::compute::cpu::Cpu;
use crate::compute::simd::*;
use crate::compute::{Backend, Cancel, Planes, Result, Rows, RowsMut};
use crate::ops::window_means::{SlidingMeans, clipped_share};
use crate::pixels::Size;
use crate::vectorised;

/// Values are centred on zero, where `f32` has the most precision left for a small variance.
const CENTRE: f32 = 0.5;
const BRIGHTEST_GUIDE: f32 = 100.0;
const LEAST_DAMPING: f32 = 1e-6;
/// The rows of a tile this wide stay in the cache. Large radii take wider ones to repeat less.
const CACHED_WIDTH: usize = 768;
/// What sending the coefficients through memory costs, beside tiles that repeat no work.
const BANDED_COST: f32 = 2.5;

pub(super) fn run(
    on: &Backend,
    cpu: &Cpu,
    settings: Guided,
    model: Model,
    [source, guide]: [&Planes; 2],
    output: &mut Planes,
) -> Result<()> {
    let tile = cpu.tile_for(output.size(), (16 * settings.radius).max(CACHED_WIDTH), 2 * settings.radius);
    let job = Job {
        settings,
        model,
        source: source.rows(),
        guide: guide.rows(),
        factors: factors(model),
        cancel: cpu.cancel(),
    };
    let read = Size::new(tile.width + 4 * settings.radius, tile.height + 4 * settings.radius);
    if read.area() as f32 > BANDED_COST * tile.area() as f32 {
        let run = if model.guides == 1 { banded::run::<1> } else { banded::run::<3> };
        return run(cpu, &job, &mut on.planes(output.size(), model.coefficients())?, output);
    }
    cpu.each("guided", output.tiles_mut(tile), |mut tile| match model.guides {
        1 => vectorised!(simd => job.filter::<_, 1>(simd, &mut tile)),
        _ => vectorised!(simd => job.filter::<_, 3>(simd, &mut tile)),
    })
}

/// The two inputs of which each moment is the product: the guide and its products, then each
/// source channel and its products with the guide.
fn factors(model: Model) -> Vec<(usize, Option<usize>)> {
    let guides = 0..model.guides;
    let products = guides.clone().flat_map(|i| (0..=i).map(move |j| (i, Some(j))));
    let with_source = (guides.end..model.inputs())
        .flat_map(|channel| [None].into_iter().chain(guides.clone().map(Some)).map(move |other| (channel, other)));
    guides.clone().map(|i| (i, None)).chain(products).chain(with_source).collect()
}

/// The place of entry (`i`, `j`) of a symmetric matrix in its lower triangle.
#[inline(always)]
fn pair(i: usize, j: usize) -> usize {
    i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
}

pub(super) struct Job<'a> {
    pub settings: Guided,
    pub model: Model,
    source: Rows<'a>,
    pub guide: Rows<'a>,
    pub factors: Vec<(usize, Option<usize>)>,
    pub cancel: Cancel,
}

impl Job<'_> {
    /// Coefficients are each channel's offset, then the slopes.
    #[inline(always)]
    fn slope(&self, channel: usize, guide: usize) -> usize {
        self.model.channels
            + if self.model.is_self { pair(channel, guide) } else { channel * self.model.guides + guide }
    }

    #[inline(always)]
    fn filter<S: Simd, const GUIDES: usize>(&self, simd: S, tile: &mut RowsMut) {
        let (size, radius, count) = (self.guide.size, self.settings.radius, self.model.coefficients());
        let fitted = tile.region.grown(radius, size);
        let read = fitted.grown(radius, size);
        let mut moments = SlidingMeans::new(self.factors.len(), radius, read.columns(), fitted.columns(), size.width);
        let mut averages = SlidingMeans::new(count, radius, fitted.columns(), tile.region.columns(), size.width);
        let mut entering = Lines::new(self.model.inputs(), read.size.width);
        let mut leaving = Lines::new(self.model.inputs(), read.size.width);
        // One more row of the ring stays zero, for the rows outside.
        let ring_rows = (2 * radius + 2).min(fitted.size.height);
        let mut ring = Lines::new((ring_rows + 1) * count, fitted.size.width);
        let slot = |y: Option<usize>| count * y.map_or(ring_rows, |y| y % ring_rows);
        let earlier = |y: usize, by: usize, rows: Range<usize>| y.checked_sub(by).filter(|y| rows.contains(y));

        for y in read.y..tile.region.rows().end + 2 * radius {
            if self.cancel.is_cancelled() {
                return;
            }
            let fitted_y = earlier(y, radius, fitted.rows());
            if y < fitted.rows().end + radius {
                let rows = [0, 2 * radius + 1].map(|by| earlier(y, by, read.rows()));
                let share = fitted_y.map(|y| clipped_share(y, radius, size.height));
                self.advance_moments(simd, &mut moments, rows, read.columns(), [&mut entering, &mut leaving], share);
            }
            if y < fitted.y + radius {
                continue;
            }
            if fitted_y.is_some() {
                for x in vectors::<S>(fitted.size.width) {
                    self.fit::<S, GUIDES>(simd, &moments, x, &mut ring, slot(fitted_y));
                }
            }
            let output_y = earlier(y, 2 * radius, tile.region.rows());
            let share = output_y.map(|y| clipped_share(y, radius, size.height));
            let (new, old) = (slot(fitted_y), slot(earlier(y, 3 * radius + 1, fitted.rows())));
            for index in 0..count {
                let (new, old) = (ring.line(new + index), ring.line(old + index));
                averages.advance(
                    simd,
                    index,
                    share,
                    #[inline(always)]
                    |x| (load(simd, new, x), load(simd, old, x)),
                );
            }
            if let Some(y) = output_y {
                self.apply::<S, GUIDES>(simd, &averages, y, tile);
            }
        }
    }

    /// With the rows that enter the window and leave it, and lines to hold their inputs.
    #[inline(always)]
    pub fn advance_moments<S: Simd>(
        &self,
        simd: S,
        moments: &mut SlidingMeans,
        rows: [Option<usize>; 2],
        columns: Range<usize>,
        [entering, leaving]: [&mut Lines; 2],
        share: Option<f32>,
    ) {
        self.centre(rows[0], columns.clone(), entering);
        self.centre(rows[1], columns, leaving);
        for (moment, &(first, second)) in self.factors.iter().enumerate() {
            let (new, old) = (entering.line(first), leaving.line(first));
            let others = second.map(|second| (entering.line(second), leaving.line(second)));
            moments.advance(
                simd,
                moment,
                share,
                #[inline(always)]
                |x| {
                    let (new, old) = (load(simd, new, x), load(simd, old, x));
                    match others {
                        Some(others) => (new * load(simd, others.0, x), old * load(simd, others.1, x)),
                        None => (new, old),
                    }
                },
            );
        }
    }

    /// The centred guide and source in a row, or zeros for a row outside.
    #[inline(always)]
    fn centre(&self, y: Option<usize>, columns: Range<usize>, lines: &mut Lines) {
        let Some(y) = y else { return lines.all_mut().fill(0.0) };
        for input in 0..self.model.inputs() {
            let (row, least, greatest) = match input.checked_sub(self.model.guides) {
                None => (self.guide.row(input, y), 0.0, BRIGHTEST_GUIDE),
                Some(channel) => (self.source.row(channel, y), f32::MIN, f32::MAX),
            };
            for (centred, value) in lines.line_mut(input).iter_mut().zip(&row[columns.clone()]) {
                *centred = value.clamp(least, greatest) - CENTRE;
            }
        }
    }

    /// Solves the windows of the vector at `x`, into the lines of `ring` from `slot` on.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "matrix algebra reads best with indices")]
    pub fn fit<S: Simd, const GUIDES: usize>(
        &self,
        simd: S,
        moments: &SlidingMeans,
        x: usize,
        ring: &mut Lines,
        slot: usize,
    ) {
        let zero = splat(simd, 0.0);
        let mut means = [zero; GUIDES];
        let mut brightest = splat(simd, 1.0);
        for i in 0..GUIDES {
            means[i] = moments.mean(simd, i, x);
            brightest = brightest.max(moments.mean(simd, GUIDES + pair(i, i), x) + means[i] + CENTRE * CENTRE);
        }
        let damping = (brightest * LEAST_DAMPING).max(self.settings.damping);

        // L D Lᵀ of the damped covariance. No true pivot is below the damping, so none may round below it.
        let (mut lower, mut scaled, mut inverse_pivot) = ([[zero; GUIDES]; GUIDES], [zero; GUIDES], [zero; GUIDES]);
        for i in 0..GUIDES {
            for j in 0..=i {
                scaled[j] = (-means[i]).mul_add(means[j], moments.mean(simd, GUIDES + pair(i, j), x));
                for k in 0..j {
                    scaled[j] = (-scaled[k]).mul_add(lower[j][k], scaled[j]);
                }
                lower[i][j] = scaled[j] * inverse_pivot[j];
            }
            inverse_pivot[i] = (scaled[i].max(0.0) + damping).recip();
        }

        for channel in 0..self.model.channels {
            let source =
                if self.model.is_self { channel } else { GUIDES + self.model.pairs() + channel * (GUIDES + 1) };
            let mut offset = moments.mean(simd, source, x);
            let mut slopes = [zero; GUIDES];
            for i in 0..GUIDES {
                // A source that is its own guide has the identity, less damping times the inverse.
                slopes[i] = match self.model.is_self {
                    true => {
                        if i == channel {
                            -damping
                        } else {
                            zero
                        }
                    }
                    false => (-means[i]).mul_add(offset, moments.mean(simd, source + 1 + i, x)),
                };
                for k in 0..i {
                    slopes[i] = (-lower[i][k]).mul_add(slopes[k], slopes[i]);
                }
            }
            for i in (0..GUIDES).rev() {
                slopes[i] *= inverse_pivot[i];
                for k in i + 1..GUIDES {
                    slopes[i] = (-lower[k][i]).mul_add(slopes[k], slopes[i]);
                }
            }
            for i in 0..GUIDES {
                let slope = if self.model.is_self && i == channel { slopes[i] + 1.0 } else { slopes[i] };
                offset = (-slope).mul_add(means[i], offset);
                store::<S>(slope, ring.line_mut(slot + self.slope(channel, i)), x);
            }
            store::<S>(offset, ring.line_mut(slot + channel), x);
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd, const GUIDES: usize>(&self, simd: S, averages: &SlidingMeans, y: usize, tile: &mut RowsMut) {
        let (Guided { detail, least, greatest, .. }, left) = (self.settings, tile.region.x);
        let guides: [&[f32]; GUIDES] = std::array::from_fn(|i| &self.guide.row(i, y)[left..]);
        for channel in 0..self.model.channels {
            let slopes: [usize; GUIDES] = std::array::from_fn(|i| self.slope(channel, i));
            let (source, output) = (&self.source.row(channel, y)[left..], tile.row(channel, y));
            for x in vectors::<S>(output.len()) {
                let mut smooth = averages.mean(simd, channel, x) + CENTRE;
                for (guide, slope) in guides.into_iter().zip(slopes) {
                    let centred = load(simd, guide, x).max(0.0).min(BRIGHTEST_GUIDE) - CENTRE;
                    smooth = averages.mean(simd, slope, x).mul_add(centred, smooth);
                }
                let result = (load(simd, source, x) - smooth).mul_add(detail, smooth);
                store::<S>(result.max(least).min(greatest), output, x);
            }
        }
    }
}
