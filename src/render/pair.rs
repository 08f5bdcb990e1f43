//! A pair of frames as a source: its motion, found once, and the frame between them.

use std::sync::Arc;

use super::engine::{Bound, Cache};
use super::place::Place;
use super::{Rendered, Result, StepTime, Timings};
use crate::compute::{Backend, Planes};
use crate::filters::interpolation::{self, Field, Flows, INTERPOLATION, Matches, Method};
use crate::filters::interpolation::{BACKWARD_FLOW, BACKWARD_FLOW_STAGE, FLOW, FLOW_STAGE, OCCLUSION_STAGE, THETA};
use crate::filters::{Scale, StageData};
use crate::ops::Frame;
use crate::ops::resample::{Gain, resample};
use crate::pixels::Region;
use crate::recipe::Asset;
use crate::storage::digest;

/// Motion of this share of the picture's width shows at half saturation.
const HALF_SATURATED_MOTION: f32 = 0.005;

/// What is known of the latest pair. Directions are 0 for forward and 1 for backward.
#[derive(Default)]
pub(super) struct Motion {
    key: u64,
    computed: [Option<Field>; 2],
    matches: Option<Matches>,
    time: Option<StepTime>,
    longest: [Option<f32>; 2],
    /// The paths for one theta, which all tiles of a frame share.
    paths: Option<(f32, Field)>,
}

impl Bound<'_> {
    fn flow_file(&self, direction: usize) -> Option<&Arc<Asset>> {
        let name = [FLOW.name, BACKWARD_FLOW.name][direction];
        self.files.iter().find(|(param, _)| param.name == name).map(|(_, asset)| asset)
    }

    /// The direction that is wanted as a stage.
    fn shown_flow(&self) -> Option<usize> {
        [FLOW_STAGE, BACKWARD_FLOW_STAGE].iter().position(|stage| Some(*stage) == self.stage)
    }

    fn directions(&self) -> std::ops::Range<usize> {
        self.shown_flow().map_or(0..2, |direction| direction..direction + 1)
    }

    fn needs_matches(&self) -> bool {
        self.stage == Some(OCCLUSION_STAGE) || self.stage.is_none() && Method::of(self.settings) != Method::Classic
    }
}

impl Motion {
    /// Computes whatever is needed, not given in a file, and not yet known.
    pub fn find(&mut self, on: &Backend, cache: &mut Cache, frames: &[Arc<Asset>; 2], bound: &Bound) -> Result<()> {
        let (method, files) = (Method::of(bound.settings), [0, 1].map(|direction| bound.flow_file(direction)));
        let key = digest((frames.each_ref().map(|frame| frame.id), method, files.map(|file| file.map(|file| file.id))));
        if self.key != key {
            *self = Self { key, ..Self::default() };
        }
        let missing: Vec<usize> =
            bound.directions().filter(|way| self.computed[*way].is_none() && files[*way].is_none()).collect();
        let lacks_matches = bound.needs_matches() && self.matches.is_none();
        if missing.is_empty() && !lacks_matches {
            return Ok(());
        }
        let size = frames[0].size;
        let mut load = |asset: &Asset, scale: Scale| {
            cache.load(on, asset, size.reduced(scale.reduction).whole(), scale, &mut Vec::new())
        };
        let (input, scale) = interpolation::flow_scales(size, method);
        let (first, second) = (load(&frames[0], input)?, load(&frames[1], input)?);
        let mut given = [None, None];
        for (given, file) in given.iter_mut().zip(files).filter(|_| lacks_matches) {
            *given = file.map(|file| load(file, scale)).transpose()?;
        }
        let ((), mut time) = StepTime::measure(on, "Flow", || {
            let flows = Flows::new(on, [&first.colour, &second.colour], input, scale)?;
            for direction in missing {
                self.computed[direction] = Some(flows.compute(on, direction)?);
            }
            if lacks_matches {
                let whole = size.reduced(scale.reduction).whole();
                let vectors = |direction: usize| self.flow(on, direction, &given, whole, scale);
                self.matches = Some(Matches::new(on, &flows, [&vectors(0)?, &vectors(1)?])?);
            }
            Ok(())
        })?;
        self.time.iter().for_each(|earlier| time.add(earlier));
        self.time = Some(time);
        Ok(())
    }

