//! How close a result is to a reference picture.

use std::sync::Arc;

use crate::compute::Cancel;
use crate::ops::errors::Errors;
use crate::recipe::Asset;
use crate::render::{Engine, Part, Request, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    #[default]
    Psnr,
    Ssim,
}

impl Metric {
    pub const ALL: [Self; 2] = [Self::Psnr, Self::Ssim];

    pub fn label(self) -> &'static str {
        match self {
            Self::Psnr => "PSNR",
            Self::Ssim => "SSIM",
        }
    }

    /// Higher is better.
    pub fn score(self, errors: Errors) -> Option<f64> {
        match self {
            Self::Psnr => Some(errors.psnr()),
            Self::Ssim => errors.ssim(),
        }
    }

    pub fn figure(self, errors: Errors) -> String {
        match (self, self.score(errors)) {
            (_, None) => "–".into(),
            (_, Some(f64::INFINITY)) => "equal".into(),
            (Self::Psnr, Some(score)) => format!("{score:.2} dB"),
            (Self::Ssim, Some(score)) => format!("{score:.4}"),
        }
    }

    /// Zero for equal pictures, and about quadratic in a parameter near its best value.
    pub(super) fn loss(self, errors: Errors) -> f64 {
        errors.ssim().filter(|_| self == Self::Ssim).map_or(errors.mean_square(), |ssim| 1.0 - ssim)
    }
}

/// Two engines on one device, so that results and their reference each stay in a cache.
pub struct Rig {
    pub results: Engine,
    references: Engine,
}

impl Rig {
    pub fn new(results: Engine) -> Result<Self> {
        Ok(Self { references: results.sibling()?, results })
    }

    pub fn obey(&self, cancel: &Cancel) {
        [&self.results, &self.references].iter().for_each(|engine| engine.backend().obey(cancel.clone()));
    }

    /// `part` is of `request`.
    pub(super) fn errors(&mut self, request: &Request, part: &Part, reference: &Arc<Asset>) -> Result<Errors> {
        let wanted = request.of_reference(reference)?;
        let reference = self.references.part(&wanted, part.region)?;
        self.results.errors([&reference.frame, &part.frame], request.clips_beside(&wanted))
    }
}
