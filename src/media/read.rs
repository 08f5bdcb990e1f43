//! Decoding still pictures. The content decides the format.

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;

use super::convert::{from_dynamic, to_dynamic};
use super::{Cause, Result, checked_size, read_bytes};
use crate::pixels::{Layout, Picture, Samples};

/// For file dialogs.
pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "tif", "tiff", "webp", "bmp", "gif", "pnm", "pgm", "ppm"];

pub fn read_picture(path: &Path) -> Result<Picture> {
    decode(&read_bytes(path)?).map_err(|cause| cause.at(path))
}

/// The picture in a file's bytes, turned upright.
pub fn decode(bytes: &[u8]) -> std::result::Result<Picture, Cause> {
    let (mut picture, orientation) = match image::guess_format(bytes).map_err(|_| Cause::UnknownFormat)? {
        ImageFormat::Jpeg => decode_jpeg(bytes)?,
        format if format.reading_enabled() => decode_other(bytes, format)?,
        _ => return Err(Cause::UnknownFormat),
    };
    // A CMYK profile does not describe the RGB that the decoders hand over.
    let profile = picture.profile.take().filter(|profile| profile.get(16..20) != Some(b"CMYK"));
    if orientation != Orientation::NoTransforms {
        let mut turned = to_dynamic(picture);
        turned.apply_orientation(orientation);
        picture = from_dynamic(turned);
    }
    Ok(Picture { profile, ..picture })
}

/// Not through `image`, which takes a truncated JPEG for a whole one.
fn decode_jpeg(bytes: &[u8]) -> std::result::Result<(Picture, Orientation), Cause> {
    let damaged = |error: zune_jpeg::errors::DecodeErrors| Cause::Damaged(error.to_string().trim().to_owned());
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(zune_core::bytestream::ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = checked_size(width, height)?;
    let space = if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let samples = Samples::Eight(decoder.decode().map_err(damaged)?);
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let picture = Picture::new(size, Layout::opaque(space.num_components()), samples);
    Ok((Picture { profile: decoder.icc_profile(), ..picture }, orientation.unwrap_or(Orientation::NoTransforms)))
}

fn decode_other(bytes: &[u8], format: ImageFormat) -> std::result::Result<(Picture, Orientation), Cause> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    checked_size(width as usize, height as usize)?;
    let (profile, orientation) = (decoder.icc_profile()?, decoder.orientation()?);
    Ok((Picture { profile, ..from_dynamic(DynamicImage::from_decoder(decoder)?) }, orientation))
}

impl From<ImageError> for Cause {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(feature) => Self::Unsupported(feature.to_string()),
            other => Self::Damaged(other.to_string()),
        }
    }
}
