use super::{Declaration, Filter, Job, Kind, Output, Param, Range, Scale, Settings, Stage, StageData, StageKind};
use crate::compute::Result;
use crate::ops::integral::Integral;
use crate::ops::local_statistics::{Measure, local_statistics};
use crate::ops::luma::luma;

pub static FILTER: Filter = Filter {
    about: Declaration {
        name: "statistics",
        label: "Local statistics",
        help: "Shows the mean or the standard deviation of the brightness around each pixel.",
        params: &[&RADIUS, &SHOW, &BITS],
        stages: &[INTEGRAL],
        takes_mask: true,
    },
    overlap: radius,
    run,
    effort: |_| 1.0,
    survey: None,
    redundant: &[],
    select_points: None,
};

pub(super) const INTEGRAL: Stage = Stage { name: "integral", label: "Integral image", kind: StageKind::Integral };

pub(super) const RADIUS: Param = Param {
    name: "radius",
    label: "Radius",
    unit: "px",
    help: "How far around each pixel the brightness is measured.",
    kind: Kind::Number(Range::logarithmic(1.0, 512.0, 25.0).in_steps_of(1.0)),
};
const SHOW: Param = Param {
    name: "show",
    label: "Show",
    unit: "",
    help: "The mean is a blur. The deviation is bright where there is contrast.",
    kind: Kind::Choice { options: &["mean", "deviation"] },
};
const BITS: Param = Param {
    name: "bits",
    label: "Bits",
    unit: "",
    help: "The precision that brightness is rounded to before it is summed.",
    kind: Kind::Choice { options: &["16", "8"] },
};

pub(super) fn radius(settings: &Settings, scale: Scale) -> usize {
    scale.radius(settings.count(&RADIUS))
}

fn run(job: &Job) -> Result<Output> {
    let bits = if job.settings.choice(&BITS) == "8" { 8 } else { 16 };
    measure(job, bits, if job.settings.choice(&SHOW) == "mean" { Measure::Mean } else { Measure::Deviation })
}

/// For every filter that declares [`RADIUS`] and [`INTEGRAL`].
pub(super) fn measure(job: &Job, bits: u32, measure: Measure) -> Result<Output> {
    let grey = luma(job.on, job.input)?;
    if job.stage.is_some() {
        return Ok(Output::Stage(StageData::Integral(Integral::new(job.on, &grey, bits)?)));
    }
    local_statistics(job.on, &grey, bits, radius(job.settings, job.scale), measure).map(Output::Colour)
}
