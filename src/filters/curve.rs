use super::light::{EVEN_GAMMA, power};
use super::{Declaration, Filter, Job, Kind, Output, Param, Shape};
use crate::compute::Result;
use crate::ops::formula::Real;

pub static FILTER: Filter = Filter::new(
    Declaration {
        name: "curve",
        label: "Tone curve",
        help: "Gives each tone a new one, along a smooth curve.",
        params: &[&POINTS],
        stages: &[],
        takes_mask: true,
    },
    run,
);

const POINTS: Param = Param {
    name: "points",
    label: "Points",
    unit: "",
    help: "Where the curve passes, from black (0) to white (1). Without any, it is straight.",
    kind: Kind::Numbers { shape: Shape::Curve },
};

pub const STRAIGHT: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

/// One cubic of a curve. Over a share t of its run it rises by t (a + t (b + t c)).
pub struct Piece {
    pub start: [f32; 2],
    pub run: f32,
    pub factors: [f32; 3],
}

/// A curve through the points that never overshoots them (Fritsch and Butland 1984).
pub fn pieces(points: &[f64]) -> Vec<Piece> {
    let points = if points.is_empty() { &STRAIGHT } else { points };
    let points: Vec<_> = points.as_chunks::<2>().0.iter().map(|point| point.map(|value| value as f32)).collect();
    let chords: Vec<f32> = points.array_windows().map(|[from, to]| (to[1] - from[1]) / (to[0] - from[0])).collect();
    let slope = |point: usize| {
        let (before, after) = (chords[point.saturating_sub(1)], chords[point.min(chords.len() - 1)]);
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let each = points.array_windows().enumerate().map(|(index, [from, to])| {
        let (run, rise) = (to[0] - from[0], to[1] - from[1]);
        let (first, last) = (slope(index) * run, slope(index + 1) * run);
        Piece { start: *from, run, factors: [first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise] }
    });
    each.collect()
}

fn run(job: &Job) -> Result<Output> {
    let pieces = pieces(job.settings.numbers(&POINTS));
    let curved = job.in_light("curve", |formula, light| {
        let [zero, one] = [0.0, 1.0].map(|value| formula.constant(value));
        let numbers = pieces.iter().map(|Piece { start, run, factors: [a, b, c] }| [start[0], run.recip(), *a, *b, *c]);
        let numbers: Vec<[Real; 5]> = numbers.map(|piece| piece.map(|value| formula.constant(value))).collect();
        let each = light.into_iter().map(|light| {
            let tone = power(light, EVEN_GAMMA.recip());
            // What lies beyond black or white is added back.
            let start = tone - tone.max(zero).min(one) + pieces[0].start[1];
            let curved = numbers.iter().fold(start, |sum, &[start, inverse_run, a, b, c]| {
                let along = ((tone - start) * inverse_run).max(zero).min(one);
                sum + along * (a + along * (b + along * c))
            });
            power(curved, EVEN_GAMMA)
        });
        each.collect()
    });
    curved.map(Output::Colour)
}
