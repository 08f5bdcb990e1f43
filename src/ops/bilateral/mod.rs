//! The bilateral filter: a mean over a square patch, weighted by likeness in the guide.

mod cpu;
mod levels;
mod opencl;

use std::f32::consts::LOG2_E;

use crate::compute::{Backend, Planes, Result};

#[derive(Clone, Copy, Debug)]
pub struct Bilateral {
    /// The patch is twice this plus one wide. It is also the overlap.
    pub radius: usize,
    pub range_sigma: f32,
    /// Zero for a flat patch.
    pub spatial_sigma: f32,
}

/// Scaled by these, a weight is 2 to the power of minus the squared distance.
#[derive(Clone, Copy)]
struct Weighting {
    radius: usize,
    range_scale: f32,
    spatial_scale: f32,
}

impl Bilateral {
    pub fn run(self, on: &Backend, source: &Planes, guide: &Planes) -> Result<Planes> {
        let (size, guides, channels) = (source.size(), guide.channels(), source.channels());
        let range_scale = (LOG2_E / 2.0 / guides as f32).sqrt() / self.range_sigma;
        let spatial_scale = match self.spatial_sigma {
            0.0 => 0.0,
            sigma => (LOG2_E / 2.0).sqrt() / sigma.max(1e-3),
        };
        let mut output = on.planes(size, channels)?;
        let weighting = Weighting { radius: self.radius, range_scale, spatial_scale };
        match on {
            Backend::Cpu(cpu) => cpu::run(cpu, weighting, source, guide, &mut output)?,
            Backend::OpenCl(cl) => opencl::run(cl, weighting, source, guide, &output)?,
        }
        Ok(output.with_unit_range(source.is_unit_range()))
    }
}
