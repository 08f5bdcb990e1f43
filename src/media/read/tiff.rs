//! TIFF. Not through `image`, which lacks grey floats, palettes, premultiplied alpha and EXIF.

use std::borrow::Cow;
use std::io::Cursor;

use half::f16;
use tiff::TiffError;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::{Decoded, Decoding, damaged, inks, unpremultiply};
use crate::media::{Cause, Metadata, checked_size};
use crate::pixels::{Colour, Layout, Picture, Sample, Samples, Size};
use crate::with_samples;

/// Values of PhotometricInterpretation.
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const CMYK: u16 = 5;
const YCBCR: u16 = 6;
const XMP: Tag = Tag::Unknown(700);
const IPTC: Tag = Tag::Unknown(33723);

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

pub(super) fn is_tiff(bytes: &[u8]) -> bool {
    [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|magic| bytes.starts_with(*magic))
}

/// Most raw formats are TIFF files whose first picture is only a preview.
pub(super) fn holds_raw(bytes: &[u8]) -> bool {
    let metadata = Metadata::parse(Some(bytes), None);
    let number =
        |tag| metadata.get(exif::Tag(exif::Context::Tiff, tag)).map(|value| value.get_uint(0).unwrap_or_default());
    let (subfile_type, compression, photometric, sub_pictures, dng_version) = (254, 259, 262, 330, 50706);
    let is_from_camera = metadata.get(exif::Tag::Make).is_some();
    number(dng_version).is_some()
        || bytes.get(8..10) == Some(b"CR")
        || number(photometric) == Some(32803)
        || is_from_camera
            && number(sub_pictures).is_some()
            && (number(subfile_type).is_none_or(|kind| kind & 1 == 1) || number(compression) == Some(6))
}

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    let mut reader = open(bytes)?;
    let (width, height) = reader.dimensions()?;
    let mut number =
        |tag| Ok::<u16, Cause>(reader.find_tag_unsigned_vec(tag)?.and_then(|all| all.first().copied()).unwrap_or(1));
    let (photometric, bits, stored) =
        (number(Tag::PhotometricInterpretation)?, number(Tag::BitsPerSample)?, number(Tag::SamplesPerPixel)?);
    let size = checked_size(width as usize, height as usize, usize::from(stored) * usize::from(bits).div_ceil(8))?;
    let extra = reader.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.and_then(|all| all.first().copied());
    let mut block = |tag| reader.get_tag_u8_vec(tag).ok();
    let (profile, xmp, iptc) = (block(Tag::IccProfile), block(XMP), block(IPTC));

    let readable = if photometric == PALETTE { Cow::Owned(as_grey(bytes, &mut reader)?) } else { Cow::Borrowed(bytes) };
    let mut samples = read_samples(&mut open(&readable)?, size, bits)?;
    let stored = with_samples!(&samples, all => all.len()) / size.area();
    let inks = match photometric {
        ..=BLACK_IS_ZERO | PALETTE => 1,
        RGB | YCBCR => 3,
        CMYK => 4,
        _ => return Err(Cause::Unsupported("a colour space other than grey, RGB or CMYK".into())),
    };
    // An extra sample that is marked as unspecified is not alpha.
    let alpha = stored > inks && extra != Some(0);
    with_samples!(&mut samples, all => {
        if stored > inks + usize::from(alpha) {
            *all = all.chunks(stored).flat_map(|pixel| &pixel[..inks + usize::from(alpha)]).copied().collect();
        }
        match photometric {
            CMYK => *all = inks::to_rgb(all, alpha, profile.as_deref()),
            YCBCR => all.chunks_mut(3 + usize::from(alpha)).for_each(ycbcr_to_rgb),
            _ => {}
        }
    });
    let mut picture = Picture::new(size, Layout { colours: inks.min(3), alpha }, samples);
    if photometric == PALETTE {
        picture = look_up(&picture, &reader.get_tag_u16_vec(Tag::ColorMap)?)?;
    }
    if alpha && extra == Some(1) {
        unpremultiply(&mut picture);
    }
    picture.colour = Colour::from_profile(profile);
    let mut metadata = Metadata::parse(Some(bytes), xmp.as_deref());
    iptc.into_iter().for_each(|records| metadata.add_iptc(&records));
    Ok(Decoded {
        picture,
        metadata,
        note: has_more_pages(&mut reader)?.then_some("it has several pages, of which the first was taken"),
    })
}

fn open(bytes: &[u8]) -> Result<Reader<'_>, TiffError> {
    let mut limits = Limits::default();
    // The size has been checked by then.
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (usize::MAX, usize::MAX);
    limits.ifd_value_size = 64 << 20;
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

