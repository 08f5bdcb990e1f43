//! A pair of frames as a source: its flow, found once, and the frame between them.

use std::sync::Arc;

use super::engine::{Bound, Cache, Place};
use super::{Rendered, Result, StepTime, Timings};
use crate::compute::{Backend, Planes};
use crate::filters::interpolation::{self, BACKWARD_FLOW, FLOW, Flow, INTERPOLATION, METHOD, Matcher};
use crate::filters::{Scale, StageData};
use crate::ops::resample::resample;
use crate::recipe::Asset;
use crate::storage::digest;

/// Motion of this share of the picture's width shows at half saturation.
const HALF_SATURATED_MOTION: f32 = 0.005;

/// The flows computed for the latest pair, forward and then backward.
#[derive(Default)]
pub(super) struct Motion {
    key: u64,
    flows: [Option<Flow>; 2],
    time: Option<StepTime>,
    /// The longest component of each flow file that has been asked about.
    longest_in_file: [Option<(u64, f32)>; 2],
}

fn file_for<'a>(bound: &'a Bound, direction: usize) -> Option<&'a Arc<Asset>> {
    let name = [FLOW.name, BACKWARD_FLOW.name][direction];
    bound.files.iter().find(|(param, _)| param.name == name).map(|(_, asset)| asset)
}

/// The direction that a stage shows, if it needs only one.
fn only_direction(bound: &Bound) -> Option<usize> {
    [interpolation::FLOW_STAGE, interpolation::BACKWARD_FLOW_STAGE].iter().position(|stage| Some(*stage) == bound.stage)
}

fn directions(bound: &Bound) -> std::ops::Range<usize> {
    only_direction(bound).map_or(0..2, |direction| direction..direction + 1)
}

impl Motion {
    /// Computes whichever flows are needed, not given as files, and not yet known.
    pub fn find(&mut self, on: &Backend, cache: &mut Cache, frames: &[Arc<Asset>; 2], bound: &Bound) -> Result<()> {
        let key = digest((frames[0].id, frames[1].id, bound.settings.get(&METHOD)));
        if self.key != key {
            *self = Self { key, ..Self::default() };
        }
        let is_missing = |direction: &usize| self.flows[*direction].is_none() && file_for(bound, *direction).is_none();
        let missing: Vec<usize> = directions(bound).filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let size = frames[0].picture.size;
        let scale = interpolation::flow_input_scale(size);
        let mut load = |frame| cache.load(on, frame, size.reduced(scale.reduction).whole(), scale, &mut Vec::new());
        let (first, second) = (load(&frames[0])?, load(&frames[1])?);
        let (flows, mut time) = StepTime::measure(on, "Flow", || {
            let matcher = Matcher::new(on, [&first.colour, &second.colour], scale)?;
            missing.iter().map(|direction| Ok(matcher.flow(on, *direction)?)).collect::<Result<Vec<_>>>()
        })?;
        missing.into_iter().zip(flows).for_each(|(direction, flow)| self.flows[direction] = Some(flow));
        self.time.iter().for_each(|other_direction| time.add(other_direction));
        self.time = Some(time);
        Ok(())
    }

    /// Must follow [`Motion::find`].
    pub fn overlap(&mut self, on: &Backend, bound: &Bound, scale: Scale) -> Result<usize> {
        let mut longest = 0f32;
        for direction in directions(bound) {
            longest = longest.max(match (file_for(bound, direction), &self.flows[direction]) {
                (Some(file), _) => {
                    let known = &mut self.longest_in_file[direction];
                    known.take_if(|(id, _)| *id != file.id);
                    known.get_or_insert_with(|| (file.id, interpolation::longest_component(&file.picture))).1
                }
                (None, Some(flow)) => flow.longest(on)?,
                (None, None) => 0.0,
            });
        }
        Ok(interpolation::overlap(longest, scale))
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
        let is_computed = directions(bound).any(|direction| file_for(bound, direction).is_none());
        let mut timings = Timings { flow: self.time.clone().filter(|_| is_computed), ..Timings::default() };
        let mut load = |asset: &Arc<Asset>| cache.load(on, asset, region, scale, &mut timings.loading);
        let frames = [load(&assets[0])?, load(&assets[1])?];
        let files = [file_for(bound, 0).map(&mut load).transpose()?, file_for(bound, 1).map(&mut load).transpose()?];
        let flow = |direction: usize| -> Result<Planes> {
            Ok(match (&files[direction], &self.flows[direction]) {
                (Some(file), _) => resample(on, &file.colour, region.size.whole(), 1.0, scale.length(1.0))?,
                (None, computed) => computed.as_ref().expect("`find` has computed it").over(on, region, scale)?,
            })
        };
        let ((frame, stage), time) = StepTime::measure(on, INTERPOLATION.label, || match only_direction(bound) {
            Some(direction) => {
                let half_saturation = scale.length(HALF_SATURATED_MOTION * assets[0].picture.size.width as f32);
                Ok((frames[direction].clone(), Some(StageData::Field { planes: flow(direction)?, half_saturation })))
            }
            None => {
                Ok((interpolation::interpolate(on, bound.settings, frames.each_ref(), [&flow(0)?, &flow(1)?])?, None))
            }
        })?;
        timings.steps.push(time);
        let [first, _] = frames;
        Ok(Rendered { stage, ..place.start(frame, first, timings) })
    }
}
