//! JPEG. Not through `image`, which takes a truncated file for a whole one and ignores CMYK profiles.

use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;

use super::{Decoded, Decoding, damaged, inks};
use crate::media::{Metadata, checked_size};
use crate::pixels::{Colour, Layout, Picture, Samples};

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let space = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => ColorSpace::Luma,
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => ColorSpace::CMYK,
        _ => ColorSpace::RGB,
    };
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = checked_size(width, height, space.num_components())?;
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let (mut samples, profile) = (decoder.decode().map_err(damaged)?, decoder.icc_profile());
    if space == ColorSpace::CMYK {
        // Adobe stores the absence of each ink.
        samples.iter_mut().for_each(|sample| *sample = !*sample);
        samples = inks::to_rgb(&samples, false, profile.as_deref());
    }
    let picture = Picture::new(size, Layout::opaque(space.num_components().min(3)), Samples::Eight(samples));
    let mut metadata = Metadata::parse(decoder.exif().map(Vec::as_slice), decoder.xmp().map(Vec::as_slice));
    decoder.iptc().into_iter().for_each(|records| metadata.add_iptc(records));
    Ok(Decoded { picture: Picture { colour: Colour::from_profile(profile), ..picture }, metadata, note: None })
}
