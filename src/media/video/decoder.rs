//! A video's frames in order, from any one on.
//!
//! ffmpeg logs the time of every frame that it hands over. That is checked against the index, so a
//! seek that lands elsewhere, or a frame that a decoder skips, never gives one frame for another.

use std::io::Read;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use super::format::pixel_format;
use super::process::{self, POLL, Process};
use super::{IsCancelled, Video, as_float};
use crate::media::{Cause, Result};
use crate::pixels::{Yuv, YuvFormat};

const READ_AHEAD: usize = 3;
/// How many key frames back each attempt at a seek starts. The last starts at the file's beginning.
const LEADS: [usize; 3] = [0, 2, usize::MAX];
/// Reading on through this many frames is quicker than starting ffmpeg again.
const SHORT_WAY: usize = 30;
/// A decoder may swallow this many frames at the end, which only repeat an earlier one.
const MOST_SWALLOWED: usize = 3;

pub struct Decoder {
    video: Arc<Video>,
    format: YuvFormat,
    position: usize,
    pipe: Option<Pipe>,
    /// The latest frame at or before the position, and one that has come from beyond it.
    behind: Option<(usize, Arc<Yuv>)>,
    ahead: Option<(usize, Arc<Yuv>)>,
}

struct Pipe {
    ffmpeg: Process,
    items: Receiver<Item>,
    /// Where there is no index: the frame that comes next.
    counted: usize,
    /// Decoders complain of the frames before the first that they can make, and rightly so.
    is_settling: bool,
    complaint: Option<String>,
}

enum Item {
    Frame(i64, Yuv),
    Line(String),
}

impl Decoder {
    /// `format` is the video's, perhaps at another size, depth or subsampling.
    pub fn new(video: &Arc<Video>, format: YuvFormat, first: usize) -> Self {
        Self { video: video.clone(), format, position: first, pipe: None, behind: None, ahead: None }
    }

    /// The frame that comes next.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether reading on is the quickest way to `frame`.
    pub fn leads_to(&self, frame: usize) -> bool {
        let key = self.video.index.iter().flat_map(|index| &index.keys).rfind(|key| **key <= frame);
        self.position <= frame && key.is_none_or(|key| *key <= self.position + SHORT_WAY)
    }

    /// Starts afresh at the next key frame, to get past damage. If there is none, it stands at the end.
    pub fn skip_to_key(&mut self) {
        let key = self.video.index.iter().flat_map(|index| &index.keys).find(|key| **key > self.position);
        *self = Self::new(&self.video, self.format, key.copied().unwrap_or(self.video.timeline.frames()));
    }

    /// After a cancellation it can go on.
    pub fn next(&mut self, is_cancelled: IsCancelled) -> Result<Arc<Yuv>> {
        let frame = self.read(is_cancelled).map_err(|cause| cause.at(&self.video.path))?;
        self.position += 1;
        Ok(frame)
    }

    fn read(&mut self, is_cancelled: IsCancelled) -> std::result::Result<Arc<Yuv>, Cause> {
        let (video, mut leads) = (&*self.video, LEADS.into_iter());
        let damaged = |reason: &str| Cause::DamagedFrame {
            seconds: as_float(video.timeline.start(self.position)),
            reason: reason.into(),
        };
        loop {
            if let Some(come) = self.ahead.take_if(|(frame, _)| *frame <= self.position) {
                self.behind = Some(come);
            }
            match &self.behind {
                Some((frame, yuv)) if *frame == self.position || self.ahead.is_some() => return Ok(yuv.clone()),
                None if self.ahead.is_some() => (self.pipe, self.ahead) = (None, None),
                _ => {}
            }
            let pipe = match &mut self.pipe {
                Some(pipe) => pipe,
                none => none.insert(Pipe::open(
                    video,
                    self.format,
                    self.position,
                    leads.next().ok_or_else(|| damaged("a frame cannot be decoded"))?,
                )?),
            };
            match pipe.items.recv_timeout(POLL) {
                Ok(Item::Frame(stamp, yuv)) => self.ahead = Some((pipe.frame_of(stamp, video), Arc::new(yuv))),
                Ok(Item::Line(line)) if !pipe.is_settling && process::tells_of_damage(&line) => {
                    return Err(damaged(
                        &process::plain(&line).replace(&process::file(&video.path).display().to_string(), ""),
                    ));
                }
                Ok(Item::Line(line)) => {
                    pipe.complaint = pipe.complaint.take().filter(|known| known.contains("fps_mode")).or(Some(line))
                }
                Err(RecvTimeoutError::Timeout) if is_cancelled() => return Err(Cause::Cancelled),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    pipe.ffmpeg.finish(is_cancelled, || pipe.complaint.clone())?;
                    match &self.behind {
                        Some((frame, yuv)) if frame + MOST_SWALLOWED + 1 >= video.timeline.frames() => {
                            return Ok(yuv.clone());
                        }
                        Some(_) => return Err(damaged("its frames end early")),
                        None => self.pipe = None,
                    }
                }
            }
        }
    }
}

