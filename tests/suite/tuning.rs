//! Sweeps and the search for the best settings.

use std::sync::Mutex;

use lightbench::filters::FILTERS;
use lightbench::pixels::{Depth, Picture, Region, Size};
use lightbench::recipe::{Asset, Recipe};
use lightbench::render::{Form, Request};
use lightbench::tuning::{Fit, Knob, Metric, Rig, Span, Sweep, Window};

use crate::oracle::Image;
use crate::scenes::{Moving, at_depth, noisy, photo};
use crate::support::{Folder, assert_within, engines, render, still};

const SIZE: Size = Size::new(160, 120);

fn folder() -> Folder {
    let folder = Folder::new();
    folder.save("clean.png", &photo(SIZE, 3));
    folder.save("noisy.png", &noisy(SIZE, 0.06));
    folder
}

fn spans(request: &Request, texts: &str) -> Vec<Span> {
    texts.split(' ').map(|text| Span::parse(text, &request.recipe, false).unwrap()).collect()
}

/// The best score and the number of runs.
fn search(rig: &mut Rig, request: Request, reference: &Picture, spans: Vec<Span>, metric: Metric) -> (f64, usize) {
    let (fit, mut runs) =
        (Fit { request, reference: Asset::new("reference", reference.clone()), spans, metric }, Vec::new());
    fit.search(rig, &mut |run| runs.push(run)).unwrap();
    (metric.score(fit.best(&runs).unwrap().errors).unwrap(), runs.len())
}

#[test]
fn every_knob_of_every_filter_sweeps_to_tiles_that_are_the_full_result() {
    let [cpu, _] = engines();
    let (mut rig, mut plain) = (Rig::new(cpu.sibling().unwrap()).unwrap(), cpu);
    for filter in FILTERS {
        let request = still(&photo(Size::new(90, 70), 3), filter.about.name);
        for knob in Knob::all(&request.recipe, false) {
            let window = Window::fitting(Region::new(30..70, 20..50), request.size());
            let sweep =
                Sweep { request: request.clone(), spans: vec![Span::whole(knob)], steps: 3, window, reference: None };
            let tiles = Mutex::new(Vec::new());
            sweep.run(&mut rig, &|index, tile| tiles.lock().unwrap().push((index, tile.unwrap()))).unwrap();
            assert!(sweep.settings().len() > 1 && tiles.lock().unwrap().len() == sweep.settings().len());
            for (index, tile) in tiles.into_inner().unwrap().into_iter().filter(|(_, tile)| tile.window.step == 1.0) {
                let (whole, part) =
                    (render(&mut plain, &sweep.request_for(&sweep.settings()[index])), tile.window.region);
                let expected = Image::from_fn(part.size, 4, |x, y, c| {
                    if c == 3 { 1.0 } else { whole.at(part.x + x, part.y + y, c % whole.channels).clamp(0.0, 1.0) }
                });
                assert_within(&plain, Image::of(&tile.picture).largest_error(&expected), 0.7 / 255.0, knob.param.name);
            }
        }
    }
}

#[test]
fn sweep_writes_a_sheet_and_prints_the_scores_that_compare_gives() {
    let folder = folder();
    let sweep =
        "sweep noisy.png --filter guided --vary radius=1..16 --vary eps=1e-3..0.1 --steps 3 --reference clean.png";
    let table = folder.succeed(&format!("{sweep} -o sheet.png --device opencl --cpu-times"));
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(rows[0], ["radius", "eps", "ms", "cpu_ms", "psnr", "ssim", "mae", "max_error"]);
    assert_eq!(
        Vec::from_iter(rows[1..].iter().map(|row| row[..2].join(" "))).join(", "),
        "1 0.001, 4 0.001, 16 0.001, 1 0.01, 4 0.01, 16 0.01, 1 0.1, 4 0.1, 16 0.1"
    );
    assert!(folder.open("sheet.png").size.whole().covers(Size::new(3 * SIZE.width, 3 * SIZE.height).whole()));

    folder.succeed("apply noisy.png -o middle.png --depth 16 --filter guided:radius=4,eps=0.01");
    let psnr = folder.json("compare clean.png middle.png")["psnr"].as_f64().unwrap();
    assert!((rows[5][4].parse::<f64>().unwrap() - psnr).abs() < 1e-3);
    // Too little memory for a whole picture changes nothing.
    assert!(
        (folder.json(&format!("{sweep} -o table.json --memory 1 --device opencl"))[4]["psnr"].as_f64().unwrap() - psnr)
            .abs()
            < 1e-3
    );
    assert!(folder.read("table.json").starts_with(b"["));
}

