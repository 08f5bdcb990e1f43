//! How far two pictures are apart: the sums behind PSNR, SSIM and the mean and largest error.

use super::Frame;
use crate::compute::cpu::band_of;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows};
use crate::pixels::{Region, Size};
use crate::{kernel_source, vectorised};

/// The side of SSIM's square, whose pixels count alike.
const WINDOW: usize = 7;
pub const OVERLAP: usize = WINDOW / 2;
/// Twice SSIM's C1 and C2, for values from 0 to 1.
const STABILISERS: [f32; 2] = [2.0 * 0.01 * 0.01, 2.0 * 0.03 * 0.03];
const ROWS_PER_ITEM: usize = 32;
/// Values beyond this count as this, so that their squares stay finite.
const LARGEST_VALUE: f32 = 1e15;

/// As in the kernel.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tally {
    squares: f32,
    absolutes: f32,
    dissimilarity: f32,
    largest: f32,
    largest_at: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sums {
    squares: f64,
    absolutes: f64,
    samples: usize,
    dissimilarity: f64,
    windows: usize,
    largest: f32,
    /// Row first, so that the first in reading order is the least.
    largest_at: (usize, usize),
}

impl Sums {
    fn plus(self, other: Self) -> Self {
        let takes_other = self.samples == 0
            || other.largest > self.largest
            || other.samples > 0 && other.largest == self.largest && other.largest_at < self.largest_at;
        Self {
            squares: self.squares + other.squares,
            absolutes: self.absolutes + other.absolutes,
            samples: self.samples + other.samples,
            dissimilarity: self.dissimilarity + other.dissimilarity,
            windows: self.windows + other.windows,
            ..if takes_other { other } else { self }
        }
    }
}

/// Grey counts as three equal channels beside colour. Alpha counts as a channel only if it differs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Errors {
    colour: Sums,
    alpha: Sums,
}

impl Errors {
    /// Within `part` of two frames of one size. If `clips`, values are first limited to 0..1.
    pub fn between(on: &Backend, frames: [&Frame; 2], part: Region, clips: bool) -> Result<Self> {
        let limits = if clips { [0.0, 1.0] } else { [-LARGEST_VALUE, LARGEST_VALUE] };
        let colour = sums(on, frames.map(|frame| &frame.colour), part, limits)?;
        if frames.iter().all(|frame| frame.alpha.is_none()) {
            return Ok(Self { colour, alpha: Sums::default() });
        }
        let alphas = [frames[0].alpha_or_opaque(on)?, frames[1].alpha_or_opaque(on)?];
        Ok(Self { colour, alpha: sums(on, alphas.each_ref(), part, limits)? })
    }

    /// Adds those of frames that lie at `place`.
    pub fn add(&mut self, other: Self, place: Region) {
        let moved =
            |sums: Sums| Sums { largest_at: (sums.largest_at.0 + place.y, sums.largest_at.1 + place.x), ..sums };
        *self = Self { colour: self.colour.plus(moved(other.colour)), alpha: self.alpha.plus(moved(other.alpha)) };
    }

    pub fn mean_square(self) -> f64 {
        self.counted().squares / self.counted().samples as f64
    }

    /// In decibels, and infinite for equal pictures.
    pub fn psnr(self) -> f64 {
        -10.0 * self.mean_square().log10()
    }

    /// There is none for a picture that is smaller than its window.
    pub fn ssim(self) -> Option<f64> {
        let sums = self.counted();
        (sums.windows > 0).then(|| 1.0 - sums.dissimilarity / sums.windows as f64)
    }

    pub fn mean(self) -> f64 {
        self.counted().absolutes / self.counted().samples as f64
    }

    pub fn largest(self) -> f32 {
        self.counted().largest
    }

    /// The column and row of the first pixel with the largest error.
    pub fn worst_pixel(self) -> (usize, usize) {
        let (y, x) = self.counted().largest_at;
        (x, y)
    }

