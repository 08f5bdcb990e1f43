//! Files in and out.

mod animation;
mod arrays;
mod convert;
mod destination;
mod metadata;
mod numbered;
mod read;
pub mod video;
mod write;
mod xmp;

use std::path::{Path, PathBuf};

pub use animation::GifWriter;
pub use arrays::{read_flo, write_csv, write_flo, write_npy};
pub use convert::{for_screen, resized, with_layout};
pub use destination::{Destination, Inputs, Staged, WriteResult};
pub use metadata::Metadata;
pub use numbered::{first_missing, is_pattern, numbered, sequence, sort_by_number};
pub use read::{Decoded, EXTENSIONS, decode, expand_folders, read_picture};
pub use write::{Encoding, PictureFormat};

use crate::pixels::Size;

/// Bytes that are not worth asking the system about.
const SURELY_FREE: u64 = 256 << 20;
/// The most pixels that a picture may have.
pub const LARGEST_PICTURE: usize = 500_000_000;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("there is no such file; check its name")]
    Missing,
    #[error("it cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error(
        "it is not a picture that Lightbench reads; use PNG, JPEG, TIFF, WebP, HEIC, AVIF, JPEG XL, EXR, BMP, GIF, PNM or camera raw"
    )]
    UnknownFormat,
    #[error("it uses a feature that Lightbench does not read ({0}); save it as PNG and open that")]
    Unsupported(String),
    #[error("it is damaged or incomplete ({0}); try another copy of it")]
    Damaged(String),
    #[error("it is damaged near {seconds:.1} s ({reason}); trim that part away, or try another copy of it")]
    DamagedFrame { seconds: f64, reason: String },
    #[error("it has {width}×{height} pixels, above the limit of {} megapixels", LARGEST_PICTURE / 1_000_000)]
    TooLarge { width: usize, height: usize },
    #[error("its {size} pixels need {needed} MiB of memory, and {free} MiB are free")]
    TooLittleMemory { size: Size, needed: u64, free: u64 },
    #[error("HEIC and AVIF need libheif; install the package libheif1 (libheif outside Debian and Ubuntu)")]
    NoHeif,
    #[error(
        "libheif cannot decode it ({0}); install libheif-plugin-libde265 for HEIC, or libheif-plugin-dav1d for AVIF"
    )]
    NoHeifDecoder(String),
    #[error("video needs the programs ffmpeg and ffprobe; install the package ffmpeg, version 5.1 or later")]
    NoFfmpeg,
    #[error("{0}")]
    Ffmpeg(String),
    #[error("it is not a video that Lightbench reads ({0})")]
    NotVideo(String),
    #[error("it has over {0} frames; cut it into parts first")]
    TooLong(usize),
    #[error("it is not one of several numbered pictures; a sequence is named like frame001.png, frame002.png")]
    NoSequence,
    #[error("it has the same number as {}; move one of them away", .0.display())]
    SameNumber(PathBuf),
    #[error("cancelled")]
    Cancelled,
    #[error("there are no pictures in this folder; videos must be named themselves")]
    NoPictures,
    #[error("it is not a Middlebury .flo file")]
    NotFlow,
    #[error("it already exists; choose another name, or pass --overwrite")]
    Exists,
    #[error("it is one of the inputs, and those are never written over; choose another name")]
    IsInput,
    #[error("its folder does not exist; create it or choose another")]
    NoFolder,
    #[error("it cannot be written: {0}")]
    Unwritable(Box<dyn std::error::Error + Send + Sync>),
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::NotFound { Self::Missing } else { Self::Unreadable(error) }
    }
}

impl Cause {
    pub fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), cause: self }
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// A whole file's bytes.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| Cause::from(error).at(path))
}

/// Refuses a picture that is too large before any memory is asked for.
fn checked_size(width: usize, height: usize, bytes_per_pixel: usize) -> std::result::Result<Size, Cause> {
    let needed = match width.saturating_mul(height) {
        0 => return Err(Cause::Damaged("it has no pixels".into())),
        // The result takes as much again.
        area @ 1..=LARGEST_PICTURE => (2 * area * bytes_per_pixel) as u64,
        _ => return Err(Cause::TooLarge { width, height }),
    };
    if needed > SURELY_FREE
        && let Some(free) = crate::machine::memory().map(|memory| memory.free).filter(|free| needed > *free)
    {
        return Err(Cause::TooLittleMemory { size: Size::new(width, height), needed: needed >> 20, free: free >> 20 });
    }
    Ok(Size::new(width, height))
}
