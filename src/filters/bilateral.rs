use super::{Declaration, Filter, GUIDE, Job, Kind, Output, Param, Range, Scale, Settings};
use crate::compute::Result;
use crate::ops::bilateral::Bilateral;
use crate::ops::luma::luma;

pub static FILTER: Filter = Filter {
    about: Declaration {
        name: "bilateral",
        label: "Bilateral filter",
        help: "Averages each pixel with the similar ones around it, which removes noise and keeps edges.",
        params: &[&PATCH, &RANGE_SIGMA, &SPATIAL_SIGMA, &EDGES, &GUIDE],
        stages: &[],
        takes_mask: true,
    },
    overlap: radius,
    run,
    effort: |settings| settings.number(&PATCH).powi(2) / 80.0,
    survey: None,
    redundant: &[],
    select_points: None,
};

const PATCH: Param = Param {
    name: "patch",
    label: "Patch size",
    unit: "px",
    help: "The side of the square that is averaged. Larger is slower.",
    kind: Kind::Number(Range::logarithmic(3.0, 101.0, 15.0).in_steps_of(2.0)),
};
const RANGE_SIGMA: Param = Param {
    name: "range_sigma",
    label: "Range sigma",
    unit: "",
    help: "How different a neighbour may be and still count, so higher is smoother.",
    kind: Kind::Number(Range::logarithmic(0.002, 1.0, 28.0 / 255.0)),
};
const SPATIAL_SIGMA: Param = Param {
    name: "spatial_sigma",
    label: "Spatial sigma",
    unit: "px",
    help: "Lets near neighbours count more than far ones. At 0 the whole patch counts alike.",
    kind: Kind::Number(Range::linear(0.0, 50.0, 0.0)),
};
const EDGES: Param = Param {
    name: "edges",
    label: "Edges",
    unit: "",
    help: "Whether a change of colour is an edge, or only a change of brightness.",
    kind: Kind::Choice { options: &["colour", "luma"] },
};

fn radius(settings: &Settings, scale: Scale) -> usize {
    scale.radius(settings.count(&PATCH) / 2)
}

fn run(job: &Job) -> Result<Output> {
    let (settings, guide) = (job.settings, job.picture_or_input(&GUIDE));
    let guide = if settings.choice(&EDGES) == "luma" { luma(job.on, guide)? } else { guide.clone() };
    let bilateral = Bilateral {
        radius: radius(settings, job.scale),
        range_sigma: settings.number(&RANGE_SIGMA),
        spatial_sigma: job.scale.length(settings.number(&SPATIAL_SIGMA)),
    };
    bilateral.run(job.on, job.input, &guide).map(Output::Colour)
}
