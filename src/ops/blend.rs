//! Makes a frame between two others, from a flow that has been carried to its time.

use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

/// `carried` holds the flow at `theta`, and then the second frame's share of each pixel.
pub fn blend(on: &Backend, first: &Planes, second: &Planes, carried: &Planes, theta: f32) -> Result<Planes> {
    let mut output = on.planes(first.size(), first.channels())?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("blend", &mut output, |mut tile| {
            vectorised!(simd => mix(simd, first.rows(), second.rows(), carried.rows(), theta, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("blend"), "blend", &[])?
            .run(first.size(), &[first, second, carried, &first.shape(), &first.channels(), &theta, &output])?,
    }
    Ok(output.with_unit_range(first.is_unit_range() && second.is_unit_range()))
}

#[inline(always)]
fn mix<S: Simd>(simd: S, first: Rows, second: Rows, carried: Rows, theta: f32, tile: &mut RowsMut) {
    for y in tile.region.rows() {
        for x in vectors::<S>(first.size.width) {
            let (u, v) = (load(simd, carried.row(0, y), x), load(simd, carried.row(1, y), x));
            let share = load(simd, carried.row(2, y), x);
            let in_first = Bilinear::new(simd, first, x, y, [u * -theta, v * -theta]);
            let in_second = Bilinear::new(simd, second, x, y, [u * (1.0 - theta), v * (1.0 - theta)]);
            for channel in 0..first.channels {
                let mixed = in_first.read(channel) * (splat(simd, 1.0) - share) + in_second.read(channel) * share;
                store::<S>(mixed, tile.row(channel, y), x);
            }
        }
    }
}
