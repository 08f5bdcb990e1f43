//! WebP: lossless from `image`, lossy from libwebp, and either put in a container with the metadata.

use std::io::Write;

use image::ExtendedColorType;
use image::codecs::webp::WebPEncoder;

use crate::media::destination::WriteResult;
use crate::media::{Metadata, with_layout};
use crate::pixels::{Layout, Picture};

/// "RIFF", the length, and "WEBP".
const FILE_HEADER: usize = 12;
const EXTENDED_HEADER: usize = 18;

pub(super) fn write(
    picture: &Picture,
    metadata: &Metadata,
    quality: Option<u8>,
    mut output: impl Write,
) -> WriteResult {
    let alpha = picture.layout.alpha;
    let rgb = with_layout(picture, Layout { colours: 3, alpha });
    let (width, height, mut bare) = (picture.size.width as u32, picture.size.height as u32, Vec::new());
    match quality {
        Some(quality) => {
            let encoder = webp::Encoder::new(
                rgb.bytes(),
                if alpha { webp::PixelLayout::Rgba } else { webp::PixelLayout::Rgb },
                width,
                height,
            );
            bare.extend_from_slice(
                &encoder
                    .encode_simple(false, quality.into())
                    .map_err(|error| format!("libwebp failed with {error:?}"))?,
            );
        }
        None => {
            let colour = if alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
            WebPEncoder::new_lossless(&mut bare).encode(rgb.bytes(), width, height, colour)?;
        }
    }
    let pixels = &bare[FILE_HEADER..];
    let pixels = if pixels.starts_with(b"VP8X") { &pixels[EXTENDED_HEADER..] } else { pixels };
    let has_alpha = pixels.starts_with(b"ALPH") || alpha && quality.is_none();

    let (profile, exif, xmp) =
        (picture.colour.profile.as_deref(), metadata.exif_block()?, metadata.xmp.as_deref().map(str::as_bytes));
    let flags = [(profile.is_some(), 32), (has_alpha, 16), (exif.is_some(), 8), (xmp.is_some(), 4)]
        .map(|(is_set, flag)| u8::from(is_set) * flag);
    let side = |length: u32| (length - 1).to_le_bytes().into_iter().take(3);
    let header: Vec<u8> = [flags.iter().sum(), 0, 0, 0].into_iter().chain(side(width)).chain(side(height)).collect();
    let body = [
        b"WEBP",
        &chunk(b"VP8X", Some(&header))[..],
        &chunk(b"ICCP", profile),
        pixels,
        &chunk(b"EXIF", exif.as_deref()),
        &chunk(b"XMP ", xmp),
    ];
    Ok(output.write_all(&chunk(b"RIFF", Some(&body.concat())))?)
}

/// Nothing, if there are no contents.
fn chunk(name: &[u8; 4], contents: Option<&[u8]>) -> Vec<u8> {
    contents.map_or_else(Vec::new, |contents| {
        [name, &(contents.len() as u32).to_le_bytes(), contents, &[0][..contents.len() % 2]].concat()
    })
}
