//! Gives pixels that are hidden in the other frame the motion of their surroundings.
//!
//! Such a pixel lies between the background that it belongs to and the object that covers it. The
//! background's vector takes it onto that object, which is matched well. The object's vector takes it
//! to what the object has uncovered, which is not. So a neighbour counts by how reliable both it and
//! the place that its vector leads to are.

use crate::compute::opencl::Struct;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::{kernel_source, vectorised};

/// Neighbours are asked in eight directions, at these distances.
const DISTANCES: [f32; 3] = [6.0, 18.0, 54.0];
const PROBES: usize = 8 * DISTANCES.len();

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Mending {
    /// The offset to each neighbour, and its weight.
    probes: [[f32; 3]; PROBES],
    /// A vector more reliable than this is left alone.
    reliable: f32,
    /// The variance of the neighbours' vectors at which they half agree, in squared pixels.
    agreement: f32,
    /// How surely a pixel must be hidden for its vector to be replaced.
    sure: f32,
    /// A component this long is not a motion, but the trace of an unknown one in a file.
    longest: f32,
}

/// Four planes: the flow, its weight, and how surely each pixel is hidden. The scores are those of
/// [`super::reliability`], for this flow and for the reverse one.
pub fn mend(on: &Backend, flow: &Planes, scores: &Planes, other_scores: &Planes) -> Result<Planes> {
    let probes = std::array::from_fn(|index| {
        let (distance, (sin, cos)) = (DISTANCES[index / 8], (index as f32 * std::f32::consts::FRAC_PI_4).sin_cos());
        [(distance * cos).round(), (distance * sin).round(), distance.recip()]
    });
    let mending = Mending { probes, reliable: 0.5, agreement: 4.0, sure: 0.3, longest: 1e4 };
    let mut mended = on.planes(flow.size(), 4)?;
    match on {
        Backend::Cpu(cpu) => cpu.fill("mend", &mut mended, |mut tile| {
            vectorised!(simd => mend_tile(simd, [flow, scores, other_scores].map(Planes::rows), &mending, &mut tile));
        })?,
        Backend::OpenCl(cl) => cl
            .kernel(kernel_source!("mend"), "mend", &[("PROBES", PROBES)])?
            .run(flow.size(), &[flow, scores, other_scores, &flow.shape(), &Struct(mending), &mended])?,
    }
    Ok(mended)
}

#[inline(always)]
fn mend_tile<S: Simd>(simd: S, [flow, scores, other_scores]: [Rows; 3], mending: &Mending, tile: &mut RowsMut) {
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    for y in tile.region.rows() {
        for x in vectors::<S>(flow.size.width) {
            let mut own = [zero; 4];
            for (value, row) in own.iter_mut().zip([flow.row(0, y), flow.row(1, y), scores.row(0, y), scores.row(1, y)])
            {
                *value = load(simd, row, x);
            }
            let is_known = own[0].abs().simd_lt(mending.longest) & own[1].abs().simd_lt(mending.longest);
            own.iter_mut().for_each(
                #[inline(always)]
                |value| *value = is_known.select(*value, zero),
            );
            let ([mut u, mut v, reliability, weight], mut hidden) = (own, zero);
            let is_doubtful = reliability.simd_le(mending.reliable);
            if is_doubtful.any_true() {
                let mut total = reliability.mul_add(reliability, 1e-9);
                let (mut sum_u, mut sum_v, mut squares, mut covered) =
                    (total * u, total * v, total * (u * u + v * v), zero);
                for [across, down, nearness] in mending.probes {
                    let (column, row) = (x as isize + across as isize, y as isize + down as isize);
                    let (u, v) = (flow.vector(simd, 0, column, row), flow.vector(simd, 1, column, row));
                    let target = Nearest::new(simd, other_scores, x, y, [u, v]);
                    let cover = target.is_inside.select(target.read(0), one);
                    let both = scores.vector(simd, 0, column, row) * cover;
                    let is_known = u.abs().simd_lt(mending.longest) & v.abs().simd_lt(mending.longest);
                    let weight = is_known.select((both * both) * (both * both) * nearness, zero);
                    let (u, v) = (is_known.select(u, zero), is_known.select(v, zero));
                    (sum_u, sum_v, squares) =
                        (weight.mul_add(u, sum_u), weight.mul_add(v, sum_v), weight.mul_add(u * u + v * v, squares));
                    (total, covered) = (total + weight, weight.mul_add(cover, covered));
                }
                let (mean_u, mean_v) = (sum_u / total, sum_v / total);
                let variance = (squares / total - mean_u * mean_u - mean_v * mean_v).max(0.0);
                hidden = is_doubtful.select(covered / total / (variance / mending.agreement + 1.0), zero);
                let is_sure = hidden.simd_gt(mending.sure);
                (u, v) = (is_sure.select(mean_u, u), is_sure.select(mean_v, v));
            }
            for (plane, value) in [u, v, weight, hidden].into_iter().enumerate() {
                store::<S>(value, tile.row(plane, y), x);
            }
        }
    }
}
