//! Changes of a picture's layout and size that are made on the host, outside any recipe.

use std::borrow::Cow;

use image::{DynamicImage, ImageBuffer};

use crate::pixels::{Layout, Picture, Sample, Samples, Size};
use crate::with_samples;

/// The picture with grey repeated as RGB, or an opaque alpha added, as `layout` needs.
pub fn with_layout(picture: &Picture, layout: Layout) -> Cow<'_, Picture> {
    fn widen<T: Sample>(samples: &mut Vec<T>, from: Layout, to: Layout) {
        let sample = |pixel: &[T], channel: usize| match (channel < to.colours, from.alpha) {
            (true, _) => pixel[channel % from.colours],
            (false, true) => pixel[from.colours],
            (false, false) => T::from_value(1.0),
        };
        let pixels = samples.chunks(from.channels());
        *samples = pixels.flat_map(|pixel| (0..to.channels()).map(move |channel| sample(pixel, channel))).collect();
    }
    if picture.layout == layout {
        return Cow::Borrowed(picture);
    }
    let mut samples = picture.samples.clone();
    with_samples!(&mut samples, all => widen(all, picture.layout, layout));
    let profile = picture.profile.clone().filter(|_| layout.colours == picture.layout.colours);
    Cow::Owned(Picture { profile, ..Picture::new(picture.size, layout, samples) })
}

/// A picture at another size, or a flow field with its vectors scaled to match.
pub fn resized(picture: Picture, size: Size) -> Picture {
    let from = picture.size;
    if from == size {
        picture
    } else if picture.layout.colours == 2 {
        let scale = [size.width as f32 / from.width as f32, size.height as f32 / from.height as f32];
        Picture::from_fn(size, 2, |x, y, axis| {
            picture.value(x * from.width / size.width, y * from.height / size.height, axis) * scale[axis]
        })
    } else {
        let filter = image::imageops::FilterType::CatmullRom;
        from_dynamic(to_dynamic(picture).resize_exact(size.width as u32, size.height as u32, filter))
    }
}

/// 8-bit RGBA pixels, at most `longest` on a side. It looks at only a few samples for each.
pub fn thumbnail(picture: &Picture, longest: usize) -> (Size, Vec<u8>) {
    const PROBES: usize = 4;
    let (from, layout) = (picture.size, picture.layout);
    let size = from.reduced(from.longer_side().div_ceil(longest));
    let mean = |x: usize, y: usize, channel: usize| {
        let at = |pixel: usize, probe: usize, to: usize, from: usize| (pixel * PROBES + probe) * from / (to * PROBES);
        let probe = |i| {
            picture.value(
                at(x, i % PROBES, size.width, from.width),
                at(y, i / PROBES, size.height, from.height),
                channel,
            )
        };
        (0..PROBES * PROBES).map(probe).sum::<f32>() / (PROBES * PROBES) as f32
    };
    let pixel = |index: usize| {
        let (x, y) = (index % size.width, index / size.width);
        let [red, green, blue] = [0, 1, 2].map(|channel| mean(x, y, channel % layout.colours));
        [red, green, blue, if layout.alpha { mean(x, y, layout.colours) } else { 1.0 }].map(u8::from_value)
    };
    (size, (0..size.area()).flat_map(pixel).collect())
}

pub(super) fn from_dynamic(image: DynamicImage) -> Picture {
    let size = Size::new(image.width() as usize, image.height() as usize);
    let layout = Layout { colours: if image.color().has_color() { 3 } else { 1 }, alpha: image.color().has_alpha() };
    let samples = match image {
        DynamicImage::ImageLuma16(image) => Samples::Sixteen(image.into_raw()),
        DynamicImage::ImageLumaA16(image) => Samples::Sixteen(image.into_raw()),
        DynamicImage::ImageRgb16(image) => Samples::Sixteen(image.into_raw()),
        DynamicImage::ImageRgba16(image) => Samples::Sixteen(image.into_raw()),
        DynamicImage::ImageRgb32F(image) => Samples::Float(image.into_raw()),
        DynamicImage::ImageRgba32F(image) => Samples::Float(image.into_raw()),
        eight_bit => Samples::Eight(eight_bit.into_bytes()),
    };
    Picture::new(size, layout, samples)
}

/// Float grey becomes RGB, as `image` has no type for it.
pub(super) fn to_dynamic(mut picture: Picture) -> DynamicImage {
    if matches!(picture.samples, Samples::Float(_)) && picture.layout.colours == 1 {
        picture = with_layout(&picture, Layout { colours: 3, ..picture.layout }).into_owned();
    }
    let (width, height) = (picture.size.width as u32, picture.size.height as u32);
    let image = match (picture.samples, picture.layout.channels()) {
        (Samples::Eight(all), 1) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageLuma8),
        (Samples::Eight(all), 2) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageLumaA8),
        (Samples::Eight(all), 3) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageRgb8),
        (Samples::Eight(all), _) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageRgba8),
        (Samples::Sixteen(all), 1) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageLuma16),
        (Samples::Sixteen(all), 2) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageLumaA16),
        (Samples::Sixteen(all), 3) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageRgb16),
        (Samples::Sixteen(all), _) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageRgba16),
        (Samples::Float(all), 3) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageRgb32F),
        (Samples::Float(all), _) => ImageBuffer::from_raw(width, height, all).map(DynamicImage::ImageRgba32F),
    };
    image.expect("a picture has a sample for every pixel and channel")
}
