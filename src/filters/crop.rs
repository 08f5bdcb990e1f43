//! Wherever it stands in the stack, a crop is made last. The filters, their masks and their picked
//! colours therefore see the same picture whatever is cut away.

use super::{Declaration, Filter, Job, Kind, Output, Param, Range, Settings, Shape, Value};
use crate::compute::Result;
use crate::pixels::{Affine, Framing, Size};

pub static FILTER: Filter = Filter::new(
    Declaration {
        name: "crop",
        label: "Crop and rotate",
        help: "Turns, mirrors, straightens and cuts the picture, after all other filters.",
        params: &[&BOX, &ASPECT, &ANGLE, &TURN, &FLIP],
        stages: &[],
        takes_mask: false,
    },
    run,
);

pub const BOX: Param = Param {
    name: "box",
    label: "Box",
    unit: "",
    help: "What is kept of the turned and straightened picture. Without one, all of it.",
    kind: Kind::Numbers { shape: Shape::Box },
};
pub const ASPECT: Param = Param {
    name: "aspect",
    label: "Aspect",
    unit: "",
    help: "Narrows the box to this ratio of its longer side to its shorter.",
    kind: Kind::Choice { options: &["free", "original", "1:1", "5:4", "4:3", "3:2", "16:9"] },
};
const ANGLE: Param = Param {
    name: "angle",
    label: "Straighten",
    unit: "°",
    help: "Turns clockwise, and cuts away the empty corners.",
    kind: Kind::Number(Range::linear(-45.0, 45.0, 0.0)),
};
const TURN: Param = Param {
    name: "turn",
    label: "Turn",
    unit: "",
    help: "Degrees clockwise.",
    kind: Kind::Choice { options: &["0", "90", "180", "270"] },
};
const FLIP: Param = Param {
    name: "flip",
    label: "Flip",
    unit: "",
    help: "Mirrors the turned picture.",
    kind: Kind::Choice { options: &["none", "horizontal", "vertical"] },
};

fn run(job: &Job) -> Result<Output> {
    Ok(Output::Colour(job.input.clone()))
}

pub fn framing(settings: &Settings, source: Size) -> Framing {
    let straight = straightened(settings, source);
    let [left, top, right, bottom] = kept(settings, straight.size);
    let span = |from: f64, to: f64, length: usize| {
        let count = (((to - from) * length as f64).round() as usize).max(1);
        ((from * length as f64).round().min((length - count) as f64), count)
    };
    let ((x, width), (y, height)) = (span(left, right, straight.size.width), span(top, bottom, straight.size.height));
    straight.then(Framing { size: Size::new(width, height), source_of: Affine::shift([x, y]) })
}

/// Moves the box along with a turn or a flip, so that it keeps its subject.
pub fn follow_turn(before: &Settings, after: &mut Settings) {
    let [old, new] = [before, after].map(|settings| {
        let mut level = settings.clone();
        level.set(&ANGLE, ANGLE.default_value());
        straightened(&level, Size::new(1, 1)).source_of
    });
    if let (true, &[left, top, right, bottom]) = (old != new, after.numbers(&BOX)) {
        let [a, b] = [[left, top], [right, bottom]].map(|corner| old.then(new.inverse()).apply(corner));
        after.set(&BOX, Value::Numbers(vec![a[0].min(b[0]), a[1].min(b[1]), a[0].max(b[0]), a[1].max(b[1])]));
    }
}

/// The picture that the box is drawn on.
fn straightened(settings: &Settings, source: Size) -> Framing {
    let (size, [sine, cosine]) = match settings.choice(&TURN) {
        "0" => (source, [0.0, 1.0]),
        "180" => (source, [0.0, -1.0]),
        turn => (Size::new(source.height, source.width), [if turn == "90" { 1.0 } else { -1.0 }, 0.0]),
    };
    let anticlockwise = |sine: f64, cosine: f64| Affine([[cosine, sine, 0.0], [-sine, cosine, 0.0]]);
    let mirror = |flip| if settings.choice(&FLIP) == flip { -1.0 } else { 1.0 };
    let (tilt, upright) = f64::from(settings.number(&ANGLE)).to_radians().sin_cos();
    let (width, height) = (size.width as f64, size.height as f64);
    let shrink = upright + tilt.abs() * (width / height).max(height / width);
    let size = Size::new(((width / shrink) as usize).max(1), ((height / shrink) as usize).max(1));
    let centre = |size: Size| Affine::shift([size.width as f64 / 2.0, size.height as f64 / 2.0]);
    let source_of = centre(size)
        .inverse()
        .then(anticlockwise(tilt, upright))
        .then(Affine([[mirror("horizontal"), 0.0, 0.0], [0.0, mirror("vertical"), 0.0]]))
        .then(anticlockwise(sine, cosine))
        .then(centre(source));
    Framing { size, source_of }
}

/// The box, narrowed around its centre to the aspect.
pub fn kept(settings: &Settings, size: Size) -> [f64; 4] {
    let [left, top, right, bottom] = settings.numbers(&BOX).try_into().unwrap_or([0.0, 0.0, 1.0, 1.0]);
    let shape = (right - left) * size.width as f64 / ((bottom - top) * size.height as f64);
    let ratio = match settings.choice(&ASPECT) {
        "original" => Some(size.longer_side() as f64 / size.width.min(size.height) as f64),
        aspect => super::parse_number(&aspect.replace(':', "/")),
    };
    let narrowing = ratio.map_or(1.0, |ratio| if shape >= 1.0 { ratio / shape } else { 1.0 / (ratio * shape) });
    let (x, y) =
        ((right - left) * (1.0 - narrowing).max(0.0) / 2.0, (bottom - top) * (1.0 - narrowing.recip()).max(0.0) / 2.0);
    [left + x, top + y, right - x, bottom - y]
}
