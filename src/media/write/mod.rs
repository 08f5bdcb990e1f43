//! Encoding still pictures, and what each format can hold.

mod exr;
mod jpeg;
mod png;
mod tiff;
mod webp;

use std::io::{Seek, Write};

use super::Metadata;
use super::destination::WriteResult;
use crate::pixels::{Colour, Depth, Layout, Light, Picture, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Png,
    Jpeg,
    Tiff,
    WebP,
    Exr,
}

impl PictureFormat {
    pub const ALL: [Self; 5] = [Self::Png, Self::Jpeg, Self::Tiff, Self::WebP, Self::Exr];

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::WebP => "WebP",
            Self::Exr => "EXR",
        }
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Png => &["png"],
            Self::Jpeg => &["jpg", "jpeg"],
            Self::Tiff => &["tif", "tiff"],
            Self::WebP => &["webp"],
            Self::Exr => &["exr"],
        }
    }

    /// Shallowest first. In EXR, sixteen bits are half floats.
    pub fn depths(self) -> &'static [Depth] {
        match self {
            Self::Png => &[Depth::Eight, Depth::Sixteen],
            Self::Jpeg | Self::WebP => &[Depth::Eight],
            Self::Tiff => &[Depth::Eight, Depth::Sixteen, Depth::Float],
            Self::Exr => &[Depth::Sixteen, Depth::Float],
        }
    }

    /// The depth that keeps most of a source's.
    pub fn depth_for(self, source: Depth) -> Depth {
        let wanted = if self == Self::Exr { Depth::Float } else { source };
        self.depths().iter().copied().rfind(|depth| *depth <= wanted).unwrap_or(Depth::Eight)
    }

    pub fn longest_side(self) -> usize {
        match self {
            Self::Jpeg => 65_535,
            Self::WebP => 16_383,
            Self::Png | Self::Tiff | Self::Exr => i32::MAX as usize,
        }
    }

    /// What a picture must be converted to, if the format cannot say what its values mean, or if
    /// they would not look right in it.
    pub fn conversion_for(self, colour: &Colour, layout: Layout, depth: Depth) -> Option<Target> {
        let is_linear = matches!(colour.light, Light::Linear | Light::LinearHdr);
        match (self, depth) {
            (Self::Exr, _) => Some(Target::LinearSrgb),
            (_, Depth::Float) if is_linear && colour.suits(layout.colours) => None,
            (_, Depth::Float) if colour.light != Light::Display => Some(Target::LinearSrgb),
            _ if colour.light != Light::Display => Some(Target::Srgb),
            _ => (!colour.suits(if self == Self::WebP { 3 } else { layout.colours })).then_some(Target::Srgb),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub format: PictureFormat,
    /// One of the format's.
    pub depth: Depth,
    /// From 1 to 100. Without it, WebP is lossless and JPEG has [`Encoding::DEFAULT_QUALITY`].
    pub quality: Option<u8>,
}

impl Encoding {
    pub const DEFAULT_QUALITY: u8 = 92;

    /// The depth of the picture that [`Encoding::write`] takes.
    pub fn sample_depth(self) -> Depth {
        if self.format == PictureFormat::Exr { Depth::Float } else { self.depth }
    }

    /// The picture must be within the format's longest side, and need no conversion.
    pub fn write(self, picture: &Picture, metadata: &Metadata, output: impl Write + Seek) -> WriteResult {
        assert_eq!(picture.depth(), self.sample_depth());
        match self.format {
            PictureFormat::Png => png::write(picture, metadata, output),
            PictureFormat::Jpeg => {
                jpeg::write(picture, metadata, self.quality.unwrap_or(Self::DEFAULT_QUALITY), output)
            }
            PictureFormat::Tiff => tiff::write(picture, metadata, output),
            PictureFormat::WebP => webp::write(picture, metadata, self.quality, output),
            PictureFormat::Exr => exr::write(picture, metadata, self.depth, output),
        }
    }
}
