//! Writing a video, which appears whole or not at all.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::time::Duration;

use super::format::pixel_format;
use super::process::{self, Process};
use super::{IsCancelled, MovieFormat, Rational, Sound, VideoColour, as_float, matroska};
use crate::media::{Cause, Destination, Result, Staged};
use crate::pixels::{Size, Yuv, YuvFormat};

const WRITE_BEHIND: usize = 3;
const FULL_PAUSE: Duration = Duration::from_millis(1);

/// The times of a video that is to be written.
#[derive(Clone, Copy)]
pub struct Pace {
    pub frames: usize,
    /// Every frame starts at a multiple of this.
    pub tick: Rational,
    /// The most usual, if it varies.
    pub rate: Rational,
    pub last_start: Rational,
    pub length: Rational,
}

impl Pace {
    pub fn even(frames: usize, rate: Rational) -> Self {
        let tick = rate.recip();
        Self { frames, tick, rate, last_start: tick * (frames as i128 - 1), length: tick * frames as i128 }
    }

    pub fn is_even(self) -> bool {
        self.tick == self.rate.recip() && self.length == self.tick * self.frames as i128
    }
}

pub struct Movie<'a> {
    pub format: MovieFormat,
    /// Of the frames that are handed over.
    pub frames: YuvFormat,
    /// They are scaled to this.
    pub size: Size,
    pub colour: VideoColour,
    pub pace: Pace,
    pub quality: Option<u8>,
    pub sound: Option<Sound<'a>>,
    /// Each as `key=value`.
    pub tags: Vec<String>,
}

/// Dropping it stops ffmpeg, and then removes the file.
pub struct Encoder {
    ffmpeg: Process,
    frames: Option<SyncSender<(Rational, Arc<Yuv>)>>,
    log: Receiver<String>,
    staged: Staged,
}

impl Encoder {
    pub fn start(movie: &Movie, destination: &Destination) -> Result<Self> {
        let staged = destination.reserve()?;
        let mut command = movie.command();
        let started = Process::start(
            command.arg("-y").arg(process::file(staged.path())).stdin(Stdio::piped()).stdout(Stdio::null()),
        );
        let (mut ffmpeg, log) = started.map_err(|cause| cause.at(&destination.path))?;
        let (sender, frames) = mpsc::sync_channel::<(Rational, Arc<Yuv>)>(WRITE_BEHIND);
        let (mut pipe, header) =
            (ffmpeg.child.stdin.take().expect("it is piped"), matroska::header(movie.frames, movie.pace.rate));
        // A write fails only once ffmpeg has ended, and its log says why.
        std::thread::spawn(move || {
            pipe.write_all(&header)?;
            frames.iter().try_for_each(|(start, frame)| {
                pipe.write_all(&matroska::frame_header(start, frame.samples.bytes().len()))?;
                pipe.write_all(frame.samples.bytes())
            })
        });
        Ok(Self { ffmpeg, frames: Some(sender), log, staged })
    }

    pub fn add(&mut self, start: Rational, frame: Arc<Yuv>, is_cancelled: IsCancelled) -> Result<()> {
        while !is_cancelled() {
            match self.frames.as_ref().map(|frames| frames.try_send((start, frame.clone()))) {
                Some(Ok(())) => return Ok(()),
                Some(Err(TrySendError::Full(_))) => std::thread::sleep(FULL_PAUSE),
                _ => {
                    return self
                        .end(is_cancelled)
                        .and(Err(self.staged.error(Cause::Ffmpeg("ffmpeg ended early".into()))));
                }
            }
        }
        Err(self.staged.error(Cause::Cancelled))
    }

    pub fn finish(mut self, is_cancelled: IsCancelled) -> Result<()> {
        self.end(is_cancelled)?;
        self.staged.publish_when_on_disk()
    }

    fn end(&mut self, is_cancelled: IsCancelled) -> Result<()> {
        self.frames = None;
        let (mut lines, hidden_name) = (None, process::file(self.staged.path()).display().to_string());
        let ending = self.ffmpeg.finish(is_cancelled, || {
            lines.insert(Vec::from_iter(&self.log)).first().map(|line| line.replace(&hidden_name, "it"))
        });
        if matches!(ending, Err(Cause::Cancelled)) {
            return Err(self.staged.error(Cause::Cancelled));
        }
        // Some versions end well although the file could not be written.
        let is_unwritten = |line: &&String| {
            ["error writing", "error closing", "write_frame", "error muxing"]
                .iter()
                .any(|sign| line.to_lowercase().contains(sign))
        };
        let lines = lines.unwrap_or_else(|| Vec::from_iter(&self.log));
        let unwritten = lines.iter().find(is_unwritten).and_then(|line| line.rsplit(": ").next());
        unwritten
            .map_or(ending, |reason| Err(Cause::Unwritable(reason.into())))
            .map_err(|cause| self.staged.error(cause))
    }
}

impl Movie<'_> {
    /// All but the output's name.
    fn command(&self) -> Command {
        let (mut command, pace) = (process::command("ffmpeg", "error"), self.pace);
        command.args(pace.is_even().then(|| ["-r".into(), pace.rate.to_string()]).into_iter().flatten());
        command.args(["-f", "matroska", "-i", "pipe:0"]);
        self.sound.iter().for_each(|sound| sound.add_input(&mut command));
        let range = if self.frames.is_full_range { "pc" } else { "tv" };
        let filters = format!(
            "setparams=range={range}:field_mode=prog{},scale={}:{}:flags=lanczos+accurate_rnd:in_range={range}:out_range={range},format={},setsar=1",
            self.colour.parameters(),
            self.size.width,
            self.size.height,
            pixel_format(self.frames).0
        );
        let site = [["topleft", "left"], ["top", "center"]][usize::from(self.frames.is_between[0])]
            [usize::from(self.frames.is_between[1])];
        command.args(["-map", "0:v", "-vf", &filters, "-color_range", range, "-chroma_sample_location", site]);
        self.sound.iter().for_each(|sound| sound.add_tracks(&mut command, self.format, pace.length, pace.rate.recip()));
        command.args([
            "-fps_mode",
            "passthrough",
            "-enc_time_base:v",
            &format!("{}/{}", pace.tick.numer(), pace.tick.denom()),
        ]);
        if !pace.is_even() {
            // The last frame's length must be told, and containers get it right only if frames are stored in order.
            let last = format!(
                r"setts=duration=if(eq(N\,{})\,round({}/TB)\,DURATION)",
                pace.frames - 1,
                as_float(pace.length - pace.last_start)
            );
            command.args(["-bf", "0", "-bsf:v", &last]);
        }
        command
            .args(["-map_metadata", "-1", "-map_chapters", "-1"])
            .args(self.tags.iter().flat_map(|tag| ["-metadata", tag]));
        command.args(self.format.picture_options(self.frames.bits, self.quality).split_whitespace());
        command
    }
}
