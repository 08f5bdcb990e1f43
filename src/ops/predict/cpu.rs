//! Prediction on the CPU. Places are worked out a vector at a time, and then sampled pixel by pixel,
//! with one vector for each row of taps.

use super::{Moment, PHASES, SAME_PATH, TAPS};
use crate::compute::cpu::Cpu;
use crate::compute::simd::*;
use crate::compute::{Planes, Result, Rows, RowsMut};
use crate::ops::Frame;
use crate::vectorised;

pub(super) fn run(
    cpu: &Cpu,
    frames: [&Frame; 2],
    paths: &Planes,
    taps: &Planes,
    moment: Moment,
    is_unit_range: bool,
    guesses: &mut Planes,
) -> Result<()> {
    let layout = frames[0].layout();
    let planes = frames.map(|frame| {
        let (colour, alpha) = (frame.colour.rows(), frame.alpha_or_colour().rows());
        std::array::from_fn(|channel| if channel < layout.colours { colour.channel(channel) } else { alpha.channel(0) })
    });
    let taps = (0..=PHASES).map(|phase| std::array::from_fn(|tap| taps.rows().row(0, phase)[tap])).collect();
    let job = Job { planes, paths: paths.rows(), taps, moment, is_unit_range };
    cpu.fill("predict", guesses, |mut tile| match layout.channels() {
        1 => vectorised!(simd => job.follow::<_, 1>(simd, &mut tile)),
        2 => vectorised!(simd => job.follow::<_, 2>(simd, &mut tile)),
        3 => vectorised!(simd => job.follow::<_, 3>(simd, &mut tile)),
        _ => vectorised!(simd => job.follow::<_, 4>(simd, &mut tile)),
    })
}

struct Job<'a> {
    /// Each channel of each frame.
    planes: [[Rows<'a>; 4]; 2],
    paths: Rows<'a>,
    taps: Vec<[f32; TAPS]>,
    moment: Moment,
    is_unit_range: bool,
}

impl Job<'_> {
    #[inline(always)]
    fn follow<S: Simd, const CHANNELS: usize>(&self, simd: S, tile: &mut RowsMut) {
        let (width, theta, zero) = (self.paths.size.width, self.moment.theta, splat(simd, 0.0));
        let mut spare = [[0.0; TAPS]; TAPS];
        for y in tile.region.rows() {
            for x in vectors::<S>(width) {
                let mut paths = [zero; 7];
                for (plane, value) in paths.iter_mut().enumerate() {
                    *value = load(simd, self.paths.row(plane, y), x);
                }
                let [u, v, first_share, other_u, other_v, second_share, trust] = paths;
                let is_one_path = (u - other_u).abs().max((v - other_v).abs()).simd_lt(SAME_PATH);
                let (u, v) = (
                    is_one_path.select((other_u - u).mul_add(theta, u), u),
                    is_one_path.select((other_v - v).mul_add(theta, v), v),
                );
                let inside = u64::MAX >> (64 - (width - x).min(S::f32s::LEN));
                let guesses =
                    [(u, v, first_share, inside), (other_u, other_v, second_share, inside & !is_one_path.to_bitmask())];

                // The second guess keeps the first one's samples in the lanes where they agree.
                let mut samples = [[zero; CHANNELS]; 2];
                for (guess, (u, v, share, lanes)) in guesses.into_iter().enumerate() {
                    for (frame, time) in [-theta, 1.0 - theta].into_iter().enumerate() {
                        self.sample(simd, frame, [x, y], [u * time, v * time], lanes, &mut samples[frame], &mut spare);
                    }
                    let mut squares = zero;
                    for (channel, (before, after)) in samples[0].into_iter().zip(samples[1]).enumerate() {
                        let (first, second) = (
                            load(simd, self.planes[0][channel].row(0, y), x),
                            load(simd, self.planes[1][channel].row(0, y), x),
                        );
                        let (value, fade) =
                            ((after - before).mul_add(share, before), (second - first).mul_add(theta, first));
                        store::<S>(
                            (fade - value).mul_add(-trust + 1.0, value),
                            tile.row(guess * (CHANNELS + 1) + channel, y),
                            x,
                        );
                        let difference = after.mul_sub(self.moment.gain, before);
                        squares = difference.mul_add(difference, squares);
                    }
                    store::<S>(trust * squares / CHANNELS as f32, tile.row(guess * (CHANNELS + 1) + CHANNELS, y), x);
                }
            }
        }
    }

    /// Samples a frame at `offset` from the pixels that start at `at`, for the lanes whose bits are set.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn sample<S: Simd, const CHANNELS: usize>(
        &self,
        simd: S,
        frame: usize,
        [x, y]: [usize; 2],
        offset: [S::f32s; 2],
        lanes: u64,
        samples: &mut [S::f32s; CHANNELS],
        spare: &mut [[f32; TAPS]; TAPS],
    ) {
        let (planes, mut remaining) = (&self.planes[frame], lanes);
        let (size, stride, whole) = (planes[0].size, planes[0].stride(), [offset[0].floor(), offset[1].floor()]);
        let values: [&[f32]; CHANNELS] = std::array::from_fn(|channel| planes[channel].plane(0));
        let before = (TAPS / 2 - 1) as f32;
        let (lefts, tops) = (
            (columns(simd, x) + whole[0] - before).to_int::<S::i32s>(),
            (whole[1] + (y as f32 - before)).to_int::<S::i32s>(),
        );
        let across = (offset[0] - whole[0]).mul_add(PHASES as f32, 0.5).to_int::<S::i32s>();
        let down = (offset[1] - whole[1]).mul_add(PHASES as f32, 0.5).to_int::<S::i32s>();
        while remaining != 0 {
            let lane = remaining.trailing_zeros() as usize % S::f32s::LEN;
            remaining &= remaining - 1;
            let (left, top) = (lefts[lane] as isize, tops[lane] as isize);
            let (across, down) =
                (f32x8::load_array(simd, self.taps[across[lane] as usize]), &self.taps[down[lane] as usize]);
            if left >= 0 && top >= 0 && left as usize + TAPS <= size.width && top as usize + TAPS <= size.height {
                for (sample, values) in samples.iter_mut().zip(values) {
                    sample[lane] =
                        (weigh_rows(simd, values, top as usize * stride + left as usize, stride as u32, down) * across)
                            .reduce_sum();
                }
            } else {
                for (sample, plane) in samples.iter_mut().zip(planes) {
                    let (window, pitch) = plane.window(0, left, top, spare);
                    sample[lane] = (weigh_rows(simd, window, 0, pitch as u32, down) * across).reduce_sum();
                }
            }
        }
        // The filter overshoots. Next to a lamp that would be glaring, so there it keeps to its neighbours.
        for (sample, plane) in samples.iter_mut().zip(planes) {
            let mut bounds = [splat(simd, 0.0), splat(simd, 1.0)];
            if !self.is_unit_range {
                let [a, b, c, d] = Bilinear::new(simd, *plane, x, y, offset).corners(*plane, 0);
                bounds = [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))];
            }
            *sample = S::mask32s::from_bitmask(simd, lanes).select(sample.max(bounds[0]).min(bounds[1]), *sample);
        }
    }
}
