//! Flow, and the frames made from it.

use lightbench::pixels::{Layout, Picture, Samples, Size};
use lightbench::render::{Engine, Pass};

use crate::oracle::{self, Image};
use crate::scenes::{Moving, noise, photo, relit, texture};
use crate::support::*;

const SCENE: Moving =
    Moving { size: Size::new(241, 163), background: [3.3, -1.6], disc: [-9.0, 5.5], disc_radius: 36.0 };
const METHODS: [&str; 3] = ["best", "fast", "classic"];
const GIVEN: [(&str, &str); 3] = [("method", "classic"), ("flow", "forward"), ("backward_flow", "backward")];

#[test]
fn classic_matches_the_oracle_with_given_flows() {
    let mut engines = engines();
    for (size, reach) in [
        (Size::new(1, 1), 1f32),
        (Size::new(1, 40), 3.0),
        (Size::new(40, 1), 3.0),
        (Size::new(157, 95), 30.0),
        (Size::new(700, 9), 900.0),
    ] {
        let flow = |seed: usize| {
            Picture::from_fn(size, 2, move |x, y, axis| match (x * 7 + y) % 61 {
                13 => 1e9,
                _ => {
                    (texture(x as f32 / 3.0, y as f32 / 3.0, seed + axis) - 0.3)
                        * if axis == 0 { reach } else { reach.min(size.height as f32) }
                }
            })
        };
        let (frames, flows) = ([photo(size, 3), relit(size, 3)], [flow(0), flow(2)]);
        let (frame_images, flow_images) = (frames.each_ref().map(Image::of), flows.each_ref().map(Image::of));
        for theta in ["0", "0.3", "1"] {
            let expected = oracle::classic(frame_images.each_ref(), flow_images.each_ref(), theta.parse().unwrap());
            let request = pair(&frames[0], &frames[1], &[&GIVEN[..], &[("theta", theta)]].concat());
            for engine in &mut engines {
                provide(engine, "forward", &flows[0]);
                provide(engine, "backward", &flows[1]);
                let errors = render(engine, &request).errors(&expected);
                let wrong = errors.iter().filter(|error| **error > 1e-3).count() as f64 / errors.len() as f64;
                assert_within(engine, wrong, 1e-3, (size, theta));
            }
        }
    }
}

#[test]
fn flow_finds_known_motion_both_ways() {
    for mut engine in engines() {
        for (from, stage) in ["flow", "backward_flow"].into_iter().enumerate() {
            let request = with_stage(pair(&SCENE.frame(0.0), &SCENE.frame(1.0), &[("method", "classic")]), stage);
            let mut errors = render(&mut engine, &request).errors(&Image::of(&SCENE.flow(from)));
            errors.sort_by(f64::total_cmp);
            assert_within(&engine, errors[errors.len() / 2], 0.1, (stage, "median"));
            assert_within(&engine, errors[errors.len() * 85 / 100], 0.5, (stage, "85th percentile"));
        }
    }
}

fn fade(first: &Picture, second: &Picture, theta: f32) -> Image {
    Image::from_fn(first.size, 3, |x, y, c| {
        ((1.0 - theta) * first.value(x, y, c) + theta * second.value(x, y, c)).into()
    })
}

/// The mean error of a method on a scene, in levels of 255.
fn error_of(engine: &mut Engine, scene: Moving, method: &str, theta: f32) -> f64 {
    let request = pair(&scene.frame(0.0), &scene.frame(1.0), &[("method", method), ("theta", &theta.to_string())]);
    255.0 * render(engine, &request).mean_error(&Image::of(&scene.frame(theta)))
}

#[test]
fn each_method_holds_its_quality_with_occlusion_large_motion_and_small_things() {
    let pan = Moving { background: [24.0, -3.0], disc: [18.0, 9.0], ..SCENE };
    let ball = Moving { background: [0.0; 2], disc: [20.0, 6.0], disc_radius: 12.0, ..SCENE };
    for mut engine in engines() {
        for (scene, limit) in [(SCENE, 0.62), (pan, 0.9), (ball, 0.26)] {
            for theta in [0.25, 0.5, 0.9] {
                let faded = 255.0
                    * fade(&scene.frame(0.0), &scene.frame(1.0), theta).mean_error(&Image::of(&scene.frame(theta)));
                let [classic, fast, best] =
                    ["classic", "fast", "best"].map(|method| error_of(&mut engine, scene, method, theta));
                assert!(
                    classic < faded && fast < classic && best < classic,
                    "{scene:?} {theta}: {faded} {classic} {fast} {best}"
                );
                assert_within(&engine, best, limit, (scene, theta));
            }
        }
    }
}

