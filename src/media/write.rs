//! Encoding still pictures.

use std::borrow::Cow;
use std::io::{Seek, Write};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::tiff::TiffEncoder;
use image::{ColorType, ImageEncoder};

use super::destination::WriteResult;
use super::with_layout;
use crate::pixels::{Depth, Layout, Picture, Samples};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Png,
    Jpeg,
    Tiff,
}

impl PictureFormat {
    pub const ALL: [Self; 3] = [Self::Png, Self::Jpeg, Self::Tiff];

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
        }
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Png => &["png"],
            Self::Jpeg => &["jpg", "jpeg"],
            Self::Tiff => &["tif", "tiff"],
        }
    }

    /// Shallowest first.
    pub fn depths(self) -> &'static [Depth] {
        match self {
            Self::Png => &[Depth::Eight, Depth::Sixteen],
            Self::Jpeg => &[Depth::Eight],
            Self::Tiff => &[Depth::Eight, Depth::Sixteen, Depth::Float],
        }
    }

    /// The depth that keeps most of a source's.
    pub fn depth_for(self, source: Depth) -> Depth {
        self.depths().iter().copied().rfind(|depth| *depth <= source).unwrap_or(Depth::Eight)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub format: PictureFormat,
    /// From 1 to 100, for lossy formats.
    pub quality: u8,
}

impl Encoding {
    pub const DEFAULT_QUALITY: u8 = 92;

    /// The picture's depth must be one of the format's.
    pub fn write(self, picture: &Picture, output: impl Write + Seek) -> WriteResult {
        match self.format {
            PictureFormat::Png => {
                encode(PngEncoder::new_with_quality(output, CompressionType::Fast, FilterType::Adaptive), picture)
            }
            PictureFormat::Jpeg => encode_jpeg(&on_white(picture), self.quality, output),
            PictureFormat::Tiff => {
                // The encoder takes grey only without alpha, and only as integers.
                let is_rgb = picture.layout.alpha || picture.depth() == Depth::Float;
                let layout = if is_rgb { Layout { colours: 3, ..picture.layout } } else { picture.layout };
                encode(TiffEncoder::new(output), &with_layout(picture, layout))
            }
        }
    }
}

fn encode(mut encoder: impl ImageEncoder, picture: &Picture) -> WriteResult {
    use ColorType::*;
    let by_channels = match picture.depth() {
        Depth::Eight => [L8, La8, Rgb8, Rgba8],
        Depth::Sixteen => [L16, La16, Rgb16, Rgba16],
        Depth::Float => [Rgb32F, Rgba32F, Rgb32F, Rgba32F],
    };
    if let Some(profile) = &picture.profile {
        encoder.set_icc_profile(profile.clone())?;
    }
    let colour = by_channels[picture.layout.channels() - 1].into();
    Ok(encoder.write_image(picture.bytes(), picture.size.width as u32, picture.size.height as u32, colour)?)
}

fn encode_jpeg(picture: &Picture, quality: u8, output: impl Write) -> WriteResult {
    let side =
        |length: usize| u16::try_from(length).map_err(|_| "a JPEG holds at most 65535 pixels a side; use PNG or TIFF");
    let mut encoder = jpeg_encoder::Encoder::new(output, quality);
    if let Some(profile) = &picture.profile {
        encoder.add_icc_profile(profile)?;
    }
    let colour = if picture.layout.colours == 1 { jpeg_encoder::ColorType::Luma } else { jpeg_encoder::ColorType::Rgb };
    Ok(encoder.encode(picture.bytes(), side(picture.size.width)?, side(picture.size.height)?, colour)?)
}

/// An 8-bit picture laid on white.
fn on_white(picture: &Picture) -> Cow<'_, Picture> {
    let Layout { colours, alpha: true } = picture.layout else { return Cow::Borrowed(picture) };
    let lay = |value: u8, alpha: u8| 255 - ((u32::from(255 - value) * u32::from(alpha) + 127) / 255) as u8;
    let pixels = picture.bytes().chunks(colours + 1);
    let samples = pixels.flat_map(|pixel| pixel[..colours].iter().map(|value| lay(*value, pixel[colours]))).collect();
    let opaque = Picture::new(picture.size, Layout::opaque(colours), Samples::Eight(samples));
    Cow::Owned(Picture { profile: picture.profile.clone(), ..opaque })
}
