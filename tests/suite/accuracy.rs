//! Both back ends against the oracle.

use lightbench::compute::opencl::DeviceInfo;
use lightbench::pixels::{Depth, Layout, Picture, Samples, Size};
use lightbench::render::Form;

use crate::oracle::{self, Image};
use crate::scenes::{at_depth, noise, photo, relit};
use crate::support::*;

/// A dot, lines, an odd block, and one that is wider than any work-group or CPU tile.
const SIZES: [Size; 5] = [Size::new(1, 1), Size::new(1, 41), Size::new(53, 1), Size::new(37, 29), Size::new(801, 19)];
/// Source channels, and those of a separate guide.
const GUIDINGS: [(usize, Option<usize>); 6] =
    [(3, None), (1, None), (3, Some(3)), (1, Some(3)), (3, Some(1)), (1, Some(1))];

/// Checks a filter that takes a guide, in every combination of grey and colour.
fn check_guidings(
    size: Size,
    spec: &str,
    tolerance: f64,
    engines: &mut [lightbench::render::Engine],
    expect: impl Fn(&Image, &Image) -> Image,
) {
    for (channels, guide) in GUIDINGS {
        let (source, guide) = (photo(size, channels), guide.map(|channels| relit(size, channels)));
        let expected = expect(&Image::of(&source), &Image::of(guide.as_ref().unwrap_or(&source)));
        let request = still(&source, &format!("{spec}{}", if guide.is_some() { ",guide=guide" } else { "" }));
        for engine in &mut *engines {
            guide.iter().for_each(|guide| provide(engine, "guide", guide));
            let error = render(engine, &request).largest_error(&expected);
            assert_within(engine, error, tolerance, (spec, size, channels, guide.as_ref().map(|guide| guide.layout)));
        }
    }
}

#[test]
fn guided_matches_at_every_size_and_both_ends_of_its_ranges() {
    let mut engines = engines();
    for size in SIZES {
        for (radius, eps) in
            [(1, 1e-6), (1, 1e-3), (4, 1.0), (8, 0.01), (64, 1e-6), (65, 1e-3), (200, 1e-3), (512, 1e-6)]
        {
            let (spec, tolerance) = (format!("guided:radius={radius},eps={eps}"), if eps < 1e-3 { 1e-3 } else { 1e-4 });
            check_guidings(size, &spec, tolerance, &mut engines, |p, guide| oracle::guided(p, guide, radius, eps));
        }
    }
}

#[test]
fn guided_applies_weight_detail_and_bounds() {
    for (weight, detail, tolerance) in [(0.01f64, 8.0, 1e-4), (100.0, 0.5, 1e-3)] {
        let spec = format!("guided:guide_weight={weight},detail={detail},min=0.1,max=0.8");
        check_guidings(SIZES[3], &spec, tolerance, &mut engines(), |p, guide| {
            let q = oracle::guided(p, guide, 8, 0.01 / weight.powi(2));
            Image::from_fn(p.size, p.channels, |x, y, c| {
                (q.at(x, y, c) + detail * (p.at(x, y, c) - q.at(x, y, c))).clamp(0.1, 0.8)
            })
        });
    }
}

#[test]
fn guided_does_not_drift_down_a_tall_picture() {
    let source = photo(Size::new(24, 4000), 3);
    for (radius, eps, tolerance) in [(2, 1e-3, 1e-4), (8, 1e-6, 1e-3), (300, 1e-3, 1e-4)] {
        let expected = oracle::guided(&Image::of(&source), &Image::of(&source), radius, eps);
        for mut engine in engines() {
            let error = render(&mut engine, &still(&source, &format!("guided:radius={radius},eps={eps}")))
                .largest_error(&expected);
            assert_within(&engine, error, tolerance, (radius, eps));
        }
    }
}

#[test]
fn a_lamp_leaves_no_streaks() {
    let size = Size::new(200, 120);
    let scene = photo(size, 3);
    let is_near_lamp = |x: usize, y: usize, reach: usize| x.abs_diff(12) <= reach && y.abs_diff(10) <= reach;
    let source =
        Picture::from_fn(size, 3, |x, y, c| if is_near_lamp(x, y, 2) { 3e4 } else { scene.value(x, y, c) - 0.01 });
    let image = Image::of(&source);
    let cases = [
        ("guided:radius=4,eps=1e-3", oracle::guided(&image, &image, 4, 1e-3)),
        ("bilateral:patch=9,range_sigma=0.002", oracle::bilateral(&image, &image, 9, 0.002, 0.0)),
    ];
    for ((spec, expected), mut engine) in cases.iter().flat_map(|case| engines().map(|engine| (case, engine))) {
        let actual = render(&mut engine, &still(&source, spec));
        assert!(actual.values.iter().all(|value| value.is_finite()));
        let outside =
            Image::from_fn(size, 3, |x, y, c| if is_near_lamp(x, y, 10) { expected } else { &actual }.at(x, y, c));
        assert_within(&engine, outside.largest_error(expected), 1e-4, spec);
    }
}

