//! Optical flow: dense inverse search and variational refinement, from coarse to fine.

use crate::compute::{Backend, Planes, Result};
use crate::ops::halve::halve;
use crate::ops::linearise::{Weights, linearise};
use crate::ops::patches::{self, STRIDE, Search};
use crate::ops::relax::relax;
use crate::ops::samples::unpack;
use crate::ops::warp::warp;
use crate::pixels::Picture;

/// The pyramid ends at the first level whose longer side is at most this.
const COARSEST_SIDE: usize = 40;
const SEARCHES: [Search; 2] = [Search { reach: 2, steps: 6 }, Search { reach: 1, steps: 4 }];
const REFINEMENTS: usize = 3;
const WEIGHTS: Weights = Weights {
    brightness: 5.0,
    gradient: 10.0,
    smoothness: 10.0,
    flat_gradient: 0.004,
    least_residual: 0.01,
    least_flow_change: 0.01,
};

/// Grey planes at falling sizes, each half the one before.
pub struct Pyramid(Vec<Planes>);

impl Pyramid {
    pub fn new(on: &Backend, grey: Planes) -> Result<Self> {
        let mut levels = vec![grey];
        while let Some(level) =
            levels.last().filter(|level| level.size().width.max(level.size().height) > COARSEST_SIDE)
        {
            levels.push(halve(on, level, 1.0)?);
        }
        Ok(Self(levels))
    }

    /// The flow from this picture to `other`, at the size of the first level.
    pub fn flow_to(&self, on: &Backend, other: &Self) -> Result<Planes> {
        let mut flow = None;
        for (first, second) in self.0.iter().zip(&other.0).rev() {
            let mut found = match &flow {
                // The patches of this level are a quarter of its size, and so half the last one's.
                Some(coarser) => halve(on, coarser, 2.0)?,
                None => {
                    let still = Picture::from_fn(first.size().reduced(STRIDE), 2, |_, _, _| 0.0);
                    unpack(on, &still, still.size.whole(), 1)?.colour
                }
            };
            for search in SEARCHES {
                found = patches::search(on, first, second, &found, search)?;
            }
            let mut dense = patches::spread(on, first, second, &found)?;
            for _ in 0..REFINEMENTS {
                let system = linearise(on, first, &warp(on, second, &dense)?, &dense, WEIGHTS)?;
                dense = relax(on, &system, &dense)?;
            }
            flow = Some(dense);
        }
        Ok(flow.expect("a pyramid has a level"))
    }
}
