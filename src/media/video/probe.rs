//! What ffprobe tells of a file: its picture, its sound, and the time of every frame.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ChildStdout;

use serde::Deserialize;

use super::process::{self, Process};
use super::{IsCancelled, Rational, Tags, Timeline, VideoColour, as_float, rate_near};
use crate::media::{Cause, Result, checked_size};
use crate::pixels::{Colour, Matrix, Size, YuvFormat};

/// About four days at 30 frames a second.
const MOST_FRAMES: usize = 10_000_000;
/// Cameras let the sound run on after the picture, for fewer seconds than this.
const SOUND_TAIL: f64 = 0.5;

pub struct Video {
    pub path: PathBuf,
    /// Of its frames as they are decoded: upright, progressive and with square pixels.
    pub format: YuvFormat,
    pub colour: VideoColour,
    /// What its values mean once they are red, green and blue.
    pub profile: Colour,
    pub timeline: Timeline,
    pub tags: Tags,
    /// What an export leaves out.
    pub note: Option<&'static str>,
    pub(super) stream: usize,
    pub(super) has_alpha: bool,
    pub(super) is_interlaced: bool,
    /// A recording of a broadcast may begin and end in the middle of a frame.
    pub(super) is_broadcast: bool,
    /// Absent if the file's own times are of no use, and frames can only be counted from its start.
    pub(super) index: Option<Index>,
    /// The file's time of the first frame, in seconds.
    pub(super) start: f64,
    pub(super) tracks: Vec<Stream>,
}

pub(super) struct Index {
    pub tick: Rational,
    /// Each frame's time in the file, in ticks.
    pub stamps: Vec<i64>,
    /// The frames that decoding can start at.
    pub keys: Vec<usize>,
}