#[test]
fn bilateral_matches_at_every_size_and_both_ends_of_its_ranges() {
    let mut engines = engines();
    for size in SIZES {
        let widest = if size.area() < 100 { 101 } else { 17 };
        for (patch, range, spatial, edges) in [
            (3, 0.002, 0.0, "colour"),
            (15, 0.11, 0.0, "luma"),
            (5, 1.0, 0.4, "colour"),
            (widest, 0.05, 50.0, "colour"),
        ] {
            let spec = format!("bilateral:patch={patch},range_sigma={range},spatial_sigma={spatial},edges={edges}");
            check_guidings(size, &spec, 1e-3, &mut engines, |p, guide| {
                oracle::bilateral(p, &if edges == "luma" { guide.luma() } else { guide.clone() }, patch, range, spatial)
            });
        }
    }
}

/// A speck has only its own weight to set against a whole patch of tiny ones.
#[test]
fn bilateral_by_levels_matches_on_specks_and_noise() {
    let (size, [_, mut engine]) = (Size::new(263, 27), engines());
    let specks = |x: usize, y: usize| if x % 29 == 7 && y == 13 { x as f32 / 263.0 } else { 0.05 };
    let guides = [
        Picture::from_fn(size, 1, |x, y, _| specks(x, y)),
        Picture::from_fn(size, 1, |x, y, _| noise(x as i64, y as i64, 1)),
    ];
    for (guide, (patch, range, channels)) in guides.iter().flat_map(|guide| {
        [(13, 1.0, 3), (15, 0.11, 1), (41, 0.02, 1), (101, 0.11, 1)].map(|settings| (guide, settings))
    }) {
        let source = Picture::from_fn(size, channels, |x, y, c| {
            f32::from((guide.value(x, y, 0) > 0.06) ^ (c == 1) ^ (x % 5 == 0))
        });
        provide(&engine, "guide", guide);
        let request = still(&source, &format!("bilateral:patch={patch},range_sigma={range},guide=guide"));
        let (actual, found) = engine.picture(&request, Form::Values, Depth::Float, &|_| ()).unwrap();
        assert!(found.timings.work().iter().any(|work| work.name == "bilateral_levels"), "{patch}");
        let expected = oracle::bilateral(&Image::of(&source), &Image::of(guide), patch, range, 0.0);
        assert_within(&engine, Image::of(&actual).largest_error(&expected), 1e-3, (patch, range));
    }
}

#[test]
fn corner_response_matches() {
    for (mut engine, size) in
        SIZES.into_iter().chain([Size::new(2, 3)]).flat_map(|size| engines().map(|engine| (engine, size)))
    {
        for (aperture, factor, channels) in [(1, 0.01, 3), (3, 1.0, 1), (5, 100.0, 3), (7, 1.0, 3)] {
            let source = photo(size, channels);
            let expected = oracle::corner_response(&Image::of(&source), aperture, factor);
            let request =
                with_stage(still(&source, &format!("corners:aperture={aperture},factor={factor}")), "response");
            let (error, peak) = (
                render(&mut engine, &request).largest_error(&expected),
                expected.values.iter().fold(0.0, |peak, value| value.abs().max(peak)),
            );
            assert_within(&engine, error, 1e-4 * peak, (size, aperture));
        }
    }
}

#[test]
fn integrals_are_exact() {
    let deep = Picture::from_fn(Size::new(700, 131), 1, |x, y, _| 1.0 - noise(x as i64, y as i64, 0).powi(8));
    let pictures = SIZES.map(|size| photo(size, 1)).into_iter().chain([at_depth(&deep, deep.layout, Depth::Sixteen)]);
    for picture in pictures {
        for (bits, top_level) in
            [(16, 65535.0), (8, 255.0)].into_iter().take(if picture.depth() == Depth::Eight { 2 } else { 1 })
        {
            let request = with_stage(still(&picture, &format!("statistics:bits={bits}")), "integral");
            for mut engine in engines() {
                assert!(
                    engine.integral(&request, &|_| ()).unwrap() == oracle::integral(&Image::of(&picture), top_level),
                    "{:?}",
                    picture.size
                );
            }
        }
    }
}

