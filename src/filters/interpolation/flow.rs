//! Optical flow: dense inverse search and variational refinement, from coarse to fine.

use crate::compute::{Backend, Planes, Result};
use crate::ops::Frame;
use crate::ops::halve::halve;
use crate::ops::linearise::{Weights, linearise};
use crate::ops::patches::{self, STRIDE, Search};
use crate::ops::relax::relax;
use crate::ops::resample::{Gain, resample};
use crate::ops::samples::to_picture;
use crate::ops::warp::warp;

/// The pyramid ends at the first level whose longer side is at most this.
const COARSEST_SIDE: usize = 24;
const SEARCHES: [Search; 2] = [Search { reach: 2, steps: 8, scans: true }, Search { reach: 1, steps: 8, scans: false }];
const DARKEST_COMPARED: f32 = 0.02;
/// How far motion alone moves the median ratio, as a share of the ratios' interquartile range.
const CHANCE_SHARE: f32 = 0.3;
const LEAST_STOPS: f32 = 0.01;
/// On the finest level, and on the others, where they cost little and reach far.
const REFINEMENTS: [usize; 2] = [3, 6];
const WEIGHTS: Weights = Weights {
    brightness: 10.0,
    gradient: 4.0,
    smoothness: 2.5,
    flat_gradient: 0.01,
    least_residual: 0.05,
    least_flow_change: 0.01,
};

/// Grey planes at falling sizes, each half the one before.
pub struct Pyramid {
    levels: Vec<Planes>,
    /// The first level that is coarse enough to scan for small, fast things.
    first_scanned: usize,
}

impl Pyramid {
    pub fn new(on: &Backend, grey: Planes, first_scanned: usize) -> Result<Self> {
        let mut levels = vec![grey];
        while let Some(level) = levels.last().filter(|level| level.size().longer_side() > COARSEST_SIDE) {
            levels.push(halve(on, level, 1.0)?);
        }
        Ok(Self { levels, first_scanned })
    }

    pub fn finest(&self) -> &Planes {
        &self.levels[0]
    }

    /// The change of exposure that would make this picture as bright as `other`.
    ///
    /// It is the median ratio of a small copy. Motion scatters the ratios, so a median that chance
    /// could have given is taken for no change.
    pub fn gain_to(&self, on: &Backend, other: &Self) -> Result<f32> {
        let small = |pyramid: &Self| {
            to_picture(on, &Frame::opaque(pyramid.levels[pyramid.levels.len().saturating_sub(2)].clone()))
        };
        let (own, other) = (small(self)?, small(other)?);
        let pairs = own.floats().iter().zip(other.floats()).filter(|(own, other)| own.min(**other) > DARKEST_COMPARED);
        let mut stops: Vec<f32> = pairs.map(|(own, other)| (other / own).log2()).collect();
        stops.sort_by(f32::total_cmp);
        let quartile = |index: usize| stops.get(stops.len() * index / 4).copied().unwrap_or_default();
        let (median, chance) = (quartile(2), (quartile(3) - quartile(1)) * CHANCE_SHARE + LEAST_STOPS);
        Ok(if median.abs() > chance { median.exp2() } else { 1.0 })
    }

    pub fn times(self, on: &Backend, factor: f32) -> Result<Self> {
        let scaled = |level: &Planes| resample(on, level, level.size().whole(), 1.0, Gain { factor, planes: 1 });
        Ok(Self { levels: self.levels.iter().map(scaled).collect::<Result<_>>()?, ..self })
    }

    /// The flow from this picture to `other`, at the size of the finest level.
    pub fn flow_to(&self, on: &Backend, other: &Self) -> Result<Planes> {
        let mut flow = None;
        for (level, (first, second)) in self.levels.iter().zip(&other.levels).enumerate().rev() {
            let mut found = match &flow {
                // The patches of this level are a quarter of its size, and so half the last one's.
                Some(coarser) => halve(on, coarser, 2.0)?,
                None => on.zeros(first.size().reduced(STRIDE), 2)?,
            };
            for search in SEARCHES {
                let scans = search.scans && level >= self.first_scanned;
                found = patches::search(on, first, second, &found, Search { scans, ..search })?;
            }
            let mut dense = patches::spread(on, first, second, &found)?;
            for _ in 0..REFINEMENTS[level.min(1)] {
                let system = linearise(on, first, &warp(on, second, &dense)?, &dense, WEIGHTS)?;
                dense = relax(on, &system, &dense)?;
            }
            flow = Some(dense);
        }
        Ok(flow.expect("a pyramid has a level"))
    }
}
