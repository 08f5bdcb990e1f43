//! Carries a pair's flows to a time between the frames.

use super::UNKNOWN_FLOW;
use crate::compute::cpu::{Cpu, band_of};
use crate::compute::opencl::Source;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("carry");
/// A pixel with no more weight than this from a frame is not seen in it.
const LEAST_COVER: f32 = 1e-4;
/// The kernel's three sums of 64 bits and one of 32.
const SUM_PLANES: usize = 7;
/// Pixels that one work-item carries.
const RUN: usize = 4;

/// Three planes: the forward flow as it lies at `theta`, and the second frame's share of each pixel.
/// The overlap is the longest vector, plus one.
pub fn carry(on: &Backend, forward: &Planes, backward: &Planes, theta: f32) -> Result<Planes> {
    let (size, shape) = (forward.size(), forward.shape());
    let mut carried = on.planes(size, 3)?;
    match on {
        Backend::Cpu(cpu) => {
            let forward = Moving::new(cpu, forward.rows(), theta)?;
            let backward = Moving::new(cpu, backward.rows(), 1.0 - theta)?;
            let band = Size::new(size.width, size.height.div_ceil(4 * cpu.threads()).clamp(32, 128));
            cpu.each("carry", carried.tiles_mut(band), |mut tile| {
                vectorised!(simd => carry_band(simd, &forward, &backward, &mut tile));
            })?;
        }
        Backend::OpenCl(cl) => {
            let mut sums = on.buffer::<u32>(SUM_PLANES * forward.stride() * size.height)?;
            cl.clear(&mut sums)?;
            let (kernel, runs) =
                (|name| cl.kernel(SOURCE, name, &[("RUN", RUN)]), Size::new(size.width, size.height.div_ceil(RUN)));
            kernel("carry")?.run(runs, &[forward, backward, &shape, &theta, &UNKNOWN_FLOW, &sums])?;
            kernel("carry_finish")?.run(size, &[&sums, &shape, &theta, &LEAST_COVER, &carried])?;
        }
    }
    Ok(carried)
}

/// A flow on its way, with how far up and down each of its rows lands.
struct Moving<'a> {
    flow: Rows<'a>,
    time: f32,
    landings: Vec<[f32; 2]>,
}

impl<'a> Moving<'a> {
    fn new(cpu: &Cpu, flow: Rows<'a>, time: f32) -> Result<Self> {
        let landing = |y: usize| {
            let known =
                flow.row(1, y)[..flow.size.width].iter().map(|&v| if v.abs() <= UNKNOWN_FLOW { v } else { 0.0 });
            let (up, down) = known.fold((0.0f32, 0.0f32), |(up, down), v| (up.min(v), down.max(v)));
            [y as f32 + time * up - 2.0, y as f32 + time * down + 2.0]
        };
        let bands = flow.size.whole().tiles(band_of(flow.size)).collect();
        let landings =
            cpu.map("carry", bands, |band| vectorised!(_ => band.rows().map(landing).collect::<Vec<_>>()))?;
        Ok(Self { flow, time, landings: landings.concat() })
    }

    /// Adds `payload(vector)` to the four cells around where each vector lands. `cells` cover the
    /// rows of a band, with a rim of one.
    #[inline(always)]
    fn spread<S: Simd>(
        &self,
        simd: S,
        rows: std::ops::Range<usize>,
        cells: &mut [[f32; 4]],
        payload: impl Fn(f32, f32) -> [f32; 4],
    ) {
        let (width, pitch) = (self.flow.size.width, self.flow.size.width + 2);
        for (y, landing) in self.landings.iter().enumerate() {
            if landing[1] < rows.start as f32 || landing[0] > rows.end as f32 {
                continue;
            }
            for (x, (&u, &v)) in self.flow.row(0, y)[..width].iter().zip(self.flow.row(1, y)).enumerate() {
                let (across, down) = (self.time * u, self.time * v);
                let column = (x + 1).wrapping_add_signed(across.floor() as i32 as isize);
                let row = (y + 1).wrapping_sub(rows.start).wrapping_add_signed(down.floor() as i32 as isize);
                if row > rows.len() || column > width || !(u.abs() <= UNKNOWN_FLOW && v.abs() <= UNKNOWN_FLOW) {
                    continue;
                }
                let (across, down) = (across - across.floor(), down - down.floor());
                let payload = f32x4::load_array(simd, payload(u, v));
                for (row, share) in [(row, 1.0 - down), (row + 1, down)] {
                    for (cell, part) in cells[row * pitch + column..][..2].iter_mut().zip([1.0 - across, across]) {
                        *cell = payload.mul_add(share * part, f32x4::load_array(simd, *cell)).to_array();
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn carry_band<S: Simd>(simd: S, forward: &Moving, backward: &Moving, tile: &mut RowsMut) {
    let (region, theta) = (tile.region, forward.time);
    let pitch = region.size.width + 2;
    // The sums of x and of y, and the weights from the first frame and from the second.
    let mut cells = vec![[0.0; 4]; pitch * (region.size.height + 2)];
    forward.spread(simd, region.rows(), &mut cells, |u, v| [u, v, 1.0, 0.0]);
    backward.spread(simd, region.rows(), &mut cells, |_, _| [0.0, 0.0, 0.0, 1.0]);
    for (y, cells) in region.rows().zip(cells[pitch + 1..].chunks(pitch)) {
        for axis in 0..2 {
            for (value, cell) in tile.row(axis, y).iter_mut().zip(cells) {
                *value = if cell[2] > 0.0 { cell[axis] / cell[2] } else { 0.0 };
            }
        }
        for (share, cell) in tile.row(2, y).iter_mut().zip(cells) {
            *share = match (cell[2] > LEAST_COVER, cell[3] > LEAST_COVER) {
                (true, true) => theta,
                (true, false) => 0.0,
                (false, _) => 1.0,
            };
        }
    }
}
