//! What users pick: parameters declared once, and a composition of ops that names no back end.
//!
//! A new filter is one file here and one line in [`FILTERS`].

mod bilateral;
mod corners;
mod guided;
pub mod interpolation;
mod param;
mod settings;
mod spec;
mod statistics;
mod threshold;

pub use param::{FileKind, Kind, Param, Range, Value, parse_number};
pub use settings::{SettingError, Settings, closest};
pub use spec::Step;

use crate::compute::{Backend, Planes, Result};
use crate::ops::integral::Integral;
use crate::pixels::{Point, Region};

pub static FILTERS: &[&Filter] =
    &[&guided::FILTER, &bilateral::FILTER, &corners::FILTER, &statistics::FILTER, &threshold::FILTER];

/// What the window, the command line and recipes know of a filter or a source.
#[derive(Debug, serde::Serialize)]
pub struct Declaration {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    #[serde(rename = "parameters")]
    pub params: &'static [&'static Param],
    pub stages: &'static [Stage],
}

#[derive(Debug)]
pub struct Filter {
    pub about: Declaration,
    /// How far beyond a pixel the filter looks.
    pub overlap: fn(&Settings, Scale) -> usize,
    pub run: fn(&Job) -> Result<Output>,
    /// For a filter that yields points: picks the final ones from those of all tiles.
    pub select_points: Option<SelectPoints>,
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
}

impl Job<'_> {
    /// The picture that `param` names, or else the filter's input.
    fn picture_or_input(&self, param: &Param) -> &Planes {
        self.pictures.iter().find(|(named, _)| named.name == param.name).map_or(self.input, |(_, planes)| planes)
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
