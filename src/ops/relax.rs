//! Brings a flow closer to solving the system of [`super::linearise`].
//!
//! Jacobi steps with Chebyshev's acceleration converge like over-relaxation, yet every pixel of a
//! step is independent, so any division into tiles gives the same result.

use super::linearise::SYSTEM_PLANES;
use crate::compute::opencl::Struct;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

/// Also the overlap.
const STEPS: usize = 6;
/// The slowest error that the acceleration is tuned for shrinks by this in a plain step.
const SPECTRAL_RADIUS: f32 = 0.95;
const GPU_TILE: usize = 32;
const CPU_TILE: Size = Size::new(112, 52);

fn momentum() -> [f32; STEPS] {
    let mut weights = [1.0; STEPS];
    for step in 1..STEPS {
        let before = if step == 1 { 2.0 } else { weights[step - 1] };
        weights[step] = 1.0 / (1.0 - SPECTRAL_RADIUS * SPECTRAL_RADIUS * before / 4.0);
    }
    weights
}

pub fn relax(on: &Backend, system: &Planes, flow: &Planes) -> Result<Planes> {
    let mut relaxed = on.planes(flow.size(), 2)?;
    match on {
        Backend::Cpu(cpu) => cpu.each("relax", relaxed.tiles_mut(CPU_TILE), |mut tile| {
            vectorised!(simd => relax_tile(simd, system.rows(), flow.rows(), &mut tile));
        })?,
        Backend::OpenCl(cl) => {
            let (kernel, group) = cl.fit_group("relax", |group| {
                let defines = [("GROUP", group), ("TILE", GPU_TILE), ("STEPS", STEPS)];
                Ok(Some((cl.kernel(kernel_source!("relax"), "relax", &defines)?, group)))
            })?;
            let groups = flow.size().reduced(GPU_TILE - 2 * STEPS);
            kernel.run_groups(groups, group, &[system, flow, &flow.shape(), &Struct(momentum()), &relaxed])?;
        }
    }
    Ok(relaxed)
}

#[inline(always)]
fn relax_tile<S: Simd>(simd: S, system: Rows, flow: Rows, tile: &mut RowsMut) {
    // The tile with its overlap, whose first pixel that any step needs lies at MARGIN.
    const MARGIN: usize = WIDEST;
    const PITCH: usize = padded(CPU_TILE.width + 2 * STEPS) + 2 * MARGIN;
    type Row = [[f32; PITCH]; SYSTEM_PLANES + 4];
    const SMOOTHNESS: usize = 5;
    let region = tile.region;
    let (width, height) = (region.size.width + 2 * STEPS, region.size.height + 2 * STEPS);
    let mut scratch = Lines::new(1, height * size_of::<Row>() / size_of::<f32>());
    let rows = scratch.all_mut().as_chunks_mut::<PITCH>().0.as_chunks_mut::<{ SYSTEM_PLANES + 4 }>().0;
    for (index, row) in rows[..height].iter_mut().enumerate() {
        let (x, y) = (region.x as isize - STEPS as isize, (region.y + index) as isize - STEPS as isize);
        for (plane, line) in row.iter_mut().enumerate() {
            let (source, channel) = if plane < SYSTEM_PLANES { (system, plane) } else { (flow, plane % 2) };
            source.copy_clamped(channel, x, y, &mut line[MARGIN..][..padded(width)]);
        }
    }
    // Each step reads one copy of the flow, and overwrites the other, which holds the step before.
    let copy = |step: usize| SYSTEM_PLANES + step % 2 * 2;
    for (step, momentum) in momentum().into_iter().enumerate() {
        let (current, previous) = (copy(step), copy(step + 1));
        for y in step + 1..height - step - 1 {
            let [above, row, below] = &mut rows[y - 1..=y + 1] else { unreachable!() };
            for x in vectors::<S>(width.min(PITCH - 2 * MARGIN)).map(|x| x + MARGIN) {
                let own = load(simd, &row[SMOOTHNESS], x);
                let (mut total, mut pull) = (splat(simd, 0.0), [load(simd, &row[3], x), load(simd, &row[4], x)]);
                for (other, x) in [(&*row, x - 1), (&*row, x + 1), (&*above, x), (&*below, x)] {
                    let link = own + load(simd, &other[SMOOTHNESS], x);
                    total += link;
                    pull = [
                        link.mul_add(load(simd, &other[current], x), pull[0]),
                        link.mul_add(load(simd, &other[current + 1], x), pull[1]),
                    ];
                }
                let (xx, xy, yy) =
                    (load(simd, &row[0], x) + total, load(simd, &row[1], x), load(simd, &row[2], x) + total);
                let scale = (xx * yy - xy * xy).recip();
                for (axis, solved) in [yy * pull[0] - xy * pull[1], xx * pull[1] - xy * pull[0]].into_iter().enumerate()
                {
                    let before = load(simd, &row[previous + axis], x);
                    store::<S>(solved.mul_sub(scale, before).mul_add(momentum, before), &mut row[previous + axis], x);
                }
            }
        }
    }
    for (y, row) in region.rows().zip(&rows[STEPS..]) {
        for axis in 0..2 {
            let width = region.size.width;
            tile.row(axis, y)[..width].copy_from_slice(&row[copy(STEPS) + axis][MARGIN + STEPS..][..width]);
        }
    }
}
