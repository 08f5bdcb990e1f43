use super::{Declaration, Filter, Job, Kind, Output, Param, Range};
use crate::compute::Result;
use crate::ops::formula::luma_of;
use crate::ops::guided::{Guided, LARGEST_RADIUS};

pub static FILTER: Filter = Filter {
    overlap: |settings, scale| Guided::overlap(scale.radius(settings.count(&RADIUS))),
    ..Filter::new(
        Declaration {
            name: "local_contrast",
            label: "Local contrast",
            help: "Brings out or softens texture, without halos at edges or a change of colour.",
            params: &[&AMOUNT, &RADIUS, &EPS],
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
    help: "How much texture is added. At -1 it is all taken away.",
    kind: Kind::Number(Range::linear(-1.0, 4.0, 1.0)),
};
const RADIUS: Param = Param {
    name: "radius",
    label: "Radius",
    unit: "px",
    help: "The size of the texture.",
    kind: Kind::Number(Range::logarithmic(1.0, LARGEST_RADIUS as f64, 30.0).in_steps_of(1.0)),
};
const EPS: Param = Param {
    name: "eps",
    label: "Eps",
    unit: "",
    help: "What has less contrast than its square root counts as texture, and the rest as edges.",
    kind: Kind::Number(Range::logarithmic(2e-4, 0.1, 0.005)),
};

fn run(job: &Job) -> Result<Output> {
    let formula = job.formula();
    let grey = formula
        .run(job.on, "clipped_luma", &[luma_of(&formula.channels(job.input)).clamp(0.0, 1.0)])?
        .with_unit_range(true);
    let guided = Guided::smoothing(job.scale.radius(job.settings.count(&RADIUS)), job.settings.number(&EPS));
    let formula = job.formula();
    let texture = formula.plane(&grey) - formula.plane(&guided.run(job.on, &grey, &grey)?);
    job.add_to_channels(&formula, "local_contrast", texture * job.settings.number(&AMOUNT))
}
