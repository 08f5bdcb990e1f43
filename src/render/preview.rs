//! A result in the form that the screen needs.

use std::sync::Arc;

use super::{Engine, Form, Histogram, Legend, Pass, Request, Result, Timings};
use crate::compute::Backend;
use crate::filters::{Scale, Stage, StageData, mask};
use crate::ops::Frame;
use crate::ops::halve::halve;
use crate::ops::samples::unpack;
use crate::ops::view::View;
use crate::pixels::{Depth, Point, Region, Size};
use crate::recipe::Source;

/// A pyramid stops at the first level whose longer side is at most this.
const SMALLEST_LEVEL: usize = 256;
/// A level is shown until it has this many pixels to a screen pixel; then the next takes over.
const MOST_STEP: f64 = 3.0;

/// A frame and its halvings, so that showing it costs the same at any zoom.
pub struct Layer {
    levels: Vec<Frame>,
    /// Where the first level lies, in its own pixels.
    region: Region,
    scale: Scale,
}

impl Layer {
    pub(super) fn new(on: &Backend, frame: Frame, region: Region, scale: Scale) -> Result<Arc<Self>> {
        let mut levels = vec![frame];
        while let Some(level) = levels.last().filter(|level| level.size().longer_side() > SMALLEST_LEVEL) {
            levels.push(level.map(|planes| halve(on, planes, 1.0))?);
        }
        // Another queue is about to read them.
        on.take_log()?;
        Ok(Arc::new(Self { levels, region, scale }))
    }

    /// Another frame in the same place.
    pub(super) fn with_frame(&self, on: &Backend, frame: Frame) -> Result<Arc<Self>> {
        Self::new(on, frame, self.region, self.scale)
    }

    pub(super) fn lines_up_with(&self, other: &Self) -> bool {
        (self.region, self.scale) == (other.region, other.scale)
    }

    pub fn reduction(&self) -> usize {
        self.scale.reduction
    }

    pub fn frame(&self) -> &Frame {
        &self.levels[0]
    }

    /// The level and view for a screen of `size` whose corner is at `origin` of the source, with
    /// `step` source pixels to each of its own.
    pub fn view(&self, origin: [f64; 2], step: f64, size: Size) -> (&Frame, View) {
        let reduction = self.scale.reduction as f64;
        let level = (0..self.levels.len() - 1)
            .take_while(|level| step / reduction / f64::from(1 << level) >= MOST_STEP)
            .count();
        let shrink = f64::from(1 << level);
        let along = |at: f64, start: usize| ((at / reduction - start as f64) / shrink) as f32;
        let origin = [along(origin[0], self.region.x), along(origin[1], self.region.y)];
        (&self.levels[level], View { origin, step: (step / reduction / shrink) as f32, size })
    }

    /// Where a pixel of the source is in [`Layer::frame`].
    pub fn locate(&self, (x, y): (usize, usize)) -> Option<(usize, usize)> {
        let (x, y) = (x / self.scale.reduction, y / self.scale.reduction);
        self.region.contains(x, y).then(|| (x - self.region.x, y - self.region.y))
    }
}

#[derive(Clone)]
pub struct Preview {
    pub result: Arc<Layer>,
    pub original: Arc<Layer>,
    /// For a stage that is shown through a colour map, its own values.
    pub values: Option<Arc<Layer>>,
    /// For a signed stage.
    pub legend: Option<Legend>,
    /// For each enabled step.
    pub points: Vec<Vec<Point>>,
    pub timings: Timings,
    /// Of the whole result.
    pub size: Size,
    /// Of the result, unless this is a stage or a draft of a part.
    pub histogram: Option<Arc<Histogram>>,
    pub stage: Option<Stage>,
    /// For a draft, the part of the source that it shows.
    pub draft_of: Option<Region>,
    pub is_tiled: bool,
}

impl Preview {
    /// With the original in the place of the result.
    pub fn of_original(&self) -> Self {
        Self {
            result: self.original.clone(),
            values: None,
            legend: None,
            points: Vec::new(),
            stage: None,
            ..self.clone()
        }
    }

