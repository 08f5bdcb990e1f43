//! Pulls pixels along a flow.

use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

/// The planes sampled bilinearly at each pixel plus its flow.
pub fn warp(on: &Backend, input: &Planes, flow: &Planes) -> Result<Planes> {
    let mut output = on.planes(input.size(), input.channels())?;
    match on {
        Backend::Cpu(cpu) => {
            cpu.fill(
                "warp",
                &mut output,
                |mut tile| vectorised!(simd => pull(simd, input.rows(), flow.rows(), &mut tile)),
            )?;
        }
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("warp"), "warp", &[])?
            .run(input.size(), &[input, flow, &input.shape(), &input.channels(), &output])?,
    }
    Ok(output)
}

#[inline(always)]
fn pull<S: Simd>(simd: S, input: Rows, flow: Rows, tile: &mut RowsMut) {
    for y in tile.region.rows() {
        for x in vectors::<S>(input.size.width) {
            let at = Bilinear::new(simd, input, x, y, [load(simd, flow.row(0, y), x), load(simd, flow.row(1, y), x)]);
            for channel in 0..input.channels {
                store::<S>(at.read(channel), tile.row(channel, y), x);
            }
        }
    }
}
