//! A result as a GL texture: written in place by OpenCL where the drivers share, and copied elsewhere.
//!
//! Everything here runs on the window's thread, while its GL context is current.
#![allow(unsafe_code)]

mod screen;
mod shader;
mod sharing;
mod table;
mod texture;

pub use screen::{Reader, Screen};
pub use shader::{Look, Shader};
pub use sharing::{Route, open_for_window};

use crate::compute;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("OpenGL failed: {0}")]
    Gl(String),
    #[error(transparent)]
    Compute(#[from] compute::Error),
}
