//! The frame between two others. Its parameters belong to the source, and filters run after it.

mod flow;
mod matches;

use flow::Pyramid;
pub use matches::Matches;

use super::{Declaration, FileKind, Kind, Param, Range, Scale, Settings, Stage, StageKind};
use crate::compute::{Backend, Planes, Result};
use crate::ops::blend::blend;
use crate::ops::carry::carry;
use crate::ops::halve::halve;
use crate::ops::luma::luma;
use crate::ops::resample::{Gain, resample};
use crate::ops::samples::to_picture;
use crate::ops::{Frame, UNKNOWN_FLOW};
use crate::pixels::{Picture, Region, Size};

pub static INTERPOLATION: Declaration = Declaration {
    name: "interpolation",
    label: "Interpolation",
    help: "Makes a frame between two others by following their motion.",
    params: &[&THETA, &METHOD, &FLOW, &BACKWARD_FLOW],
    stages: &[FLOW_STAGE, BACKWARD_FLOW_STAGE, OCCLUSION_STAGE],
    takes_mask: false,
};

pub const FLOW_STAGE: Stage = Stage { name: "flow", label: "Flow", kind: StageKind::Flow };
pub const BACKWARD_FLOW_STAGE: Stage = Stage { name: "backward_flow", label: "Backward", kind: StageKind::Flow };
pub const OCCLUSION_STAGE: Stage = Stage { name: "occlusion", label: "Occlusion", kind: StageKind::Mask };

pub const THETA: Param = Param {
    name: "theta",
    label: "Theta",
    unit: "",
    help: "The moment to show, from the first frame (0) to the second (1).",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.5)),
};
pub const METHOD: Param = Param {
    name: "method",
    label: "Method",
    unit: "",
    help: "Best is the sharpest. Fast follows the motion at half size. Classic is the textbook method, and softer.",
    kind: Kind::Choice { options: &["best", "fast", "classic"] },
};
pub const FLOW: Param = Param {
    name: "flow",
    label: "Flow",
    unit: "",
    help: "The motion from the first frame to the second. Without a file it is computed.",
    kind: Kind::File { holds: FileKind::Flow },
};
pub const BACKWARD_FLOW: Param = Param {
    name: "backward_flow",
    label: "Backward flow",
    unit: "",
    help: "The motion from the second frame to the first. Without a file it is computed.",
    kind: Kind::File { holds: FileKind::Flow },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Best,
    Fast,
    Classic,
}

impl Method {
    pub fn of(settings: &Settings) -> Self {
        match settings.choice(&METHOD) {
            "best" => Self::Best,
            "fast" => Self::Fast,
            _ => Self::Classic,
        }
    }
}

/// As a filter's effort, for a frame with its flow.
pub fn effort(method: Method) -> f32 {
    if method == Method::Best { 30.0 } else { 10.0 }
}

/// Small, fast things are scanned for in frames that have been halved at least this often.
const SCANNED_HALVINGS: usize = 2;
/// Flow is computed from frames of at most this many pixels, which bounds its time and memory.
const LARGEST_FLOW_INPUT: usize = 2048 * 1152;
const _: () = assert!(LARGEST_FLOW_INPUT <= crate::ops::land::MOST_PIXELS);

/// The scale at which frames of `size` are loaded to find their flow, and the flow's own.
pub fn flow_scales(size: Size, method: Method) -> (Scale, Scale) {
    let mut reduction = 1;
    while size.reduced(reduction).area() > LARGEST_FLOW_INPUT {
        reduction *= 2;
    }
    (Scale { reduction }, Scale { reduction: if method == Method::Best { reduction } else { 2 * reduction } })
}

/// Something known over the whole picture, at a scale of its own.
#[derive(Clone)]
pub struct Field {
    planes: Planes,
    scale: Scale,
    /// Which planes hold lengths, as bits.
    vector_planes: usize,
}

impl Field {
    pub fn over(&self, on: &Backend, region: Region, scale: Scale) -> Result<Planes> {
        let step = scale.reduction as f32 / self.scale.reduction as f32;
        resample(on, &self.planes, region, step, Gain { factor: step.recip(), planes: self.vector_planes })
    }

    /// The largest component of a flow, in pixels of the source.
    pub fn longest(&self, on: &Backend) -> Result<f32> {
        Ok(longest_component(&to_picture(on, &Frame::opaque(self.planes.clone()))?) * self.scale.reduction as f32)
    }
}

/// Both frames, made ready for finding the flow either way.
pub struct Flows {
    pyramids: [Pyramid; 2],
    scale: Scale,
    /// What makes the second frame as bright as the first.
    gain: f32,
}

impl Flows {
    /// The frames are whole, and the scales are those of [`flow_scales`].
    pub fn new(on: &Backend, frames: [&Planes; 2], input: Scale, scale: Scale) -> Result<Self> {
        let halvings = usize::from(scale != input);
        let pyramid = |frame| {
            let grey = luma(on, frame)?;
            Pyramid::new(on, if halvings > 0 { halve(on, &grey, 1.0)? } else { grey }, SCANNED_HALVINGS - halvings)
        };
        let (first, second) = (pyramid(frames[0])?, pyramid(frames[1])?);
        let gain = second.gain_to(on, &first)?;
        Ok(Self { pyramids: [first, second.times(on, gain)?], scale, gain })
    }

    /// The flow from frame `from` (0 or 1) to the other.
    pub fn compute(&self, on: &Backend, from: usize) -> Result<Field> {
        Ok(Field {
            planes: self.pyramids[from].flow_to(on, &self.pyramids[1 - from])?,
            scale: self.scale,
            vector_planes: 0b11,
        })
    }

    fn grey(&self, frame: usize) -> &Planes {
        self.pyramids[frame].finest()
    }
}

/// The largest known component in a float picture of vectors.
pub fn longest_component(flow: &Picture) -> f32 {
    let components = flow.floats().iter().map(|component| component.abs());
    components.filter(|component| *component <= UNKNOWN_FLOW).fold(0.0, f32::max)
}

/// `longest` is the largest component of either flow, in pixels of the source.
pub fn overlap(longest: f32, scale: Scale) -> usize {
    scale.length(longest).ceil() as usize + matches::OVERLAP
}

/// `flows` cover the same region as the frames.
pub fn classic(on: &Backend, frames: [&Frame; 2], flows: [&Planes; 2], theta: f32) -> Result<Frame> {
    let carried = carry(on, flows[0], flows[1], theta)?;
    let mix = |first, second| blend(on, first, second, &carried, theta);
    let alphas = frames[0].alpha.as_ref().zip(frames[1].alpha.as_ref());
    Ok(Frame {
        colour: mix(&frames[0].colour, &frames[1].colour)?,
        alpha: alphas.map(|(first, second)| mix(first, second)).transpose()?,
    })
}
