//! Every sound track of a video, trimmed and stretched with its picture.

use std::ops::Range;
use std::process::Command;

use super::probe::Stream;
use super::{MovieFormat, Rational, Video, as_float, process};

/// `atempo` keeps the pitch, and is good for factors down to this.
const LEAST_TEMPO: f64 = 0.5;
/// Its output runs early by about this many seconds of its input, whatever the factor.
const TEMPO_LEAD: f64 = 0.014;
const BITS_PER_CHANNEL: usize = 96_000;

pub struct Sound<'a> {
    pub video: &'a Video,
    /// Of the video's timeline.
    pub part: Range<Rational>,
    pub slow: Rational,
}

impl Sound<'_> {
    /// Adds the video as ffmpeg's second input.
    pub(super) fn add_input(&self, command: &mut Command) {
        if !self.video.tracks.is_empty() {
            process::input(
                command.arg("-copyts").args((!self.video.is_broadcast).then_some("-xerror")),
                &self.video.path,
            );
        }
    }

    /// `length` and `frame` are the new picture's, and one of its frames'.
    pub(super) fn add_tracks(&self, command: &mut Command, format: MovieFormat, length: Rational, frame: Rational) {
        let Some((codec, copied)) = format.sound_codecs() else { return };
        for (number, track) in self.video.tracks.iter().enumerate() {
            let mut option = |name: &str, value: &str| {
                command.arg(format!("-{name}:a:{number}")).arg(value);
            };
            if copied.contains(&&*track.codec_name) && self.fits_as_it_is(track, as_float(length), as_float(frame)) {
                option("c", "copy");
            } else {
                let layout =
                    usual_layout(codec, track.channels).map(|layout| format!(",aformat=channel_layouts={layout}"));
                option("filter", &(self.filters(as_float(length)) + &layout.unwrap_or_default()));
                option("c", codec);
                option("b", &(BITS_PER_CHANNEL * track.channels).to_string());
            }
            for (key, text) in ["language", "title"].into_iter().filter_map(|key| Some((key, track.tags.get(key)?))) {
                option("metadata:s", &format!("{key}={text}"));
            }
            command.args(["-map", &format!("1:{}", track.index)]);
        }
    }

    fn fits_as_it_is(&self, track: &Stream, length: f64, frame: f64) -> bool {
        let is_whole = self.slow == 1.into() && self.part == (0.into()..self.video.timeline.length());
        is_whole
            && self.video.start == 0.0
            && track.span().is_some_and(|span| span.start == 0.0 && (span.end - length).abs() < frame)
    }

    /// Silence fills whatever the track lacks at its start, in between or at its end.
    fn filters(&self, length: f64) -> String {
        let start = self.video.start - if self.slow == 1.into() { 0.0 } else { TEMPO_LEAD };
        let (from, to) = (start + as_float(self.part.start), self.video.start + as_float(self.part.end));
        let mut filters = format!(
            "atrim=start={from:.6}:end={to:.6},asetpts=PTS-({from:.6})/TB,aresample=async=1:first_pts=0:min_hard_comp=0.02,apad"
        );
        if self.slow != 1.into() {
            let tempo = as_float(self.slow.recip());
            let stages = tempo.log(LEAST_TEMPO).ceil().max(1.0);
            filters += &format!(",atempo={:.12}", tempo.powf(stages.recip()).max(LEAST_TEMPO)).repeat(stages as usize);
        }
        filters + &format!(",asetpts=N/SR/TB,atrim=end={length:.6}")
    }
}

/// Opus takes only these, and many players take AAC only in these.
fn usual_layout(codec: &str, channels: usize) -> Option<&'static str> {
    let layouts = match codec {
        "libopus" => ["mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"],
        "aac" => ["mono", "stereo", "3.0", "4.0", "5.0", "5.1", "7.1", "7.1"],
        _ => return None,
    };
    Some(layouts[channels.min(layouts.len()) - 1])
}
