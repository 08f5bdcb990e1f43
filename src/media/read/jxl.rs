//! JPEG XL.

use jxl_oxide::image::BitDepth;
use jxl_oxide::{AuxBoxData, InitializeResult, JxlImage};

use super::{Decoded, Decoding, FIRST_FRAME, damaged, inks, unpremultiply};
use crate::media::{Metadata, checked_size};
use crate::pixels::{Colour, Layout, Picture, Sample, Samples};
use crate::with_samples;

pub(super) fn is_jxl(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xff, 0x0a]) || bytes.starts_with(b"\0\0\0\x0cJXL ")
}

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    let mut start = JxlImage::builder().build_uninit();
    start.feed_bytes(bytes).map_err(damaged)?;
    let InitializeResult::Initialized(mut image) = start.try_init().map_err(damaged)? else {
        return Err(damaged("it ends early"));
    };
    let format = image.pixel_format();
    // The decoder works in floats.
    let size = checked_size(image.width() as usize, image.height() as usize, 4 * format.channels())?;
    image.finalize().map_err(damaged)?;
    if !image.is_loading_done() {
        return Err(damaged("it ends early"));
    }
    let header = &image.image_header().metadata;
    let (count, profile) = (size.area() * format.channels(), image.rendered_icc());
    let mut samples = match header.bit_depth {
        BitDepth::IntegerSample { bits_per_sample: ..=8 } if !header.xyb_encoded || image.original_icc().is_none() => {
            Samples::Eight(vec![0; count])
        }
        BitDepth::IntegerSample { bits_per_sample: ..=16 } => Samples::Sixteen(vec![0; count]),
        _ => Samples::Float(vec![0.0; count]),
    };
    let frame = image.render_frame(0).map_err(damaged)?;
    with_samples!(&mut samples, all => {
        frame.stream().write_to_buffer(all);
        if format.has_black() {
            // JPEG XL stores the absence of each ink.
            all.chunks_mut(format.channels()).flat_map(|pixel| &mut pixel[..4]).for_each(|ink| *ink = Sample::from_value(1.0 - ink.to_value()));
            *all = inks::to_rgb(all, format.has_alpha(), Some(&profile));
        }
    });
    let layout = Layout { colours: if format.is_grayscale() { 1 } else { 3 }, alpha: format.has_alpha() };
    let mut picture = Picture::new(size, layout, samples);
    if header.ec_info.iter().find_map(|channel| channel.alpha_associated()) == Some(true) {
        unpremultiply(&mut picture);
    }
    picture.colour = match image.rendered_cicp() {
        Some([primaries, transfer @ (8 | 13 | 16 | 18), ..]) => {
            Colour::from_code_points(primaries.into(), transfer.into(), format.is_grayscale())
        }
        _ => Colour::from_profile(Some(profile)),
    };
    let exif = match image.aux_boxes().first_exif() {
        Ok(AuxBoxData::Data(exif)) => exif.payload().get(exif.tiff_header_offset() as usize..),
        _ => None,
    };
    let xmp = if let AuxBoxData::Data(xmp) = image.aux_boxes().first_xml() { Some(xmp) } else { None };
    Ok(Decoded {
        picture,
        metadata: Metadata::parse(exif, xmp),
        note: (image.num_loaded_keyframes() > 1).then_some(FIRST_FRAME),
    })
}
