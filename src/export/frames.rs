//! Several frames between a pair, and the names of numbered files.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use super::sink::Sink;
use super::{Error, Export, Format};
use crate::media::video::{Pace, Rational};
use crate::media::{self, Destination};
use crate::render::{Engine, Request};

#[derive(Clone, Copy, Debug)]
pub struct Frames {
    /// Evenly spaced between the two frames.
    pub count: usize,
    /// Whether the two frames themselves are written too.
    pub with_ends: bool,
    /// Of a video or a GIF.
    pub rate: Rational,
}

impl Frames {
    pub const MOST: usize = 1000;
    pub const DEFAULT_RATE: i128 = 20;

    /// Each frame's number, where the first of the pair is 0.
    fn numbers(self) -> RangeInclusive<usize> {
        if self.with_ends { 0..=self.count + 1 } else { 1..=self.count }
    }
}

impl Export {
    /// Every file that is to be written, for a still or a pair.
    pub fn destinations(&self) -> Vec<Destination> {
        self.destinations_of(1)
    }

    /// For a clip's result of so many `frames`.
    pub fn destinations_of(&self, frames: usize) -> Vec<Destination> {
        match Format::of(&self.destination.path).is_some_and(Format::moves) {
            true => vec![self.destination.clone()],
            false => self.numbers(frames).map(|number| self.numbered(number, frames)).collect(),
        }
    }

    pub(super) fn numbers(&self, frames: usize) -> RangeInclusive<usize> {
        self.frames.map_or(1..=frames, Frames::numbers)
    }

    /// A result of a single frame gets no number unless its name asks for one.
    pub(super) fn numbered(&self, number: usize, frames: usize) -> Destination {
        let path = &self.destination.path;
        match self.frames.is_some() || frames > 1 || self.is_of_clip && media::is_pattern(path) {
            true => {
                Destination { path: media::numbered(path, number, *self.numbers(frames).end()), ..self.destination }
            }
            false => self.destination.clone(),
        }
    }

    pub(super) fn write_frames(
        &self,
        frames: Frames,
        format: Format,
        engine: &Mutex<Engine>,
        request: &Request,
        progress: &dyn Fn(f32),
    ) -> Result<(), Error> {
        let pace = Pace::even(frames.numbers().count(), frames.rate);
        let mut sink = Sink::open(self, format, engine, request, pace, None)?;
        for (number, done) in frames.numbers().zip(0u16..) {
            let recipe = request.recipe.at_theta(number as f64 / (frames.count + 1) as f64);
            sink.add(&Request { recipe, ..request.clone() }, pace.tick * i128::from(done))?;
            progress(f32::from(done + 1) / pace.frames as f32);
        }
        sink.finish()
    }
}