    /// Must follow [`Motion::find`].
    pub fn overlap(&mut self, on: &Backend, bound: &Bound, scale: Scale) -> Result<usize> {
        for direction in bound.directions() {
            self.longest[direction] =
                match (self.longest[direction], bound.flow_file(direction), &self.computed[direction]) {
                    (None, Some(file), _) => Some(interpolation::longest_component(file.picture())),
                    (None, None, Some(flow)) => Some(flow.longest(on)?),
                    (known, ..) => known,
                };
        }
        Ok(interpolation::overlap(self.longest.into_iter().flatten().fold(0.0, f32::max), scale))
    }

    pub fn render(
        &mut self,
        place: &Place,
        cache: &mut Cache,
        assets: &[Arc<Asset>; 2],
        bound: &Bound,
    ) -> Result<Rendered> {
        let Place { on, region, scale, .. } = *place;
        self.find(on, cache, assets, bound)?;
        let mut timings = Timings { flow: self.time.clone(), ..Timings::default() };
        let mut load = |asset: &Arc<Asset>| cache.load(on, asset, region, scale, &mut timings.loading);
        let frames = [load(&assets[0])?, load(&assets[1])?];
        let mut file =
            |direction| bound.flow_file(direction).filter(|_| !bound.needs_matches()).map(&mut load).transpose();
        let (files, theta) = ([file(0)?, file(1)?], bound.settings.number(&THETA));

        let ((frame, stage), time) = StepTime::measure(on, INTERPOLATION.label, || {
            let flow = |direction| self.flow(on, direction, &files, region, scale);
            Ok(match (bound.shown_flow(), self.matches.as_ref().filter(|_| bound.needs_matches())) {
                (Some(direction), _) => {
                    let half_saturation = scale.length(HALF_SATURATED_MOTION * assets[0].size.width as f32);
                    (frames[direction].clone(), Some(StageData::Field { planes: flow(direction)?, half_saturation }))
                }
                (None, None) => (interpolation::classic(on, frames.each_ref(), [&flow(0)?, &flow(1)?], theta)?, None),
                (None, Some(matches)) if bound.stage.is_some() => {
                    (frames[0].clone(), Some(StageData::Mask(matches.occlusion.over(on, region, scale)?)))
                }
                (None, Some(_)) if theta == 0.0 || theta == 1.0 => (frames[theta as usize].clone(), None),
                (None, Some(matches)) => {
                    let shared = self.paths.take().filter(|(time, _)| place.is_tile && *time == theta);
                    let paths = shared.map_or_else(|| matches.paths(on, theta), |(_, paths)| Ok(paths))?;
                    self.paths = place.is_tile.then(|| (theta, paths.clone()));
                    (matches.frame(on, frames.each_ref(), &paths.over(on, region, scale)?, theta)?, None)
                }
            })
        })?;
        timings.steps.push(time);
        let original = if stage.is_some() { frame.clone() } else { frames[0].clone() };
        Ok(Rendered { stage, ..place.start(frame, original, timings) })
    }

    /// A flow over `region`, from the same region of its file if there is one.
    fn flow(
        &self,
        on: &Backend,
        direction: usize,
        files: &[Option<Frame>; 2],
        region: Region,
        scale: Scale,
    ) -> Result<Planes> {
        Ok(match (&files[direction], &self.computed[direction]) {
            // Unpacking a reduced copy leaves its vectors as long as they were.
            (Some(file), _) => {
                resample(on, &file.colour, region.size.whole(), 1.0, Gain::of_vectors(scale.length(1.0)))?
            }
            (None, computed) => computed.as_ref().expect("`find` has computed it").over(on, region, scale)?,
        })
    }
}
