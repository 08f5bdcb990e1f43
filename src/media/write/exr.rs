use std::io::{Seek, Write};

use exif::Tag;
use exr::meta::attribute::AttributeValue;
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, Text, WritableImage, f16,
};

use crate::media::Metadata;
use crate::media::destination::WriteResult;
use crate::media::read::EXR_TEXTS;
use crate::pixels::{Depth, Picture};

/// The picture is in linear sRGB, which is what a file without chromaticities means.
pub(super) fn write(picture: &Picture, metadata: &Metadata, depth: Depth, output: impl Write + Seek) -> WriteResult {
    let layout = picture.layout;
    let names = if layout.colours == 1 { &["Y", "A"][..] } else { &["R", "G", "B", "A"] };
    let channels = names.iter().take(layout.channels()).enumerate().map(|(channel, name)| {
        let premultiplied = |pixel: &[f32]| {
            pixel[channel] * if layout.alpha && channel < layout.colours { pixel[layout.colours] } else { 1.0 }
        };
        let values = picture.floats().chunks(layout.channels()).map(premultiplied);
        let half = |value: f32| f16::from_f32(value.clamp(f16::MIN.to_f32(), f16::MAX.to_f32()));
        AnyChannel::new(
            *name,
            if depth == Depth::Float {
                FlatSamples::F32(values.collect())
            } else {
                FlatSamples::F16(values.map(half).collect())
            },
        )
    });
    let text = |tag| metadata.text(tag).map(|text| Text::from_slice_unchecked(text.as_bytes()));
    let other =
        EXR_TEXTS.into_iter().filter_map(|(name, tag)| Some((Text::from(name), AttributeValue::Text(text(tag)?))));
    let attributes = LayerAttributes {
        owner: text(Tag::Copyright),
        capture_date: text(Tag::DateTimeOriginal),
        comments: text(Tag::ImageDescription),
        other: other.collect(),
        ..LayerAttributes::default()
    };
    let layer = Layer::new(
        (picture.size.width, picture.size.height),
        attributes,
        Encoding::SMALL_LOSSLESS,
        AnyChannels::sort(channels.collect()),
    );
    Ok(Image::from_layer(layer).write().to_buffered(output)?)
}
