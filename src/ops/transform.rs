//! Cuts, turns and mirrors planes.

use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::{Affine, Size};
use crate::{kernel_source, vectorised};

/// How far beyond a position the interpolation looks.
pub const REACH: usize = 2;

/// Planes of `size`, each of whose pixels comes from where `source_of` puts it. Pixels that land on
/// pixels are copied. Others are interpolated by Catmull-Rom splines, without overshoot.
pub fn transform(on: &Backend, input: &Planes, source_of: Affine, size: Size) -> Result<Planes> {
    // The same map, between the indices of pixels instead of between places.
    let rows = Affine::shift([0.5; 2])
        .then(source_of)
        .then(Affine::shift([-0.5; 2]))
        .0
        .map(|row| row.map(|entry| entry as f32));
    let is_copy = rows.as_flattened().iter().all(|entry| entry.fract() == 0.0);
    let mut output = on.planes(size, input.channels())?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("transform", &mut output, |mut tile| {
            vectorised!(simd => sample(simd, input.rows(), rows, is_copy, &mut tile));
        })?,
        Backend::OpenCl(cl) => {
            let [across, down] = rows.map(|[x, y, offset]| [x, y, offset, 0.0]);
            cl.kernel(kernel_source!("transform"), "transform", &[])?.moving(2 * output.buffer().bytes()).run(
                size,
                &[input, &input.shape(), &input.channels(), &across, &down, &is_copy, &output, &output.shape()],
            )?;
        }
    }
    Ok(output.with_unit_range(input.is_unit_range()))
}

#[inline(always)]
fn sample<S: Simd>(simd: S, input: Rows, rows: [[f32; 3]; 2], is_copy: bool, tile: &mut RowsMut) {
    for y in tile.region.rows() {
        for x in vectors::<S>(tile.region.size.width) {
            let column = columns(simd, x).mul_add(rows[0][0], rows[0][1] * y as f32 + rows[0][2]);
            let row = columns(simd, x).mul_add(rows[1][0], rows[1][1] * y as f32 + rows[1][2]);
            let (left, top) = (column.floor() - columns(simd, 0), row.floor());
            if is_copy {
                let pixels = Nearest::new(simd, input, 0, 0, [left, top]);
                for channel in 0..input.channels {
                    store::<S>(pixels.read(channel), tile.row(channel, y), x);
                }
                continue;
            }
            let patch = Patch::new(simd, input, [column.floor() - 1.0, top - 1.0]);
            for channel in 0..input.channels {
                let mut lines = [left; 4];
                for (down, line) in lines.iter_mut().enumerate() {
                    *line = spline::<S>(patch.row(channel, down), column - column.floor());
                }
                store::<S>(spline::<S>(lines, row - top), tile.row(channel, y), x);
            }
        }
    }
}

#[inline(always)]
fn spline<S: Simd>([a, b, c, d]: [S::f32s; 4], at: S::f32s) -> S::f32s {
    let cubic = (b - c).mul_add(3.0, d - a);
    cubic.mul_add(at, a + c - b - b - cubic).mul_add(at, c - a).mul_add(at * 0.5, b).max(b.min(c)).min(b.max(c))
}
