//! Brightness from colour.

use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::{LUMA_WEIGHTS, Size};
use crate::{kernel_source, vectorised};

/// A grey picture is its own luma.
pub fn luma(on: &Backend, colour: &Planes) -> Result<Planes> {
    if colour.channels() == 1 {
        return Ok(colour.clone());
    }
    let size = colour.size();
    let mut grey = on.planes(size, 1)?;
    match on {
        Backend::Cpu(cpu) => {
            cpu.fill("luma", &mut grey, |mut tile| vectorised!(simd => weigh(simd, colour.rows(), &mut tile)))?;
        }
        Backend::OpenCl(cl) => {
            let [red, green, blue] = LUMA_WEIGHTS;
            let quads = Size::new(size.width.div_ceil(4), size.height);
            let kernel = cl.kernel(kernel_source!("luma"), "luma", &[])?;
            kernel.run(quads, &[colour, &colour.shape(), &[red, green, blue, 0.0], &grey])?;
        }
    }
    Ok(grey.with_unit_range(colour.is_unit_range()))
}

#[inline(always)]
fn weigh<S: Simd>(simd: S, colour: Rows, tile: &mut RowsMut) {
    for y in tile.region.rows() {
        let (red, green, blue, grey) = (colour.row(0, y), colour.row(1, y), colour.row(2, y), tile.row(0, y));
        for x in vectors::<S>(grey.len()) {
            let sum = load(simd, green, x).mul_add(LUMA_WEIGHTS[1], load(simd, red, x) * LUMA_WEIGHTS[0]);
            store::<S>(load(simd, blue, x).mul_add(LUMA_WEIGHTS[2], sum), grey, x);
        }
    }
}
