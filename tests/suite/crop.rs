//! Cutting, turning and straightening.

use lightbench::pixels::{Depth, Picture, Size};
use lightbench::render::Form;

use crate::files::seen_by_others;
use crate::oracle::Image;
use crate::scenes::photo;
use crate::support::*;

#[test]
fn right_angles_and_boxes_move_pixels_as_imagemagick_does() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(80, 51), 3));
    for (spec, options, width, height) in [
        ("turn=90", "-rotate 90", 51, 80),
        ("turn=180,flip=vertical", "-rotate 180 -flip", 80, 51),
        ("turn=270,flip=horizontal,box=0;0.25;1;0.5", "-rotate 270 -flop -crop 51x20+0+20", 51, 20),
        ("aspect=1:1,box=0;0;0.8375;1", "-crop 51x51+8+0", 51, 51),
        ("turn=90 -f crop:box=0;0.5;1;1,flip=vertical", "-rotate 90 -flip -crop 51x40+0+40", 51, 40),
    ] {
        folder.tool(&format!("convert a.png {options} +repage expected.png"));
        for device in ["cpu", "opencl"] {
            folder.succeed(&format!("apply a.png -o b.png --overwrite --device {device} -f crop:{spec}"));
            let size = Size::new(width, height);
            assert_eq!(folder.open("b.png").size, size, "{spec}");
            assert!(seen_by_others(&folder, "b.png", size) == seen_by_others(&folder, "expected.png", size), "{spec}");
        }
    }
}

#[test]
fn straightening_turns_clockwise_and_leaves_no_corner_empty() {
    let scene = |x: f64, y: f64| 0.5 + 0.002 * x + 0.1 * (y / 5.0).sin();
    let picture = Picture::from_fn(Size::new(300, 200), 1, |x, y, _| scene(x as f64 - 149.5, y as f64 - 99.5) as f32);
    let (sine, cosine) = 10f64.to_radians().sin_cos();
    let expected = Image::from_fn(Size::new(240, 160), 1, |x, y, _| {
        let (x, y) = (x as f64 - 119.5, y as f64 - 79.5);
        scene(x * cosine + y * sine, y * cosine - x * sine)
    });
    for mut engine in engines() {
        let straight = render(&mut engine, &still(&picture, "crop:angle=10"));
        assert_within(&engine, straight.largest_error(&expected), 2e-3, "worst");
        assert_within(&engine, straight.mean_error(&expected), 1e-4, "mean");
    }
}

#[test]
fn masks_and_corners_stay_on_their_subject() {
    let (picture, stack) = (photo(Size::new(200, 120), 3), "tone:exposure=1,mask=radial corners");
    for mut engine in engines() {
        let mut make = |crop| {
            engine.picture(&still(&picture, &format!("{crop} {stack}")), Form::Values, Depth::Float, &|_| ()).unwrap()
        };
        let ((whole, all), (turned, found)) = (make(""), make("crop:turn=90"));
        assert!(Image::of(&turned) == Image::from_fn(turned.size, 3, |x, y, c| whole.value(y, 119 - x, c).into()));
        let (all, found) = (all.points.concat(), found.points.concat());
        assert!(all.len() > 3 && all.len() == found.len());
        assert!(all.iter().all(|a| found.iter().any(|b| (a.x - b.y).hypot(119.0 - a.y - b.x) < 1e-3)));
    }
}
