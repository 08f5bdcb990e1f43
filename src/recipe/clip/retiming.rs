//! Which moment of a clip each frame of the result shows.

use std::ops::Range;

use super::{Clip, Footage, Shots};
use crate::filters::clip::{FPS, FROM, SLOW, SOURCE_FPS, TO};
use crate::filters::{Kind, Param, SettingError, Settings, Value};
use crate::media::video::{Pace, Rational, Timeline, as_float, rate_near, rational};

/// Times are typed to the millisecond, so a frame may start this much before the time that means it.
const TYPING: Rational = Rational::new_raw(1, 2000);
/// A frame that lasts longer than this many usual ones is a pause, and only its end is motion.
const LONGEST_MOTION: i128 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub frame: usize,
    /// A later frame, and how far the moment has come on the way there.
    pub towards: Option<(usize, f64)>,
}

#[derive(Clone)]
pub struct Retiming {
    pub timeline: Timeline,
    /// Those that are not trimmed away. It may be empty.
    pub frames: Range<usize>,
    /// The same as times, which may lie within a pause.
    pub part: Range<Rational>,
    pub slow: Rational,
    /// Absent if the frames keep their own times.
    rate: Option<Rational>,
}

impl Retiming {
    pub(super) fn usual_sequence_rate() -> Rational {
        if let Kind::Automatic(range) = SOURCE_FPS.kind { rational(range.default) } else { unreachable!() }
    }

    pub fn new(clip: &Clip, settings: &Settings) -> Self {
        let number = |param: &Param| if let Value::Number(number) = settings.get(param) { Some(*number) } else { None };
        let timeline = match (&clip.footage, number(&SOURCE_FPS).or(number(&FPS))) {
            (Footage::Pictures(_, timeline), Some(rate)) => timeline.at_rate(rate_near(rate)),
            _ => clip.timeline().clone(),
        };
        let mark = |param| {
            number(param)
                .map(|time| Self::mark_on(&timeline, Rational::new((time.clamp(-1.0, 1e9) * 1e6) as i128, 1_000_000)))
        };
        let (slow, from) = (rational(number(&SLOW).unwrap_or(1.0)), mark(&FROM).unwrap_or_default());
        let part = from..mark(&TO).unwrap_or(timeline.length()).max(from);
        let end = timeline.frames_before(part.end);
        let frames = if part.is_empty() { end } else { timeline.frame_at(from) }..end;
        let is_own = |rate: &Rational| timeline.is_even && *rate == timeline.rate && slow == 1.into();
        let rate =
            number(&FPS).map(rate_near).or((slow != 1.into()).then_some(timeline.rate)).filter(|rate| !is_own(rate));
        Self { frames, part, timeline, slow, rate }
    }

    /// Where a trim at `time` cuts: at the next frame's start, unless that would take in the rest of a pause.
    pub fn mark_on(timeline: &Timeline, time: Rational) -> Rational {
        let next = timeline.frames_before(time - TYPING);
        let (start, end) = (timeline.start(next.saturating_sub(1)), timeline.start(next));
        let is_in_pause = (end - start) * timeline.rate > LONGEST_MOTION.into() && time + TYPING < end;
        if is_in_pause { (time / timeline.tick).round() * timeline.tick } else { end }
    }

    pub fn check(&self) -> Result<(), SettingError> {
        let problem =
            format!("no frame starts between from and to; the clip lasts {:.3} s", as_float(self.timeline.length()));
        if self.frames.is_empty() { Err(SettingError::Invalid { owner: "clip", problem }) } else { Ok(()) }
    }

    pub fn makes_frames(&self) -> bool {
        self.rate.is_some()
    }

    pub fn pace(&self) -> Pace {
        let (part, Timeline { tick, rate, .. }) = (&self.part, self.timeline.clone());
        match self.rate {
            Some(rate) => {
                Pace::even(((part.end - part.start) * self.slow * rate).round().to_integer().max(1) as usize, rate)
            }
            None => {
                let last_start = self.timeline.start(self.frames.end.saturating_sub(1)).max(part.start) - part.start;
                Pace { frames: self.frames.len(), tick, rate, last_start, length: part.end - part.start }
            }
        }
    }

    /// The clip's time that a frame of the result shows. Frames before 0 and after the last lie outside the trim.
    pub fn time_of(&self, frame: i128) -> Rational {
        match self.rate {
            Some(rate) => self.part.start + (rate * self.slow).recip() * frame,
            None if frame == 0 => self.part.start,
            None => self
                .timeline
                .start((self.frames.start as i128 + frame).clamp(0, self.timeline.frames() as i128) as usize),
        }
    }

    /// The frame of the result that is shown at the clip's `time`, or the nearest that lies within the clip.
    pub fn frame_at(&self, time: Rational) -> i128 {
        let Some(rate) = self.rate else { return self.timeline.frame_at(time) as i128 - self.frames.start as i128 };
        let frames = |time: Rational| (time - self.part.start) * rate * self.slow;
        let (first, end) = (frames(0.into()).ceil().to_integer(), frames(self.timeline.length()).ceil().to_integer());
        frames(time).floor().to_integer().min(end - 1).max(first)
    }

    /// When a frame starts in the result.
    pub fn start_of(&self, frame: usize) -> Rational {
        (self.time_of(frame as i128) - self.part.start) * self.slow
    }

    /// Without `shots`, nothing is known of cuts and repeats.
    pub fn moment(&self, time: Rational, shots: Option<&Shots>) -> Moment {
        let (timeline, frame) = (&self.timeline, self.timeline.frame_at(time));
        let is_new = |frame: &usize| shots.is_none_or(|shots| !shots.repeats(*frame));
        let from = (0..=frame).rfind(is_new).unwrap_or(0);
        let next =
            (frame + 1..timeline.frames()).find(is_new).filter(|next| shots.is_none_or(|shots| !shots.cuts_to(*next)));
        let towards = next.filter(|_| self.makes_frames()).and_then(|next| {
            let (start, end, usual) = (timeline.start(from), timeline.start(next), timeline.rate.recip());
            let start = if end - start > usual * LONGEST_MOTION { end - usual } else { start };
            (time > start).then(|| (next, as_float((time - start) / (end - start))))
        });
        Moment { frame: if towards.is_some() { from } else { frame }, towards }
    }
}
