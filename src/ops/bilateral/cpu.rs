//! The bilateral filter on the CPU.
//!
//! Two pixels weigh each other alike, so each pixel visits only the right half of its patch, and
//! adds itself to its neighbour's sums as it adds the neighbour to its own.

use super::Weighting;
use crate::compute::cpu::Cpu;
use crate::compute::simd::*;
use crate::compute::{Cancel, Planes, Result, Rows, RowsMut};
use crate::vectorised;

/// Rows that visit their neighbours together, and so share the loads and stores.
const TOGETHER: usize = 2;
/// Floats in a line of a tile with its overlap. It is a constant so that the compiler can drop the
/// bounds checks, and an odd count of cache lines so that the lines use different cache sets.
const PITCH: usize = 41 * WIDEST;

/// A row's planes: the sums of weights and of values, then the scaled guide, then any other source.
type Row<const PLANES: usize> = [[f32; PITCH]; PLANES];

pub(super) fn run(cpu: &Cpu, weighting: Weighting, source: &Planes, guide: &Planes, output: &mut Planes) -> Result<()> {
    let (radius, size) = (weighting.radius, output.size());
    let widest = PITCH - 2 * padded(radius);
    let tile = cpu.tile_for(size, widest, 2 * radius);
    let job = Job {
        source: source.rows(),
        guide: guide.rows(),
        weighting,
        distances: distances(weighting),
        cancel: cpu.cancel(),
    };
    let kind = (guide.channels(), source.channels(), source.is_same_as(guide));
    cpu.each("bilateral", output.tiles_mut(tile), |mut tile| match kind {
        (1, 1, true) => vectorised!(simd => job.filter::<_, 1, 1, 3>(simd, &mut tile)),
        (_, _, true) => vectorised!(simd => job.filter::<_, 3, 3, 7>(simd, &mut tile)),
        (1, 1, _) => vectorised!(simd => job.filter::<_, 1, 1, 4>(simd, &mut tile)),
        (1, _, _) => vectorised!(simd => job.filter::<_, 1, 3, 8>(simd, &mut tile)),
        (_, 1, _) => vectorised!(simd => job.filter::<_, 3, 1, 6>(simd, &mut tile)),
        _ => vectorised!(simd => job.filter::<_, 3, 3, 10>(simd, &mut tile)),
    })
}

/// For each column to the right and each row around, the squared distance from each visiting row.
fn distances(Weighting { radius, spatial_scale, .. }: Weighting) -> Vec<[f32; TOGETHER]> {
    let distance = |across: usize, down: usize| match down <= radius {
        // Within one column each pair meets twice, so it takes half the weight.
        true => (across * across + down * down) as f32 * spatial_scale.powi(2) + f32::from(across == 0),
        false => f32::INFINITY,
    };
    let column = |across| {
        (0..2 * radius + TOGETHER)
            .map(move |row| std::array::from_fn(|own| distance(across, row.abs_diff(radius + own))))
    };
    (0..=radius).flat_map(column).collect()
}

struct Job<'a> {
    source: Rows<'a>,
    guide: Rows<'a>,
    weighting: Weighting,
    distances: Vec<[f32; TOGETHER]>,
    cancel: Cancel,
}

impl Job<'_> {
    #[inline(always)]
    fn filter<S: Simd, const GUIDES: usize, const CHANNELS: usize, const PLANES: usize>(
        &self,
        simd: S,
        tile: &mut RowsMut,
    ) {
        let (region, radius, margin) = (tile.region, self.weighting.radius, padded(self.weighting.radius));
        let is_self = PLANES == 1 + CHANNELS + GUIDES;
        let mut scratch = Lines::new((2 * radius + TOGETHER) * PLANES, PITCH);
        let mut window: Vec<&mut Row<PLANES>> =
            scratch.all_mut().as_chunks_mut().0.as_chunks_mut().0.iter_mut().collect();
        let (left, length) = (region.x as isize - margin as isize, 2 * margin + padded(region.size.width));

        // The window's rows run from `top` down. Those that have had all their visits leave it.
        let (mut top, mut loaded) = (region.y as isize - 2 * radius as isize, 0);
        while top < region.rows().end as isize && !self.cancel.is_cancelled() {
            for (row, y) in window.iter_mut().zip(top..).skip(loaded) {
                let (sums, inputs) = row.split_at_mut(1 + CHANNELS);
                sums.iter_mut().for_each(|sums| sums[..length].fill(0.0));
                for (plane, line) in inputs.iter_mut().map(|line| &mut line[..length]).enumerate() {
                    if plane < GUIDES {
                        self.guide.copy_clamped(plane, left, y, line);
                        line.iter_mut().for_each(|value| *value *= self.weighting.range_scale);
                    } else {
                        self.source.copy_clamped(plane - GUIDES, left, y, line);
                    }
                }
            }
            for x in vectors::<S>(margin + region.size.width) {
                self.visit::<S, GUIDES, CHANNELS, PLANES>(simd, &mut window, x);
            }
            for (row, y) in window[..TOGETHER].iter().zip(top..) {
                let Some(y) = usize::try_from(y).ok().filter(|y| region.rows().contains(y)) else { continue };
                for x in vectors::<S>(region.size.width) {
                    let weight = load(simd, &row[0], margin + x);
                    let share = if is_self { weight * self.weighting.range_scale } else { weight }.recip();
                    for channel in 0..CHANNELS {
                        store::<S>(load(simd, &row[1 + channel], margin + x) * share, tile.row(channel, y), x);
                    }
                }
            }
            window.rotate_left(TOGETHER);
            (top, loaded) = (top + TOGETHER as isize, 2 * radius);
        }
    }

    /// The vectors at `x` of the window's middle rows meet all their neighbours to the right.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "the loops unroll into registers")]
    fn visit<S: Simd, const GUIDES: usize, const CHANNELS: usize, const PLANES: usize>(
        &self,
        simd: S,
        window: &mut [&mut Row<PLANES>],
        x: usize,
    ) {
        let (radius, guide, source) = (self.weighting.radius, 1 + CHANNELS, PLANES - CHANNELS);
        let mut own = [[splat(simd, 0.0); PLANES]; TOGETHER];
        for (own, row) in own.iter_mut().zip(&window[radius..]) {
            for plane in guide..PLANES {
                own[plane] = load(simd, &row[plane], x);
            }
        }
        for (distances, at) in self.distances.chunks_exact(window.len()).zip(x..) {
            let at = at.min(PITCH - S::f32s::LEN);
            for (row, distances) in window.iter_mut().zip(distances) {
                let mut other = [splat(simd, 0.0); PLANES];
                for plane in 0..PLANES {
                    other[plane] = load(simd, &row[plane], at);
                }
                for (own, distance) in own.iter_mut().zip(distances) {
                    let mut distance = splat(simd, *distance);
                    for plane in guide..guide + GUIDES {
                        let difference = other[plane] - own[plane];
                        distance = difference.mul_add(difference, distance);
                    }
                    let weight = exp2_negative(simd, distance);
                    own[0] += weight;
                    other[0] += weight;
                    for channel in 0..CHANNELS {
                        own[1 + channel] = weight.mul_add(other[source + channel], own[1 + channel]);
                        other[1 + channel] = weight.mul_add(own[source + channel], other[1 + channel]);
                    }
                }
                for plane in 0..guide {
                    store::<S>(other[plane], &mut row[plane], at);
                }
            }
        }
        for (own, row) in own.iter().zip(&mut window[radius..]) {
            for plane in 0..guide {
                store::<S>(own[plane] + load(simd, &row[plane], x), &mut row[plane], x);
            }
        }
    }
}
