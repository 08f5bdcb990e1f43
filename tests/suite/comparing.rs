//! The figures and the difference of two pictures.

use lightbench::export::{Contender, Contest};
use lightbench::pixels::{Colour, Depth, Layout, Picture, Size};
use lightbench::recipe::Asset;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::colour::{display_p3, flat};
use crate::oracle::Image;
use crate::scenes::{at_depth, noise, noisy, photo, relit};
use crate::support::{Folder, assert_within, engines, engines_within, finish};

const SIZE: Size = Size::new(150, 110);

fn contest(first: &Picture, second: &Picture) -> Contest {
    Contest {
        sides: [first, second].map(|picture| Contender::of_file(Asset::new("side", picture.clone()))),
        clips: false,
    }
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.save("clean.png", &photo(SIZE, 3));
    folder.save("noisy.png", &noisy(SIZE, 0.05));
    folder
}

#[test]
fn figures_match_the_oracle_at_any_size_and_in_bands() {
    let engines = Vec::from_iter(engines().into_iter().chain(engines_within(Some(200_000))));
    let mut runner = TestRunner::new(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    });
    let cases = (
        prop_oneof![1..9usize, 9..300usize],
        prop_oneof![1..9usize, 9..80usize],
        prop_oneof![Just(1), Just(3)],
        0.001..0.3f32,
    );
    let check = |(width, height, colours, amount)| {
        let (first, size) = (photo(Size::new(width, height), colours), Size::new(width, height));
        let second = Picture::from_fn(size, colours, |x, y, c| {
            first.value(x, y, c) + amount * (noise(x as i64, y as i64, c) - 0.4)
        });
        let (a, b) = (Image::of(&first), Image::of(&second));
        let each = a.errors(&b);
        let mean = |power| each.iter().map(|error| error.powi(power)).sum::<f64>() / each.len() as f64;
        for engine in &engines {
            let errors = contest(&first, &second).errors(engine.backend()).unwrap();
            let ((x, y), largest) = (errors.worst_pixel(), a.largest_error(&b));
            let at_worst = (0..colours).map(|c| (a.at(x, y, c) - b.at(x, y, c)).abs()).fold(0.0, f64::max);
            assert_eq!(errors.ssim().is_some(), a.ssim(&b).is_some());
            assert_within(engine, (errors.psnr() + 10.0 * mean(2).log10()).abs(), 1e-4, size);
            assert_within(engine, (errors.ssim().unwrap_or(0.0) - a.ssim(&b).unwrap_or(0.0)).abs(), 1e-5, size);
            for error in [errors.mean() - mean(1), f64::from(errors.largest()) - largest, at_worst - largest] {
                assert_within(engine, error.abs(), 1e-6, size);
            }
        }
        Ok(())
    };
    runner.run(&cases, check).unwrap();
}

#[test]
fn figures_agree_with_scikit_image() {
    let folder = folder();
    folder.save("relit.png", &relit(SIZE, 3));
    // From scikit-image 0.26, with data_range=255 and channel_axis=2.
    for (name, psnr, ssim) in [("noisy.png", 26.863008, 0.636300), ("relit.png", 10.980835, 0.471347)] {
        for device in ["cpu", "opencl"] {
            let figures = folder.json(&format!("compare clean.png {name} --device {device}"));
            assert!((figures["psnr"].as_f64().unwrap() - psnr).abs() < 1e-4, "{figures}");
            assert!((figures["ssim"].as_f64().unwrap() - ssim).abs() < 1e-5, "{figures}");
        }
    }
    let same = folder.json("compare clean.png clean.png");
    assert_eq!((&same["psnr"], &same["ssim"], &same["identical"]), (&().into(), &1.0.into(), &true.into()));
}

#[test]
fn grey_depth_and_opaque_alpha_change_nothing_but_a_difference_in_alpha_counts() {
    let (grey, rgba) = (photo(SIZE, 1), Layout { colours: 3, alpha: true });
    let mut widened = at_depth(
        &Picture::from_fn(SIZE, 4, |x, y, c| if c < 3 { grey.value(x, y, 0) } else { 1.0 }),
        rgba,
        Depth::Sixteen,
    );
    for engine in engines() {
        assert!(contest(&grey, &widened).errors(engine.backend()).unwrap().largest() < 1e-7);
    }
    widened.set_value(17, 90, 3, 0.25);
    for engine in engines() {
        let errors = contest(&grey, &widened).errors(engine.backend()).unwrap();
        assert!(errors.worst_pixel() == (17, 90) && (errors.largest() - 0.75).abs() < 1e-4);
    }
}

#[test]
fn the_difference_is_written_plain_signed_or_as_a_labelled_view() {
    let folder = folder();
    let (a, b) = (Image::of(&folder.open("clean.png")), Image::of(&folder.open("noisy.png")));
    let expected = |change: fn(f64) -> f64| Image::from_fn(SIZE, 3, |x, y, c| change(b.at(x, y, c) - a.at(x, y, c)));
    for (name, options, change) in [
        ("a.png", "", f64::abs as fn(f64) -> f64),
        ("b.tif", "--signed --gain 4", |d| 4.0 * d),
        ("c.exr", "--signed", |d| d),
    ] {
        folder.succeed(&format!("compare clean.png noisy.png -o {name} {options}"));
        assert!(Image::of(&folder.open(name)).largest_error(&expected(change)) < 1e-6, "{name}");
    }
    for (view, name) in [("wipe", "w.png"), ("side-by-side", "s.png"), ("flicker", "f.gif"), ("difference", "d.png")] {
        folder.succeed(&format!("compare clean.png noisy.png -o {name} --view {view}"));
        assert!(folder.open(name).size.height > SIZE.height + 32, "{view} has no room for labels");
    }
    // The first side is left of the line, and the second right of it.
    let wipe = Image::of(&folder.open("w.png"));
    assert!((0..70).all(|x| wipe.at(12 + x, 40, 1) == a.at(x, 28, 1) && wipe.at(92 + x, 40, 1) == b.at(80 + x, 28, 1)));
    assert_eq!(folder.tool("identify f.gif").split(|byte| *byte == b'\n').count(), 3);
    folder.fail("compare clean.png noisy.png -o e.png --signed", 2, &["PNG", "negative"]);
    folder.fail("compare clean.png noisy.png -o noisy.png --overwrite", 1, &["noisy.png", "inputs"]);
}

#[test]
fn other_sizes_are_refused_and_other_colours_converted_or_refused() {
    let folder = folder();
    folder.save("small.png", &photo(Size::new(40, 30), 3));
    folder.fail("compare clean.png small.png", 1, &["small.png", "40×30", "clean.png", "150×110"]);

    let orange = [0.9355, 0.5313, 0.2020];
    folder.save("p3.png", &flat(orange, display_p3(), Depth::Sixteen));
    folder.save("adobe.png", &flat(orange, Colour::adobe_rgb(), Depth::Sixteen));
    folder.succeed("apply p3.png -o srgb.png --srgb");
    for names in ["p3.png srgb.png", "srgb.png p3.png"] {
        assert!(folder.json(&format!("compare {names}"))["max_error"].as_f64().unwrap() < 1e-4);
        assert!(
            finish(&mut folder.command(&format!("compare {names}")))
                .messages
                .contains("p3.png: it has been converted to sRGB")
        );
    }
    folder.fail("compare p3.png adobe.png", 1, &["Display P3", "Adobe RGB", "--srgb"]);
}
