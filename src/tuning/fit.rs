//! Searching a recipe's parameters for the result that is closest to a reference.

use std::sync::Arc;

use super::search::{Axis, minimise, most_runs};
use super::{Metric, Rig, Span};
use crate::ops::errors::Errors;
use crate::recipe::{Asset, Recipe};
use crate::render::{Error, Request, Result};

#[derive(Clone)]
pub struct Fit {
    /// The search starts from its settings.
    pub request: Request,
    pub reference: Arc<Asset>,
    pub spans: Vec<Span>,
    pub metric: Metric,
}

#[derive(Clone, Debug)]
pub struct Run {
    /// One for each span.
    pub numbers: Vec<f64>,
    pub errors: Errors,
}

impl Fit {
    /// A search usually settles well before this.
    pub fn most_runs(&self) -> usize {
        most_runs(&self.axes())
    }

    /// Reports every run. There is none if no setting can run.
    pub fn search(&self, rig: &mut Rig, report: &mut dyn FnMut(Run)) -> Result<()> {
        self.request.of_reference(&self.reference)?;
        let start = self
            .spans
            .iter()
            .map(|span| span.range().nearest(span.knob.get(&self.request.recipe).unwrap_or(span.range().default)));
        minimise(&self.axes(), start.collect(), &mut |numbers| {
            let mut request = self.request.clone();
            self.apply(numbers, &mut request.recipe);
            let part = match rig.results.part(&request, request.size().whole()) {
                Err(Error::Setting(_)) => return Ok(f64::INFINITY),
                outcome => outcome?,
            };
            let errors = rig.errors(&request, &part, &self.reference)?;
            report(Run { numbers: numbers.to_vec(), errors });
            Ok(self.metric.loss(errors))
        })
    }

    /// The earliest of the best, so that settings which change nothing stay as they were.
    pub fn best<'a>(&self, runs: &'a [Run]) -> Option<&'a Run> {
        runs.iter().min_by(|a, b| self.metric.loss(a.errors).total_cmp(&self.metric.loss(b.errors)))
    }

    pub fn apply(&self, numbers: &[f64], recipe: &mut Recipe) {
        self.spans.iter().zip(numbers).for_each(|(span, number)| span.knob.set(recipe, *number));
    }

    fn axes(&self) -> Vec<Axis> {
        self.spans.iter().map(|span| Axis { range: span.range(), is_choice: span.knob.is_choice() }).collect()
    }
}
