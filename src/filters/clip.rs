//! The parameters of a video or an image sequence as a source.

use super::{Declaration, Kind, Param, Range};

pub static CLIP: Declaration = Declaration {
    name: "clip",
    label: "Clip",
    help: "Trims a video or a sequence, slows it down, or changes its frame rate.",
    params: &[&SLOW, &FPS, &SOURCE_FPS, &FROM, &TO],
    stages: &[],
    takes_mask: false,
};

pub const SLOW: Param = Param {
    name: "slow",
    label: "Slow down",
    unit: "×",
    help: "How many times as long the clip lasts. The frames between are made, and sound keeps its pitch.",
    kind: Kind::Number(Range::logarithmic(0.0625, 64.0, 1.0)),
};
pub const FPS: Param = Param {
    name: "fps",
    label: "Frame rate",
    unit: "fps",
    help: "Frames a second in the result. By itself it is the clip's own.",
    kind: Kind::Automatic(Range::logarithmic(1.0, 1000.0, 60.0)),
};
pub const SOURCE_FPS: Param = Param {
    name: "source_fps",
    label: "Shot at",
    unit: "fps",
    help: "The rate of an image sequence. By itself it is the frame rate, or else 24.",
    kind: Kind::Automatic(Range::logarithmic(0.01, 1000.0, 24.0)),
};
pub const FROM: Param = Param {
    name: "from",
    label: "From",
    unit: "s",
    help: "Frames that start before this time are left out.",
    kind: Kind::Bound { usual: 0.0 },
};
pub const TO: Param = Param {
    name: "to",
    label: "To",
    unit: "s",
    help: "Frames that start at this time or later are left out.",
    kind: Kind::Bound { usual: 1.0 },
};
