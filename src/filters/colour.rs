use super::light::{decode, luminance};
use super::{Declaration, Filter, Job, Kind, Output, Param, Range, Shape};
use crate::compute::Result;

pub static FILTER: Filter = Filter::new(
    Declaration {
        name: "colour",
        label: "Colour",
        help: "Sets the white balance, and how vivid the colours are.",
        params: &[&NEUTRAL, &TEMPERATURE, &TINT, &SATURATION],
        stages: &[],
        takes_mask: true,
    },
    run,
);

const NEUTRAL: Param = Param {
    name: "neutral",
    label: "Neutral",
    unit: "",
    help: "A colour of the picture that should be grey.",
    kind: Kind::Numbers { shape: Shape::Colour },
};
const TEMPERATURE: Param = Param {
    name: "temperature",
    label: "Temperature",
    unit: "",
    help: "Lower is bluer, and higher is warmer.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.0)),
};
const TINT: Param = Param {
    name: "tint",
    label: "Tint",
    unit: "",
    help: "Lower is greener, and higher is more magenta.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.0)),
};
const SATURATION: Param = Param {
    name: "saturation",
    label: "Saturation",
    unit: "",
    help: "At -1 the picture is grey, and at 1 its colours are twice as far from grey.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.0)),
};

fn run(job: &Job) -> Result<Output> {
    if job.input.channels() == 1 {
        return Ok(Output::Colour(job.input.clone()));
    }
    let [temperature, tint, saturation] = [&TEMPERATURE, &TINT, &SATURATION].map(|param| job.settings.number(param));
    let neutral = job.settings.colour(&NEUTRAL, 3).unwrap_or(vec![0.5; 3]);
    let balanced = job.in_light("colour", |formula, light| {
        // What turns grey: the picked colour, under the opposite of the sliders' cast.
        let cast = neutral
            .iter()
            .zip([-temperature, tint, temperature])
            .map(|(value, stops)| decode(job.transfer, formula.constant(*value)).max(1e-4) * stops.exp2());
        let cast: Vec<_> = cast.collect();
        let brightness = luminance(&cast);
        // A file's blown highlights have lost their cast, and would take its opposite.
        let darkest = light[0].min(light[1]).min(light[2]);
        let share = if job.input.is_unit_range() { darkest.ramp(1.0, 0.8) } else { formula.constant(1.0) };
        let light: Vec<_> =
            light.iter().zip(cast).map(|(light, cast)| light.mix(*light * (brightness / cast), share)).collect();
        let grey = luminance(&light);
        light.into_iter().map(|light| light + (light - grey) * saturation).collect()
    });
    balanced.map(Output::Colour)
}
