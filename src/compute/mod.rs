//! The two back ends, and the memory that lives on them.

mod backend;
mod cancel;
pub mod cpu;
mod gather;
pub mod opencl;
mod planes;
mod pool;
pub mod simd;

pub use backend::{Backend, Work, WorkKind};
pub use cancel::Cancel;
pub use planes::{Planes, Rows, RowsMut};
pub use pool::Buffer;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error(
        "the device has too little memory for these settings; raise --memory, lower the radius or choose another device"
    )]
    OutOfMemory,
    #[error("OpenCL failed with {0}; update the driver or use --device cpu")]
    OpenCl(opencl3::error_codes::ClError),
    #[error("the OpenCL program {program} did not build; update the driver or use --device cpu\n{log}")]
    Build { program: &'static str, log: String },
    #[error("{}: {problem}", path.display())]
    KernelFolder { path: std::path::PathBuf, problem: String },
    #[error("the device's work-groups are too small for the kernel {0}; use --device cpu")]
    GroupTooSmall(&'static str),
    #[error("could not start threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<opencl3::error_codes::ClError> for Error {
    fn from(error: opencl3::error_codes::ClError) -> Self {
        use opencl3::error_codes::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE};
        match error.0 {
            CL_INVALID_BUFFER_SIZE | CL_MEM_OBJECT_ALLOCATION_FAILURE => Self::OutOfMemory,
            _ => Self::OpenCl(error),
        }
    }
}
