//! A clip in the window: where it stands, the threads that read it, and the bar under its picture.

mod bar;
mod card;
mod projector;
mod strip;

use std::sync::Arc;

pub use bar::show;
pub use card::controls;
use egui::TextureHandle;
pub use projector::{Delivery, Projector};

use crate::filters::clip::{FROM, TO};
use crate::filters::{Settings, Value};
use crate::media::video::{Rational, as_float};
use crate::recipe::{Clip, Moment, Retiming};

/// An open clip.
pub struct Reel {
    pub clip: Arc<Clip>,
    /// Where the playhead is, as a frame of the clip and a share of that frame's length. A sequence's
    /// seconds change with its rate, and these do not.
    position: (usize, Rational),
    /// What its entry's source is of. It follows the playhead as fast as frames are read.
    pub shown: Moment,
    /// Each with its frame, in order.
    thumbnails: Vec<(usize, TextureHandle)>,
}

impl Reel {
    pub fn new(clip: Arc<Clip>) -> Self {
        Self { clip, position: (0, 0.into()), shown: Moment { frame: 0, towards: None }, thumbnails: Vec::new() }
    }

    /// The clip's own frame at the playhead.
    pub fn frame(&self) -> usize {
        self.position.0
    }

    /// The playhead as a frame of the result.
    fn playhead(&self, retiming: &Retiming) -> i128 {
        let ((frame, share), timeline) = (self.position, &retiming.timeline);
        retiming.frame_at(timeline.start(frame) + (timeline.start(frame + 1) - timeline.start(frame)) * share)
    }

    fn time(&self, retiming: &Retiming) -> Rational {
        retiming.time_of(self.playhead(retiming))
    }

    /// To the frame of the result that is shown at the clip's `time`.
    fn go_to(&mut self, time: Rational, retiming: &Retiming) {
        let (time, timeline) = (retiming.time_of(retiming.frame_at(time)), &retiming.timeline);
        let frame = timeline.frame_at(time);
        self.position = (frame, (time - timeline.start(frame)) / (timeline.start(frame + 1) - timeline.start(frame)));
    }

    pub fn step(&mut self, steps: i8, settings: &Settings) {
        let retiming = Retiming::new(&self.clip, settings);
        self.go_to(retiming.time_of(self.playhead(&retiming) + i128::from(steps)), &retiming);
    }

    /// Makes the frame at the playhead the first that is kept, or the last.
    pub fn trim_here(&self, is_end: bool, settings: &mut Settings) {
        let retiming = Retiming::new(&self.clip, settings);
        trim(&retiming, is_end, retiming.timeline.start(self.frame() + usize::from(is_end)), settings);
    }
}

/// The other mark goes if it is in the way.
fn trim(retiming: &Retiming, is_end: bool, time: Rational, settings: &mut Settings) {
    let (own, other) = if is_end { (&TO, &FROM) } else { (&FROM, &TO) };
    let is_at_an_end = time == 0.into() || time == retiming.timeline.length();
    settings
        .set(own, if is_at_an_end { Value::Unset } else { Value::Number(super::widgets::rounded(as_float(time), 4)) });
    if if is_end { time <= retiming.part.start } else { time >= retiming.part.end } {
        settings.set(other, Value::Unset);
    }
}

/// Such as `1:02.040`.
fn clock(time: Rational) -> String {
    let milliseconds = (time * 1000).round().to_integer();
    format!("{}:{:02}.{:03}", milliseconds / 60_000, milliseconds / 1000 % 60, milliseconds % 1000)
}

/// Such as `29.97 fps`.
pub fn rate(rate: Rational) -> String {
    format!("{} fps", super::widgets::rounded(as_float(rate), 3))
}
