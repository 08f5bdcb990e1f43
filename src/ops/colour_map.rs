//! Shows a signed plane or a flow as colour.

use super::UNKNOWN_FLOW;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

/// The directions of red, green and blue on the colour wheel.
const PRIMARIES: [[f32; 2]; 3] = [[1.0, 0.0], [-0.5, 0.866_025_4], [-0.5, -0.866_025_4]];

/// Direction picks the hue and length the saturation, which is half at `half_saturation`. Zero is
/// white and unknown is black. One plane points along x: red above zero, cyan below.
pub fn colour_map(on: &Backend, field: &Planes, half_saturation: f32) -> Result<Planes> {
    let mut colour = on.planes(field.size(), 3)?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("colour_map", &mut colour, |mut tile| {
            vectorised!(simd => paint(simd, field.rows(), half_saturation, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("colour_map"), "colour_map", &[])?
            .run(field.size(), &[field, &field.shape(), &field.channels(), &half_saturation, &UNKNOWN_FLOW, &colour])?,
    }
    Ok(colour)
}

#[inline(always)]
fn paint<S: Simd>(simd: S, field: Rows, half_saturation: f32, tile: &mut RowsMut) {
    let zero = splat(simd, 0.0);
    for y in tile.region.rows() {
        for x in vectors::<S>(field.size.width) {
            let u = load(simd, field.row(0, y), x);
            let v = if field.channels > 1 { load(simd, field.row(1, y), x) } else { zero };
            let size = (u * u + v * v).sqrt();
            for (channel, primary) in PRIMARIES.into_iter().enumerate() {
                let lack = (size * 0.5 - (u * primary[0] + v * primary[1])).max(0.0).min(size);
                let value = splat(simd, 1.0) - lack / (size + half_saturation);
                store::<S>(size.simd_le(UNKNOWN_FLOW).select(value, zero), tile.row(channel, y), x);
            }
        }
    }
}
