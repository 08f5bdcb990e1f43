//! Means over a square window that is clipped to the picture, for ops to build on.

mod cpu;
mod opencl;

pub use cpu::{SlidingMeans, clipped_share};
pub use opencl::WindowPass;

pub const LARGEST_RADIUS: usize = 512;
