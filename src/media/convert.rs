//! Changes of a picture's layout, orientation and size that are made on the host, outside any recipe.

use std::borrow::Cow;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{PixelType, Resizer};
use image::DynamicImage;
use rayon::prelude::*;

use crate::pixels::{Colour, Depth, Layout, Picture, Sample, Samples, Size, Target};
use crate::with_samples;

/// Rows that are turned together, so that each cache line of a column is read once.
const TURNED_ROWS: usize = 32;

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
    let mut widened = Picture { layout, ..picture.clone() };
    with_samples!(&mut widened.samples, all => widen(all, picture.layout, layout));
    Cow::Owned(widened)
}

/// The picture as EXIF's `orientation` says that it should be seen.
pub(super) fn oriented(picture: Picture, orientation: u32) -> Picture {
    let (is_transposed, flips_x, flips_y) = match orientation {
        2 => (false, true, false),
        3 => (false, true, true),
        4 => (false, false, true),
        5 => (true, false, false),
        6 => (true, false, true),
        7 => (true, true, true),
        8 => (true, true, false),
        _ => return picture,
    };
    let (from, pixel, source) = (picture.size, picture.bytes_per_pixel(), picture.bytes());
    let size = if is_transposed { Size::new(from.height, from.width) } else { from };
    let mut turned =
        Picture { colour: picture.colour.clone(), ..Picture::blank(size, picture.layout, picture.depth()) };
    turned.bytes_mut().par_chunks_mut(TURNED_ROWS * size.width * pixel).enumerate().for_each(|(band, rows)| {
        let count = rows.len() / (size.width * pixel);
        for (x, row) in (0..size.width).flat_map(|x| (0..count).map(move |row| (x, row))) {
            let y = band * TURNED_ROWS + row;
            let (u, v) = if is_transposed { (y, x) } else { (x, y) };
            let at = if flips_y { from.height - 1 - v } else { v } * from.width
                + if flips_x { from.width - 1 - u } else { u };
            let (target, source) = (&mut rows[(row * size.width + x) * pixel..], &source[at * pixel..]);
            // A constant length spares the usual photo a call for every pixel.
            if pixel == 3 {
                target[..3].copy_from_slice(&source[..3])
            } else {
                target[..pixel].copy_from_slice(&source[..pixel])
            }
        }
    });
    turned
}

/// A picture at another size by a Lanczos filter, or a flow field with its vectors scaled to match.
pub fn resized(picture: &Picture, size: Size) -> Picture {
    use PixelType::*;
    let from = picture.size;
    if picture.layout.colours == 2 {
        let scale = [size.width as f32 / from.width as f32, size.height as f32 / from.height as f32];
        return Picture::from_fn(size, 2, |x, y, axis| {
            picture.value(x * from.width / size.width, y * from.height / size.height, axis) * scale[axis]
        });
    }
    let kind = match picture.depth() {
        Depth::Eight => [U8, U8x2, U8x3, U8x4],
        Depth::Sixteen => [U16, U16x2, U16x3, U16x4],
        Depth::Float => [F32, F32x2, F32x3, F32x4],
    }[picture.layout.channels() - 1];
    let mut resized =
        Picture { colour: picture.colour.clone(), ..Picture::blank(size, picture.layout, picture.depth()) };
    let source = ImageRef::new(from.width as u32, from.height as u32, picture.bytes(), kind);
    let target = Image::from_slice_u8(size.width as u32, size.height as u32, resized.bytes_mut(), kind);
    let (source, mut target) =
        source.and_then(|source| Ok((source, target?))).expect("a picture's samples fill it, and are aligned");
    Resizer::new().resize(&source, &mut target, None).expect("both have one pixel type");
    resized
}

/// 8-bit sRGB with alpha, for whatever knows no colour management.
pub fn for_screen(picture: &Picture) -> Picture {
    const RGBA: Layout = Layout { colours: 3, alpha: true };
    let levels = if picture.colour == Colour::default() {
        let levels = with_samples!(&picture.samples, all => all.iter().map(|sample| u8::from_value(sample.to_value())).collect());
        Picture::new(picture.size, picture.layout, Samples::Eight(levels))
    } else {
        picture.converted(Target::Srgb, Depth::Eight)
    };
    if levels.layout == RGBA { levels } else { with_layout(&levels, RGBA).into_owned() }
}

pub(super) fn from_dynamic(image: DynamicImage) -> Picture {
    let size = Size::new(image.width() as usize, image.height() as usize);
    let layout = Layout { colours: if image.color().has_color() { 3 } else { 1 }, alpha: image.color().has_alpha() };
    let is_deep = usize::from(image.color().bytes_per_pixel()) > layout.channels();
    let samples = if is_deep {
        Samples::Sixteen(bytemuck::pod_collect_to_vec(image.as_bytes()))
    } else {
        Samples::Eight(image.into_bytes())
    };
    Picture::new(size, layout, samples)
}