#[test]
fn mistakes_in_a_sweep_or_a_tune_are_named() {
    let folder = folder();
    folder.save("small.png", &photo(Size::new(40, 30), 3));
    for (options, code, words) in [
        ("--vary radious=1..4", 2, &["radious", "did you mean \"radius\""][..]),
        ("--vary radius=0..4", 2, &["radius", "1 to 512"]),
        ("--vary radius=4", 2, &["radius=A..B"]),
        ("--vary detail=0...5", 2, &["detail=A..B"]),
        ("--vary eps --vary guided.eps", 2, &["twice"]),
        ("--vary radius --filter dehaze", 2, &["guided.radius or dehaze.radius"]),
        ("--vary radius --filter guided", 2, &["1.radius or 2.radius"]),
        ("--vary eps --reference small.png", 1, &["small.png", "40×30"]),
    ] {
        folder.fail(&format!("sweep noisy.png -o sheet.png --filter guided {options}"), code, words);
        let reference = if options.contains("--reference") { "" } else { "--reference clean.png" };
        folder.fail(&format!("tune noisy.png -o best.toml --filter guided {options} {reference}"), code, words);
    }
    folder.fail("sweep noisy.png -o sheet.png --filter guided --vary eps --region 100x100+100+0", 2, &["160×120"]);
    folder.fail("tune noisy.png --reference clean.png -o clean.png --overwrite --filter guided", 2, &[".toml"]);
    folder.fail(
        "tune noisy.png --reference clean.png -o a.toml -f guided -f crop:flip=horizontal",
        1,
        &["clean.png", "flips"],
    );
    folder.fail("tune noisy.png --reference clean.png -o a.toml -f crop --vary angle", 2, &["crop cannot be tuned"]);
}

#[test]
fn hidden_settings_of_guided_and_bilateral_are_found_again() {
    let [engine, _] = engines();
    let (mut rig, picture) = (Rig::new(engine).unwrap(), photo(SIZE, 3));
    for spec in [
        "guided:radius=3,eps=0.0021",
        "guided:radius=23,eps=0.07",
        "guided:radius=1,eps=0.4",
        "guided:radius=11,eps=2e-4",
        "guided:radius=6,eps=0.03,detail=2.5",
        "guided:radius=40,eps=0.005,guide_weight=0.3",
        "bilateral:patch=5,range_sigma=0.3",
        "bilateral:patch=27,range_sigma=0.04",
        "bilateral:patch=9,range_sigma=0.09,spatial_sigma=2.5",
        "bilateral:patch=21,range_sigma=0.2,spatial_sigma=6",
    ] {
        let reference = rig.results.picture(&still(&picture, spec), Form::Values, Depth::Eight, &|_| ()).unwrap().0;
        let request = still(&picture, spec.split(':').next().unwrap());
        let spans = Knob::usual(&request.recipe, false).into_iter().map(Span::whole).collect();
        let (psnr, runs) = search(&mut rig, request, &reference, spans, Metric::Psnr);
        assert!(psnr >= 50.0, "{spec}: {psnr} dB after {runs} runs");
    }
}

#[test]
fn a_denoise_matches_a_dense_grid_in_a_tenth_of_the_runs() {
    let [engine, _] = engines();
    let (mut rig, clean) = (Rig::new(engine).unwrap(), photo(SIZE, 3));
    for (filter, varied, steps) in [("guided", "radius eps", 30), ("bilateral", "patch=3..41 range_sigma", 45)] {
        let request = still(&noisy(SIZE, 0.08), filter);
        let (window, reference) =
            (Window::fitting(SIZE.whole(), Size::new(1, 1)), Some(Asset::new("clean", clean.clone())));
        let (sweep, all) =
            (Sweep { spans: spans(&request, varied), request, steps, window, reference }, Mutex::new(Vec::new()));
        sweep.run(&mut rig, &|_, tile| all.lock().unwrap().push(tile.unwrap().errors.unwrap())).unwrap();
        for (metric, slack) in [(Metric::Psnr, 0.01), (Metric::Ssim, 2e-4)] {
            let of_grid = all.lock().unwrap().iter().filter_map(|errors| metric.score(*errors)).fold(0.0, f64::max);
            let (found, runs) = search(&mut rig, sweep.request.clone(), &clean, sweep.spans.clone(), metric);
            assert!(
                found >= of_grid - slack && 10 * runs <= sweep.settings().len(),
                "{filter}: {found} in {runs}, not {of_grid}"
            );
        }
    }
}

#[test]
fn tune_writes_a_recipe_with_choices_and_theta() {
    let folder = folder();
    folder.succeed("apply clean.png -o made.png --filter bilateral:patch=7,range_sigma=0.1,edges=luma");
    let found = folder.json(
        "tune clean.png --reference made.png -o a.toml --filter bilateral --vary patch --vary range_sigma --vary edges",
    );
    assert_eq!((&found["values"]["patch"], &found["values"]["edges"]), (&7.into(), &"luma".into()));
    folder.succeed("apply clean.png -o again.png --recipe a.toml");
    assert!(folder.json("compare made.png again.png")["max_error"].as_f64().unwrap() < 1.5 / 255.0);

    let scene = Moving { size: SIZE, background: [5.0, 1.0], disc: [-6.0, 3.0], disc_radius: 25.0 };
    for (name, time) in [("first.png", 0.0), ("second.png", 1.0), ("between.png", 0.3)] {
        folder.save(name, &at_depth(&scene.frame(time), photo(SIZE, 3).layout, Depth::Eight));
    }
    folder.succeed("tune first.png second.png --reference between.png -o b.toml --metric ssim");
    let recipe = Recipe::read(&folder.path("b.toml")).unwrap();
    assert!((Knob::named("theta", &recipe, true).unwrap().get(&recipe).unwrap() - 0.3).abs() < 0.02);
    assert_eq!(
        folder.succeed("sweep first.png second.png --vary theta --vary method -o c.png").lines().count(),
        1 + 5 * 3
    );
}
