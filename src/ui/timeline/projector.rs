//! Reads the frames that the playhead asks for, plays in real time, and scans the clip for its cuts.

use std::sync::Arc;

use egui::{ColorImage, TextureOptions, Ui};

use super::Reel;
use crate::compute::{self, Backend, Cancel};
use crate::media::video::{Rational, as_float};
use crate::media::{self, Cause};
use crate::ops::Frame;
use crate::ops::samples::to_picture;
use crate::ops::yuv::from_yuv;
use crate::pixels::{Picture, Yuv};
use crate::recipe::{Clip, Moment, Reader, Retiming, Source, SourceError};
use crate::render::{GRACE, Mailbox};
use crate::ui::document::Document;
use crate::ui::entry::colour_image;
use crate::ui::tasks::{Message, Tasks};

/// For stepping back and for playing a short part in a loop.
const KEPT_BYTES: usize = 256 << 20;
const THUMBNAILS: usize = 48;

pub enum Delivery {
    /// With whether it was asked for with its shot.
    Frame((Moment, bool), Result<Source, SourceError>),
    Thumbnail(usize, ColorImage),
    Scanned(media::Result<()>),
}

/// For one clip. Dropping it stops its threads and their ffmpeg.
pub struct Projector {
    clip: u64,
    frames: Mailbox<(Moment, bool)>,
    _scan: Mailbox<()>,
    asked: Option<(Moment, bool)>,
    /// Whether the frame that was asked for last has come.
    pub has_caught_up: bool,
    /// The share that has been scanned, until the scan ends.
    pub(super) scanned: Option<f32>,
    /// While playing: the window's clock and the clip's time when that was last read.
    playing: Option<Option<(f64, f64)>>,
    pub problem: Option<String>,
}

impl Projector {
    pub fn new(clip: &Arc<Clip>, tasks: &Tasks) -> Self {
        let (id, mut reader) = (clip.id, Reader::new(clip.clone(), KEPT_BYTES));
        let (from_reader, from_scan, scanned) = (tasks.clone(), tasks.clone(), clip.clone());
        let frames = Mailbox::spawn(move |(moment, with_shot): (Moment, bool), cancel: Cancel, _| {
            let (cancel, shots) = (cancel.after_grace(4 * GRACE), reader.clip.shots().cloned().filter(|_| with_shot));
            match reader.source(moment, shots.as_deref(), &|| cancel.is_cancelled()) {
                Err(SourceError::Media(media::Error { cause: Cause::Cancelled, .. })) => {}
                source => from_reader.send(Message::Projected(id, Delivery::Frame((moment, with_shot), source))),
            }
        });
        let mut scan = Mailbox::spawn(move |(), cancel: Cancel, _| {
            let deliver = |delivery| from_scan.send(Message::Projected(id, delivery));
            let (every, on) = (scanned.frames().div_ceil(THUMBNAILS), Backend::cpu(None));
            let ending = scanned.scan(0..scanned.frames(), &|| cancel.is_cancelled(), &mut |frame, miniature| {
                if let (0, Ok(on)) = (frame % every, &on)
                    && let Ok(image) = thumbnail(on, &scanned, miniature)
                {
                    deliver(Delivery::Thumbnail(frame, image));
                }
            });
            deliver(Delivery::Scanned(ending.map(drop)));
        });
        let scanned = clip.shots().is_none().then(|| scan.post(())).map(|()| 0.0);
        Self { clip: id, frames, _scan: scan, asked: None, has_caught_up: false, scanned, playing: None, problem: None }
    }

    pub fn is_for(&self, clip: u64) -> bool {
        self.clip == clip
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn toggle(&mut self) {
        self.playing = self.playing.xor(Some(None));
    }

    pub fn stop(&mut self) {
        self.playing = None;
    }

    /// Moves the playhead on, and asks for what is under it.
    pub fn follow(&mut self, ui: &Ui, document: &mut Document) {
        let recipe = document.history.current.clone();
        let Some(reel) = document.entry_mut().and_then(|entry| entry.reel.as_mut()) else { return };
        let retiming = Retiming::new(&reel.clip, &recipe.clip);
        self.play(ui, reel, &retiming);
        let shots = reel.clip.shots().map(Arc::as_ref);
        let wanted = (retiming.moment(reel.time(&retiming), shots), shots.is_some() && recipe.needs_shots());
        if self.asked.replace(wanted) != Some(wanted) {
            self.has_caught_up = false;
            self.frames.post(wanted);
        }
    }

    /// It goes by the clock, within the trim and round again, and leaves out the frames that come too late.
    fn play(&mut self, ui: &Ui, reel: &mut Reel, retiming: &Retiming) {
        let Some(latest) = &mut self.playing else { return };
        let (now, part) = (ui.input(|input| input.time), &retiming.part);
        let time =
            latest.map_or(as_float(reel.time(retiming)), |(then, time)| time + (now - then) / as_float(retiming.slow));
        let time = if (as_float(part.start)..as_float(part.end)).contains(&time) { time } else { as_float(part.start) };
        *latest = Some((now, time));
        reel.go_to(Rational::new((time * 1e9).ceil() as i128, 1_000_000_000), retiming);
        let next = as_float(retiming.time_of(reel.playhead(retiming) + 1));
        ui.request_repaint_after_secs(((next - time).max(0.0) * as_float(retiming.slow)) as f32);
    }

    /// Returns what the user should be told.
    pub fn receive(&mut self, delivery: Delivery, document: &mut Document, context: &egui::Context) -> Option<String> {
        let entry = document.entry_mut()?;
        let reel = entry.reel.as_mut().filter(|reel| reel.clip.id == self.clip)?;
        match delivery {
            Delivery::Frame(wanted, Ok(source)) => {
                (entry.source, reel.shown, self.problem, self.has_caught_up) =
                    (source, wanted.0, None, self.asked == Some(wanted));
            }
            Delivery::Frame(_, Err(error)) => (self.problem, self.playing) = (Some(error.to_string()), None),
            Delivery::Thumbnail(frame, image) => {
                self.scanned = Some(frame as f32 / reel.clip.frames() as f32);
                reel.thumbnails.retain(|(earlier, _)| *earlier < frame);
                reel.thumbnails.push((frame, context.load_texture("strip", image, TextureOptions::LINEAR)));
            }
            Delivery::Scanned(ending) => {
                self.scanned = None;
                return ending
                    .err()
                    .filter(|error| !matches!(error.cause, Cause::Cancelled))
                    .map(|error| error.to_string());
            }
        }
        None
    }
}

fn thumbnail(on: &Backend, clip: &Clip, miniature: &Yuv) -> compute::Result<ColorImage> {
    let picture = to_picture(on, &Frame::opaque(from_yuv(on, miniature, miniature.format.size.whole(), 1)?))?;
    let colour = clip.video().map(|video| video.profile.clone()).unwrap_or_default();
    Ok(colour_image(&media::for_screen(&Picture { colour, ..picture })))
}
