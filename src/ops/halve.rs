//! One step down a pyramid.

use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

/// The mean of each block of two by two pixels, times `gain`.
pub fn halve(on: &Backend, input: &Planes, gain: f32) -> Result<Planes> {
    let mut output = on.planes(input.size().reduced(2), input.channels())?;
    match on {
        Backend::Cpu(cpu) => {
            cpu.fill(
                "halve",
                &mut output,
                |mut tile| vectorised!(simd => average(simd, input.rows(), gain, &mut tile)),
            )?;
        }
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("halve"), "halve", &[])?
            .run(output.size(), &[input, &input.shape(), &input.channels(), &gain, &output, &output.shape()])?,
    }
    Ok(output)
}

#[inline(always)]
fn average<S: Simd>(simd: S, input: Rows, gain: f32, tile: &mut RowsMut) {
    let (width, lanes) = (input.size.width, S::f32s::LEN);
    for channel in 0..input.channels {
        for y in tile.region.rows() {
            let (top, bottom) = (input.row(channel, 2 * y), input.clamped_row(channel, 2 * y as isize + 1));
            let output = tile.row(channel, y);
            for x in vectors::<S>(width.div_ceil(2)) {
                // Past the padding, any vector will do.
                let (left, right) = (2 * x, (2 * x + lanes).min(top.len() - lanes));
                let left = load(simd, top, left) + load(simd, bottom, left);
                let (even, odd) = left.deinterleave(load(simd, top, right) + load(simd, bottom, right));
                store::<S>((even + odd) * (0.25 * gain), output, x);
            }
            if width % 2 == 1 {
                output[width / 2] = (top[width - 1] + bottom[width - 1]) * (0.5 * gain);
            }
        }
    }
}