/// Thumbnails do not count.
fn has_more_pages(reader: &mut Reader) -> Result<bool, TiffError> {
    match reader.more_images().then(|| reader.next_image()) {
        None => Ok(false),
        Some(Err(cut @ TiffError::IoError(_))) => Err(cut),
        Some(Err(_)) => Ok(true),
        Some(Ok(())) => Ok(reader.get_tag_u32(Tag::NewSubfileType).unwrap_or(0) & 1 == 0),
    }
}

/// Interleaved, with fewer than eight bits widened.
fn read_samples(reader: &mut Reader, size: Size, bits: u16) -> Result<Samples, Cause> {
    let mut result = DecodingResult::U8(Vec::new());
    let planes = reader.read_image_to_buffer(&mut result)?.planes;
    let mut samples = match result {
        DecodingResult::U8(all) if matches!(bits, 1 | 2 | 4) => {
            let (bits, top) = (usize::from(bits), (1u8 << bits) - 1);
            let level = |row: &[u8], x: usize| (row[x * bits / 8] >> (8 - bits - x * bits % 8) & top) * (u8::MAX / top);
            Samples::Eight(
                all.chunks(all.len() / size.height)
                    .flat_map(|row| (0..size.width).map(move |x| level(row, x)))
                    .collect(),
            )
        }
        DecodingResult::U8(all) if bits == 8 => Samples::Eight(all),
        DecodingResult::U16(all) if bits == 16 => Samples::Sixteen(all),
        DecodingResult::U32(all) if bits == 32 => {
            Samples::Float(all.into_iter().map(|level| level as f32 / u32::MAX as f32).collect())
        }
        DecodingResult::F16(all) => Samples::Float(all.into_iter().map(f16::to_f32).collect()),
        DecodingResult::F32(all) => Samples::Float(all),
        DecodingResult::F64(all) => Samples::Float(all.into_iter().map(|value| value as f32).collect()),
        _ => return Err(Cause::Unsupported(format!("signed or {bits}-bit integers"))),
    };
    if planes > 1 {
        with_samples!(&mut samples, all => *all = (0..all.len()).map(|index| all[index % planes * size.area() + index / planes]).collect());
    }
    Ok(samples)
}

/// A copy that calls its palette indices grey, which is the only way that the decoder yields them.
fn as_grey(bytes: &[u8], reader: &mut Reader) -> Result<Vec<u8>, Cause> {
    let word = |value: u16| if bytes[0] == b'I' { value.to_le_bytes() } else { value.to_be_bytes() };
    let (count_bytes, entry_bytes) = if bytes[2..4].contains(&b'+') { (8, 20) } else { (2, 12) };
    let (mut copy, start) =
        (bytes.to_vec(), reader.ifd_pointer().map_or(0, |pointer| pointer.0 as usize) + count_bytes);
    let entry = copy[start..]
        .chunks_exact_mut(entry_bytes)
        .find(|entry| entry[..2] == word(Tag::PhotometricInterpretation.to_u16()));
    entry.ok_or_else(|| damaged("it has no directory"))?[entry_bytes / 2 + 2..][..2]
        .copy_from_slice(&word(BLACK_IS_ZERO));
    Ok(copy)
}

/// `map` holds all reds, then all greens, then all blues.
fn look_up(indices: &Picture, map: &[u16]) -> Result<Picture, Cause> {
    let (count, layout) = (map.len() / 3, Layout { colours: 3, ..indices.layout });
    let last = count.checked_sub(1).ok_or_else(|| damaged("its palette is empty"))?;
    let mut picture = Picture::blank(indices.size, layout, indices.depth());
    for (x, y) in (0..indices.size.height).flat_map(|y| (0..indices.size.width).map(move |x| (x, y))) {
        let index = (indices.value(x, y, 0) * last as f32).round() as usize;
        for channel in 0..layout.channels() {
            picture.set_value(
                x,
                y,
                channel,
                if channel < 3 { map[channel * count + index].to_value() } else { indices.value(x, y, 1) },
            );
        }
    }
    Ok(picture)
}

fn ycbcr_to_rgb<T: Sample>(pixel: &mut [T]) {
    let (luma, blue, red) =
        (pixel[0].to_value(), pixel[1].to_value() - 128.0 / 255.0, pixel[2].to_value() - 128.0 / 255.0);
    pixel[..3].copy_from_slice(
        &[luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue].map(T::from_value),
    );
}

impl From<TiffError> for Cause {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(feature) => Self::Unsupported(feature.to_string()),
            other => damaged(other),
        }
    }
}
