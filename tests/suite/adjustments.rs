//! Tone, colour and detail, against their definitions in `f64`.

use lightbench::filters::PRESETS;
use lightbench::pixels::{Colour, Depth, Picture, SRGB_PRIMARIES, Size, Target};

use crate::oracle::{self, Image};
use crate::scenes::{noise, photo};
use crate::support::*;

const SIZE: Size = Size::new(301, 37);

fn light(value: f64) -> f64 {
    if value < 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn value(light: f64) -> f64 {
    if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

#[track_caller]
fn check(picture: &Picture, spec: &str, tolerance: f64, expected: impl Fn(&Image, usize, usize, usize) -> f64) {
    let source = Image::of(picture);
    let expected = Image::from_fn(source.size, source.channels, |x, y, c| expected(&source, x, y, c));
    for mut engine in engines() {
        let error = render(&mut engine, &still(picture, spec)).largest_error(&expected);
        assert_within(&engine, error, tolerance, spec);
    }
}

#[test]
fn at_their_defaults_the_adjustments_change_nothing() {
    for colours in [1, 3] {
        check(&photo(SIZE, colours), "crop tone highlights_shadows curve colour", 2e-5, Image::at);
    }
}

#[test]
fn exposure_and_contrast_work_on_light() {
    check(&photo(SIZE, 3), "tone:exposure=1.5", 1e-5, |image, x, y, c| value(light(image.at(x, y, c)) * 1.5f64.exp2()));
    check(&photo(SIZE, 1), "tone:exposure=-0.5,contrast=0.7", 1e-5, |image, x, y, c| {
        let odds = |light: f64| light / (1.0 - light);
        let steep = odds(0.18) * (odds(light(image.at(x, y, c)) / 2f64.sqrt()) / odds(0.18)).powf(0.7f64.exp2());
        value(steep / (1.0 + steep))
    });
}

#[test]
fn a_stop_doubles_the_light_in_every_encoding() {
    let encodings = [
        Colour::adobe_rgb(),
        Colour::linear(SRGB_PRIMARIES, false),
        Colour::from_code_points(1, 16, false),
        Colour::from_code_points(1, 18, false),
    ];
    for (colour, mut engine) in encodings.iter().flat_map(|colour| engines().map(|engine| (colour, engine))) {
        let ramp = Picture {
            colour: colour.clone(),
            ..Picture::from_fn(Size::new(60, 1), 3, |x, _, _| 0.1 + x as f32 / 100.0)
        };
        let result = render(&mut engine, &still(&ramp, "tone:exposure=1"));
        let result =
            Picture { colour: colour.clone(), ..Picture::from_fn(ramp.size, 3, |x, y, c| result.at(x, y, c) as f32) };
        let [before, after] =
            [ramp, result].map(|picture| Image::of(&picture.converted(Target::LinearSrgb, Depth::Float)));
        let error = (0..60).map(|x| (after.at(x, 0, 1) / before.at(x, 0, 1) - 2.0).abs()).fold(0.0, f64::max);
        assert_within(&engine, error, 2e-3, colour.name());
    }
}

#[test]
fn the_neutral_colour_turns_grey_and_saturation_keeps_luminance() {
    let luminance = |image: &Image, x, y| {
        [0.2126, 0.7152, 0.0722].iter().zip(0..).map(|(weight, c)| weight * light(image.at(x, y, c))).sum()
    };
    let cast = Picture::from_fn(SIZE, 3, |_, _, c| [0.7, 0.5, 0.3][c]);
    check(&cast, "colour:neutral=0.7;0.5;0.3", 1e-5, |image, x, y, _| value(luminance(image, x, y)));
    check(&photo(SIZE, 3), "colour:saturation=-1", 1e-5, |image, x, y, _| value(luminance(image, x, y)));
    check(&Picture::from_fn(SIZE, 3, |_, _, _| 1.0), "colour:neutral=0.7;0.5;0.3", 1e-5, Image::at);
    let grey = Picture::from_fn(SIZE, 3, |_, _, _| 0.5);
    check(&grey, "colour:temperature=1,tint=1", 1e-5, |_, _, _, c| {
        value(light(0.5) * [2.0, 0.5, 0.5][c] * (0.2126 / 2.0 + 0.7874 * 2.0))
    });
}

#[test]
fn a_curve_passes_through_its_points_and_never_falls() {
    let points: Vec<[f64; 2]> = (0..16).map(|index| [f64::from(index) / 15.0, f64::from(index / 3) / 5.0]).collect();
    let spec = format!("curve:points={}", points.concat().iter().map(f64::to_string).collect::<Vec<_>>().join(";"));
    let ramp = Picture::from_fn(Size::new(151, 1), 3, |x, _, _| value((x as f64 / 150.0).powf(2.2)) as f32);
    for mut engine in engines() {
        let curved = render(&mut engine, &still(&ramp, &spec));
        assert!((1..151).all(|x| curved.at(x, 0, 2) > curved.at(x - 1, 0, 2) - 1e-6));
        for (index, [_, tone]) in points.iter().enumerate() {
            assert_within(&engine, (curved.at(10 * index, 0, 0) - value(tone.powf(2.2))).abs(), 1e-5, index);
        }
    }
}

#[test]
fn shadows_are_lifted_up_to_an_edge_with_their_texture() {
    let scene =
        Picture::from_fn(
            Size::new(700, 60),
            1,
            |x, y, _| if x < 350 { 0.1 + 0.02 * noise(x as i64, y as i64, 0) } else { 0.8 },
        );
    for mut engine in engines() {
        let lifted = render(&mut engine, &still(&scene, "highlights_shadows:shadows=1"));
        let stops = |x| (light(lifted.at(x, 30, 0)) / light(scene.value(x, 30, 0).into())).log2();
        assert!((0..350).all(|x| (1.6..1.9).contains(&stops(x))), "{} {}", stops(0), stops(349));
        assert!((350..700).all(|x| stops(x).abs() < 0.01), "{}", stops(350));
    }
}

#[test]
fn local_contrast_and_sharpening_add_detail_of_luma() {
    let picture = photo(SIZE, 3);
    let luma = Image::of(&picture).luma();
    let smooth = oracle::guided(&luma, &luma, 9, 0.005);
    check(&picture, "local_contrast:radius=9,amount=2", 1e-4, |image, x, y, c| {
        image.at(x, y, c) + 2.0 * (luma.at(x, y, 0) - smooth.at(x, y, 0))
    });
    check(&picture, "sharpen:amount=2,sigma=1.3,threshold=0.01", 1e-5, |image, x, y, c| {
        let taps = (0..81).map(|tap| [f64::from(tap % 9 - 4), f64::from(tap / 9 - 4)]);
        let weight = |[across, down]: [f64; 2]| (-(across * across + down * down) / (2.0 * 1.3 * 1.3)).exp();
        let sum: f64 =
            taps.clone().map(|tap| weight(tap) * luma.bilinear(x as f64 + tap[0], y as f64 + tap[1], 0)).sum();
        let detail = luma.at(x, y, 0) - sum / taps.map(weight).sum::<f64>();
        image.at(x, y, c) + 2.0 * (detail.abs() - 0.01).max(0.0).copysign(detail)
    });
}

#[test]
fn every_preset_is_valid() {
    assert!(PRESETS.iter().all(|preset| !preset.steps().is_empty()));
}
