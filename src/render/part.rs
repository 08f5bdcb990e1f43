//! One region of a result, exact and on its own, to be measured or looked at.

use super::{Engine, Form, Layer, Pass, Request, Result, Timings};
use crate::compute::Backend;
use crate::filters::Scale;
use crate::media;
use crate::ops::Frame;
use crate::ops::errors::Errors;
use crate::ops::samples::{to_picture, unpack};
use crate::ops::transform::transform;
use crate::pixels::{Affine, Depth, Layout, Picture, Point, Region, Samples, Size};

pub struct Part {
    /// In host memory if the device cannot hold it.
    pub frame: Frame,
    pub region: Region,
    pub points: Vec<Point>,
    pub timings: Timings,
}

impl Engine {
    pub fn part(&mut self, request: &Request, region: Region) -> Result<Part> {
        // Which points are kept depends on all the others.
        let has_points = request.recipe.enabled_steps().any(|step| step.filter.select_points.is_some());
        let is_whole = has_points || region == request.size().whole();
        let on_device = self.run(request, if is_whole { Pass::Whole } else { Pass::Draft(region, Scale::FULL) });
        let on_device = on_device.and_then(|rendered| {
            let (mut frame, inside) = (rendered.frame_in(&self.on, Form::Visible)?, region.within(rendered.region));
            if inside != frame.size().whole() {
                frame = frame.map(|planes| transform(&self.on, planes, Affine::to_corner(inside), inside.size))?;
            }
            self.on.finish()?;
            Ok(Part { frame, region, points: rendered.points.concat(), timings: rendered.timings })
        });
        match on_device {
            Err(error) if error.is_out_of_memory() => {
                self.free_caches();
                let (picture, found) = self.picture(request, Form::Visible, Depth::Float, &|_| ())?;
                let frame = unpack(self.host()?, &picture, region, 1)?;
                Ok(Part { frame, region, points: found.points.concat(), timings: found.timings })
            }
            outcome => outcome,
        }
    }

    /// The part as [`Layer::view`] lays it out, as float RGBA in its own colour.
    pub fn look(&self, part: &Part, origin: [f64; 2], step: f64, size: Size) -> Result<Picture> {
        let (on, mut pixels) = (self.holder(&part.frame)?, Vec::new());
        let layer = Layer::new(on, part.frame.clone(), part.region, Scale::FULL)?;
        let (frame, view) = layer.view(origin, step, size);
        view.to_host(on, frame, &mut pixels)?;
        let samples = Samples::Float(half::slice::HalfFloatSliceExt::to_f32_vec(&pixels[..]));
        Ok(Picture::new(size, Layout { colours: 3, alpha: true }, samples))
    }

    /// A draft of the whole result in 8-bit sRGB with alpha, with a longer side of at most `side`.
    pub fn thumbnail(&mut self, request: &Request, side: usize) -> Result<Picture> {
        let reduction = request.size().longer_side().div_ceil(side);
        let rendered =
            self.run(request, Pass::Draft(request.size().reduced(reduction).whole(), Scale { reduction }))?;
        Ok(media::for_screen(&Picture { colour: request.colour().clone(), ..to_picture(&self.on, &rendered.frame)? }))
    }

    pub fn errors(&self, frames: [&Frame; 2], clips: bool) -> Result<Errors> {
        self.with_both(frames, |on, frames| Ok(Errors::between(on, frames, frames[0].size().whole(), clips)?))
    }

    /// Runs `work` where both frames are, after moving one if need be: to the device, unless that lacks the room.
    pub(super) fn with_both<T>(
        &self,
        frames: [&Frame; 2],
        work: impl Fn(&Backend, [&Frame; 2]) -> Result<T>,
    ) -> Result<T> {
        let work_on = |on: &Backend| {
            let moved = |frame: &Frame| -> Result<Frame> {
                if on.holds(&frame.colour) {
                    return Ok(frame.clone());
                }
                Ok(unpack(on, &to_picture(self.holder(frame)?, frame)?, frame.size().whole(), 1)?)
            };
            let outcome = work(on, [&moved(frames[0])?, &moved(frames[1])?]);
            // Whoever owns the frames may let go of them once this returns.
            on.take_log()?;
            outcome
        };
        match work_on(&self.on) {
            Err(error) if error.is_out_of_memory() => work_on(self.host()?),
            outcome => outcome,
        }
    }

    /// The back end that can read a part.
    pub fn holder(&self, frame: &Frame) -> Result<&Backend> {
        if self.on.holds(&frame.colour) { Ok(&self.on) } else { self.host() }
    }
}
