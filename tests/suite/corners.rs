//! The points that `corners` finds.

use lightbench::ops::peaks::{Peak, peaks};
use lightbench::ops::samples::unpack;
use lightbench::pixels::{Picture, Point, Size};
use lightbench::render::Engine;

use crate::scenes::{noise, photo};
use crate::support::*;

fn find(engine: &mut Engine, picture: &Picture, spec: &str) -> Vec<Point> {
    engine.for_each_tile(&still(picture, spec), &|_| (), |_, _, _| Ok(())).unwrap().points.concat()
}

#[test]
fn crossings_of_a_turned_chessboard_are_found_to_a_tenth_of_a_pixel() {
    const SQUARE: f32 = 31.3;
    let (size, (sin, cos)) = (Size::new(300, 220), 0.3f32.sin_cos());
    let board = Picture::from_fn(size, 1, |x, y, _| {
        let side = |along: f32| (8.0 * (along * std::f32::consts::PI / SQUARE).sin()).tanh();
        0.5 + 0.4 * side(x as f32 * cos + y as f32 * sin) * side(y as f32 * cos - x as f32 * sin)
    });
    let crossings = (0..400)
        .map(|i| ((i % 20 - 5) as f32 * SQUARE, (i / 20 - 8) as f32 * SQUARE))
        .map(|(u, v)| (u * cos - v * sin, u * sin + v * cos));
    let is_inner = |x: f32, y: f32| (12.0..288.0).contains(&x) && (12.0..208.0).contains(&y);
    let crossings: Vec<_> = crossings.filter(|(x, y)| is_inner(*x, *y)).collect();
    for (mut engine, aperture) in
        [1, 3, 5, 7].into_iter().flat_map(|aperture| engines().map(|engine| (engine, aperture)))
    {
        let mut points = find(&mut engine, &board, &format!("corners:aperture={aperture}"));
        points.retain(|point| is_inner(point.x, point.y));
        // Slanted edges respond too, but more weakly.
        points.truncate(crossings.len());
        for (x, y) in &crossings {
            let nearest = points.iter().map(|point| (point.x - x).hypot(point.y - y)).fold(f32::MAX, f32::min);
            assert_within(&engine, nearest.into(), 0.1, (aperture, x, y));
        }
    }
}

#[test]
fn factor_spacing_and_limit_choose_the_corners() {
    let picture = photo(Size::new(330, 200), 3);
    for mut engine in engines() {
        let counts =
            [0.1, 1.0, 10.0].map(|factor| find(&mut engine, &picture, &format!("corners:factor={factor}")).len());
        assert!(0 < counts[0] && counts[0] < counts[1] && counts[1] < counts[2], "{counts:?}");
        for aperture in [1, 5, 7] {
            let count = find(&mut engine, &picture, &format!("corners:aperture={aperture}")).len();
            assert!(count.abs_diff(counts[1]) < counts[1] / 3, "{count} at aperture {aperture}, {} at 3", counts[1]);
        }
        let spaced = find(&mut engine, &picture, "corners:spacing=25");
        assert!(spaced.is_sorted_by(|a, b| a.response.abs() >= b.response.abs()));
        assert!(spaced.iter().all(|a| spaced.iter().all(|b| a == b || (a.x - b.x).hypot(a.y - b.y) >= 25.0)));
        assert_eq!(find(&mut engine, &picture, "corners:spacing=25,limit=5"), spaced[..5]);
        assert!(spaced.iter().all(|point| (-0.5..=329.5).contains(&point.x) && (-0.5..=199.5).contains(&point.y)));
    }
}

#[test]
fn a_straight_edge_has_no_corners() {
    let edge = Picture::from_fn(Size::new(60, 40), 1, |x, _, _| f32::from(x > 23));
    for mut engine in engines() {
        assert_eq!(find(&mut engine, &edge, "corners:factor=100,threshold=1e-6"), []);
    }
}

#[test]
fn a_limit_keeps_the_strongest_of_very_many_peaks_even_among_equals() {
    let size = Size::new(700, 600);
    for levels in [1e6, 20.0] {
        let picture = Picture::from_fn(size, 1, |x, y, _| (noise(x as i64, y as i64, 0) * levels).round());
        for engine in engines() {
            let plane = unpack(engine.backend(), &picture, size.whole(), 1).unwrap().colour;
            let sorted = |limit| {
                let mut found = peaks(engine.backend(), &plane, size.whole(), 0.0, limit).unwrap();
                found.sort_by_key(|Peak { x, y, value }| (-*value as i32, *y, *x));
                found
            };
            let all = sorted(size.area());
            assert!(all.len() > 30_000);
            assert_eq!(sorted(50), all[..50]);
        }
    }
}
