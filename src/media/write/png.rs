use std::io::Write;

use png::{BitDepth, ColorType, Compression, Encoder, Info};

use crate::media::Metadata;
use crate::media::destination::WriteResult;
use crate::media::read::XMP_KEYWORD;
use crate::pixels::{Picture, Samples};

pub(super) fn write(picture: &Picture, metadata: &Metadata, output: impl Write) -> WriteResult {
    let mut info = Info::with_size(picture.size.width as u32, picture.size.height as u32);
    info.color_type = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba]
        [picture.layout.channels() - 1];
    info.icc_profile = picture.colour.profile.as_deref().map(Into::into);
    info.exif_metadata = metadata.exif_block()?.map(Into::into);
    let big_endian: Vec<u16>;
    let bytes = match &picture.samples {
        Samples::Sixteen(all) => {
            (info.bit_depth, big_endian) = (BitDepth::Sixteen, all.iter().map(|sample| sample.to_be()).collect());
            bytemuck::cast_slice(&big_endian)
        }
        _ => picture.bytes(),
    };
    let mut encoder = Encoder::with_info(output, info)?;
    // The default takes about thirty times as long, for a quarter less size.
    encoder.set_compression(Compression::Fast);
    if let Some(xmp) = &metadata.xmp {
        encoder.add_itxt_chunk(XMP_KEYWORD.into(), xmp.clone())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
