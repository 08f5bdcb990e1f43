//! Limits a filter to part of the picture. Places are shares of the uncropped picture's width and height.

mod brush;

use super::{FileKind, Job, Kind, Output, Param, Range, Scale, Settings, Shape, Stage, StageData, StageKind, Value};
use crate::compute::{Planes, Result};
use crate::ops::formula::{Formula, Real, luma_of};
use crate::ops::guided::Guided;

pub const PARAMS: &[&Param] =
    &[&MASK, &MASK_STROKES, &MASK_LINE, &MASK_LOW, &MASK_HIGH, &MASK_IMAGE, &MASK_FEATHER, &MASK_INVERT, &OPACITY];
pub const STAGES: &[Stage] = &[OVERLAY, WEIGHTS];
pub const OVERLAY: Stage = Stage { name: "overlay", label: "Overlay", kind: StageKind::Mask };
const WEIGHTS: Stage = Stage { name: "mask", label: "Mask", kind: StageKind::Mask };

pub const MASK: Param = Param {
    name: "mask",
    label: "Mask",
    unit: "",
    help: "What limits the filter to part of the picture.",
    kind: Kind::Choice { options: &["none", "brush", "linear", "radial", "luminance", "image"] },
};
const MASK_STROKES: Param = Param {
    name: "mask_strokes",
    label: "Strokes",
    unit: "",
    help: "Where a brush has painted and erased.",
    kind: Kind::Numbers { shape: Shape::Strokes },
};
const MASK_LINE: Param = Param {
    name: "mask_line",
    label: "Place",
    unit: "",
    help: "A linear mask fades from the first point to the second. A radial one is centred on the first, and ends at the second.",
    kind: Kind::Numbers { shape: Shape::Line },
};
const MASK_LOW: Param = Param {
    name: "mask_low",
    label: "Darkest",
    unit: "",
    help: "A luminance mask takes the tones from this one up.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.5)),
};
const MASK_HIGH: Param = Param {
    name: "mask_high",
    label: "Brightest",
    unit: "",
    help: "A luminance mask takes the tones up to this one.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 1.0)),
};
const MASK_IMAGE: Param = Param {
    name: "mask_image",
    label: "Image",
    unit: "",
    help: "A picture of the same size that is white where the filter acts.",
    kind: Kind::File { holds: FileKind::Picture },
};
const MASK_FEATHER: Param = Param {
    name: "mask_feather",
    label: "Feather",
    unit: "px",
    help: "How far the mask's border may move to meet the picture's edges.",
    kind: Kind::Number(Range::linear(0.0, 256.0, 0.0).in_steps_of(1.0)),
};
const MASK_INVERT: Param = Param {
    name: "mask_invert",
    label: "Invert",
    unit: "",
    help: "Takes the rest of the picture instead.",
    kind: Kind::Choice { options: &["no", "yes"] },
};
const OPACITY: Param = Param {
    name: "opacity",
    label: "Opacity",
    unit: "",
    help: "How much of the filter's effect is kept.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 1.0)),
};

const FEATHER_EPS: f32 = 1e-4;
/// The tones over which a luminance mask fades, beyond each end of its range.
const TONE_FADE: f32 = 0.15;
/// A radial mask is whole within this share of its radius.
const RADIAL_CORE: f32 = 0.4;
const OVERLAY_COLOUR: [f32; 3] = [1.0, 0.1, 0.2];

/// False for the parameters of other kinds of mask than the chosen one.
pub fn is_used(settings: &Settings, param: &Param) -> bool {
    let kinds: &[&str] = match param.name {
        name if name == MASK_STROKES.name => &["brush"],
        name if name == MASK_LINE.name => &["linear", "radial"],
        name if name == MASK_LOW.name || name == MASK_HIGH.name => &["luminance"],
        name if name == MASK_IMAGE.name => &["image"],
        name if name == MASK_FEATHER.name || name == MASK_INVERT.name => return has_mask(settings),
        _ => return true,
    };
    kinds.contains(&settings.choice(&MASK))
}

pub fn has_mask(settings: &Settings) -> bool {
    settings.about.takes_mask && settings.choice(&MASK) != "none"
}

pub(super) fn lacks_image(settings: &Settings) -> bool {
    has_mask(settings) && is_used(settings, &MASK_IMAGE) && *settings.get(&MASK_IMAGE) == Value::Unset
}

