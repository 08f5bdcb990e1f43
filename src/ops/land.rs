//! Moves both mended flows to a time between the frames. Where vectors collide, the heaviest wins.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::compute::cpu::{Cpu, band_of};
use crate::compute::opencl::Source;
use crate::compute::{Backend, Planes, Result, Rows};
use crate::pixels::Region;
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("land");
/// A claim holds the number of its pixel in these low bits, and the rank of its weight above them.
const PIXEL_BITS: usize = 22;
pub const MOST_PIXELS: usize = 1 << PIXEL_BITS;
/// A rank is a weight's exponent and first five bits, counted from 2^-27.
const RANK_SHIFT: usize = 18;
const LEAST_RANK: usize = 100 << 5;
/// The weight of the stand-in for a place where nothing lands.
const UNCLAIMED: f32 = 1e-14;

/// For each of the planes of [`super::mend`], three: the forward vector that has landed times its
/// weight, and that weight.
pub fn land(on: &Backend, mended: [&Planes; 2], theta: f32) -> Result<Planes> {
    let ([forward, backward], size) = (mended, mended[0].size());
    assert!(size.area() <= MOST_PIXELS);
    let mut landed = on.planes(size, 6)?;
    match on {
        Backend::Cpu(cpu) => on_cpu(cpu, mended.map(Planes::rows), theta, &mut landed)?,
        Backend::OpenCl(cl) => {
            let defines = [("PIXEL_BITS", PIXEL_BITS), ("RANK_SHIFT", RANK_SHIFT), ("LEAST_RANK", LEAST_RANK)];
            let (mut claims, shape) = (on.buffer::<u32>(2 * forward.stride() * size.height)?, forward.shape());
            cl.clear(&mut claims)?;
            cl.kernel(SOURCE, "land_claims", &defines)?.run(size, &[forward, backward, &shape, &theta, &claims])?;
            cl.kernel(SOURCE, "land", &defines)?
                .run(size, &[forward, backward, &claims, &shape, &theta, &UNCLAIMED, &landed])?;
        }
    }
    Ok(landed)
}

fn on_cpu(cpu: &Cpu, mended: [Rows; 2], theta: f32, landed: &mut Planes) -> Result<()> {
    let size = landed.size();
    let claims: [Vec<AtomicU32>; 2] =
        [(); 2].map(|()| std::iter::repeat_with(AtomicU32::default).take(size.area()).collect());
    cpu.each("land", size.whole().tiles(band_of(size)).collect(), |band| {
        for (direction, time) in [theta, 1.0 - theta].into_iter().enumerate() {
            vectorised!(_ => claim(mended[direction], time, band, &claims[direction]));
        }
    })?;
    cpu.fill("land", landed, |mut tile| {
        let mut winners = vec![[0.0; 3]; size.width];
        for (y, direction) in tile.region.rows().flat_map(|y| [(y, 0), (y, 1)]) {
            let (planes, sign) = ([0, 1, 2].map(|plane| mended[direction].plane(plane)), [1.0, -1.0][direction]);
            for (x, (winner, claim)) in winners.iter_mut().zip(&claims[direction][y * size.width..]).enumerate() {
                *winner = match claim.load(Ordering::Relaxed) {
                    0 => {
                        let along =
                            |axis| (1.0 - theta) * mended[0].row(axis, y)[x] - theta * mended[1].row(axis, y)[x];
                        [along(0), along(1), 1.0].map(|value| value * UNCLAIMED)
                    }
                    claim => {
                        let (number, width) = (claim % MOST_PIXELS as u32, size.width as u32);
                        let [u, v, weight] = planes.map(|plane| {
                            plane[(number / width) as usize * mended[0].stride() + (number % width) as usize]
                        });
                        [sign * weight * u, sign * weight * v, weight]
                    }
                };
            }
            for plane in 0..3 {
                tile.row(3 * direction + plane, y)
                    .iter_mut()
                    .zip(&winners)
                    .for_each(|(value, winner)| *value = winner[plane]);
            }
        }
    })
}

#[inline(always)]
fn claim(mended: Rows, time: f32, band: Region, claims: &[AtomicU32]) {
    let (picture, width) = (mended.size.whole(), mended.size.width);
    for y in band.rows() {
        for (x, ((u, v), weight)) in
            mended.row(0, y)[..width].iter().zip(mended.row(1, y)).zip(mended.row(2, y)).enumerate()
        {
            let moved = |at: usize, by: f32| at.wrapping_add_signed((time * by + 0.5).floor() as isize);
            let (column, row, rank) =
                (moved(x, *u), moved(y, *v), (weight.to_bits() >> RANK_SHIFT).saturating_sub(LEAST_RANK as u32));
            if rank > 0 && picture.contains(column, row) {
                claims[row * width + column].fetch_max(rank << PIXEL_BITS | (y * width + x) as u32, Ordering::Relaxed);
            }
        }
    }
}