#[test]
fn statistics_and_threshold_match() {
    let mut engines = engines();
    for (size, radius, k) in SIZES.into_iter().flat_map(|size| [(size, 1, 0.0), (size, 25, 0.2), (size, 512, 1.0)]) {
        let source = photo(size, 3);
        let (luma, [mean, deviation]) =
            (Image::of(&source).luma(), oracle::statistics(&Image::of(&source), radius, 65535.0));
        for engine in &mut engines {
            for (show, expected) in [("mean", &mean), ("deviation", &deviation)] {
                let error = render(engine, &still(&source, &format!("statistics:radius={radius},show={show}")))
                    .largest_error(expected);
                assert_within(engine, error, 1e-4, (size, radius, show));
            }
            let white = render(engine, &still(&source, &format!("threshold:radius={radius},k={k}")));
            for (i, white) in white.values.iter().enumerate() {
                let above = luma.values[i] - mean.values[i] * (1.0 + k * (deviation.values[i] / 0.5 - 1.0));
                assert!(
                    *white == f64::from(above > 0.0) || above.abs() < 1e-4 && (*white == 0.0 || *white == 1.0),
                    "{size} {radius}"
                );
            }
        }
    }
}

#[test]
fn a_bright_flat_picture_has_no_deviation_in_the_widest_window() {
    let size = Size::new(1100, 1030);
    let source = Picture::new(size, Layout::opaque(1), Samples::Sixteen(vec![65533; size.area()]));
    for mut engine in engines() {
        let largest = render(&mut engine, &still(&source, "statistics:radius=512,show=deviation"))
            .values
            .into_iter()
            .fold(0.0, f64::max);
        assert_within(&engine, largest, 1e-6, ());
    }
}

#[test]
fn kernels_stay_right_on_a_device_with_small_groups_and_little_local_memory() {
    let mut small = [(128, 16), (256, 32)].map(|(largest_group, kibibytes)| {
        engine_on(&DeviceInfo { largest_group, local_memory: kibibytes << 10, ..DEVICE.clone() }, None)
    });
    let size = Size::new(551, 23);
    for radius in [3, 32, 64, 100, 129] {
        check_guidings(size, &format!("guided:radius={radius}"), 1e-4, &mut small, |p, guide| {
            oracle::guided(p, guide, radius, 0.01)
        });
    }
    for (patch, range) in [(7, 0.1), (19, 0.2)] {
        check_guidings(size, &format!("bilateral:patch={patch},range_sigma={range}"), 1e-3, &mut small, |p, guide| {
            oracle::bilateral(p, guide, patch, range, 0.0)
        });
    }
    let (grey, [engine, _]) = (photo(size, 1), &mut small);
    let table = engine.integral(&with_stage(still(&grey, "statistics"), "integral"), &|_| ()).unwrap();
    assert!(table == oracle::integral(&Image::of(&grey), 65535.0));
}

#[test]
fn hidden_colour_and_non_finite_samples_do_not_spread() {
    let size = Size::new(40, 30);
    let pixel = |index: usize| if index % size.width < 17 { [1.0, 0.0, f32::NAN, 0.0] } else { [0.2, 0.6, 0.4, 0.5] };
    let cut_out = Picture::new(
        size,
        Layout { colours: 3, alpha: true },
        Samples::Float((0..size.area()).flat_map(pixel).collect()),
    );
    let expected = Image::from_fn(size, 4, |x, _, c| if c < 3 { [0.2, 0.6, 0.4][c] } else { pixel(x)[3].into() });
    let holed = |hole: f32| Picture::from_fn(size, 1, move |x, y, _| if x == y { hole } else { 0.5 });
    for mut engine in engines() {
        let error =
            render(&mut engine, &still(&cut_out, "guided:eps=1 bilateral:range_sigma=1")).largest_error(&expected);
        assert_within(&engine, error, 1e-5, ());
        assert_eq!(
            render(&mut engine, &still(&holed(f32::INFINITY), "guided")),
            render(&mut engine, &still(&holed(0.0), "guided"))
        );
    }
}
