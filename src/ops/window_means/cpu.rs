//! Window means for a stream of rows.
//!
//! Columns are summed in `f64`, which leaves no residue, and rows by adding alone, so a bright spot
//! cannot spoil the pixels around it.

use std::ops::Range;

use crate::compute::simd::*;

/// Floats that one turn of the summing loop makes.
const BLOCK: usize = 4 * WIDEST;
/// Each level of partial sums spans this many entries of the one before.
const RADIX: usize = 4;

/// One over the length of the window around `centre` that lies within `length`.
pub fn clipped_share(centre: usize, radius: usize, length: usize) -> f32 {
    let centre = centre.min(length - 1);
    1.0 / ((centre + radius + 1).min(length) - centre.saturating_sub(radius)) as f32
}

pub struct SlidingMeans {
    columns: Vec<Vec<f64>>,
    /// The column sums of one quantity between zeros, then each level of partial sums of those.
    levels: Lines,
    level_count: usize,
    /// The places in `levels` whose entries add up to a whole window.
    terms: Vec<usize>,
    /// Where the input columns lie in a line of `levels`.
    inputs: Range<usize>,
    outputs: usize,
    window: usize,
    shares: Lines,
    means: Lines,
}

impl SlidingMeans {
    /// For `count` quantities, known at the columns `inputs` of a picture `width` wide.
    pub fn new(count: usize, radius: usize, inputs: Range<usize>, outputs: Range<usize>, width: usize) -> Self {
        let window = 2 * radius + 1;
        let level_count = (0..).find(|level| window / RADIX.pow(*level) <= RADIX + 1).unwrap_or(0) as usize + 1;
        let levels = Lines::new(level_count, outputs.len() + window + 2 * BLOCK);
        let (mut terms, mut covered) = (Vec::new(), 0);
        for level in (0..level_count).rev() {
            let span = RADIX.pow(level as u32);
            while covered + span <= window {
                terms.push(level * levels.length() + covered);
                covered += span;
            }
        }
        let mut shares = Lines::new(1, outputs.len() + BLOCK);
        for (share, x) in shares.line_mut(0).iter_mut().zip(outputs.start..) {
            *share = clipped_share(x, radius, width);
        }
        let start = inputs.start + radius - outputs.start;
        Self {
            columns: vec![vec![0.0; padded(inputs.len())]; count],
            levels,
            level_count,
            terms,
            inputs: start..start + inputs.len(),
            outputs: outputs.len(),
            window,
            shares,
            means: Lines::new(count, outputs.len() + BLOCK),
        }
    }

    /// The sums of each quantity's columns so far.
    pub fn into_sums(self) -> Vec<Vec<f64>> {
        self.columns
    }

    pub fn add_sums(&mut self, sums: &[Vec<f64>]) {
        for (own, more) in self.columns.iter_mut().zip(sums) {
            own.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
    }

    /// Moves one quantity's window down a row. `change` gives the values that enter and leave at a
    /// column. With a `row_share` from [`clipped_share`], its means are then worked out.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &mut self,
        simd: S,
        quantity: usize,
        row_share: Option<f32>,
        change: impl Fn(usize) -> (S::f32s, S::f32s),
    ) {
        let line = &mut self.levels.line_mut(0)[self.inputs.start..];
        let half = S::f64s::LEN;
        for (sums, x) in self.columns[quantity].chunks_exact_mut(2 * half).zip(vectors::<S>(self.inputs.len())) {
            let (entering, leaving) = change(x);
            let (entering, leaving) = (entering.widen(), leaving.widen());
            let (low_sums, high_sums) = sums.split_at_mut(half);
            let low = S::f64s::from_slice(simd, low_sums) + (entering.0 - leaving.0);
            let high = S::f64s::from_slice(simd, high_sums) + (entering.1 - leaving.1);
            low.store_slice(low_sums);
            high.store_slice(high_sums);
            store::<S>(low.narrow(high), line, x);
        }
        line[self.inputs.len()..][..WIDEST].fill(0.0);
        if let Some(row_share) = row_share {
            self.sum_across(simd, quantity, row_share);
        }
    }

    #[inline(always)]
    fn sum_across<S: Simd>(&mut self, simd: S, quantity: usize, row_share: f32) {
        let (pitch, lanes) = (self.levels.length(), S::f32s::LEN);
        for level in 1..self.level_count {
            let span = RADIX.pow(level as u32 - 1);
            let (before, line) = self.levels.all_mut()[(level - 1) * pitch..].split_at_mut(pitch);
            let length = padded(self.outputs + self.window - RADIX * span);
            let part = |index: usize| before[index * span..][..length].chunks_exact(lanes);
            let parts = part(0).zip(part(1)).zip(part(2).zip(part(3)));
            for (sum, ((a, b), (c, d))) in line.chunks_exact_mut(lanes).zip(parts) {
                ((load(simd, a, 0) + load(simd, b, 0)) + (load(simd, c, 0) + load(simd, d, 0))).store_slice(sum);
            }
        }
        let (levels, block) = (self.levels.all(), 4 * lanes);
        let blocks = self.means.line_mut(quantity).chunks_exact_mut(block).zip(self.shares.line(0).chunks_exact(block));
        for ((means, shares), x) in blocks.zip((0..self.outputs).step_by(block)) {
            let mut sums = [splat(simd, 0.0); 4];
            for term in &self.terms {
                let entries = &levels[term + x..][..block];
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum += load(simd, entries, index * lanes);
                }
            }
            for (index, sum) in sums.into_iter().enumerate() {
                store::<S>(sum * (load(simd, shares, index * lanes) * row_share), means, index * lanes);
            }
        }
    }

    /// The means of a quantity, for the vector at `x` among the output columns.
    #[inline(always)]
    pub fn mean<S: Simd>(&self, simd: S, quantity: usize, x: usize) -> S::f32s {
        load(simd, self.means.all(), quantity * self.means.length() + x)
    }
}
