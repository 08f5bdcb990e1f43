use super::{Declaration, Filter, GUIDE, Job, Kind, Output, Param, Range};
use crate::compute::Result;
use crate::ops::guided::{Guided, LARGEST_RADIUS};

pub static FILTER: Filter = Filter {
    about: Declaration {
        name: "guided",
        label: "Guided filter",
        help: "Smooths, or brings out detail, while keeping edges. Its cost barely depends on the radius.",
        params: &[&RADIUS, &EPS, &DETAIL, &GUIDE, &GUIDE_WEIGHT, &MIN, &MAX],
        stages: &[],
        takes_mask: true,
    },
    overlap: |settings, scale| Guided::overlap(scale.radius(settings.count(&RADIUS))),
    run,
    effort: |_| 1.0,
    survey: None,
    redundant: &[&GUIDE_WEIGHT],
    select_points: None,
};

const RADIUS: Param = Param {
    name: "radius",
    label: "Radius",
    unit: "px",
    help: "How far the smoothing reaches.",
    kind: Kind::Number(Range::logarithmic(1.0, LARGEST_RADIUS as f64, 8.0).in_steps_of(1.0)),
};
const EPS: Param = Param {
    name: "eps",
    label: "Eps",
    unit: "",
    help: "Edges with less contrast than its square root are smoothed away, so higher is smoother.",
    kind: Kind::Number(Range::logarithmic(1e-6, 1.0, 0.01)),
};
const DETAIL: Param = Param {
    name: "detail",
    label: "Detail",
    unit: "",
    help: "Puts back what was smoothed away: 1 gives the original, and more strengthens texture.",
    kind: Kind::Number(Range::linear(0.0, 8.0, 0.0)),
};
const GUIDE_WEIGHT: Param = Param {
    name: "guide_weight",
    label: "Guide weight",
    unit: "",
    help: "Multiplies the guide's contrast, so higher keeps fainter edges.",
    kind: Kind::Number(Range::logarithmic(0.01, 100.0, 1.0)),
};
const MIN: Param = Param {
    name: "min",
    label: "Minimum",
    unit: "",
    help: "Raises darker results to this value.",
    kind: Kind::Bound { usual: 0.0 },
};
const MAX: Param = Param {
    name: "max",
    label: "Maximum",
    unit: "",
    help: "Lowers brighter results to this value.",
    kind: Kind::Bound { usual: 1.0 },
};

fn run(job: &Job) -> Result<Output> {
    let settings = job.settings;
    let guided = Guided {
        radius: job.scale.radius(settings.count(&RADIUS)),
        damping: settings.number(&EPS) / settings.number(&GUIDE_WEIGHT).powi(2),
        detail: settings.number(&DETAIL),
        least: settings.bound(&MIN).unwrap_or(f32::MIN),
        greatest: settings.bound(&MAX).unwrap_or(f32::MAX),
    };
    guided.run(job.on, job.input, job.picture_or_input(&GUIDE)).map(Output::Colour)
}
