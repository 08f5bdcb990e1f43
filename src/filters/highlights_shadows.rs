use super::light::{EVEN_GAMMA, luminance};
use super::overview::{Overview, Survey, fitted};
use super::{Declaration, Filter, Job, Kind, Output, Param, Range};
use crate::compute::Result;
use crate::ops::formula::Real;

pub static FILTER: Filter = Filter {
    survey: Some(Survey { params: &[], is_steadied: false, run: survey }),
    ..Filter::new(
        Declaration {
            name: "highlights_shadows",
            label: "Highlights, shadows",
            help: "Darkens or brightens the bright and the dark areas, up to their edges, and keeps their texture.",
            params: &[&HIGHLIGHTS, &SHADOWS],
            stages: &[],
            takes_mask: true,
        },
        run,
    )
};

const HIGHLIGHTS: Param = Param {
    name: "highlights",
    label: "Highlights",
    unit: "",
    help: "Changes the brightest areas, by up to one stop.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.0)),
};
const SHADOWS: Param = Param {
    name: "shadows",
    label: "Shadows",
    unit: "",
    help: "Changes the darkest areas, by up to two stops.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.0)),
};

/// A share of the longer side.
const RADIUS: f32 = 0.03;
/// Steps in lightness of more than its square root count as edges.
const EPS: f32 = 0.003;

fn lightness<'f>(light: &[Real<'f>]) -> Real<'f> {
    luminance(light).min(1.0).pow(EVEN_GAMMA.recip())
}

fn survey(job: &Job) -> Result<Overview> {
    let formula = job.formula();
    Ok(Overview { planes: job.fit(&formula, [lightness(&job.light(&formula)); 2], RADIUS, EPS)?, numbers: Vec::new() })
}

fn run(job: &Job) -> Result<Output> {
    let (fit, [highlights, shadows]) =
        (job.spread_overview()?, [&HIGHLIGHTS, &SHADOWS].map(|param| job.settings.number(param)));
    let relit = job.in_light("highlights_shadows", |formula, light| {
        // The ramps are wide enough that a brighter area never ends up the darker.
        let area = fitted(formula, &fit, lightness(&light));
        let gain = (area.ramp(0.3, 1.0) * highlights + area.ramp(0.7, 0.0) * (2.0 * shadows)).exp2();
        light.into_iter().map(|light| light * gain).collect()
    });
    relit.map(Output::Colour)
}