    fn counted(self) -> Sums {
        if self.alpha.largest > 0.0 { self.colour.plus(self.alpha) } else { self.colour }
    }
}

fn sums(on: &Backend, [first, second]: [&Planes; 2], part: Region, limits: [f32; 2]) -> Result<Sums> {
    assert_eq!(first.size(), second.size());
    let tallies: Vec<Tally> = match on {
        Backend::Cpu(cpu) => {
            let band = Size::new(part.size.width, band_of(part.size).height.max(8 * OVERLAP));
            let planes = [first.rows(), second.rows()];
            let tally = |band| vectorised!(simd => tally_rows(simd, planes, band, limits));
            cpu.map("errors", part.tiles(band).collect(), tally)?.concat()
        }
        Backend::OpenCl(cl) => {
            let (kernel, group) = cl.fit_group("errors", |group| {
                let defines = [("GROUP", group), ("ROWS", ROWS_PER_ITEM), ("WINDOW", WINDOW)];
                Ok(Some((cl.kernel(kernel_source!("errors"), "errors", &defines)?, group)))
            })?;
            let groups = Size::new(part.size.width.div_ceil(group), part.size.height.div_ceil(ROWS_PER_ITEM));
            let (tallies, channels) = (on.buffer::<Tally>(groups.area())?, [first, second].map(Planes::channels));
            kernel.run_groups(
                groups,
                group,
                &[first, second, &first.shape(), &channels[0], &channels[1], &part, &limits, &STABILISERS, &tallies],
            )?;
            on.download(&tallies, groups.area())?
        }
    };
    let of_tally = |tally: Tally| Sums {
        squares: tally.squares.into(),
        absolutes: tally.absolutes.into(),
        dissimilarity: tally.dissimilarity.into(),
        largest: tally.largest,
        largest_at: (tally.largest_at as usize / first.stride(), tally.largest_at as usize % first.stride()),
        samples: 1,
        windows: 0,
    };
    let (channels, size) = (first.channels().max(second.channels()), first.size());
    let windows = with_windows(part.columns(), size.width).len() * with_windows(part.rows(), size.height).len();
    let sums = tallies.into_iter().map(of_tally).fold(Sums::default(), Sums::plus);
    Ok(Sums { samples: channels * part.size.area(), windows: channels * windows, ..sums })
}

/// The part of `span` whose windows lie inside a picture of `length`.
fn with_windows(span: std::ops::Range<usize>, length: usize) -> std::ops::Range<usize> {
    span.start.max(OVERLAP)..span.end.min(length.saturating_sub(OVERLAP))
}

