//! The formats that `image` reads well: WebP, GIF, BMP and PNM.

use std::io::Cursor;

use image::codecs::webp::WebPDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{Decoded, Decoding, FIRST_FRAME, damaged};
use crate::media::convert::from_dynamic;
use crate::media::{Cause, Metadata, checked_size};
use crate::pixels::{Colour, Picture, Samples};

pub(super) fn decode(bytes: &[u8], format: ImageFormat) -> Decoding {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    checked_size(width as usize, height as usize, decoder.color_type().bytes_per_pixel().into())?;
    let colour = Colour::from_profile(decoder.icc_profile()?);
    let metadata = Metadata::parse(decoder.exif_metadata()?.as_deref(), decoder.xmp_metadata()?.as_deref());
    let mut picture = Picture { colour, ..from_dynamic(DynamicImage::from_decoder(decoder)?) };
    let is_animated = match format {
        ImageFormat::WebP => {
            // The decoder makes do with what there is of a lossy picture.
            let declared = bytes[4..].first_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize + 8);
            if bytes.len() < declared {
                return Err(damaged("it ends early"));
            }
            WebPDecoder::new(Cursor::new(bytes))?.has_animation()
        }
        ImageFormat::Gif => {
            drop_needless_alpha(&mut picture);
            let mut options = gif::DecodeOptions::new();
            options.skip_frame_decoding(true);
            let mut frames = options.read_info(bytes).map_err(damaged)?.into_iter();
            frames.try_fold(0, |count, frame| frame.map(|_| count + 1)).map_err(damaged)? > 1
        }
        _ => false,
    };
    Ok(Decoded { picture, metadata, note: is_animated.then_some(FIRST_FRAME) })
}

/// The decoder gives every GIF an alpha channel.
fn drop_needless_alpha(picture: &mut Picture) {
    if picture.bytes().chunks(4).all(|pixel| pixel[3] == u8::MAX) {
        picture.samples = Samples::Eight(picture.bytes().chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect());
        picture.layout.alpha = false;
    }
}

impl From<ImageError> for Cause {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(feature) => Self::Unsupported(feature.to_string()),
            other => damaged(other),
        }
    }
}
