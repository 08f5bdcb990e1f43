//! What a file says about its picture, and which of that goes into an export.
//!
//! Only what is known to be harmless is passed on. Thumbnails, maker notes and unknown tags can show
//! what an edit has removed, or where the picture was taken.

use std::io::Cursor;

use exif::{Context, Field, In, Tag, Value};

use super::xmp;

const KEPT_FROM_MAIN: [Tag; 10] = [
    Tag::ImageDescription,
    Tag::Make,
    Tag::Model,
    Tag::Software,
    Tag::DateTime,
    Tag::Artist,
    Tag::Copyright,
    Tag::XResolution,
    Tag::YResolution,
    Tag::ResolutionUnit,
];
/// These describe the pixels as the camera stored them, or are the maker's own.
const DROPPED_FROM_EXIF: [Tag; 10] = [
    Tag::MakerNote,
    Tag::PixelXDimension,
    Tag::PixelYDimension,
    Tag::SubjectArea,
    Tag::SubjectLocation,
    Tag::ColorSpace,
    Tag::Gamma,
    Tag::ComponentsConfiguration,
    Tag::CompressedBitsPerPixel,
    Tag::CFAPattern,
];

#[derive(Clone, Debug, Default)]
pub struct Metadata {
    /// The EXIF fields of the main picture.
    pub fields: Vec<Field>,
    pub xmp: Option<String>,
}

impl Metadata {
    /// `exif` starts at its TIFF header. Damaged metadata does not stop a picture from opening.
    pub(super) fn parse(exif: Option<&[u8]>, xmp: Option<&[u8]>) -> Self {
        let exif = exif.map(|bytes| bytes.strip_prefix(b"Exif\0\0").unwrap_or(bytes).to_vec()).and_then(|bytes| {
            exif::Reader::new()
                .continue_on_error(true)
                .read_raw(bytes)
                .or_else(|error| error.distill_partial_result(drop))
                .ok()
        });
        let fields = exif.iter().flat_map(exif::Exif::fields).filter(|field| field.ifd_num == In::PRIMARY);
        Self { fields: fields.cloned().collect(), xmp: xmp.map(|bytes| String::from_utf8_lossy(bytes).into_owned()) }
    }

    pub(super) fn get(&self, tag: Tag) -> Option<&Value> {
        self.fields.iter().find(|field| field.tag == tag).map(|field| &field.value)
    }

    pub fn text(&self, tag: Tag) -> Option<String> {
        let Value::Ascii(lines) = self.get(tag)? else { return None };
        Some(String::from_utf8_lossy(lines.first()?).trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Adds what a format keeps outside EXIF, unless EXIF says it too.
    pub fn add_text(&mut self, tag: Tag, text: &[u8]) {
        if self.text(tag).is_none() {
            self.fields.retain(|field| field.tag != tag);
            self.fields.push(Field { tag, ifd_num: In::PRIMARY, value: Value::Ascii(vec![text.to_vec()]) });
        }
    }

    /// Takes the author, copyright and caption from IPTC records.
    pub(super) fn add_iptc(&mut self, records: &[u8]) {
        let mut rest = records;
        while let Some(start) = rest.windows(2).position(|marker| marker == [0x1c, 2])
            && let [number, high, low, after @ ..] = &rest[start + 2..]
            && let Some((text, after)) = after.split_at_checked(u16::from_be_bytes([*high, *low]).into())
        {
            match number {
                80 => self.add_text(Tag::Artist, text),
                116 => self.add_text(Tag::Copyright, text),
                120 => self.add_text(Tag::ImageDescription, text),
                _ => {}
            }
            rest = after;
        }
    }

    pub fn has_location(&self) -> bool {
        self.get(Tag::GPSLatitude).is_some() || self.for_export(true).xmp != self.for_export(false).xmp
    }

    pub fn for_export(&self, keep_location: bool) -> Self {
        let is_kept = |field: &&Field| match field.tag.context() {
            _ if matches!(field.value, Value::Unknown(..)) => false,
            Context::Tiff => KEPT_FROM_MAIN.contains(&field.tag),
            Context::Exif => field.tag.description().is_some() && !DROPPED_FROM_EXIF.contains(&field.tag),
            Context::Gps => keep_location,
            _ => false,
        };
        let mut fields: Vec<Field> = self.fields.iter().filter(is_kept).cloned().collect();
        fields.sort_by_key(|field| field.tag);
        fields.dedup_by_key(|field| field.tag);
        Self { fields, xmp: self.xmp.as_deref().and_then(|packet| xmp::filtered(packet, keep_location)) }
    }

    /// The fields as a block of EXIF, if there are any.
    pub(super) fn exif_block(&self) -> Result<Option<Vec<u8>>, exif::Error> {
        if self.fields.is_empty() {
            return Ok(None);
        }
        // The writer wants something in the main directory, and the pixels are upright.
        let upright = Field { tag: Tag::Orientation, ifd_num: In::PRIMARY, value: Value::Short(vec![1]) };
        let mut fields: Vec<&Field> = self.fields.iter().chain([&upright]).collect();
        fields.sort_by_key(|field| field.tag);
        let (mut writer, mut block) = (exif::experimental::Writer::new(), Cursor::new(Vec::new()));
        fields.into_iter().for_each(|field| writer.push_field(field));
        writer.write(&mut block, true)?;
        Ok(Some(block.into_inner()))
    }
}
