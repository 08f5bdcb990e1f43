use super::{Declaration, Filter, Job, Kind, Output, Param, Range, Scale, Settings};
use crate::compute::Result;
use crate::ops::luma::luma;
use crate::ops::separable::{Window, separable};

pub static FILTER: Filter = Filter {
    overlap: reach,
    ..Filter::new(
        Declaration {
            name: "sharpen",
            label: "Sharpen",
            help: "Makes fine detail crisper, with an unsharp mask on luma.",
            params: &[&AMOUNT, &SIGMA, &THRESHOLD],
            stages: &[],
            takes_mask: true,
        },
        run,
    )
};

const AMOUNT: Param = Param {
    name: "amount",
    label: "Amount",
    unit: "",
    help: "How much crisper.",
    kind: Kind::Number(Range::linear(0.0, 4.0, 0.8)),
};
const SIGMA: Param = Param {
    name: "sigma",
    label: "Size",
    unit: "px",
    help: "The width of the blur that is undone.",
    kind: Kind::Number(Range::logarithmic(0.3, 5.0, 1.0)),
};
const THRESHOLD: Param = Param {
    name: "threshold",
    label: "Threshold",
    unit: "",
    help: "Fainter detail than this, such as noise, is left as it is.",
    kind: Kind::Number(Range::linear(0.0, 0.1, 0.004)),
};

fn reach(settings: &Settings, scale: Scale) -> usize {
    (3.0 * scale.length(settings.number(&SIGMA))).ceil() as usize
}

fn run(job: &Job) -> Result<Output> {
    let (settings, grey, formula) = (job.settings, luma(job.on, job.input)?, job.formula());
    let blur = Window::Gaussian { sigma: job.scale.length(settings.number(&SIGMA)) };
    let detail = formula.plane(&grey) - formula.plane(&separable(job.on, &grey, reach(settings, job.scale), blur)?);
    let threshold = settings.number(&THRESHOLD);
    job.add_to_channels(&formula, "sharpen", (detail - detail.clamp(-threshold, threshold)) * settings.number(&AMOUNT))
}