#[test]
fn best_follows_motion_through_noise_and_a_change_of_light() {
    let shot = |time: f32, seed: usize| {
        let frame = SCENE.frame(time);
        let grain = |x: usize, y: usize, c: usize| {
            if seed == 0 { 0.0 } else { 0.04 * (noise(x as i64, y as i64, 3 * seed + c) - 0.5) }
        };
        Picture::from_fn(SCENE.size, 3, |x, y, c| frame.value(x, y, c) * (1.0 - 0.2 * time) + grain(x, y, c))
    };
    let (first, second, truth) = (shot(0.0, 1), shot(1.0, 2), Image::of(&shot(0.5, 0)));
    for mut engine in engines() {
        let error = render(&mut engine, &pair(&first, &second, &[])).mean_error(&truth);
        assert_within(&engine, error, fade(&first, &second, 0.5).mean_error(&truth) / 2.0, ());
    }
}

#[test]
fn a_thin_line_moves_evenly_and_stays_sharp() {
    let size = Size::new(160, 96);
    let frame = |time: f32| {
        let line = |x: usize| (-(x as f32 - 70.0 - 7.0 * time).powi(2) / 2.0).exp();
        Picture::from_fn(size, 1, |x, _, _| 0.2 + 0.6 * line(x))
    };
    for (mut engine, theta) in
        [0.1, 0.3, 0.5, 0.7].into_iter().flat_map(|theta| engines().map(|engine| (engine, theta)))
    {
        let made = render(&mut engine, &pair(&frame(0.0), &frame(1.0), &[("theta", &theta.to_string())]));
        assert_within(&engine, made.largest_error(&Image::of(&frame(theta))), 0.03, theta);
    }
}

#[test]
fn unrelated_pictures_fade() {
    let (first, second) = (photo(SCENE.size, 3), SCENE.frame(0.0));
    for (mut engine, method) in ["best", "fast"].into_iter().flat_map(|method| engines().map(|engine| (engine, method)))
    {
        let made = render(&mut engine, &pair(&first, &second, &[("method", method), ("theta", "0.3")]));
        assert_within(&engine, made.mean_error(&fade(&first, &second, 0.3)), 2.0 / 255.0, method);
    }
}

#[test]
fn identical_frames_of_any_size_give_that_frame() {
    for (mut engine, method) in METHODS.into_iter().flat_map(|method| engines().map(|engine| (engine, method))) {
        for frame in [Size::new(1, 1), Size::new(1, 90), Size::new(90, 1), Size::new(67, 45)].map(|size| photo(size, 3))
        {
            let error =
                render(&mut engine, &pair(&frame, &frame, &[("method", method)])).largest_error(&Image::of(&frame));
            assert_within(&engine, error, 1e-5, (method, frame.size));
        }
    }
}

#[test]
fn best_gives_the_frames_at_its_ends_and_the_same_values_on_every_run() {
    let frames = [0.0, 1.0].map(|time| SCENE.frame(time));
    for (mut engine, mut again) in engines().into_iter().zip(engines()) {
        let at = |theta| pair(&frames[0], &frames[1], &[("theta", theta)]);
        assert!(
            render(&mut engine, &at("0")) == Image::of(&frames[0])
                && render(&mut engine, &at("1")) == Image::of(&frames[1])
        );
        assert!(render(&mut engine, &at("0.4")) == render(&mut again, &at("0.4")));
        let jump = render(&mut engine, &at("0.001")).mean_error(&Image::of(&frames[0]));
        assert_within(&engine, jump, 1e-3, "next to the first frame");
    }
}

