//! Pictures in host memory, and the geometry that every other module speaks in.

mod affine;
mod clean;
mod colour;
mod conversion;
mod geometry;
mod picture;
mod yuv;

pub use affine::{Affine, Framing};
pub use colour::{Colour, Light, Primaries, SRGB_PRIMARIES, Transfer};
pub use conversion::{Conversion, HDR_WHITE, HLG, PQ, Target};
pub use geometry::{Point, Region, Size};
pub use picture::{Depth, Layout, Picture, Sample, Samples};
pub use yuv::{Matrix, Mixing, Yuv, YuvFormat};

/// The shares of red, green and blue in luma.
pub const LUMA_WEIGHTS: [f32; 3] = [0.299, 0.587, 0.114];
