use super::light::GREY;
use super::{Declaration, Filter, Job, Kind, Output, Param, Range};
use crate::compute::Result;

pub static FILTER: Filter = Filter::new(
    Declaration {
        name: "tone",
        label: "Tone",
        help: "Sets how bright the picture is, and how far apart its lights and darks are.",
        params: &[&EXPOSURE, &CONTRAST],
        stages: &[],
        takes_mask: true,
    },
    run,
);

const EXPOSURE: Param = Param {
    name: "exposure",
    label: "Exposure",
    unit: "EV",
    help: "Doubles the light for each step up.",
    kind: Kind::Number(Range::linear(-5.0, 5.0, 0.0)),
};
const CONTRAST: Param = Param {
    name: "contrast",
    label: "Contrast",
    unit: "",
    help: "Spreads the tones around middle grey. Black and white stay where they are.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.0)),
};

fn run(job: &Job) -> Result<Output> {
    let (gain, steepness) = (job.settings.number(&EXPOSURE).exp2(), job.settings.number(&CONTRAST).exp2());
    let toned = job.in_light("tone", |_, light| {
        let each = light.into_iter().map(|light| {
            // The odds of white against black are raised to a power. Light outside that range is added back.
            let (light, balance) = (light * gain, (GREY / (1.0 - GREY)).powf(1.0 - steepness));
            let within = light.clamp(0.0, 1.0);
            let white = within.pow(steepness) * balance;
            white / (white + (1.0 - within).pow(steepness)) + (light - within)
        });
        each.collect()
    });
    toned.map(Output::Colour)
}
