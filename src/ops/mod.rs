//! Numeric operations. Each has SIMD code and launches the file of its name in `kernels/`.
//!
//! An op takes planes that hold any region of a picture and treats that region's edge as the
//! picture's. Its result is therefore exact up to its overlap from any edge that is not a real one.

pub mod bandwidth;
pub mod bilateral;
pub mod blend;
pub mod carry;
pub mod colour_map;
pub mod corner_response;
pub mod difference;
pub mod errors;
pub mod formula;
pub mod fuse;
pub mod guided;
pub mod halve;
pub mod integral;
pub mod land;
pub mod linearise;
pub mod local_statistics;
pub mod luma;
pub mod mend;
pub mod patches;
pub mod paths;
pub mod peaks;
pub mod pick;
pub mod predict;
pub mod relax;
pub mod reliability;
pub mod resample;
pub mod samples;
pub mod separable;
pub mod subpixel;
pub mod transform;
pub mod view;
pub mod warp;
mod window_means;
pub mod yuv;

use crate::compute::{Backend, Planes, Result};
use crate::pixels::{Layout, Size};

/// A flow component beyond this means that the motion is not known.
pub const UNKNOWN_FLOW: f32 = 1e8;

/// Colour planes, and the alpha that filters leave alone.
#[derive(Clone)]
pub struct Frame {
    pub colour: Planes,
    pub alpha: Option<Planes>,
}

impl Frame {
    fn new(on: &Backend, size: Size, layout: Layout) -> Result<Self> {
        Ok(Self {
            colour: on.planes(size, layout.colours)?,
            alpha: layout.alpha.then(|| on.planes(size, 1)).transpose()?,
        })
    }

    pub fn opaque(colour: Planes) -> Self {
        Self { colour, alpha: None }
    }

    pub fn size(&self) -> Size {
        self.colour.size()
    }

    pub fn layout(&self) -> Layout {
        Layout { colours: self.colour.channels(), alpha: self.alpha.is_some() }
    }

    /// Applies an op that moves pixels to colour and alpha alike.
    pub fn map(&self, op: impl Fn(&Planes) -> Result<Planes>) -> Result<Self> {
        Ok(Self { colour: op(&self.colour)?, alpha: self.alpha.as_ref().map(op).transpose()? })
    }

    fn alpha_or_opaque(&self, on: &Backend) -> Result<Planes> {
        let formula = formula::Formula::new(self.size());
        self.alpha.clone().map_or_else(|| formula.run(on, "opaque", &[formula.constant(1.0)]), Ok)
    }

    /// For a kernel's alpha argument, which must be some buffer even when it is not read.
    fn alpha_or_colour(&self) -> &Planes {
        self.alpha.as_ref().unwrap_or(&self.colour)
    }
}
