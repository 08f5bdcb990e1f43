//! PNG, with all the ways in which it can describe its colour.

use std::io::Cursor;

use exif::Tag;
use png::{BitDepth, Info, Transformations};

use super::{Decoded, Decoding, FIRST_FRAME, damaged};
use crate::media::{Metadata, checked_size};
use crate::pixels::{Colour, Depth, Layout, Picture, SRGB_PRIMARIES, Samples};

pub(in crate::media) const XMP_KEYWORD: &str = "XML:com.adobe.xmp";

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: 1 << 30 });
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = checked_size(header.width as usize, header.height as usize, header.bytes_per_pixel())?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (kind, bits) = reader.output_color_type();
    let layout = Layout { colours: if kind.samples() < 3 { 1 } else { 3 }, alpha: kind.samples() % 2 == 0 };
    let mut picture =
        Picture::blank(size, layout, if bits == BitDepth::Sixteen { Depth::Sixteen } else { Depth::Eight });
    reader.next_frame(picture.bytes_mut()).map_err(damaged)?;
    // Metadata may follow the pixels.
    reader.finish().map_err(damaged)?;
    if let Samples::Sixteen(all) = &mut picture.samples {
        all.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
    }
    let info = reader.info();
    picture.colour = colour(info, layout.colours == 1);
    let note = info.animation_control.filter(|animation| animation.num_frames > 1).map(|_| FIRST_FRAME);
    Ok(Decoded { picture, metadata: metadata(info), note })
}

/// In the order of precedence that the PNG standard gives its chunks.
fn colour(info: &Info, is_grey: bool) -> Colour {
    if let Some(points) = info.coding_independent_code_points {
        return Colour::from_code_points(points.color_primaries.into(), points.transfer_function.into(), is_grey);
    }
    if info.icc_profile.is_some() || info.srgb.is_some() {
        return Colour::from_profile(info.icc_profile.as_deref().map(<[u8]>::to_vec));
    }
    // Many programs write 2.2 and sRGB's primaries where they mean sRGB.
    let gamma = info
        .gama_chunk
        .map(|gamma| gamma.into_value().recip())
        .filter(|gamma| gamma.is_finite() && (gamma - 2.2).abs() > 0.03);
    let primaries =
        info.chrm_chunk.map(|xy| [xy.red, xy.green, xy.blue, xy.white].map(|(x, y)| [x.into_value(), y.into_value()]));
    let differs = |own: &[[f32; 2]; 4]| {
        own.as_flattened().iter().zip(SRGB_PRIMARIES.as_flattened()).any(|(a, b)| (a - b).abs() > 0.003)
    };
    match (primaries.filter(differs), gamma) {
        (None, None) => Colour::default(),
        (primaries, gamma) => Colour::from_primaries(primaries.unwrap_or(SRGB_PRIMARIES), gamma, is_grey),
    }
}

fn metadata(info: &Info) -> Metadata {
    let plain = info.uncompressed_latin1_text.iter().map(|chunk| (&chunk.keyword, Some(chunk.text.clone())));
    let packed = info.compressed_latin1_text.iter().map(|chunk| (&chunk.keyword, chunk.get_text().ok()));
    let texts: Vec<_> =
        info.utf8_text.iter().map(|chunk| (&chunk.keyword, chunk.get_text().ok())).chain(plain).chain(packed).collect();
    let text = |keyword: &str| {
        texts.iter().find(|(name, _)| *name == keyword).and_then(|(_, text)| text.as_deref()).map(str::as_bytes)
    };
    let mut metadata = Metadata::parse(info.exif_metadata.as_deref(), text(XMP_KEYWORD));
    for (keyword, tag) in
        [("Author", Tag::Artist), ("Copyright", Tag::Copyright), ("Description", Tag::ImageDescription)]
    {
        text(keyword).into_iter().for_each(|text| metadata.add_text(tag, text));
    }
    metadata
}
