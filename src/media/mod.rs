//! Files in and out.

mod animation;
mod arrays;
mod convert;
mod destination;
mod read;
mod write;

use std::path::{Path, PathBuf};

pub use animation::GifWriter;
pub use arrays::{read_flo, write_csv, write_flo, write_npy};
pub use convert::{resized, thumbnail, with_layout};
pub use destination::{Destination, Staged};
pub use read::{EXTENSIONS, decode, read_picture};
pub use write::{Encoding, PictureFormat};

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
    #[error("it is not a picture that Lightbench reads; use PNG, JPEG, TIFF, WebP, BMP, GIF or PNM")]
    UnknownFormat,
    #[error("it uses a feature that Lightbench does not read ({0}); save it as PNG and open that")]
    Unsupported(String),
    #[error("it is damaged or incomplete ({0}); try another copy of it")]
    Damaged(String),
    #[error("it has {width}×{height} pixels, above the limit of {} megapixels", LARGEST_PICTURE / 1_000_000)]
    TooLarge { width: usize, height: usize },
    #[error("it is not a Middlebury .flo file")]
    NotFlow,
    #[error("it already exists; choose another name, or pass --overwrite to replace it")]
    Exists,
    #[error("it is one of the inputs, and those are never written over; choose another name")]
    IsInput,
    #[error("its folder does not exist; create it or choose another")]
    NoFolder,
    #[error("it cannot be written: {0}")]
    Unwritable(Box<dyn std::error::Error + Send + Sync>),
}

impl Cause {
    pub fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), cause: self }
    }
}

/// A whole file's bytes.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Cause::Missing.at(path),
        _ => Cause::Unreadable(error).at(path),
    })
}

fn checked_size(width: usize, height: usize) -> std::result::Result<crate::pixels::Size, Cause> {
    match width.saturating_mul(height) {
        0 => Err(Cause::Damaged("it has no pixels".into())),
        1..=LARGEST_PICTURE => Ok(crate::pixels::Size::new(width, height)),
        _ => Err(Cause::TooLarge { width, height }),
    }
}
