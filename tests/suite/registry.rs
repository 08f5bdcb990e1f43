//! What must hold for every filter. A new one is covered as soon as it is registered.

use std::cell::Cell;

use lightbench::compute::Backend;
use lightbench::filters::interpolation::INTERPOLATION;
use lightbench::filters::{FILTERS, Filter, Kind, Scale, StageKind, Step, Value, mask};
use lightbench::pixels::{Depth, Picture, Region, Size};
use lightbench::recipe::Library;
use lightbench::render::{Engine, Form, Pass, Request};

use crate::oracle::Image;
use crate::scenes::{photo, relit};
use crate::support::*;

/// The filter with each number at either end of its range, and with each choice.
fn extremes(filter: &'static Filter) -> Vec<Step> {
    let with = |param, value| {
        let mut step = Step::new(filter);
        step.settings.set(param, value);
        step
    };
    let steps = filter.about.params.iter().flat_map(|param| match param.kind {
        Kind::Number(range) | Kind::Automatic(range) => {
            vec![with(param, Value::Number(range.min)), with(param, Value::Number(range.max))]
        }
        Kind::Bound { usual } => vec![with(param, Value::Number(usual))],
        Kind::Choice { options } => options.iter().map(|option| with(param, Value::Choice(option))).collect(),
        Kind::File { .. } | Kind::Numbers { .. } => Vec::new(),
    });
    steps.collect()
}

/// A spec with which the filter plainly does something.
pub fn busy(name: &str) -> &str {
    match name {
        "crop" => "crop:turn=180",
        "tone" => "tone:exposure=0.5,contrast=0.3",
        "highlights_shadows" => "highlights_shadows:highlights=-0.5,shadows=0.5",
        "curve" => "curve:points=0;0;0.3;0.2;1;1",
        "colour" => "colour:temperature=-0.2,saturation=-0.3",
        "dehaze" => "dehaze:strength=0.7",
        _ => name,
    }
}

fn request_for(picture: &Picture, step: Step) -> Request {
    let mut request = still(picture, "");
    request.recipe.steps.push(step);
    request
}

#[test]
fn tiles_match_the_whole() {
    let stacks = [
        "guided:guide=guide,radius=3 corners bilateral:patch=5,guide=guide statistics:radius=4",
        "sharpen:mask=radial,mask_feather=5 crop:turn=90,box=0.1;0;1;0.9 corners",
    ];
    compare_tiles(Size::new(413, 307), 3 << 19, &stacks, |filter| filter.survey.is_none());
}

/// An overview is never tiled, so these need a larger picture to be the larger part.
#[test]
fn tiles_match_the_whole_for_filters_with_an_overview() {
    let stacks = ["tone:exposure=1 dehaze:strength=0.9,radius=9,mask=brush,mask_strokes=0.5;0.5;0.3;1"];
    compare_tiles(Size::new(1301, 703), 12 << 20, &stacks, |filter| filter.survey.is_some());
}

fn compare_tiles(size: Size, limit: usize, stacks: &[&str], is_wanted: fn(&Filter) -> bool) {
    let picture = photo(size, 3);
    let mut requests: Vec<_> = stacks.iter().map(|specs| still(&picture, specs)).collect();
    for about in FILTERS.iter().filter(|filter| is_wanted(filter)).map(|filter| &filter.about) {
        requests.push(still(&picture, busy(about.name)));
        requests.extend(about.stages.iter().map(|stage| with_stage(still(&picture, busy(about.name)), stage.name)));
    }
    for (mut whole, mut tiled) in engines().into_iter().zip(engines_within(Some(limit))) {
        [&whole, &tiled].into_iter().for_each(|engine| provide(engine, "guide", &relit(size, 3)));
        for request in &requests {
            let (case, tiles) = (&request.recipe.steps, Cell::new(0));
            let count = |_| tiles.set(tiles.get() + 1);
            if request.stage.is_some_and(|stage| stage.kind == StageKind::Integral) {
                assert!(
                    tiled.integral(request, &count).unwrap() == whole.integral(request, &|_| ()).unwrap(),
                    "{case:?}"
                );
            } else {
                let (actual, found) = tiled.picture(request, Form::Values, Depth::Float, &count).unwrap();
                let (expected, all) = whole.picture(request, Form::Values, Depth::Float, &|_| ()).unwrap();
                assert_within(&tiled, Image::of(&actual).largest_error(&Image::of(&expected)), 2e-5, case);
                let (found, all) = (found.points.concat(), all.points.concat());
                assert_eq!(found.len(), all.len());
                assert!(found.iter().all(|a| all.iter().any(|b| (a.x - b.x).hypot(a.y - b.y) < 0.02)), "{case:?}");
            }
            assert!(tiles.get() > 1, "the limit must force tiles: {case:?}");
        }
    }
}

#[test]
fn the_back_ends_agree_at_the_ends_of_every_range() {
    let (picture, [mut cpu, mut opencl]) = (photo(Size::new(45, 31), 3), engines());
    for step in FILTERS.iter().flat_map(|filter| extremes(filter)) {
        let request = request_for(&picture, step);
        let error = render(&mut opencl, &request).largest_error(&render(&mut cpu, &request));
        assert_within(&opencl, error, 1e-3, &request.recipe.steps);
    }
}

