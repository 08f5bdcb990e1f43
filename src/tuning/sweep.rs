//! A grid of results for one or two parameters.

use std::sync::Arc;
use std::time::Duration;

use super::{Rig, Span};
use crate::media;
use crate::ops::errors::Errors;
use crate::pixels::{Picture, Point, Region, Size};
use crate::recipe::Asset;
use crate::render::{Engine, Error, Part, Request, Result};

/// A first run that included one-off costs is repeated for its time, unless it took longer than this.
const LONGEST_RETIMED: Duration = Duration::from_secs(1);

/// What of the result a tile shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// It is computed at full size, however small the tile is.
    pub region: Region,
    /// Where the tile's corner lies in the result, and the result's pixels to each of its own.
    pub origin: [f64; 2],
    pub step: f64,
    pub size: Size,
}

impl Window {
    /// All of `region`, shrunk to fit in `bounds`.
    pub fn fitting(region: Region, bounds: Size) -> Self {
        let size = region.size.within(bounds);
        let step = region.size.longer_side() as f64 / size.longer_side() as f64;
        Self { region, origin: [region.x as f64, region.y as f64], step, size }
    }
}

#[derive(Clone, PartialEq)]
pub struct Sweep {
    pub request: Request,
    /// Across, and perhaps down.
    pub spans: Vec<Span>,
    pub steps: usize,
    pub window: Window,
    pub reference: Option<Arc<Asset>>,
}

pub struct Tile {
    /// 8-bit sRGB with alpha.
    pub picture: Picture,
    /// The sweep's, unless the tile's settings change the result's size.
    pub window: Window,
    pub points: Vec<Point>,
    /// Of all steps on the region, without finding a pair's flow.
    pub time: Duration,
    pub errors: Option<Errors>,
}

impl Sweep {
    pub const USUAL_STEPS: usize = 5;

    /// The numbers of each tile, row by row.
    pub fn settings(&self) -> Vec<Vec<f64>> {
        self.spans.iter().fold(vec![Vec::new()], |row, span| {
            let below = |number| row.iter().map(move |before| [before, &[number][..]].concat());
            span.numbers(self.steps).into_iter().flat_map(below).collect()
        })
    }

    /// How many values the first parameter takes.
    pub fn across(&self) -> usize {
        self.spans[0].numbers(self.steps).len()
    }

    /// The indices of its tiles.
    pub fn middle_row(&self) -> std::ops::Range<usize> {
        let first = self.settings().len() / self.across() / 2 * self.across();
        first..first + self.across()
    }

    pub fn request_for(&self, numbers: &[f64]) -> Request {
        let mut request = self.request.clone();
        self.spans.iter().zip(numbers).for_each(|(span, number)| span.knob.set(&mut request.recipe, *number));
        request
    }

    pub fn names(&self) -> Vec<String> {
        self.spans.iter().map(|span| span.knob.name(&self.request.recipe, self.request.source.is_pair())).collect()
    }

    /// What the sliders of the parameters read.
    pub fn titles(&self) -> Vec<String> {
        let title = |span: &Span| span.knob.label(&self.request.recipe, self.request.source.is_pair()).to_lowercase();
        self.spans.iter().map(title).collect()
    }

    /// Such as `radius 8` and `eps 0.01`.
    pub fn labels(&self, numbers: &[f64]) -> Vec<String> {
        let values = self.spans.iter().zip(numbers).map(|(span, number)| span.knob.value(*number).brief());
        self.titles().into_iter().zip(values).map(|(name, value)| format!("{name} {value}")).collect()
    }

    /// Delivers each tile with its index, in any order. Settings that cannot run give their reason instead.
    pub fn run(
        &self,
        rig: &mut Rig,
        deliver: &(dyn Fn(usize, std::result::Result<Tile, String>) + Sync),
    ) -> Result<()> {
        // Tiles are made ready for the screen while the device goes on to the next.
        rayon::in_place_scope(|scope| {
            for (index, numbers) in self.settings().iter().enumerate() {
                let request = self.request_for(numbers);
                let (window, part) = match self.timed_part(&mut rig.results, &request) {
                    Err(Error::Setting(problem)) => {
                        deliver(index, Err(problem.to_string()));
                        continue;
                    }
                    outcome => outcome?,
                };
                let reference = self.reference.as_ref().filter(|_| {
                    !request.shows_field() && !self.spans.iter().any(|span| span.knob.is_of_crop(&request.recipe))
                });
                let errors = reference.map(|reference| rig.errors(&request, &part, reference)).transpose()?;
                let colour = request.colour().clone();
                let picture = Picture { colour, ..rig.results.look(&part, window.origin, window.step, window.size)? };
                let (points, time) = (part.points, part.timings.of_steps());
                scope.spawn(move |_| {
                    deliver(index, Ok(Tile { picture: media::for_screen(&picture), window, points, time, errors }))
                });
            }
            Ok(())
        })
    }

    /// A tile's time on another engine.
    pub fn time(&self, engine: &mut Engine, numbers: &[f64]) -> Result<Duration> {
        Ok(self.timed_part(engine, &self.request_for(numbers))?.1.timings.of_steps())
    }

    fn timed_part(&self, engine: &mut Engine, request: &Request) -> Result<(Window, Part)> {
        let is_reshaped = request.size() != self.request.size();
        let window = if is_reshaped { Window::fitting(request.size().whole(), self.window.size) } else { self.window };
        let set_ups = engine.backend().set_ups();
        let part = engine.part(request, window.region)?;
        if engine.backend().set_ups() == set_ups || part.timings.total() > LONGEST_RETIMED {
            return Ok((window, part));
        }
        drop(part);
        engine.forget_results();
        Ok((window, engine.part(request, window.region)?))
    }
}
