//! The dark channel prior (He, Sun and Tang 2009).

use super::overview::{Overview, Survey, fitted};
use super::{
    Declaration, Filter, Job, Kind, Output, Param, Range, Scale, Settings, Shape, Stage, StageData, StageKind,
};
use crate::compute::{Backend, Planes, Result};
use crate::ops::Frame;
use crate::ops::bilateral::Bilateral;
use crate::ops::formula::{Formula, Real, luma_of};
use crate::ops::halve::halve;
use crate::ops::luma::luma;
use crate::ops::samples::to_picture;
use crate::ops::separable::{Window, separable};

pub static FILTER: Filter = Filter {
    overlap,
    survey: Some(Survey { params: &[&AIRLIGHT, &RADIUS, &REFINE], is_steadied: true, run: survey }),
    ..Filter::new(
        Declaration {
            name: "dehaze",
            label: "Dehaze",
            help: "Takes away haze and fog, the more the farther things are.",
            params: &[&STRENGTH, &AIRLIGHT, &RADIUS, &FLOOR, &REFINE],
            stages: &[DARK, TRANSMISSION],
            takes_mask: true,
        },
        run,
    )
};

const STRENGTH: Param = Param {
    name: "strength",
    label: "Strength",
    unit: "",
    help: "How much of the haze goes. By itself it takes 0.8 from a hazy picture, and little or nothing from a clear one.",
    kind: Kind::Automatic(Range::linear(0.0, 1.0, FULL_STRENGTH as f64)),
};
const AIRLIGHT: Param = Param {
    name: "airlight",
    label: "Airlight",
    unit: "",
    help: "The colour of the thickest haze. Without one, it is found in the whole picture.",
    kind: Kind::Numbers { shape: Shape::Colour },
};
const RADIUS: Param = Param {
    name: "radius",
    label: "Radius",
    unit: "px",
    help: "How far to look for something dark. By itself it is 2% of the longer side, or 3 with bilateral.",
    kind: Kind::Automatic(Range::linear(0.0, 256.0, 15.0).in_steps_of(1.0)),
};
const FLOOR: Param = Param {
    name: "floor",
    label: "Floor",
    unit: "",
    help: "The least transmission, so higher keeps skies and noise quieter.",
    kind: Kind::Number(Range::linear(0.05, 1.0, 0.3)),
};
const REFINE: Param = Param {
    name: "refine",
    label: "Refine",
    unit: "",
    help: "The filter that fits the haze to the picture's edges. Bilateral is harsher, and only suits small radii.",
    kind: Kind::Choice { options: &["guided", "bilateral"] },
};
const DARK: Stage = Stage { name: "dark", label: "Dark", kind: StageKind::Mask };
const TRANSMISSION: Stage = Stage { name: "transmission", label: "Transmission", kind: StageKind::Mask };

const FULL_STRENGTH: f32 = 0.8;
/// Shares of the longer side.
const DARK_RADIUS: f32 = 0.02;
const GUIDED_RADIUS: f32 = 0.06;
const ESTIMATE_RADIUS: f32 = 0.027;
const GUIDED_EPS: f32 = 0.03;
/// The haziest part of a picture still shows some of the scene, so the airlight is this much brighter.
const AIRLIGHT_LIFT: f32 = 1.2;
/// The lower quartile of the dark channel in a clear picture, and in a hazy one.
const CLEAR_AND_HAZY: [f32; 2] = [0.08, 0.26];
const BILATERAL_RADIUS: usize = 7;

fn is_guided(settings: &Settings) -> bool {
    settings.choice(&REFINE) == "guided"
}

/// The dark channel's radius in pixels, unless it follows the picture's size.
fn fixed_radius(settings: &Settings, scale: Scale) -> Option<usize> {
    settings
        .bound(&RADIUS)
        .or((!is_guided(settings)).then_some(3.0))
        .map(|radius| scale.length(radius).round() as usize)
}

fn overlap(settings: &Settings, scale: Scale) -> usize {
    fixed_radius(settings, scale).unwrap_or(0) + if is_guided(settings) { 0 } else { scale.radius(BILATERAL_RADIUS) }
}

fn dark_channel(on: &Backend, colour: &Planes, airlight: &[f32], radius: usize) -> Result<Planes> {
    let formula = Formula::new(colour.size());
    let shares = formula.channels(colour).into_iter().zip(airlight).map(|(value, airlight)| value * airlight.recip());
    separable(on, &formula.run(on, "darkest", &Vec::from_iter(shares.reduce(Real::min)))?, radius, Window::Least)
}

