//! Flow, and the frames made from it.

use lightbench::pixels::{Layout, Picture, Samples, Size};
use lightbench::render::Pass;

use crate::oracle::{self, Image};
use crate::scenes::{Moving, photo, relit, texture};
use crate::support::*;

const SCENE: Moving =
    Moving { size: Size::new(241, 163), background: [3.3, -1.6], disc: [-9.0, 5.5], disc_radius: 36.0 };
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

#[test]
fn classic_on_its_own_flow_is_far_better_than_a_fade() {
    let ([first, second], truth) = ([0.0, 1.0].map(|time| SCENE.frame(time)), Image::of(&SCENE.frame(0.5)));
    let fade = Image::from_fn(SCENE.size, 3, |x, y, c| f64::from(first.value(x, y, c) + second.value(x, y, c)) / 2.0);
    for mut engine in engines() {
        let error = render(&mut engine, &pair(&first, &second, &[("method", "classic")])).mean_error(&truth);
        assert_within(&engine, error, fade.mean_error(&truth) / 3.0, ());
    }
}

#[test]
fn identical_frames_of_any_size_give_that_frame() {
    for mut engine in engines() {
        for frame in [Size::new(1, 1), Size::new(1, 90), Size::new(90, 1), Size::new(67, 45)].map(|size| photo(size, 3))
        {
            let error =
                render(&mut engine, &pair(&frame, &frame, &[("method", "classic")])).largest_error(&Image::of(&frame));
            assert_within(&engine, error, 1e-5, frame.size);
        }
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
    let request = pair(&scene.frame(0.0), &scene.frame(1.0), &[("method", "classic")]);
    for (mut whole, mut tiled) in engines().into_iter().zip(engines_within(Some(11 << 20))) {
        let error = render(&mut tiled, &request).largest_error(&render(&mut whole, &request));
        assert!(tiled.run(&request, Pass::Whole).is_err(), "the limit must force tiles");
        assert_within(&tiled, error, 1e-4, ());
    }
}
