use super::statistics::{INTEGRAL, RADIUS, measure, radius};
use super::{Declaration, Filter, Kind, Param, Range};
use crate::ops::local_statistics::Measure;

pub static FILTER: Filter = Filter {
    about: Declaration {
        name: "threshold",
        label: "Threshold",
        help: "Turns a scan into black and white, however unevenly it is lit (Sauvola's method).",
        params: &[&RADIUS, &K],
        stages: &[INTEGRAL],
        takes_mask: true,
    },
    overlap: radius,
    run: |job| measure(job, 16, Measure::Sauvola { k: job.settings.number(&K) }),
    effort: |_| 1.0,
    survey: None,
    redundant: &[],
    select_points: None,
};

const K: Param = Param {
    name: "k",
    label: "K",
    unit: "",
    help: "How much darker than its surroundings ink must be, so higher gives a cleaner, lighter page.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.2)),
};