impl Pipe {
    fn open(video: &Video, format: YuvFormat, first: usize, lead: usize) -> std::result::Result<Self, Cause> {
        let (mut command, mut filters) = (process::command("ffmpeg", "warning"), Vec::new());
        filters.extend(video.is_interlaced.then(|| "bwdif=mode=send_field".to_owned()));
        let mut has_sought = false;
        if let Some(index) = &video.index {
            // A field is made from the frame before it too.
            let needed = first.saturating_sub(if video.is_interlaced { 2 } else { 0 });
            let key = index
                .keys
                .partition_point(|key| *key <= needed)
                .checked_sub(lead.saturating_add(1))
                .map(|key| index.keys[key]);
            if let Some(key) = key.filter(|key| *key > 0) {
                let time = as_float(index.tick) * index.stamps[key] as f64;
                command.args(["-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{:.6}", time + 1e-6)]);
                has_sought = true;
            }
            // On a further attempt the frame may be one that repeats the one before.
            let from = index.stamps[first.saturating_sub(if lead == 0 { 0 } else { MOST_SWALLOWED })];
            filters.push(format!("settb={},trim=start_pts={from}", index.tick));
            command.arg("-copyts");
        } else {
            filters.push(format!("trim=start_frame={first}"));
        }
        let (range, size) = (if format.is_full_range { "pc" } else { "tv" }, format.size);
        filters.extend(video.has_alpha.then(|| "premultiply=inplace=1".to_owned()));
        let scaler = if size.area() < video.format.size.area() { "area" } else { "lanczos+accurate_rnd" };
        filters.push(format!(
            "scale={}:{}:flags={scaler}:in_range={range}:out_range={range},format={}",
            size.width,
            size.height,
            pixel_format(format).0
        ));
        filters.push(r"metadata=add:key=frame:value=1,metadata=print:key=frame:direct=1:file='pipe\:2'".into());
        process::input(command.arg("-nostdin"), &video.path);
        command.args([
            "-map",
            &format!("0:{}", video.stream),
            "-vf",
            &filters.join(","),
            "-fps_mode",
            "passthrough",
            "-f",
            "rawvideo",
            "pipe:1",
        ]);

        let (mut ffmpeg, log) = Process::start(&mut command)?;
        let (mut output, (sender, items)) =
            (ffmpeg.child.stdout.take().expect("it is piped"), mpsc::sync_channel(READ_AHEAD));
        std::thread::spawn(move || {
            log.iter().try_for_each(|line| match line.split_once(" pts:").filter(|_| line.contains("frame:")) {
                // With a frame cut short, the rest of the log still says why.
                Some((_, rest)) => {
                    let (stamp, mut yuv) =
                        (rest.split(' ').next().and_then(|stamp| stamp.parse().ok()), Yuv::blank(format));
                    output
                        .read_exact(yuv.samples.bytes_mut())
                        .map_or(Ok(()), |()| sender.send(Item::Frame(stamp.unwrap_or(0), yuv)).map_err(drop))
                }
                None if line == "frame=1" => Ok(()),
                None => sender.send(Item::Line(line)).map_err(drop),
            })
        });
        Ok(Self { ffmpeg, items, counted: first, is_settling: has_sought || video.is_broadcast, complaint: None })
    }

    /// The frame whose time is nearest.
    fn frame_of(&mut self, stamp: i64, video: &Video) -> usize {
        (self.counted, self.is_settling) = (self.counted + 1, false);
        let Some(index) = &video.index else { return self.counted - 1 };
        let after = index.stamps.partition_point(|known| *known < stamp).min(index.stamps.len() - 1);
        (after.saturating_sub(1)..=after).min_by_key(|frame| index.stamps[*frame].abs_diff(stamp)).unwrap_or(after)
    }
}
