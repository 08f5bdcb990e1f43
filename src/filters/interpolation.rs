//! The frame between two others. Its parameters belong to the source, and filters run after it.

use std::sync::{Arc, OnceLock};

use super::flow::Pyramid;
use super::{Declaration, FileKind, Kind, Param, Range, Scale, Settings, Stage, StageKind};
use crate::compute::{Backend, Planes, Result};
use crate::ops::blend::blend;
use crate::ops::carry::carry;
use crate::ops::halve::halve;
use crate::ops::luma::luma;
use crate::ops::resample::resample;
use crate::ops::samples::to_picture;
use crate::ops::{Frame, UNKNOWN_FLOW};
use crate::pixels::{Picture, Region, Size};

pub static INTERPOLATION: Declaration = Declaration {
    name: "interpolation",
    label: "Interpolation",
    help: "Makes a frame between two others by following their motion.",
    params: &[&THETA, &METHOD, &FLOW, &BACKWARD_FLOW],
    stages: &[FLOW_STAGE, BACKWARD_FLOW_STAGE],
};

pub const FLOW_STAGE: Stage = Stage { name: "flow", label: "Flow", kind: StageKind::Flow };
pub const BACKWARD_FLOW_STAGE: Stage = Stage { name: "backward_flow", label: "Backward flow", kind: StageKind::Flow };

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
    help: "Classic carries the flow to that moment and mixes both frames along it.",
    kind: Kind::Choice { options: &["classic"] },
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

/// Flow is computed from frames of at most this many pixels, which bounds its time and memory.
const LARGEST_FLOW_INPUT: usize = 2048 * 1152;

/// How much frames of `size` are reduced before their flow is computed.
pub fn flow_input_scale(size: Size) -> Scale {
    let mut reduction = 1;
    while size.reduced(reduction).area() > LARGEST_FLOW_INPUT {
        reduction *= 2;
    }
    Scale { reduction }
}

/// A computed flow over the whole picture, at a scale of its own.
#[derive(Clone)]
pub struct Flow {
    planes: Planes,
    scale: Scale,
    longest: Arc<OnceLock<f32>>,
}

/// Both frames, made ready for finding the flow either way.
pub struct Matcher {
    pyramids: [Pyramid; 2],
    scale: Scale,
}

impl Matcher {
    /// The frames are whole, at [`flow_input_scale`].
    pub fn new(on: &Backend, frames: [&Planes; 2], scale: Scale) -> Result<Self> {
        let pyramid = |frame| Pyramid::new(on, halve(on, &luma(on, frame)?, 1.0)?);
        Ok(Self {
            pyramids: [pyramid(frames[0])?, pyramid(frames[1])?],
            scale: Scale { reduction: 2 * scale.reduction },
        })
    }

    /// The flow from frame `from` (0 or 1) to the other.
    pub fn flow(&self, on: &Backend, from: usize) -> Result<Flow> {
        let planes = self.pyramids[from].flow_to(on, &self.pyramids[1 - from])?;
        Ok(Flow { planes, scale: self.scale, longest: Arc::default() })
    }
}

impl Flow {
    pub fn over(&self, on: &Backend, region: Region, scale: Scale) -> Result<Planes> {
        let step = scale.reduction as f32 / self.scale.reduction as f32;
        resample(on, &self.planes, region, step, step.recip())
    }

    /// In pixels of the source. Only tiles and drafts need it, so it is found on demand.
    pub fn longest(&self, on: &Backend) -> Result<f32> {
        if let Some(longest) = self.longest.get() {
            return Ok(*longest);
        }
        let picture = to_picture(on, &Frame::opaque(self.planes.clone()))?;
        Ok(*self.longest.get_or_init(|| longest_component(&picture) * self.scale.reduction as f32))
    }
}

/// The largest known component in a float picture of vectors.
pub fn longest_component(flow: &Picture) -> f32 {
    let components = bytemuck::cast_slice::<u8, f32>(flow.bytes()).iter().map(|component| component.abs());
    components.filter(|component| *component <= UNKNOWN_FLOW).fold(0.0, f32::max)
}

/// `longest` is the largest component of either flow, in pixels of the source.
pub fn overlap(longest: f32, scale: Scale) -> usize {
    scale.length(longest).ceil() as usize + 2
}

pub fn interpolate(on: &Backend, settings: &Settings, frames: [&Frame; 2], flows: [&Planes; 2]) -> Result<Frame> {
    let theta = settings.number(&THETA);
    let carried = carry(on, flows[0], flows[1], theta)?;
    let mix = |first, second| blend(on, first, second, &carried, theta);
    let alphas = frames[0].alpha.as_ref().zip(frames[1].alpha.as_ref());
    Ok(Frame {
        colour: mix(&frames[0].colour, &frames[1].colour)?,
        alpha: alphas.map(|(first, second)| mix(first, second)).transpose()?,
    })
}
