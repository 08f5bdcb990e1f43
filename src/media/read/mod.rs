//! Decoding still pictures. The content decides the format.

mod exr;
mod heif;
mod inks;
mod jpeg;
mod jxl;
mod plain;
mod png;
mod raw;
mod tiff;

pub(super) use self::exr::TEXTS as EXR_TEXTS;
pub(super) use self::png::XMP_KEYWORD;
use std::fs::File;
use std::io::Read;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use exif::Tag;
use image::ImageFormat;

use super::convert::oriented;
use super::{Cause, Metadata, Result, read_bytes};
use crate::pixels::{Colour, Depth, Layout, Light, Picture, Sample};
use crate::with_samples;

/// For file dialogs, and for picking the pictures out of a folder.
pub const EXTENSIONS: &[&str] = &[
    "png", "apng", "jpg", "jpeg", "jpe", "jfif", "tif", "tiff", "webp", "bmp", "gif", "pnm", "pbm", "pgm", "ppm",
    "pam", "exr", "jxl", "avif", "heic", "heif", "hif", "dng", "cr2", "cr3", "crw", "nef", "nrw", "arw", "srf", "sr2",
    "raf", "orf", "rw2", "pef", "srw", "3fr", "iiq", "erf", "mef", "mos", "mrw", "kdc", "dcr",
];

type Decoding = std::result::Result<Decoded, Cause>;

pub struct Decoded {
    pub picture: Picture,
    pub metadata: Metadata,
    /// What the user should know about how it was read.
    pub note: Option<&'static str>,
}

impl From<Picture> for Decoded {
    fn from(picture: Picture) -> Self {
        Self { picture, metadata: Metadata::default(), note: None }
    }
}

const FIRST_FRAME: &str = "it is an animation, of which the first frame was taken";

pub fn read_picture(path: &Path) -> Result<Decoded> {
    decode(&read_bytes(path)?).map_err(|cause| cause.at(path))
}

/// The paths, with each folder replaced by the pictures in it.
pub fn expand_folders(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let listed = paths.iter().map(|path| if path.is_dir() { pictures_in(path) } else { Ok(vec![path.clone()]) });
    Ok(listed.collect::<Result<Vec<_>>>()?.concat())
}

/// The pictures directly in a folder, by name. Hidden files are passed over.
fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_picture = |path: &PathBuf| {
        let is_named_so = super::has_extension(path, EXTENSIONS);
        let starts_so = || {
            let mut start = [0; 16];
            let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
            let is_known = |format| {
                matches!(
                    format,
                    ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Tiff | ImageFormat::WebP | ImageFormat::Gif
                )
            };
            is_read && (image::guess_format(&start).is_ok_and(is_known) || heif::is_heif(&start))
        };
        path.is_file()
            && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
            && (is_named_so || starts_so())
    };
    let listed = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let mut paths: Vec<_> =
        listed.map_err(|error| Cause::Unreadable(error).at(folder))?.into_iter().filter(is_picture).collect();
    paths.sort();
    if paths.is_empty() { Err(Cause::NoPictures.at(folder)) } else { Ok(paths) }
}

/// The picture in a file's bytes, upright and with straight alpha.
pub fn decode(bytes: &[u8]) -> Decoding {
    // Some decoders panic on damage, which must not end a batch or close the window.
    let mut decoded =
        catch_unwind(|| decode_by_content(bytes)).unwrap_or_else(|_| Err(damaged("its decoder gave up")))?;
    if decoded.picture.depth() == Depth::Float {
        decoded.picture.colour.light = light_of(&decoded.picture);
    }
    Ok(decoded)
}

/// For a float picture, whose profile alone does not say whether it goes beyond white.
fn light_of(picture: &Picture) -> Light {
    let (Layout { colours, .. }, colour) = (picture.layout, &picture.colour);
    // A colour outside the gamut can have one channel above 1, but is not brighter than white.
    let is_above_white = |pixel: &[f32]| pixel[..colours].iter().sum::<f32>() > 1.01 * colours as f32;
    match colour.light {
        Light::Display if !colour.has_linear_curves() => Light::Display,
        Light::Display | Light::Linear if picture.floats().chunks(picture.layout.channels()).any(is_above_white) => {
            Light::LinearHdr
        }
        Light::Display => Light::Linear,
        known => known,
    }
}

fn decode_by_content(bytes: &[u8]) -> Decoding {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => jpeg::decode(bytes).map(by_exif),
        Ok(ImageFormat::Png) => png::decode(bytes).map(by_exif),
        Ok(ImageFormat::OpenExr) => exr::decode(bytes),
        Ok(format @ (ImageFormat::WebP | ImageFormat::Gif | ImageFormat::Bmp | ImageFormat::Pnm)) => {
            plain::decode(bytes, format).map(by_exif)
        }
        _ if tiff::is_tiff(bytes) && !tiff::holds_raw(bytes) => tiff::decode(bytes).map(by_exif),
        _ if jxl::is_jxl(bytes) => jxl::decode(bytes),
        _ if heif::is_heif(bytes) => heif::decode(bytes),
        _ => raw::decode(bytes).map(by_exif),
    }
}

/// For formats that leave orientation, and sometimes colour, to EXIF. The others turn the picture
/// by their own means, and their EXIF only repeats that.
fn by_exif(mut decoded: Decoded) -> Decoded {
    let metadata = &decoded.metadata;
    // Cameras mark Adobe RGB like this, and embed no profile.
    if decoded.picture.colour == Colour::default()
        && metadata.text(Tag::InteroperabilityIndex).is_some_and(|index| index == "R03")
    {
        decoded.picture.colour = Colour::adobe_rgb();
    }
    let orientation = metadata.get(Tag::Orientation).and_then(|value| value.get_uint(0));
    Decoded { picture: oriented(decoded.picture, orientation.unwrap_or(1)), ..decoded }
}

fn damaged(reason: impl ToString) -> Cause {
    Cause::Damaged(reason.to_string().trim().trim_end_matches('.').to_owned())
}

/// Divides colour by alpha, where there is any.
fn unpremultiply(picture: &mut Picture) {
    let colours = picture.layout.colours;
    with_samples!(&mut picture.samples, all => for pixel in all.chunks_mut(colours + 1) {
        let alpha = pixel[colours].to_value();
        if alpha > 0.0 {
            pixel[..colours].iter_mut().for_each(|sample| *sample = Sample::from_value(sample.to_value() / alpha));
        }
    });
}
