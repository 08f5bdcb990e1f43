//! What users pick: parameters declared once, and a composition of ops that names no back end.
//!
//! A new filter is one file here and one line in [`FILTERS`].

mod bilateral;
pub mod clip;
mod colour;
mod corners;
pub mod crop;
pub mod curve;
mod dehaze;
mod guided;
mod highlights_shadows;
pub mod interpolation;
mod light;
mod local_contrast;
pub mod mask;
mod overview;
mod param;
mod presets;
mod settings;
mod shape;
mod sharpen;
mod spec;
mod statistics;
mod threshold;
mod tone;

pub use overview::{Overview, Survey};
pub use param::{AUTO, FileKind, Kind, Param, Range, Value, parse_number};
pub use presets::PRESETS;
pub use settings::{SettingError, Settings, closest};
pub use shape::Shape;
pub use spec::Step;

use crate::compute::{Backend, Planes, Result};
use crate::ops::formula::{Formula, Real};
use crate::ops::integral::Integral;
use crate::pixels::{Point, Region, Size, Transfer};

pub static FILTERS: &[&Filter] = &[
    &crop::FILTER,
    &tone::FILTER,
    &highlights_shadows::FILTER,
    &curve::FILTER,
    &colour::FILTER,
    &dehaze::FILTER,
    &local_contrast::FILTER,
    &sharpen::FILTER,
    &guided::FILTER,
    &bilateral::FILTER,
    &corners::FILTER,
    &statistics::FILTER,
    &threshold::FILTER,
];

/// What the window, the command line and recipes know of a filter or a source.
#[derive(Debug, serde::Serialize)]
pub struct Declaration {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    #[serde(rename = "parameters")]
    pub params: &'static [&'static Param],
    pub stages: &'static [Stage],
    /// Whether it also has the parameters and stages of a [`mask`].
    pub takes_mask: bool,
}

impl Declaration {
    pub fn all_params(&self) -> impl Iterator<Item = &'static Param> + Clone + use<> {
        self.params.iter().chain(if self.takes_mask { mask::PARAMS } else { &[] }).copied()
    }

    pub fn all_stages(&self) -> impl Iterator<Item = Stage> + Clone + use<> {
        self.stages.iter().chain(if self.takes_mask { mask::STAGES } else { &[] }).copied()
    }
}

#[derive(Debug)]
pub struct Filter {
    pub about: Declaration,
    /// How far beyond a pixel the filter looks.
    pub overlap: fn(&Settings, Scale) -> usize,
    pub run: fn(&Job) -> Result<Output>,
    /// Roughly how long the CPU takes, where the guided filter takes 1.
    pub effort: fn(&Settings) -> f32,
    /// For a filter that must know the whole picture: runs first, on a small copy of its input.
    pub survey: Option<Survey>,
    /// Parameters that only rescale another, which a search leaves alone.
    pub redundant: &'static [&'static Param],
    /// For a filter that yields points: picks the final ones from those of all tiles.
    pub select_points: Option<SelectPoints>,
}

impl Filter {
    /// One that looks at each pixel alone.
    const fn new(about: Declaration, run: fn(&Job) -> Result<Output>) -> Self {
        Self { about, overlap: |_, _| 0, run, effort: |_| 1.0, survey: None, redundant: &[], select_points: None }
    }
}

pub type SelectPoints = fn(&Settings, Vec<Point>) -> Vec<Point>;

/// A named intermediate result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub label: &'static str,
    pub kind: StageKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StageKind {
    Signed,
    Flow,
    /// From 0 to 1.
    Mask,
    Integral,
}

/// How much smaller than the source the planes are. Only drafts are reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scale {
    pub reduction: usize,
}

impl Scale {
    pub const FULL: Self = Self { reduction: 1 };

    /// A length of the source, in these pixels.
    pub fn length(self, full: f32) -> f32 {
        full / self.reduction as f32
    }

    pub fn radius(self, full: usize) -> usize {
        (self.length(full as f32).round() as usize).max(1)
    }
}

/// One run of a filter, on one region.
pub struct Job<'a> {
    pub on: &'a Backend,
    pub settings: &'a Settings,
    pub scale: Scale,
    pub input: &'a Planes,
    /// The same region of each picture that a parameter names.
    pub pictures: &'a [(&'static Param, Planes)],
    /// Where the planes lie in the picture.
    pub region: Region,
    /// The part of the picture that this run answers for. The rest is overlap.
    pub core: Region,
    /// The stage that is wanted instead of the result.
    pub stage: Option<Stage>,
    /// The size of the whole, uncropped source.
    pub source: Size,
    pub transfer: Transfer,
    /// What the filter's survey found. In the survey itself: what it found in the frame that stands for a clip's shot.
    pub overview: Option<&'a Overview>,
}

impl Job<'_> {
    /// The picture that `param` names, or else the filter's input.
    fn picture_or_input(&self, param: &Param) -> &Planes {
        self.pictures.iter().find(|(named, _)| named.name == param.name).map_or(self.input, |(_, planes)| planes)
    }

    fn formula(&self) -> Formula {
        Formula::new(self.input.size())
    }

    /// The input with `change` added to each channel, which changes its luma alone.
    fn add_to_channels(&self, formula: &Formula, name: &'static str, change: Real) -> Result<Output> {
        let changed: Vec<_> = formula.channels(self.input).into_iter().map(|value| value + change).collect();
        formula.run(self.on, name, &changed).map(Output::Colour)
    }
}

pub enum Output {
    Colour(Planes),
    /// In pixels of the source. The picture passes through.
    Points(Vec<Point>),
    Stage(StageData),
}

#[derive(Clone)]
pub enum StageData {
    /// As a picture, values of `half_saturation` get half the strongest colour.
    Field {
        planes: Planes,
        half_saturation: f32,
    },
    Mask(Planes),
    Integral(Integral),
}

const GUIDE: Param = Param {
    name: "guide",
    label: "Guide",
    unit: "",
    help: "A picture of the same size whose edges are kept. Without one, the picture guides itself.",
    kind: Kind::File { holds: FileKind::Picture },
};
