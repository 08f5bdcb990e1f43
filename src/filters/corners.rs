use std::collections::HashMap;

use super::{Declaration, Filter, Job, Kind, Output, Param, Range, Settings, Stage, StageData, StageKind};
use crate::compute::Result;
use crate::ops::corner_response::{self, corner_response};
use crate::ops::luma::luma;
use crate::ops::peaks::{self, peaks};
use crate::ops::subpixel::{self, subpixel};
use crate::pixels::Point;

pub static FILTER: Filter = Filter {
    about: Declaration {
        name: "corners",
        label: "Corners",
        help: "Finds corners to a fraction of a pixel and marks them. The picture passes through.",
        params: &[&FACTOR, &APERTURE, &THRESHOLD, &SPACING, &LIMIT],
        stages: &[Stage { name: "response", label: "Response", kind: StageKind::Signed }],
        takes_mask: false,
    },
    overlap: |settings, _| {
        (corner_response::overlap(settings.count(&APERTURE)) + peaks::OVERLAP).max(subpixel::OVERLAP)
    },
    run,
    effort: |_| 1.0,
    survey: None,
    redundant: &[],
    select_points: Some(thin),
};

const FACTOR: Param = Param {
    name: "factor",
    label: "Factor",
    unit: "",
    help: "Multiplies the response, so higher finds fainter corners.",
    kind: Kind::Number(Range::logarithmic(0.01, 100.0, 1.0)),
};
const APERTURE: Param = Param {
    name: "aperture",
    label: "Aperture",
    unit: "px",
    help: "The width of the derivatives. Wider ones ignore noise and find softer corners.",
    kind: Kind::Number(Range::linear(1.0, 7.0, 3.0).in_steps_of(2.0)),
};
const THRESHOLD: Param = Param {
    name: "threshold",
    label: "Threshold",
    unit: "",
    help: "The response that a corner needs at aperture 3. It is scaled to suit the other apertures.",
    kind: Kind::Number(Range::logarithmic(1e-6, 1.0, 0.005)),
};
const SPACING: Param = Param {
    name: "spacing",
    label: "Spacing",
    unit: "px",
    help: "Of two corners closer than this, only the stronger is kept.",
    kind: Kind::Number(Range::logarithmic(1.0, 500.0, 10.0).in_steps_of(1.0)),
};
const LIMIT: Param = Param {
    name: "limit",
    label: "Limit",
    unit: "",
    help: "The most corners to keep, strongest first.",
    kind: Kind::Number(Range::logarithmic(1.0, 100_000.0, 2000.0).in_steps_of(1.0)),
};

/// The response of a typical corner at apertures 1, 3, 5 and 7, relative to that at 3.
const APERTURE_GAINS: [f32; 4] = [3.1, 1.0, 13.5, 400.0];

/// How many of the strongest peaks are refined. Several peaks lead to each corner.
fn candidates(settings: &Settings) -> usize {
    (16 * settings.count(&LIMIT)).max(32_000)
}

fn run(job: &Job) -> Result<Output> {
    let (on, settings) = (job.on, job.settings);
    let aperture = settings.count(&APERTURE);
    let threshold = settings.number(&THRESHOLD) * APERTURE_GAINS[aperture / 2];
    let grey = luma(on, job.input)?;
    let response = corner_response(on, &grey, aperture, settings.number(&FACTOR))?;
    if job.stage.is_some() {
        return Ok(Output::Stage(StageData::Field { planes: response, half_saturation: threshold }));
    }
    let peaks = peaks(on, &response, job.core.within(job.region), threshold, candidates(settings))?;
    let in_source = |at: u32, origin: usize, offset: f32| {
        let reduction = job.scale.reduction as f32;
        ((at as usize + origin) as f32 + offset) * reduction + (reduction - 1.0) / 2.0
    };
    let points = peaks.iter().zip(subpixel(on, &grey, &peaks)?).map(|(peak, [across, down])| Point {
        x: in_source(peak.x, job.region.x, across),
        y: in_source(peak.y, job.region.y, down),
        response: peak.value,
    });
    Ok(Output::Points(points.collect()))
}

/// Keeps the strongest points that are at least `spacing` apart.
fn thin(settings: &Settings, mut points: Vec<Point>) -> Vec<Point> {
    let spacing = settings.number(&SPACING);
    points.sort_unstable_by(|a, b| {
        b.response.abs().total_cmp(&a.response.abs()).then(a.y.total_cmp(&b.y)).then(a.x.total_cmp(&b.x))
    });
    points.truncate(candidates(settings));
    let mut cells: HashMap<(i32, i32), Vec<Point>> = HashMap::new();
    let is_kept = |point: &Point| {
        // With cells of twice the spacing, whatever is near lies in one of four.
        let cell = |x: f32, y: f32| ((x / (2.0 * spacing)).floor() as i32, (y / (2.0 * spacing)).floor() as i32);
        let (left, top) = cell(point.x - spacing, point.y - spacing);
        let mut near = (0..4).filter_map(|i| cells.get(&(left + i % 2, top + i / 2))).flatten();
        let is_clear = near.all(|kept| (kept.x - point.x).powi(2) + (kept.y - point.y).powi(2) >= spacing * spacing);
        if is_clear {
            cells.entry(cell(point.x, point.y)).or_default().push(*point);
        }
        is_clear
    };
    points.into_iter().filter(is_kept).take(settings.count(&LIMIT)).collect()
}