/// One for each row of each channel.
#[inline(always)]
fn tally_rows<S: Simd>(simd: S, planes: [Rows; 2], band: Region, limits: [f32; 2]) -> Vec<Tally> {
    let (size, length, zero) = (planes[0].size, planes[0].stride() + WIDEST, splat(simd, 0.0));
    let (windows, window_rows) = (with_windows(band.columns(), size.width), with_windows(band.rows(), size.height));
    // The latest rows' sums and differences, and their means and spreads down each column.
    let (mut mixed, mut totals, mut tallies) = (Lines::new(2 * WINDOW, length), Lines::new(4, length), Vec::new());
    let mut worst = 0f32;
    let within = |x: usize, span: &std::ops::Range<usize>| (x as f32 - span.start as f32, span.len() as f32);
    for channel in 0..planes[0].channels.max(planes[1].channels) {
        for y in band.grown(OVERLAP, size).rows() {
            let [a, b] = planes.map(|planes| planes.row(channel % planes.channels, y));
            let (mut squares, mut absolutes, mut largest) = (zero, zero, zero);
            for x in vectors::<S>(size.width) {
                let a = load(simd, a, x).max_precise(limits[0]).min(limits[1]);
                let b = load(simd, b, x).max_precise(limits[0]).min(limits[1]);
                store::<S>(a + b, mixed.line_mut(y % WINDOW), x);
                store::<S>(a - b, mixed.line_mut(WINDOW + y % WINDOW), x);
                let error = only_within(simd, (a - b).abs(), within(x, &band.columns()));
                (squares, absolutes, largest) = (error.mul_add(error, squares), absolutes + error, largest.max(error));
            }
            if band.rows().contains(&y) {
                let largest = largest.as_slice().iter().copied().fold(0.0, f32::max);
                worst = largest.max(worst);
                let row = &mixed.line(WINDOW + y % WINDOW)[band.columns()];
                let x =
                    if largest == worst { row.iter().position(|error| error.abs() == largest).unwrap_or(0) } else { 0 };
                tallies.push(Tally {
                    squares: squares.as_slice().iter().sum(),
                    absolutes: absolutes.as_slice().iter().sum(),
                    dissimilarity: 0.0,
                    largest,
                    largest_at: (y * planes[0].stride() + band.x + x) as u32,
                });
            }
            if y < OVERLAP || !window_rows.contains(&(y - OVERLAP)) {
                continue;
            }
            for kind in 0..2 {
                for x in vectors::<S>(size.width) {
                    let (mean, spread) =
                        mean_and_spread(simd, &mixed.all()[kind * WINDOW * mixed.length() + x..], mixed.length());
                    store::<S>(mean, totals.line_mut(kind), x);
                    store::<S>(spread, totals.line_mut(2 + kind), x);
                }
            }
            let mut sum = zero;
            for offset in vectors::<S>(windows.len()) {
                let (x, mut window) = (windows.start + offset, [zero; 4]);
                for kind in 0..2 {
                    let (mean, spread) = mean_and_spread(simd, &totals.line(kind)[x - OVERLAP..], 1);
                    (window[kind], window[2 + kind]) = (mean, spread * WINDOW as f32);
                    let spreads = &totals.line(2 + kind)[x - OVERLAP..][..S::f32s::LEN + WINDOW - 1];
                    for dx in 0..WINDOW {
                        window[2 + kind] += load(simd, spreads, dx);
                    }
                }
                sum += only_within(simd, dissimilarity::<S>(window), within(x, &windows));
            }
            tallies.last_mut().expect("the window's own row came before").dissimilarity +=
                sum.as_slice().iter().sum::<f32>();
        }
    }
    tallies
}

/// Zero in the lanes outside a span of `length`, in which the first lane is at `first`.
#[inline(always)]
fn only_within<S: Simd>(simd: S, values: S::f32s, (first, length): (f32, f32)) -> S::f32s {
    let at = columns(simd, 0) + first;
    (at.simd_ge(0.0) & at.simd_lt(length)).select(values, splat(simd, 0.0))
}

/// The mean of [`WINDOW`] vectors that lie `pitch` apart, and the sum of their squared distances from it.
#[inline(always)]
fn mean_and_spread<S: Simd>(simd: S, values: &[f32], pitch: usize) -> (S::f32s, S::f32s) {
    let (mut loaded, mut mean, mut spread) = ([splat(simd, 0.0); WINDOW], splat(simd, 0.0), splat(simd, 0.0));
    for (index, value) in loaded.iter_mut().enumerate() {
        *value = load(simd, values, index * pitch);
        mean += *value;
    }
    mean *= 1.0 / WINDOW as f32;
    for value in loaded {
        spread = (value - mean).mul_add(value - mean, spread);
    }
    (mean, spread)
}

#[inline(always)]
fn dissimilarity<S: Simd>([sum, difference, of_sums, of_differences]: [S::f32s; 4]) -> S::f32s {
    let light = difference * difference * 2.0 / (sum * sum + difference * difference + STABILISERS[0]);
    let structure = of_differences * 2.0 / (of_sums + of_differences + STABILISERS[1] * (WINDOW * WINDOW - 1) as f32);
    light + structure - light * structure
}
