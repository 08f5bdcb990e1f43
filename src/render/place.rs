//! One step of a pass, on its region.

use super::engine::{Bound, Cache};
use super::{Rendered, Result, StepTime, Timings};
use crate::compute::Backend;
use crate::filters::{Job, Output, Overview, Scale, Step, mask};
use crate::ops::Frame;
use crate::pixels::Region;
use crate::recipe::Asset;

/// Where a pass runs.
pub(super) struct Place<'a> {
    pub on: &'a Backend,
    pub region: Region,
    pub core: Region,
    pub scale: Scale,
    pub is_tile: bool,
    pub is_survey: bool,
    pub source: &'a Asset,
    /// Whether the points are final, as they are not in a tile or before a crop.
    pub selects_points: bool,
}

impl Place<'_> {
    pub fn start(&self, frame: Frame, original: Frame, timings: Timings) -> Rendered {
        let original = Some(original).filter(|_| !self.is_tile);
        Rendered {
            region: self.region,
            frame,
            original,
            stage: None,
            points: Vec::new(),
            timings,
            overviews: Vec::new(),
        }
    }

    pub fn load_still(&self, cache: &mut Cache, asset: &Asset) -> Result<Rendered> {
        let mut timings = Timings::default();
        let frame = cache.load(self.on, asset, self.region, self.scale, &mut timings.loading)?;
        Ok(self.start(frame.clone(), frame, timings))
    }

    /// In a survey, a step that needs an overview makes its own, and `overview` is that of a clip's shot.
    pub fn run_step(
        &self,
        cache: &mut Cache,
        step: &Step,
        bound: &Bound,
        overview: Option<&Overview>,
        (input_key, mut rendered): (u64, Rendered),
    ) -> Result<Rendered> {
        let Self { on, region, core, scale, .. } = *self;
        let mut pictures = Vec::new();
        for (param, asset) in &bound.files {
            pictures.push((*param, cache.load(on, asset, region, scale, &mut rendered.timings.loading)?.colour));
        }
        let (settings, input) = (bound.settings, &rendered.frame.colour);
        let (source, transfer) = (self.source.size, self.source.colour.transfer());
        let job = Job {
            on,
            settings,
            scale,
            input,
            pictures: &pictures,
            region,
            core,
            stage: bound.stage,
            source,
            transfer,
            overview,
        };
        let own = step.filter.survey.as_ref().filter(|_| self.is_survey);
        let own = own.map(|survey| cache.survey(survey, &job, rendered.overviews.len(), input_key)).transpose()?;
        let job = Job { overview: own.as_ref().map(|(overview, _)| overview).or(overview), ..job };
        let (output, mut time) = StepTime::measure(on, step.filter.about.label, || {
            let output = mask::run(&job, step.filter.run)?;
            Ok(match (output, step.filter.select_points) {
                (Output::Points(candidates), Some(select)) if self.selects_points => {
                    Output::Points(select(settings, candidates))
                }
                (output, _) => output,
            })
        })?;
        own.iter().for_each(|(_, more)| time.add(more));
        rendered.overviews.push(own.map(|(overview, _)| overview));
        rendered.timings.steps.push(time);
        let mut points = Vec::new();
        match output {
            Output::Colour(colour) => rendered.frame.colour = colour,
            Output::Points(found) => points = found,
            Output::Stage(data) => rendered.stage = Some(data),
        }
        rendered.points.push(points);
        Ok(rendered)
    }
}