    /// Whether it is a stage's own values, and not a picture in the source's colour.
    pub fn shows_values(&self) -> bool {
        self.stage.is_some_and(|stage| stage != mask::OVERLAY)
    }
}

impl Engine {
    /// Layers of `earlier` previews are used again where their frame has not changed, and let go of before any tiles are made.
    pub fn preview(&mut self, request: &Request, pass: Pass, earlier: Vec<Preview>) -> Result<Preview> {
        match self.preview_on_device(request, pass, earlier) {
            Err(error) if error.is_out_of_memory() && pass == Pass::Whole => self.preview_in_tiles(request),
            outcome => outcome,
        }
    }

    fn preview_on_device(&mut self, request: &Request, pass: Pass, earlier: Vec<Preview>) -> Result<Preview> {
        let rendered = self.run(request, pass)?;
        let (scale, draft_of) = match pass {
            Pass::Draft(core, scale) => (scale, Some(core.enlarged(scale.reduction, request.size()))),
            Pass::Whole | Pass::Tile(_) | Pass::Overview | Pass::Shot => (Scale::FULL, None),
        };
        let mut known: Vec<Arc<Layer>> =
            earlier.into_iter().flat_map(|preview| [preview.result, preview.original]).collect();
        let mut layer = |frame: Frame| -> Result<Arc<Layer>> {
            if let Some(same) = known.iter().find(|layer| layer.frame().colour.is_same_as(&frame.colour)) {
                return Ok(same.clone());
            }
            known.push(Layer::new(&self.on, frame, rendered.region, scale)?);
            Ok(known[known.len() - 1].clone())
        };
        let result = layer(rendered.frame_in(&self.on, Form::Visible)?)?;
        let original = layer(rendered.original.clone().unwrap_or_else(|| rendered.frame.clone()))?;
        let values = match &rendered.stage {
            Some(StageData::Field { .. }) => Some(layer(rendered.frame_in(&self.on, Form::Values)?)?),
            _ => None,
        };
        let legend = match &rendered.stage {
            Some(StageData::Field { planes, half_saturation }) if planes.channels() == 1 => {
                Some(Legend::of_signed(&self.on, *half_saturation)?)
            }
            _ => None,
        };
        let is_whole = request.stage.is_none() && draft_of.is_none_or(|part| part == request.size().whole());
        Ok(Preview {
            histogram: is_whole.then(|| Histogram::of(&self.on, &result.frame().colour)).transpose()?,
            result,
            original,
            values,
            legend,
            points: rendered.points,
            timings: rendered.timings,
            stage: request.stage,
            size: request.size(),
            draft_of,
            is_tiled: false,
        })
    }

    /// For a picture that the device cannot hold: the layers are put together in host memory.
    fn preview_in_tiles(&mut self, request: &Request) -> Result<Preview> {
        self.free_caches();
        let (host, whole) = (self.on.host()?, request.size().whole());
        let layer = |picture: &_| Layer::new(&host, unpack(&host, picture, whole, 1)?, whole, Scale::FULL);
        let (picture, findings) = self.picture(request, Form::Visible, Depth::Float, &|_| ())?;
        let result = layer(&picture)?;
        drop(picture);
        let original = match request.of_original() {
            Request { source: Source::Still(asset), recipe, .. } if recipe.steps.is_empty() => {
                layer(asset.for_filtering())?
            }
            unfiltered => layer(&self.picture(&unfiltered, Form::Visible, Depth::Float, &|_| ())?.0)?,
        };
        let values =
            request.shows_field().then(|| layer(&self.picture(request, Form::Values, Depth::Float, &|_| ())?.0));
        let values = values.transpose()?;
        Ok(Preview {
            histogram: request.stage.is_none().then(|| Histogram::of(&host, &result.frame().colour)).transpose()?,
            result,
            original,
            values,
            legend: None,
            points: findings.points,
            timings: findings.timings,
            stage: request.stage,
            size: request.size(),
            draft_of: None,
            is_tiled: true,
        })
    }
}
