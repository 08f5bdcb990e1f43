//! What reaches the screen: caching, drafts, the worker and the view.

use std::sync::mpsc;
use std::time::Duration;

use lightbench::filters::Scale;
use lightbench::ops::samples::{to_picture, unpack};
use lightbench::ops::view::View;
use lightbench::pixels::{Picture, Size};
use lightbench::render::{Outcome, Pass, Sight, Worker};

use crate::oracle::Image;
use crate::scenes::photo;
use crate::support::*;

#[test]
fn a_slider_reruns_only_its_filter_and_those_after_it() {
    let mut request = still(&photo(Size::new(80, 60), 3), "guided bilateral statistics");
    for mut engine in engines() {
        let [before, after] = ["5", "7"].map(|patch| {
            request.recipe.steps[1].settings.parse("patch", patch).unwrap();
            engine.run(&request, Pass::Whole).unwrap()
        });
        let is_rerun = [0, 1, 2].map(|step| before.timings.steps[step].wall != after.timings.steps[step].wall);
        assert_eq!(is_rerun, [false, true, true]);
        assert_eq!(Image::of(&to_picture(engine.backend(), &after.frame).unwrap()), render(&mut engine, &request));
    }
}

#[test]
fn a_reduced_draft_looks_like_the_reduced_result() {
    let (picture, scale) = (photo(Size::new(321, 200), 3), Scale { reduction: 2 });
    let (request, whole) = (still(&picture, "statistics:radius=20"), picture.size.reduced(2).whole());
    for mut engine in engines() {
        let exact = render(&mut engine, &request);
        let draft = engine.run(&request, Pass::Draft(whole, scale)).unwrap();
        let expected =
            Image::from_fn(whole.size, 1, |x, y, c| exact.bilinear(2.0 * x as f64 + 0.5, 2.0 * y as f64 + 0.5, c));
        assert_within(
            &engine,
            Image::of(&to_picture(engine.backend(), &draft.frame).unwrap()).mean_error(&expected),
            3e-3,
            (),
        );
    }
}

#[test]
fn the_view_averages_when_zoomed_out_and_is_crisp_when_zoomed_in() {
    let board = Picture::from_fn(Size::new(40, 30), 1, |x, y, _| ((x + y) % 2) as f32);
    for engine in engines() {
        let (on, mut screen) = (engine.backend(), Vec::new());
        let frame = unpack(on, &board, board.size.whole(), 1).unwrap();
        let mut first_row = |origin, step| -> Vec<f32> {
            View { origin, step, size: Size::new(6, 3) }.to_host(on, &frame, &mut screen).unwrap();
            assert!(screen.chunks(4).all(|pixel| pixel[0] == pixel[2] && pixel[3].to_f32() == 1.0));
            screen.iter().step_by(4).take(6).map(|value| value.to_f32()).collect()
        };
        assert_eq!(first_row([0.0, 0.0], 2.0), [0.5; 6]);
        assert_eq!(first_row([21.0, 4.0], 1.0), [1.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
        assert_eq!(first_row([38.0, 0.0], 0.25), [0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
    }
}

#[test]
fn a_picture_too_large_for_the_device_is_previewed_in_tiles() {
    let request = still(&photo(Size::new(400, 300), 3), "guided");
    let host = lightbench::compute::Backend::cpu(None).unwrap();
    for mut engine in engines_within(Some(2 << 20)) {
        let preview = engine.preview(&request, Pass::Whole, Vec::new()).unwrap();
        assert_eq!(Image::of(&to_picture(&host, preview.result.frame()).unwrap()), render(&mut engine, &request));
    }
}

#[test]
fn the_worker_drafts_a_large_picture_and_ends_on_the_newest_request() {
    let picture = photo(Size::new(2000, 1100), 1);
    let ([cpu, _], (sender, outcomes)) = (engines(), mpsc::channel());
    let mut worker = Worker::spawn(cpu, move |outcome| drop(sender.send(outcome)));
    let (mut request, sight) = (still(&picture, "guided"), Sight { region: picture.size.whole(), step: 4.0 });
    for radius in 1..=20 {
        request.recipe.steps[0].settings.parse("radius", &radius.to_string()).unwrap();
        worker.submit(radius, request.clone(), sight);
    }
    let next = || -> Outcome { outcomes.recv_timeout(Duration::from_secs(120)).unwrap() };
    assert_eq!(next().preview.unwrap().draft_of, Some(picture.size.whole()));
    let last =
        std::iter::repeat_with(next).find(|outcome| outcome.is_final && outcome.ticket == 20).unwrap().preview.unwrap();
    let [mut cpu, _] = engines();
    let error =
        Image::of(&to_picture(cpu.backend(), last.result.frame()).unwrap()).largest_error(&render(&mut cpu, &request));
    assert_within(&cpu, error, 1e-6, last.draft_of);
}

#[test]
fn the_cpu_and_its_tiled_previews_share_half_of_the_machine_s_memory() {
    let on = lightbench::compute::Backend::cpu(None).unwrap();
    let report = std::fs::read_to_string("/proc/meminfo").unwrap();
    let total = report.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() << 10;
    // Nothing is written to them, so they take no real memory.
    let held = Vec::from_iter((0..40).map_while(|_| on.buffer::<u8>(total / 64).ok()));
    assert!((1..=32).contains(&held.len()), "{}", held.len());
    assert!(on.host().unwrap().buffer::<u8>(total / 64).is_err());
}
