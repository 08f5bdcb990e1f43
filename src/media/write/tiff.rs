//! TIFF, through the EXIF writer: EXIF is TIFF, and that one takes any layout with all the metadata.

use std::io::{Seek, Write};

use exif::{Context, Field, In, Tag, Value};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use crate::media::Metadata;
use crate::media::destination::WriteResult;
use crate::pixels::{Depth, Picture, Samples};

const STRIP_BYTES: usize = 1 << 18;
const PREDICTOR: Tag = Tag(Context::Tiff, 317);
const EXTRA_SAMPLES: Tag = Tag(Context::Tiff, 338);
const SAMPLE_FORMAT: Tag = Tag(Context::Tiff, 339);
const XMP: Tag = Tag(Context::Tiff, 700);
const ICC_PROFILE: Tag = Tag(Context::Tiff, 34675);
const DEFLATE: u16 = 8;
const STRAIGHT_ALPHA: u16 = 2;

pub(super) fn write(picture: &Picture, metadata: &Metadata, mut output: impl Write + Seek) -> WriteResult {
    let (size, channels, is_float) = (picture.size, picture.layout.channels(), picture.depth() == Depth::Float);
    let (length, rows) = (size.width * channels, (STRIP_BYTES / (size.width * picture.bytes_per_pixel())).max(1));
    let strips: Vec<Vec<u8>> = match &picture.samples {
        Samples::Eight(all) => all
            .par_chunks(rows * length)
            .map(|strip| deflate(&differences(strip, length, channels, u8::wrapping_sub)))
            .collect(),
        Samples::Sixteen(all) => all
            .par_chunks(rows * length)
            .map(|strip| deflate(&differences(strip, length, channels, u16::wrapping_sub)))
            .collect(),
        Samples::Float(all) => all.par_chunks(rows * length).map(deflate).collect::<std::io::Result<_>>(),
    }?;
    if strips.iter().map(Vec::len).sum::<usize>() > u32::MAX as usize - (64 << 20) {
        return Err("a TIFF holds at most 4 GB; use EXR or PNG".into());
    }
    let (short, long) = (|value: u16| Value::Short(vec![value]), |value: usize| Value::Long(vec![value as u32]));
    let mut layout = vec![
        (Tag::ImageWidth, long(size.width)),
        (Tag::ImageLength, long(size.height)),
        (Tag::BitsPerSample, Value::Short(vec![8 * picture.depth().bytes() as u16; channels])),
        (Tag::Compression, short(DEFLATE)),
        (Tag::PhotometricInterpretation, short(if picture.layout.colours == 1 { 1 } else { 2 })),
        (Tag::SamplesPerPixel, short(channels as u16)),
        (Tag::RowsPerStrip, long(rows)),
        (Tag::PlanarConfiguration, short(1)),
        (PREDICTOR, short(if is_float { 1 } else { 2 })),
        (SAMPLE_FORMAT, Value::Short(vec![if is_float { 3 } else { 1 }; channels])),
    ];
    layout.extend(picture.layout.alpha.then(|| (EXTRA_SAMPLES, short(STRAIGHT_ALPHA))));
    layout.extend(metadata.xmp.clone().map(|xmp| (XMP, Value::Byte(xmp.into_bytes()))));
    layout.extend(picture.colour.profile.clone().map(|profile| (ICC_PROFILE, Value::Undefined(profile, 0))));
    let layout: Vec<Field> =
        layout.into_iter().map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value }).collect();

    let (mut writer, strips) =
        (exif::experimental::Writer::new(), strips.iter().map(Vec::as_slice).collect::<Vec<_>>());
    layout.iter().chain(&metadata.fields).for_each(|field| writer.push_field(field));
    writer.set_strips(&strips, In::PRIMARY);
    Ok(writer.write(&mut output, cfg!(target_endian = "little"))?)
}

/// Each sample less the one to its left, which compresses far better.
fn differences<T: Copy>(strip: &[T], length: usize, channels: usize, subtract: impl Fn(T, T) -> T) -> Vec<T> {
    let mut differences = strip.to_vec();
    for (row, original) in differences.chunks_mut(length).zip(strip.chunks(length)) {
        row[channels..].iter_mut().zip(original).for_each(|(sample, left)| *sample = subtract(*sample, *left));
    }
    differences
}

fn deflate<T: bytemuck::Pod>(strip: &[T]) -> std::io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytemuck::cast_slice(strip))?;
    encoder.finish()
}
