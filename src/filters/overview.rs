//! What a filter learns once from a small copy of its whole input, so that zoom, crop, tiles and
//! export size cannot change it.

use super::{Job, Param, Scale};
use crate::compute::{Planes, Result};
use crate::ops::formula::{Formula, Real};
use crate::ops::resample::{Gain, resample};
use crate::ops::separable::{Window, separable};
use crate::pixels::Size;

const LONGEST_SIDE: usize = 512;

#[derive(Debug)]
pub struct Survey {
    /// All that `run` may read. A change to any other parameter reuses its overview.
    pub params: &'static [&'static Param],
    /// Whether its numbers must stay the same throughout a shot of a clip, or the picture would flicker.
    pub is_steadied: bool,
    pub run: fn(&Job) -> Result<Overview>,
}

#[derive(Clone)]
pub struct Overview {
    /// Smooth fields over the whole picture.
    pub planes: Planes,
    pub numbers: Vec<f32>,
}

impl Overview {
    pub fn scale(source: Size) -> Scale {
        Scale { reduction: source.longer_side().div_ceil(LONGEST_SIDE) }
    }
}

/// What [`Job::fit`] found, applied to a guide of the formula's size.
pub(super) fn fitted<'f>(formula: &'f Formula, fit: &Planes, guide: Real<'f>) -> Real<'f> {
    let fit = formula.channels(fit);
    fit[0] * guide + fit[1]
}

impl Job<'_> {
    pub(super) fn overview(&self) -> &Overview {
        self.overview.expect("the engine has surveyed a filter that asks for it")
    }

    /// Planes of the whole picture at `scale`, enlarged over this run's region.
    pub(super) fn spread(&self, planes: &Planes, scale: Scale) -> Result<Planes> {
        resample(self.on, planes, self.region, self.scale.reduction as f32 / scale.reduction as f32, Gain::NONE)
    }

    /// The guided filter's `a` and `b`, for a source and a grey guide that are given in `formula`.
    /// They are smooth, so they carry the edges of a sharper guide to any size (He and Sun 2015).
    /// The radius is a share of the longer side.
    pub(super) fn fit(&self, formula: &Formula, [source, guide]: [Real; 2], radius: f32, eps: f32) -> Result<Planes> {
        let mean = |planes| separable(self.on, &planes, self.share_of_side(radius), Window::Mean);
        let moments = mean(formula.run(self.on, "moments", &[source, guide, source * guide, guide * guide])?)?;
        let formula = self.formula();
        let [source, guide, product, square] = formula.channels(&moments)[..] else { unreachable!() };
        let slope = (product - source * guide) / ((square - guide * guide).max(0.0) + eps);
        mean(formula.run(self.on, "fit", &[slope, source - slope * guide])?)
    }

    pub(super) fn spread_overview(&self) -> Result<Planes> {
        self.spread(&self.overview().planes, Overview::scale(self.source))
    }

    /// A share of the picture's longer side, in this run's pixels.
    pub(super) fn share_of_side(&self, share: f32) -> usize {
        self.scale.length(share * self.source.longer_side() as f32).round() as usize
    }
}
