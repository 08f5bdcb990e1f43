//! Between a picture's values and linear light, inside a formula. White is 1 in both.

use std::f32::consts::{LN_2, LOG2_E};

use crate::compute::{Planes, Result};
use crate::ops::formula::{Formula, Real};
use crate::pixels::{HDR_WHITE, HLG, PQ, Transfer};

use super::Job;

/// The light of middle grey.
pub const GREY: f32 = 0.18;
/// Light to the power of its inverse rises about evenly to the eye.
pub const EVEN_GAMMA: f32 = 2.2;

impl Job<'_> {
    /// Runs `adjust` on the light of the input's channels.
    pub(super) fn in_light(
        &self,
        name: &'static str,
        adjust: impl for<'f> FnOnce(&'f Formula, Vec<Real<'f>>) -> Vec<Real<'f>>,
    ) -> Result<Planes> {
        let formula = self.formula();
        let values: Vec<_> =
            adjust(&formula, self.light(&formula)).into_iter().map(|light| encode(self.transfer, light)).collect();
        formula.run(self.on, name, &values)
    }

    pub(super) fn light<'f>(&self, formula: &'f Formula) -> Vec<Real<'f>> {
        formula.channels(self.input).into_iter().map(|value| decode(self.transfer, value)).collect()
    }
}

/// By the weights of BT.709, which are near enough in other RGB spaces.
pub fn luminance<'f>(light: &[Real<'f>]) -> Real<'f> {
    match *light {
        [red, green, blue] => red * 0.2126 + green * 0.7152 + blue * 0.0722,
        _ => light[0],
    }
}

/// Negative values, which other filters may leave, pass through.
pub fn power(value: Real, exponent: f32) -> Real {
    value.pow(exponent) + value.min(0.0)
}

pub fn decode(transfer: Transfer, value: Real) -> Real {
    match transfer {
        Transfer::Linear => value,
        Transfer::Gamma(gamma) => power(value, gamma),
        Transfer::Srgb => {
            ((value + 0.055) * (1.0 / 1.055)).pow(2.4).mix(value * (1.0 / 12.92), value.is_below(0.04045))
        }
        Transfer::Pq => {
            let root = value.min(1.0).pow(PQ[1].recip());
            ((root - PQ[2]) / (PQ[3] - root * PQ[4])).pow(PQ[0].recip()) * (10_000.0 / HDR_WHITE)
        }
        Transfer::Hlg => {
            let value = value.clamp(0.0, 1.0);
            let upper = (((value - HLG[2]) * (LOG2_E / HLG[0])).exp2() + HLG[1]) * (1.0 / 12.0);
            upper.mix(value * value * (1.0 / 3.0), value.is_below(0.5)).pow(1.2) * (1000.0 / HDR_WHITE)
        }
    }
}

fn encode(transfer: Transfer, light: Real) -> Real {
    match transfer {
        Transfer::Linear => light,
        Transfer::Gamma(gamma) => power(light, gamma.recip()),
        Transfer::Srgb => (light.pow(1.0 / 2.4) * 1.055 - 0.055).mix(light * 12.92, light.is_below(0.003_130_8)),
        Transfer::Pq => {
            let root = (light * (HDR_WHITE / 10_000.0)).pow(PQ[0]);
            ((root * PQ[3] + PQ[2]) / (root * PQ[4] + 1.0)).pow(PQ[1])
        }
        Transfer::Hlg => {
            let scene = (light * (HDR_WHITE / 1000.0)).pow(1.0 / 1.2);
            let upper = (scene * 12.0 - HLG[1]).log2() * (HLG[0] * LN_2) + HLG[2];
            upper.mix((scene * 3.0).sqrt(), scene.is_below(1.0 / 12.0))
        }
    }
}