#[test]
fn filters_leave_alpha_alone_and_stack_in_any_order() {
    let (opaque, mut engines) = (photo(Size::new(33, 21), 3), engines());
    let mut picture =
        lightbench::media::with_layout(&opaque, lightbench::pixels::Layout { colours: 3, alpha: true }).into_owned();
    (0..21).for_each(|y| picture.set_value(y, y, 3, y as f32 / 20.0));
    for (first, second) in
        FILTERS.iter().flat_map(|first| FILTERS.iter().map(move |second| (first.about.name, second.about.name)))
    {
        for engine in &mut engines {
            let result = render(engine, &still(&picture, &format!("{first} {second}")));
            assert!(result.values.iter().all(|value| value.is_finite()));
            assert!(
                (0..21).all(|y| result.at(y, y, result.channels - 1) == f64::from(picture.value(y, y, 3))),
                "{first} {second}"
            );
        }
    }
}

#[test]
fn no_slider_compiles_or_allocates() {
    let picture = photo(Size::new(1100, 24), 3);
    // Straightening changes the result's size.
    let filters = FILTERS.iter().filter(|filter| !Step::new(filter).is_crop());
    for (filter, mut engine) in filters.flat_map(|filter| engines().map(|engine| (filter, engine))) {
        let mut request = request_for(&picture, Step::new(filter));
        engine.run(&request, Pass::Whole).unwrap();
        if filter.survey.is_some() {
            // A survey runs while the last result is still held, so the pool is full only after one change.
            engine
                .run(
                    &Request { recipe: still(&picture, busy(filter.about.name)).recipe, ..request.clone() },
                    Pass::Whole,
                )
                .unwrap();
        }
        if engine.backend().is_cpu() && filter.about.name == "guided" {
            // Only at large radii does the CPU keep the coefficients in planes.
            engine.run(&still(&picture, "guided:radius=300"), Pass::Whole).unwrap();
        }
        let set_ups = engine.backend().set_ups();
        let is_slid = |step: &Step| {
            step.settings
                .iter()
                .all(|(param, value)| matches!(param.kind, Kind::Number(_)) || *value == param.default_value())
        };
        for step in extremes(filter).into_iter().filter(is_slid) {
            request.recipe.steps[0] = step;
            engine.run(&request, Pass::Whole).unwrap();
            assert_eq!(engine.backend().set_ups(), set_ups, "{:?}", request.recipe.steps);
        }
    }
}

#[test]
fn a_draft_at_full_size_is_exact_where_it_is_seen() {
    let (picture, seen) = (photo(Size::new(300, 260), 3), Region::new(120..170, 100..140));
    for (filter, mut engine) in FILTERS.iter().flat_map(|filter| engines().map(|engine| (filter, engine))) {
        let request = still(&picture, busy(filter.about.name));
        let (exact, draft) =
            (render(&mut engine, &request), engine.run(&request, Pass::Draft(seen, Scale::FULL)).unwrap());
        let (image, inner) = (
            Image::of(&lightbench::ops::samples::to_picture(engine.backend(), &draft.frame).unwrap()),
            seen.within(draft.region),
        );
        assert!(image.size.area() < picture.size.area());
        let crop = |image: &Image, part: Region| {
            Image::from_fn(part.size, image.channels, |x, y, c| image.at(part.x + x, part.y + y, c))
        };
        assert_within(&engine, crop(&image, inner).largest_error(&crop(&exact, seen)), 2e-5, filter.about.name);
    }
}

#[test]
fn nothing_stale_is_reused_after_a_change() {
    let picture = photo(Size::new(60, 40), 3);
    let [mut used, _] = engines();
    for filter in FILTERS {
        let mut request = still(&picture, &format!("tone {}", busy(filter.about.name)));
        render(&mut used, &request);
        let changes =
            extremes(filter).into_iter().map(|step| (1, step)).chain([(0, "tone:exposure=1".parse().unwrap())]);
        for (index, step) in changes {
            request.recipe.steps[index] = step;
            let mut fresh = Engine::new(Backend::cpu(None).unwrap(), Library::default());
            assert!(render(&mut used, &request) == render(&mut fresh, &request), "{}", request.recipe.steps[index]);
        }
    }
}

#[test]
fn the_manual_has_every_parameter_as_declared() {
    let manual = [
        include_str!("../../docs/filters.md"),
        include_str!("../../docs/editing.md"),
        include_str!("../../docs/interpolation.md"),
    ]
    .concat();
    let params = FILTERS.iter().map(|filter| &filter.about).chain([&INTERPOLATION]).flat_map(|about| about.params);
    let rows = params.chain(mask::PARAMS).map(|param| {
        format!("| `{}` | {} | {} | {} |", param.name, param.accepts(), param.default_value().brief(), param.help)
    });
    let missing: Vec<_> = rows.filter(|row| !manual.contains(row)).collect();
    assert!(missing.is_empty(), "the manual lacks these rows:\n{}", missing.join("\n"));
}
