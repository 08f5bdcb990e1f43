//! Pictures in host memory, and the geometry that every other module speaks in.

mod clean;
mod geometry;
mod picture;

pub use geometry::{Point, Region, Size};
pub use picture::{Depth, Layout, Picture, Sample, Samples};

/// The shares of red, green and blue in luma.
pub const LUMA_WEIGHTS: [f32; 3] = [0.299, 0.587, 0.114];