/// The ends of a gradient.
pub fn line(settings: &Settings) -> [f64; 4] {
    let usual = if settings.choice(&MASK) == "linear" { [0.5, 0.2, 0.5, 0.6] } else { [0.5, 0.5, 0.8, 0.5] };
    settings.numbers(&MASK_LINE).try_into().unwrap_or(usual)
}

pub fn overlap(settings: &Settings, scale: Scale) -> usize {
    if has_mask(settings) { Guided::overlap(feather(settings, scale)) } else { 0 }
}

fn feather(settings: &Settings, scale: Scale) -> usize {
    scale.length(settings.number(&MASK_FEATHER)).round() as usize
}

/// Runs a filter, and keeps of its effect what the mask lets through.
pub fn run(job: &Job, filter: fn(&Job) -> Result<Output>) -> Result<Output> {
    let (settings, formula) = (job.settings, job.formula());
    if !settings.about.takes_mask || job.stage.is_none() && !has_mask(settings) && settings.number(&OPACITY) == 1.0 {
        return filter(job);
    }
    let (after, strength) = match job.stage {
        None => match filter(job)? {
            Output::Colour(filtered) => (formula.channels(&filtered), settings.number(&OPACITY)),
            other => return Ok(other),
        },
        Some(OVERLAY) => (OVERLAY_COLOUR.map(|value| formula.constant(value)).into(), 0.5),
        Some(WEIGHTS) => {
            return Ok(Output::Stage(StageData::Mask(formula.run(job.on, "mask", &[weight(job, &formula)?])?)));
        }
        Some(_) => return filter(job),
    };
    let (before, share) = (formula.channels(job.input), weight(job, &formula)? * strength);
    let mixed =
        (0..before.len().max(after.len())).map(|at| before[at % before.len()].mix(after[at % after.len()], share));
    formula.run(job.on, "masked", &Vec::from_iter(mixed)).map(Output::Colour)
}

fn weight<'f>(job: &Job, formula: &'f Formula) -> Result<Real<'f>> {
    if !has_mask(job.settings) {
        return Ok(formula.constant(1.0));
    }
    let weight = match feather(job.settings, job.scale) {
        0 => rough(job, formula)?,
        radius => formula.plane(&feathered(job, radius)?),
    };
    Ok(if job.settings.choice(&MASK_INVERT) == "yes" { 1.0 - weight } else { weight })
}

fn feathered(job: &Job, radius: usize) -> Result<Planes> {
    let formula = job.formula();
    let rough = formula.run(job.on, "rough_mask", &[rough(job, &formula)?])?.with_unit_range(true);
    Guided { least: 0.0, greatest: 1.0, ..Guided::smoothing(radius, FEATHER_EPS) }.run(job.on, &rough, job.input)
}

fn rough<'f>(job: &Job, formula: &'f Formula) -> Result<Real<'f>> {
    let settings = job.settings;
    let brightness = |planes| luma_of(&formula.channels(planes)).clamp(0.0, 1.0);
    Ok(match settings.choice(&MASK) {
        "brush" => {
            let (painted, scale) = brush::paint(job.on, settings.numbers(&MASK_STROKES), job.source)?;
            formula.plane(&job.spread(&painted, scale)?)
        }
        "luminance" => {
            let (tone, low, high) = (brightness(job.input), settings.number(&MASK_LOW), settings.number(&MASK_HIGH));
            let (low, high) = (low.min(high), low.max(high));
            tone.ramp(low - TONE_FADE, low) * tone.ramp(high + TONE_FADE, high)
        }
        "image" => brightness(job.picture_or_input(&MASK_IMAGE)),
        kind => {
            let ([x, y, end_x, end_y], [column, row]) = (line(settings).map(|share| share as f32), formula.position());
            let [width, height] = [job.source.width, job.source.height].map(|side| job.scale.length(side as f32));
            let (across, down) =
                (column + (job.region.x as f32 + 0.5) - x * width, row + (job.region.y as f32 + 0.5) - y * height);
            let (run, rise) = ((end_x - x) * width, (end_y - y) * height);
            let square = (run * run + rise * rise).max(1e-6);
            match kind {
                "linear" => (across * run + down * rise).ramp(square, 0.0),
                _ => (across * across + down * down).sqrt().ramp(square.sqrt(), RADIAL_CORE * square.sqrt()),
            }
        }
    })
}