#[derive(Deserialize)]
struct Report {
    streams: Vec<Stream>,
    format: Container,
    pixel_formats: Vec<PixelFormat>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    format_name: String,
    tags: Tags,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Stream {
    pub index: usize,
    pub codec_name: String,
    pub channels: usize,
    pub tags: Tags,
    start_time: String,
    duration: String,
    codec_type: String,
    width: usize,
    height: usize,
    pix_fmt: String,
    sample_aspect_ratio: String,
    field_order: String,
    has_b_frames: usize,
    color_range: String,
    color_space: String,
    color_primaries: String,
    color_transfer: String,
    chroma_location: String,
    time_base: String,
    r_frame_rate: String,
    avg_frame_rate: String,
    disposition: Flags,
    side_data_list: Vec<SideData>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct SideData {
    rotation: f64,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Flags {
    attached_pic: u8,
    rgb: u8,
    palette: u8,
    alpha: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PixelFormat {
    name: String,
    log2_chroma_w: u8,
    log2_chroma_h: u8,
    flags: Flags,
    components: Vec<Component>,
}

#[derive(Deserialize)]
struct Component {
    bit_depth: u32,
}

struct Packet {
    stamp: Option<i64>,
    /// When it is decoded, which is all that AVI tells.
    decoding_stamp: Option<i64>,
    length: i64,
    is_key: bool,
    /// It is only there for others to refer to.
    is_hidden: bool,
}

impl Video {
    pub fn open(path: &Path, is_cancelled: IsCancelled) -> Result<Self> {
        std::fs::File::open(path).map_err(|error| Cause::from(error).at(path))?;
        Self::probe(path, is_cancelled).map_err(|cause| cause.at(path))
    }

    fn probe(path: &Path, is_cancelled: IsCancelled) -> std::result::Result<Self, Cause> {
        let read = |output| {
            serde_json::from_reader::<_, Report>(output)
                .map_err(|error| Cause::Ffmpeg(format!("ffprobe's answer cannot be read ({error})")))
        };
        let report =
            ask(path, &["-show_streams", "-show_format", "-show_pixel_formats", "-of", "json"], is_cancelled, read)?;
        let of_kind = |kind| {
            report
                .streams
                .iter()
                .filter(move |stream| stream.codec_type == kind && stream.disposition.attached_pic == 0)
        };
        let stream = of_kind("video").next().ok_or(Cause::NotVideo("it has no moving picture".into()))?;
        let pixels = report.pixel_formats.iter().find(|known| known.name == stream.pix_fmt);
        let pixels =
            pixels.ok_or_else(|| Cause::NotVideo(format!("its {} frames cannot be decoded", stream.codec_name)))?;
        let colour = VideoColour::named(&stream.color_space, &stream.color_primaries, &stream.color_transfer);
        let colour = colour.map_err(|what| Cause::NotVideo(format!("it uses {what}")))?;
        let is_interlaced = ["tt", "bb", "tb", "bt"].contains(&&*stream.field_order);
        let (index, timeline) = stream.times(packets(path, stream, is_cancelled)?, is_interlaced)?;
        let start = index.as_ref().map_or(0.0, |index| as_float(index.tick) * index.stamps[0] as f64);
        let tracks = Vec::from_iter(of_kind("audio").filter(|track| track.channels > 0).cloned());
        let sound_length = tracks.iter().filter_map(Stream::span).map(|span| span.end - start).fold(0.0, f64::max);
        let has_more_sound = sound_length > as_float(timeline.length()) + SOUND_TAIL;
        // A screen recorder writes no frames while nothing moves, even at the end.
        let timeline = if has_more_sound && !timeline.is_even { timeline.held_until(sound_length) } else { timeline };
        let has_alpha = pixels.flags.alpha > 0 && stream.codec_name != "gif";
        let notes = [
            (has_alpha, "what is transparent in it becomes black"),
            (of_kind("video").count() > 1, "only the first of its pictures is used"),
            (has_more_sound && timeline.is_even, "exports leave out the sound after its last frame"),
            (of_kind("subtitle").next().is_some(), "exports leave out its subtitles"),
        ];
        Ok(Self {
            path: path.to_owned(),
            format: stream.format(pixels, colour)?,
            note: notes.into_iter().find(|(applies, _)| *applies).map(|(_, note)| note),
            start,
            tracks,
            stream: stream.index,
            is_broadcast: report.format.format_name.starts_with("mpeg"),
            tags: report.format.tags.clone(),
            profile: colour.colour(),
            colour,
            timeline,
            has_alpha,
            is_interlaced,
            index,
        })
    }

    pub fn sound_tracks(&self) -> usize {
        self.tracks.len()
    }
}

impl Stream {
    /// In the file's seconds, if it tells.
    pub fn span(&self) -> Option<Range<f64>> {
        let start: f64 = self.start_time.parse().ok()?;
        Some(start..start + self.duration.parse::<f64>().ok()?)
    }

    fn format(&self, pixels: &PixelFormat, colour: VideoColour) -> std::result::Result<YuvFormat, Cause> {
        // One side is stretched, so that no detail is lost.
        let stretched =
            |side: usize, by: f64| if by > 1.001 { 2 * (side as f64 * by / 2.0).round() as usize } else { side };
        let aspect = fraction(&self.sample_aspect_ratio).map_or(1.0, as_float);
        let mut sides = [stretched(self.width, aspect), stretched(self.height, aspect.recip())];
        if self.side_data_list.iter().any(|side| (side.rotation.rem_euclid(180.0) - 90.0).abs() < 1.0) {
            sides.reverse();
        }
        let (is_rgb, is_grey) = (pixels.flags.rgb + pixels.flags.palette > 0, pixels.components.len() < 3);
        let stored = Size::new(self.width, self.height);
        Ok(YuvFormat {
            size: checked_size(sides[0], sides[1], 12)?,
            is_halved: [pixels.log2_chroma_w > 0, pixels.log2_chroma_w > 0 && pixels.log2_chroma_h > 0]
                .map(|is_halved| !is_rgb && (is_halved || is_grey)),
            is_between: [self.chroma_location == "center", !self.chroma_location.starts_with("top")],
            bits: pixels.components.first().map_or(8, |first| first.bit_depth.next_multiple_of(2).clamp(8, 12)),
            matrix: if is_rgb { Matrix::Gbr } else { colour.matrix(stored) },
            is_full_range: is_rgb
                || self.color_range == "pc"
                || self.pix_fmt.starts_with("yuvj")
                || is_grey && self.color_range != "tv",
        })
    }

    /// Each field of an interlaced frame becomes a frame.
    fn times(
        &self,
        packets: Vec<Packet>,
        is_interlaced: bool,
    ) -> std::result::Result<(Option<Index>, Timeline), Cause> {
        let fields = 1 + usize::from(is_interlaced);
        let stated = [&self.r_frame_rate, &self.avg_frame_rate].into_iter().filter_map(|rate| fraction(rate));
        let mut stated = Vec::from_iter(stated.map(|rate| rate_near(as_float(rate)) * fields as i128));
        // What comes before the first key frame cannot be decoded.
        let mut packets = Vec::from_iter(packets.into_iter().skip_while(|packet| !packet.is_key));
        let first = packets.first().ok_or(Cause::Damaged("it has no frames".into()))?.stamp;
        packets.retain(|packet| packet.stamp.zip(first).is_none_or(|(stamp, first)| stamp >= first));
        packets.sort_by_key(|packet| packet.stamp);
        let shown = Vec::from_iter(packets.iter().filter(|packet| !packet.is_hidden));
        let stamps = Vec::from_iter(shown.iter().map_while(|packet| packet.stamp));
        let last_length = shown.last().ok_or(Cause::Damaged("it has no frames".into()))?.length;
        let is_whole = |stamps: &[i64]| stamps.len() == shown.len() && stamps.is_sorted_by(|a, b| a < b);
        let is_indexed = is_whole(&stamps);
        let stamps = if is_indexed { stamps } else { shown.iter().map_while(|packet| packet.decoding_stamp).collect() };
        let Some(tick) = fraction(&self.time_base).filter(|_| is_whole(&stamps)) else {
            return Ok((None, Timeline::even(fields * shown.len(), stated.pop().unwrap_or(25.into()))));
        };
        let keys = Vec::from_iter((0..shown.len()).filter(|frame| shown[*frame].is_key).map(|frame| fields * frame));
        let end = stamps[stamps.len() - 1]
            + if last_length > 0 { last_length } else { stamps.last_chunk().map_or(1, |[a, b]| b - a) };
        let nexts = stamps.iter().skip(1).chain([&end]);
        let stamps = Vec::from_iter(
            stamps.iter().zip(nexts).flat_map(|(own, next)| [fields as i64 * own, own + next].into_iter().take(fields)),
        );
        let tick = tick / fields as i128;
        let timeline = Timeline::of_stamps(&stamps, last_length, tick, fields as f64, &stated);
        Ok((is_indexed.then_some(Index { tick, stamps, keys }), timeline))
    }
}

/// A positive one, written with a slash or a colon.
fn fraction(text: &str) -> Option<Rational> {
    text.replace(':', "/").parse().ok().filter(|fraction: &Rational| *fraction.numer() > 0)
}

fn packets(path: &Path, stream: &Stream, is_cancelled: IsCancelled) -> std::result::Result<Vec<Packet>, Cause> {
    // ffmpeg can make up the times that a file lacks, but gets them wrong where these codecs reorder their frames.
    let is_reordered = stream.has_b_frames > 0 && ["h264", "hevc", "vvc"].contains(&&*stream.codec_name);
    let stream = stream.index.to_string();
    let mut arguments =
        vec!["-select_streams", &stream, "-show_entries", "packet=pts,dts,duration,flags", "-of", "csv=p=0"];
    if is_reordered {
        arguments.extend(["-fflags", "-genpts"]);
    }
    ask(path, &arguments, is_cancelled, |output| {
        let mut packets = Vec::new();
        for line in output.lines() {
            if let [stamp, decoding_stamp, length, flags, ..] = Vec::from_iter(line?.split(','))[..] {
                let time = |text: &str| text.parse().ok().filter(|stamp: &i64| stamp.unsigned_abs() < 1 << 60);
                packets.push(Packet {
                    stamp: time(stamp),
                    decoding_stamp: time(decoding_stamp),
                    length: length.parse::<i32>().unwrap_or(0).into(),
                    is_key: flags.contains('K'),
                    is_hidden: flags.contains('D'),
                });
            }
            if is_cancelled() {
                return Err(Cause::Cancelled);
            } else if packets.len() > MOST_FRAMES {
                return Err(Cause::TooLong(MOST_FRAMES));
            }
        }
        Ok(packets)
    })
}

fn ask<T>(
    path: &Path,
    arguments: &[&str],
    is_cancelled: IsCancelled,
    read: impl FnOnce(BufReader<ChildStdout>) -> std::result::Result<T, Cause>,
) -> std::result::Result<T, Cause> {
    let mut command = process::command("ffprobe", "error");
    process::input(&mut command, path);
    // They come last, so that they can undo the usual flags.
    command.args(arguments);
    let (mut ffprobe, log) = Process::start(&mut command)?;
    let answer = read(BufReader::new(ffprobe.child.stdout.take().expect("it is piped")));
    if let Err(Cause::Cancelled | Cause::TooLong(_)) = answer {
        return answer;
    }
    let (ending, log) = (ffprobe.finish(is_cancelled, || None), Vec::from_iter(log));
    let is_cut_short = |line: &&String| {
        ["partial file", "ended prematurely", "moov atom", "EBML number"].iter().any(|sign| line.contains(sign))
    };
    match (log.iter().find(is_cut_short), ending, log.last()) {
        (_, Err(Cause::Cancelled), _) => Err(Cause::Cancelled),
        (Some(line), ..) => Err(Cause::Damaged(process::plain(line).into())),
        (None, Err(_), Some(line)) => {
            Err(Cause::NotVideo(process::plain(line).rsplit(": ").next().unwrap_or_default().to_lowercase()))
        }
        (None, ending, _) => ending.and(answer),
    }
}
