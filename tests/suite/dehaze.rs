//! Dehaze, on scenes whose haze is known.

use lightbench::pixels::{Picture, Size};

use crate::oracle::{self, Image};
use crate::scenes::{noise, photo};
use crate::support::*;

const AIRLIGHT: [f32; 3] = [0.8, 0.83, 0.88];

/// Coloured patches, most of which are dark in some channel, as things outdoors are.
fn clear(size: Size) -> Picture {
    Picture::from_fn(size, 3, |x, y, c| 0.8 * noise(x as i64 / 6, y as i64 / 6, c).powi(2))
}

/// Thicker towards the top, and with small white lamps if asked.
fn hazy(size: Size, has_lamps: bool) -> Picture {
    let clear = clear(size);
    Picture::from_fn(size, 3, |x, y, c| {
        let transmission = 0.25 + 0.45 * y as f32 / size.height as f32;
        let is_lamp = has_lamps && x % 150 < 8 && (20..28).contains(&(y % 150));
        if is_lamp { 1.0 } else { AIRLIGHT[c] + transmission * (clear.value(x, y, c) - AIRLIGHT[c]) }
    })
}

#[test]
fn the_bilateral_refinement_follows_its_definition() {
    let picture = photo(Size::new(61, 47), 3);
    let (source, airlight) = (Image::of(&picture), 230.0 / 255.0);
    for (radius, mut engine) in [0, 4].into_iter().flat_map(|radius| engines().map(|engine| (radius, engine))) {
        let dark = Image::from_fn(source.size, 1, |x, y, _| {
            let window =
                |centre: usize, length: usize| centre.saturating_sub(radius)..(centre + radius + 1).min(length);
            let values = window(y, 47).flat_map(|y| window(x, 61).flat_map(move |x| [0, 1, 2].map(|c| (x, y, c))));
            values.map(|(x, y, c)| source.at(x, y, c) / airlight).fold(f64::MAX, f64::min)
        });
        let refined = oracle::bilateral(&dark, &source.luma(), 15, 28.0 / 255.0, 0.0);
        let transmission = Image::from_fn(source.size, 1, |x, y, _| (1.0 - 0.95 * refined.at(x, y, 0)).max(0.1));
        let result = Image::from_fn(source.size, 3, |x, y, c| {
            airlight + (source.at(x, y, c) - airlight) / transmission.at(x, y, 0)
        });
        let request = still(
            &picture,
            &format!("dehaze:radius={radius},airlight=230/255,strength=0.95,floor=0.1,refine=bilateral"),
        );
        for (request, expected) in [
            (with_stage(request.clone(), "dark"), dark),
            (with_stage(request.clone(), "transmission"), transmission),
            (request, result),
        ] {
            let error = render(&mut engine, &request).largest_error(&expected);
            assert_within(&engine, error, 1e-3, (radius, request.stage));
        }
    }
}

#[test]
fn the_defaults_clear_haze_and_leave_a_clear_picture_alone() {
    let size = Size::new(600, 400);
    let truth = Image::of(&clear(size));
    for mut engine in engines() {
        let error = render(&mut engine, &still(&hazy(size, false), "dehaze")).mean_error(&truth);
        // The defaults leave some haze, on purpose. Told the truth, it takes nearly all.
        let before = Image::of(&hazy(size, false)).mean_error(&truth);
        assert_within(&engine, error, before / 2.0, "defaults");
        let told = still(&hazy(size, false), "dehaze:airlight=0.8;0.83;0.88,strength=1,floor=0.1");
        let error = render(&mut engine, &told).mean_error(&truth);
        assert_within(&engine, error, before / 10.0, "told");
        assert!(render(&mut engine, &still(&clear(size), "dehaze")) == truth);
    }
}

#[test]
fn neither_lamps_nor_a_crop_change_what_it_does() {
    let size = Size::new(1200, 800);
    for mut engine in engines() {
        let [plain, lit] = [false, true].map(|has_lamps| render(&mut engine, &still(&hazy(size, has_lamps), "dehaze")));
        assert_within(&engine, lit.mean_error(&plain), 0.005, "lamps");
        let part = Image::from_fn(Size::new(300, 200), 3, |x, y, c| lit.at(x + 600, y + 600, c));
        for specs in ["crop:box=0.5;0.75;0.75;1 dehaze", "dehaze crop:box=0.5;0.75;0.75;1"] {
            let error = render(&mut engine, &still(&hazy(size, true), specs)).largest_error(&part);
            assert_within(&engine, error, 1e-5, specs);
        }
    }
}
