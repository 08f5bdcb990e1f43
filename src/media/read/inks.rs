//! CMYK to sRGB.

use moxcms::{ColorProfile, DataColorSpace, RenderingIntent, TransformOptions};
use rayon::prelude::*;

use crate::pixels::Sample;

const PIXELS_PER_TASK: usize = 1 << 14;

/// `samples` are amounts of ink, and then any alpha. Without a profile the inks are taken as ideal.
pub(super) fn to_rgb<T: Sample>(samples: &[T], has_alpha: bool, profile: Option<&[u8]>) -> Vec<T> {
    let profile = profile
        .and_then(|bytes| ColorProfile::new_from_slice(bytes).ok())
        .filter(|profile| profile.color_space == DataColorSpace::Cmyk);
    let options = TransformOptions { rendering_intent: RenderingIntent::Perceptual, ..Default::default() };
    // moxcms calls any four channels RGBA.
    let transform = profile.and_then(|profile| {
        profile.create_transform_f32(moxcms::Layout::Rgba, &ColorProfile::new_srgb(), moxcms::Layout::Rgb, options).ok()
    });
    let channels = 4 + usize::from(has_alpha);
    let convert = |part: &[T]| {
        let inks: Vec<f32> =
            part.chunks(channels).flat_map(|pixel| pixel[..4].iter().map(|ink| ink.to_value())).collect();
        let mut rgb: Vec<f32> =
            inks.chunks(4).flat_map(|inks| inks[..3].iter().map(|ink| (1.0 - ink) * (1.0 - inks[3]))).collect();
        if let Some(transform) = &transform {
            transform.transform(&inks, &mut rgb).expect("both hold the same whole pixels");
        }
        let pixels = rgb.chunks(3).zip(part.chunks(channels));
        pixels
            .flat_map(|(rgb, pixel)| rgb.iter().map(|value| T::from_value(*value)).chain(pixel[4..].iter().copied()))
            .collect::<Vec<T>>()
    };
    samples.par_chunks(PIXELS_PER_TASK * channels).map(convert).collect::<Vec<_>>().concat()
}
