//! Camera raw files, developed neutrally: the camera's white balance and matrix, and sRGB's curve.

use std::io::Cursor;

use exif::{Field, In, Tag, Value};
use rawler::RawlerError;
use rawler::decoders::{RawDecodeParams, RawMetadata};
use rawler::formats::tiff::{DirectoryWriter, TiffWriter};
use rawler::imgop::develop::{Intermediate, RawDevelop};
use rawler::rawsource::RawSource;
use rawler::tags::TiffCommonTag;

use super::{Decoded, Decoding, damaged};
use crate::media::{Cause, Metadata, checked_size};
use crate::pixels::{Layout, Picture, Sample, Samples, Size};

/// Developing holds a few float copies.
const WORKING_BYTES: usize = 16;

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    let (source, parameters) = (RawSource::new_from_slice(bytes), RawDecodeParams::default());
    let decoder = rawler::get_decoder(&source)?;
    let header = decoder.raw_image(&source, &parameters, true)?;
    checked_size(header.width, header.height, WORKING_BYTES)?;
    let (raw, about) = (decoder.raw_image(&source, &parameters, false)?, decoder.raw_metadata(&source, &parameters)?);
    let developed = RawDevelop::default().develop_intermediate(&raw)?;
    let size = Size::new(developed.dim().w, developed.dim().h);
    let (colours, values) = match developed {
        Intermediate::Monochrome(pixels) => (1, pixels.data),
        Intermediate::ThreeColor(pixels) => (3, pixels.data.into_flattened()),
        Intermediate::FourColor(_) => {
            return Err(Cause::Unsupported("a sensor with four colours and no matrix".into()));
        }
    };
    let picture = Picture::new(
        size,
        Layout::opaque(colours),
        Samples::Sixteen(values.into_iter().map(u16::from_value).collect()),
    );

    let xmp = decoder.xpacket(&source, &parameters).ok().flatten();
    let mut metadata = Metadata::parse(exif_block(&about).ok().as_deref(), xmp.as_deref());
    metadata.add_text(Tag::Make, about.make.as_bytes());
    metadata.add_text(Tag::Model, about.model.as_bytes());
    let orientation = about.exif.orientation.unwrap_or(raw.orientation.to_u16());
    metadata
        .fields
        .insert(0, Field { tag: Tag::Orientation, ifd_num: In::PRIMARY, value: Value::Short(vec![orientation]) });
    Ok(Decoded { picture, metadata, note: None })
}

fn exif_block(about: &RawMetadata) -> rawler::formats::tiff::Result<Vec<u8>> {
    let mut block = Cursor::new(Vec::new());
    let (mut writer, mut main, mut exif) =
        (TiffWriter::new(&mut block)?, DirectoryWriter::new(), DirectoryWriter::new());
    exif.add_tag_undefined(rawler::tags::ExifTag::ExifVersion, b"0232".to_vec());
    about.write_exif_tags(&mut writer, &mut main, &mut exif)?;
    main.add_tag(TiffCommonTag::ExifIFDPointer, exif.build(&mut writer)?);
    writer.build(main)?;
    Ok(block.into_inner())
}

impl From<RawlerError> for Cause {
    fn from(error: RawlerError) -> Self {
        match error {
            RawlerError::Unsupported { make, .. } if make.is_empty() => Self::UnknownFormat,
            RawlerError::Unsupported { make, model, .. } => {
                Self::Unsupported(format!("the raw format of the {make} {model}"))
            }
            other => damaged(other),
        }
    }
}