#[test]
fn best_takes_given_flows_with_unknown_vectors_and_moves_alpha_and_lamps() {
    let scene = Moving { disc: SCENE.background, ..SCENE };
    let with_alpha = |time: f32| {
        let frame = scene.frame(time);
        let sample = |x, y, c| {
            if c == 3 {
                frame.value(x, y, 0)
            } else if (x, y) == (9, 9) {
                500.0
            } else {
                frame.value(x, y, c)
            }
        };
        Picture { layout: Layout { colours: 3, alpha: true }, ..Picture::from_fn(scene.size, 4, sample) }
    };
    for (mut engine, method) in ["best", "fast"].into_iter().flat_map(|method| engines().map(|engine| (engine, method)))
    {
        for (name, mut flow) in [("forward", scene.flow(0)), ("backward", scene.flow(1))] {
            (40..60).for_each(|x| flow.set_value(x, 50, 0, 1e9));
            provide(&engine, name, &flow);
        }
        let made =
            render(&mut engine, &pair(&with_alpha(0.0), &with_alpha(1.0), &[GIVEN[1], GIVEN[2], ("method", method)]));
        assert!(made.values.iter().all(|value| *value >= 0.0), "no dark ring around the lamp");
        let mut errors = made.errors(&Image::of(&with_alpha(0.5)));
        errors.sort_by(f64::total_cmp);
        assert_within(&engine, errors[errors.len() * 98 / 100], 0.02, method);
    }
}

#[test]
fn occlusion_marks_what_the_disc_is_about_to_cover() {
    let scene = Moving { background: [0.0; 2], disc: [16.0, 0.0], ..SCENE };
    for mut engine in engines() {
        let mask = render(&mut engine, &with_stage(pair(&scene.frame(0.0), &scene.frame(1.0), &[]), "occlusion"));
        let mean_from = |left: usize| (0..200).map(|i| mask.at(left + i % 10, 71 + i / 10, 0)).sum::<f64>() / 200.0;
        let [background, disc, covered] = [20, 105, 152].map(mean_from);
        assert!(background < 0.05 && disc < 0.05 && covered > 0.6, "{background} {disc} {covered}");
    }
}

#[test]
fn alpha_moves_with_the_picture_and_frames_may_differ_in_layout() {
    let size = Size::new(8, 1);
    let grey = Picture::from_fn(size, 1, |_, _, _| 0.25);
    let samples = (0..8).flat_map(|x| [0.75, 0.25, 0.25, if x == 5 { 0.5 } else { 1.0 }]).collect();
    let colour = Picture::new(size, Layout { colours: 3, alpha: true }, Samples::Float(samples));
    for mut engine in engines() {
        provide(&engine, "forward", &Picture::from_fn(size, 2, |_, _, axis| [2.0, 0.0][axis]));
        provide(&engine, "backward", &Picture::from_fn(size, 2, |_, _, axis| [-2.0, 0.0][axis]));
        let between = render(&mut engine, &pair(&grey, &colour, &GIVEN));
        assert_eq!(between.values[3 * 4..6 * 4], [0.5, 0.25, 0.25, 1.0, 0.5, 0.25, 0.25, 0.75, 0.5, 0.25, 0.25, 1.0]);
    }
}

#[test]
fn moving_theta_does_not_find_the_flow_again() {
    let mut request = pair(&SCENE.frame(0.0), &SCENE.frame(1.0), &[]);
    for mut engine in engines() {
        let [before, after] = ["0.2", "0.7"].map(|theta| {
            request.recipe.interpolation.parse("theta", theta).unwrap();
            engine.run(&request, Pass::Whole).unwrap()
        });
        assert!(!before.frame.colour.is_same_as(&after.frame.colour));
        // A second measurement would not match to the nanosecond.
        assert_eq!(before.timings.flow.unwrap().wall, after.timings.flow.unwrap().wall);
    }
}

#[test]
fn tiles_match_the_whole() {
    let scene = Moving { size: Size::new(500, 400), ..SCENE };
    for (method, mebibytes) in METHODS.into_iter().zip([27, 13, 11]) {
        let request = pair(&scene.frame(0.0), &scene.frame(1.0), &[("method", method)]);
        for (mut whole, mut tiled) in engines().into_iter().zip(engines_within(Some(mebibytes << 20))) {
            let error = render(&mut tiled, &request).largest_error(&render(&mut whole, &request));
            assert!(tiled.run(&request, Pass::Whole).is_err(), "the limit must force tiles for {method}");
            assert_within(&tiled, error, 1e-4, method);
        }
    }
}
