//! JPEG, encoded in bands on all threads.
//!
//! A restart marker resets all that one block of a scan takes from those before. So bands that are
//! encoded as pictures of their own, with the same tables, can be joined at such markers.

use std::borrow::Cow;
use std::io::Write;

use jpeg_encoder::{ColorType, Encoder, EncodingError, SamplingFactor};
use rayon::prelude::*;

use crate::media::Metadata;
use crate::media::destination::WriteResult;
use crate::pixels::{Layout, Picture};

const XMP_HEADER: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const LONGEST_SEGMENT: usize = 65_533;
const START_OF_FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const START_OF_SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;
const UNITS_PER_BAND: usize = 8192;
/// From this quality on, colour is kept at full resolution.
const FULL_COLOUR_QUALITY: u8 = 90;

pub(super) fn write(picture: &Picture, metadata: &Metadata, quality: u8, mut output: impl Write) -> WriteResult {
    let (size, is_grey) = (picture.size, picture.layout.colours == 1);
    let (sampling, unit) = if is_grey || quality >= FULL_COLOUR_QUALITY {
        (SamplingFactor::F_1_1, 8)
    } else {
        (SamplingFactor::F_2_2, 16)
    };
    let (across, pitch, exif) =
        (size.width.div_ceil(unit), size.width * picture.bytes_per_pixel(), metadata.exif_block()?);
    let down = (UNITS_PER_BAND / across).max(1);
    let encode = |(index, rows): (usize, &[u8])| -> Result<Vec<u8>, EncodingError> {
        let mut band = Vec::new();
        let mut encoder = Encoder::new(&mut band, quality);
        encoder.set_sampling_factor(sampling);
        if index == 0 {
            exif.iter().try_for_each(|exif| encoder.add_exif_metadata(exif))?;
            let xmp = metadata.xmp.iter().map(|xmp| [XMP_HEADER, xmp.as_bytes()].concat());
            xmp.filter(|xmp| xmp.len() <= LONGEST_SEGMENT).try_for_each(|xmp| encoder.add_app_segment(1, xmp))?;
            picture.colour.profile.iter().try_for_each(|profile| encoder.add_icc_profile(profile))?;
        }
        let colour = if is_grey { ColorType::Luma } else { ColorType::Rgb };
        encoder.encode(&on_white(rows, picture.layout), size.width as u16, (rows.len() / pitch) as u16, colour)?;
        Ok(band)
    };
    let bands: Vec<Vec<u8>> =
        picture.bytes().par_chunks(down * unit * pitch).enumerate().map(encode).collect::<Result<_, _>>()?;

    for (index, mut band) in bands.into_iter().enumerate() {
        let scan = segment(&band, START_OF_SCAN);
        if index == 0 {
            let height = segment(&band, START_OF_FRAME).start + 5;
            band[height..height + 2].copy_from_slice(&(size.height as u16).to_be_bytes());
            let [high, low] = ((across * down) as u16).to_be_bytes();
            output.write_all(
                &[&band[..scan.start], &[0xff, RESTART_INTERVAL, 0, 4, high, low], &band[scan.clone()]].concat(),
            )?;
        } else {
            output.write_all(&[0xff, FIRST_RESTART + ((index - 1) % 8) as u8])?;
        }
        output.write_all(&band[scan.end..band.len() - END_OF_IMAGE.len()])?;
    }
    Ok(output.write_all(&END_OF_IMAGE)?)
}

/// Where the segment with `marker` lies in a file that the encoder has just made.
fn segment(file: &[u8], marker: u8) -> std::ops::Range<usize> {
    let mut start = 2;
    loop {
        let end = start + 2 + usize::from(u16::from_be_bytes([file[start + 2], file[start + 3]]));
        if file[start + 1] == marker {
            return start..end;
        }
        start = end;
    }
}

fn on_white(samples: &[u8], layout: Layout) -> Cow<'_, [u8]> {
    let Layout { colours, alpha: true } = layout else { return samples.into() };
    let lay = |value: u8, alpha: u8| 255 - ((u32::from(255 - value) * u32::from(alpha) + 127) / 255) as u8;
    samples
        .chunks(colours + 1)
        .flat_map(|pixel| pixel[..colours].iter().map(|value| lay(*value, pixel[colours])))
        .collect()
}
