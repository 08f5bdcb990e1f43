//! OpenEXR: linear light, with premultiplied alpha.

use std::io::Cursor;

use exif::Tag;
use exr::meta::MetaData;
use exr::meta::attribute::AttributeValue;
use exr::prelude::{ReadChannels, ReadLayers, Text, Vec2, read};

use super::{Decoded, Decoding, damaged, unpremultiply};
use crate::media::{Cause, Metadata, checked_size};
use crate::pixels::{Colour, Layout, Picture, SRGB_PRIMARIES, Samples};

/// Text attributes that the `exr` crate has no field for.
pub(in crate::media) const TEXTS: [(&str, Tag); 4] =
    [("artist", Tag::Artist), ("cameraMake", Tag::Make), ("cameraModel", Tag::Model), ("lensModel", Tag::LensModel)];

pub(super) fn decode(bytes: &[u8]) -> Decoding {
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    for header in &headers {
        checked_size(header.layer_size.0, header.layer_size.1, 8 * header.channels.list.len())?;
    }
    let image = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer().all_attributes();
    let image = image.from_buffered(Cursor::new(bytes))?;
    let (layer, window) = (&image.layer_data, image.attributes.display_window);
    let all = &layer.channel_data.list;
    let named = |name: &str| all.iter().find(|channel| channel.name == *name);
    let mut channels = match (named("R"), named("G"), named("B"), named("Y"), &all[..]) {
        (Some(red), Some(green), Some(blue), ..) => vec![red, green, blue],
        (.., Some(grey), _) | (.., [grey]) if named("RY").is_none() => vec![grey],
        _ => return Err(Cause::Unsupported("channels other than R, G and B, or Y".into())),
    };
    let layout = Layout { colours: channels.len(), alpha: named("A").is_some() };
    channels.extend(named("A"));

    // The picture is the display window, which the stored pixels may exceed or not fill.
    let size = checked_size(window.size.0, window.size.1, 4 * channels.len())?;
    let Vec2(left, top) = window.position - layer.attributes.layer_position;
    let mut samples = vec![0.0; size.area() * channels.len()];
    for (index, pixel) in samples.chunks_mut(channels.len()).enumerate() {
        let (x, y) = (
            (index % size.width).wrapping_add_signed(left as isize),
            (index / size.width).wrapping_add_signed(top as isize),
        );
        if x < layer.size.0 && y < layer.size.1 {
            for (sample, channel) in pixel.iter_mut().zip(&channels) {
                *sample = channel.sample_data.value_by_flat_index(y * layer.size.0 + x).to_f32();
            }
        }
    }
    let primaries =
        image.attributes.chromaticities.map(|xy| [xy.red, xy.green, xy.blue, xy.white].map(|Vec2(x, y)| [x, y]));
    let colour = Colour::linear(primaries.unwrap_or(SRGB_PRIMARIES), layout.colours == 1);
    let mut picture = Picture { colour, ..Picture::new(size, layout, Samples::Float(samples)) };
    if layout.alpha {
        unpremultiply(&mut picture);
    }

    let (mut metadata, about) = (Metadata::default(), &layer.attributes);
    let other = |name: &str| match about.other.get(&Text::from(name)) {
        Some(AttributeValue::Text(text)) => Some(text),
        _ => None,
    };
    let own = [
        (about.owner.as_ref(), Tag::Copyright),
        (about.capture_date.as_ref(), Tag::DateTimeOriginal),
        (about.comments.as_ref(), Tag::ImageDescription),
    ];
    for (text, tag) in own.into_iter().chain(TEXTS.map(|(name, tag)| (other(name), tag))) {
        text.into_iter().for_each(|text| metadata.add_text(tag, text.as_slice()));
    }
    Ok(Decoded {
        picture,
        metadata,
        note: (headers.len() > 1).then_some("it has several parts, of which the first was taken"),
    })
}

impl From<exr::error::Error> for Cause {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::NotSupported(feature) => Self::Unsupported(feature.into()),
            other => damaged(other),
        }
    }
}
