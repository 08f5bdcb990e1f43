//! The benchmark suite: every operation, in the cases that its peers are measured in.

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::bench::{Bench, Report, measure, resized};
use crate::filters::interpolation::{BACKWARD_FLOW, FLOW, METHOD};
use crate::filters::{FileKind, Value};
use crate::pixels::{Depth, LUMA_WEIGHTS, Layout, Picture, Size};
use crate::recipe::{Asset, Recipe, Source};
use crate::render::{Engine, Request, cut_at_stage};

const PHOTO: Size = Size::new(6000, 4000);
const VIDEO: Size = Size::new(1920, 1080);

#[derive(Clone, Copy)]
enum Input {
    Colour,
    Grey,
    /// With this method.
    Pair(&'static str),
    GreyPairWithFlow,
}

/// A name, the input, a filter (whose guides are made here) and a stage.
const CASES: &[(&str, Input, &str, &str)] = &[
    ("guided, one plane, colour guide, radius 8", Input::Grey, "guided:guide=colour", ""),
    ("guided, one plane, colour guide, radius 64", Input::Grey, "guided:guide=colour,radius=64", ""),
    ("guided, RGB, radius 8", Input::Colour, "guided", ""),
    ("guided, RGB, radius 64", Input::Colour, "guided:radius=64", ""),
    ("guided, RGB, radius 512", Input::Colour, "guided:radius=512", ""),
    ("bilateral 15, one plane, grey guide", Input::Grey, "bilateral:guide=grey", ""),
    ("bilateral 15, RGB", Input::Colour, "bilateral", ""),
    ("corner response, grey", Input::Grey, "corners", "response"),
    ("corners, RGB", Input::Colour, "corners", ""),
    ("integral and squares, grey", Input::Grey, "statistics", "integral"),
    ("Sauvola threshold, grey", Input::Grey, "threshold", ""),
    ("dehaze", Input::Colour, "dehaze", ""),
    ("classic frame, one plane, flow given", Input::GreyPairWithFlow, "", ""),
    ("flow at half size, one way", Input::Pair("fast"), "", "flow"),
    ("flow both ways and one fast RGB frame", Input::Pair("fast"), "", ""),
    ("flow both ways and one best RGB frame", Input::Pair("best"), "", ""),
];

#[derive(Serialize)]
struct Row {
    name: &'static str,
    #[serde(flatten)]
    report: Report,
}

pub fn run(engine: &mut Engine, photo: &Asset, bandwidth: f64, arguments: &Bench) -> Result<()> {
    let rgb = Asset::new("colour", crate::media::with_layout(photo.picture(), Layout::opaque(3)).into_owned());
    let colour = resized(&rgb, arguments.size.unwrap_or(PHOTO));
    let grey = luma_of("grey", &colour);
    let first = resized(&rgb, arguments.size.unwrap_or(VIDEO));
    let second = moved(&first);
    engine.library().insert(FileKind::Picture, colour.clone());
    engine.library().insert(FileKind::Picture, luma_of("grey", &colour));

    let mut output = std::io::stdout().lock();
    if !arguments.json {
        writeln!(
            output,
            "{}\n{:<46}{:>11}{:>12}{:>12}",
            engine.backend().name(),
            "work",
            "size",
            "median ms",
            "kernels ms"
        )?;
    }
    let mut rows = Vec::new();
    for &(name, input, spec, stage) in CASES {
        let mut recipe = Recipe::default();
        recipe.steps.extend((!spec.is_empty()).then(|| spec.parse()).transpose()?);
        let source = match input {
            Input::Colour => Source::Still(colour.clone()),
            Input::Grey => Source::Still(grey.clone()),
            Input::Pair(method) => {
                recipe.interpolation.set(&METHOD, Value::Choice(method));
                Source::pair(first.clone(), second.clone())?
            }
            Input::GreyPairWithFlow => {
                recipe.interpolation.set(&METHOD, Value::Choice("classic"));
                for (param, sign) in [(&FLOW, -1.0), (&BACKWARD_FLOW, 1.0)] {
                    let size = first.size;
                    let flow = Picture::from_fn(size, 2, |x, y, axis| sign * motion(size, x, y)[axis]);
                    engine.library().insert(FileKind::Flow, Asset::new(param.name, flow));
                    recipe.interpolation.set(param, Value::File(param.name.into()));
                }
                Source::pair(luma_of("first", &first), luma_of("second", &second))?
            }
        };
        let stage = (!stage.is_empty()).then(|| cut_at_stage(&mut recipe, source.is_pair(), stage));
        let (stage, size) = (stage.transpose().map_err(anyhow::Error::msg)?, source.size().to_string());
        let report = measure(engine, &Request { source, recipe, stage }, bandwidth, arguments.runs)?;
        if !arguments.json {
            writeln!(output, "{name:<46}{size:>11}{:>12.3}{:>12.3}", report.median_ms, report.kernel_ms)?;
            if let Some(time) = report.further_theta_ms.filter(|_| stage.is_none()) {
                writeln!(output, "{:<46}{size:>11}{time:>12.3}", "  a further theta")?;
            }
        }
        rows.push(Row { name, report });
    }
    if arguments.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&rows)?)?;
    }
    Ok(())
}

fn luma_of(name: &str, colour: &Asset) -> Arc<Asset> {
    let picture = colour.picture();
    let luma =
        |x, y, _| (0..3).map(|channel| LUMA_WEIGHTS[channel] * picture.value(x, y, channel)).sum::<f32>().min(1.0);
    Asset::new(name, Picture::from_fn(picture.size, 1, luma))
}

/// A pan with a slow swirl, of up to about a hundredth of the width.
fn motion(size: Size, x: usize, y: usize) -> [f32; 2] {
    let wave = |at: usize| (at as f32 * 9.0 / size.width as f32).sin();
    [1.0 + wave(y), wave(x)].map(|share| share * size.width as f32 / 200.0)
}

fn moved(frame: &Asset) -> Arc<Asset> {
    let Asset { size, layout, .. } = *frame;
    let mut moved = Picture::blank(size, layout, Depth::Eight);
    for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
        let [across, down] = motion(size, x, y);
        let from = |at: usize, by: f32, length: usize| ((at as f32 + by).round() as usize).min(length - 1);
        for channel in 0..layout.channels() {
            moved.set_value(
                x,
                y,
                channel,
                frame.picture().value(from(x, across, size.width), from(y, down, size.height), channel),
            );
        }
    }
    Asset::new("moved", moved)
}