/// Its numbers are the automatic strength and then the airlight. Its planes are the dark channel, fitted to luma.
fn survey(job: &Job) -> Result<Overview> {
    let (on, settings) = (job.on, job.settings);
    let numbers = job.overview.map_or_else(|| estimate(job), |of_shot| Ok(of_shot.numbers.clone()))?;
    let radius = fixed_radius(settings, job.scale).unwrap_or_else(|| job.share_of_side(DARK_RADIUS));
    let mut planes = dark_channel(on, job.input, &numbers[1..], radius)?;
    if job.stage != Some(DARK) {
        let formula = job.formula();
        let pair = [formula.plane(&planes), luma_of(&formula.channels(job.input))];
        planes = job.fit(&formula, pair, GUIDED_RADIUS, GUIDED_EPS)?;
    }
    Ok(Overview { planes, numbers })
}

fn estimate(job: &Job) -> Result<Vec<f32>> {
    let (on, settings, channels) = (job.on, job.settings, job.input.channels());
    let small = halve(on, job.input, 1.0)?;
    let download = |planes| Ok(to_picture(on, &Frame::opaque(planes))?.floats().to_vec());
    let dark = |airlight: &[f32]| -> Result<Vec<f32>> {
        download(dark_channel(on, &small, airlight, job.share_of_side(ESTIMATE_RADIUS / 2.0))?)
    };
    let mut airlight = match settings.colour(&AIRLIGHT, channels) {
        Some(picked) => picked,
        None => brightest_haze(&download(small.clone())?, &dark(&[1.0; 3])?),
    };
    airlight.iter_mut().for_each(|value| *value = value.max(0.01));
    let [clear, hazy] = CLEAR_AND_HAZY;
    let strength = FULL_STRENGTH * ((quantile(&dark(&airlight)?, 0.25) - clear) / (hazy - clear)).clamp(0.0, 1.0);
    Ok([vec![strength], airlight].concat())
}

fn quantile(values: &[f32], share: f32) -> f32 {
    *values.to_vec().select_nth_unstable_by((share * values.len() as f32) as usize, f32::total_cmp).1
}

/// From the haziest hundredth. The dark channel's window has already removed small lamps from it,
/// but they lie among its pixels, so those that are much brighter than their window count less.
fn brightest_haze(pixels: &[f32], dark: &[f32]) -> Vec<f32> {
    let (channels, limit) = (pixels.len() / dark.len(), quantile(dark, 0.99));
    let (mut sums, mut total) = (vec![0.0; channels], f32::MIN_POSITIVE);
    for (pixel, dark) in pixels.chunks(channels).zip(dark) {
        // The limit is soft, so that the result does not jump with a small change of the picture.
        let haziness = (1.0 + 100.0 * (dark - limit)).min(1.0);
        if haziness > 0.0 {
            let excess = pixel.iter().fold(f32::MAX, |least, value| least.min(*value)) - dark;
            let weight = haziness / (1.0 + (10.0 * excess).powi(4));
            sums.iter_mut().zip(pixel).for_each(|(sum, value)| *sum += weight * value);
            total += weight;
        }
    }
    sums.into_iter().map(|sum| sum / total).map(|mean| (AIRLIGHT_LIFT * mean).min(mean.max(1.0))).collect()
}

fn run(job: &Job) -> Result<Output> {
    let (on, settings) = (job.on, job.settings);
    let (strength, airlight) =
        (settings.bound(&STRENGTH).unwrap_or(job.overview().numbers[0]), &job.overview().numbers[1..]);
    let dark = || match fixed_radius(settings, job.scale) {
        Some(radius) => dark_channel(on, job.input, airlight, radius),
        None => job.spread_overview(),
    };
    if job.stage == Some(DARK) {
        return Ok(Output::Stage(StageData::Mask(dark()?)));
    }
    let formula = job.formula();
    let colour = formula.channels(job.input);
    let refined = if is_guided(settings) {
        fitted(&formula, &job.spread_overview()?, luma_of(&colour)).max(0.0)
    } else {
        let bilateral =
            Bilateral { radius: job.scale.radius(BILATERAL_RADIUS), range_sigma: 28.0 / 255.0, spatial_sigma: 0.0 };
        formula.plane(&bilateral.run(on, &dark()?, &luma(on, job.input)?)?)
    };
    let transmission = (1.0 - refined * strength).max(settings.number(&FLOOR));
    if job.stage == Some(TRANSMISSION) {
        return Ok(Output::Stage(StageData::Mask(formula.run(on, "transmission", &[transmission])?)));
    }
    let gain = 1.0 / transmission - 1.0;
    let clear: Vec<_> =
        colour.iter().zip(airlight).map(|(value, airlight)| *value + (*value - *airlight) * gain).collect();
    formula.run(on, "dehaze", &clear).map(Output::Colour)
}
