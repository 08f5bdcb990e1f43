//! A clip through a recipe, frame by frame.

use std::sync::{Arc, Mutex};

use super::sink::Sink;
use super::{Error, Export, Format, lock};
use crate::filters::Stage;
use crate::media::Inputs;
use crate::media::video::{MovieFormat, Sound};
use crate::recipe::{Clip, Reader, Recipe, Retiming, Source};
use crate::render::{self, Engine, Request};

/// The share of the progress that a scan for cuts stands for.
const SCAN_SHARE: f32 = 0.1;
const MOST_FILES: usize = 1_000_000;

impl Export {
    /// Refuses what can be refused before any work is done.
    pub fn check_clip(&self, clip: &Clip, recipe: &Recipe, stage: Option<Stage>) -> Result<Format, Error> {
        let (format, retiming) = (self.format(recipe, stage)?, Retiming::new(clip, &recipe.clip));
        retiming.check().map_err(render::Error::from)?;
        let pace = retiming.pace();
        let needs_tags = !self.to_srgb && clip.video().is_some_and(|video| video.colour.is_wide_or_hdr());
        if format == Format::Movie(MovieFormat::Y4m) && !pace.is_even() {
            return Err(self.unsuitable("Y4M cannot hold a frame rate that varies; set a frame rate (--fps)").into());
        } else if format == Format::Movie(MovieFormat::Y4m) && needs_tags {
            return Err(self
                .unsuitable("Y4M cannot tell HDR or wide colours; use another format, or convert to sRGB (--srgb)")
                .into());
        } else if !format.moves() && pace.frames > MOST_FILES {
            return Err(self
                .unsuitable(format!("that would be {} files, above the limit of {MOST_FILES}", pace.frames))
                .into());
        }
        let inputs = Inputs::new(clip.files().iter().map(|path| &**path).chain(recipe.files()));
        self.destinations_of(pace.frames).iter().try_for_each(|destination| destination.check(&inputs))?;
        Ok(format)
    }

    /// `progress` is told the share that is done.
    pub fn run_clip(
        &self,
        engine: &Mutex<Engine>,
        clip: &Arc<Clip>,
        recipe: &Recipe,
        stage: Option<Stage>,
        progress: &dyn Fn(f32),
    ) -> Result<(), Error> {
        let (format, retiming) = (self.check_clip(clip, recipe, stage)?, Retiming::new(clip, &recipe.clip));
        let (pace, cancel) = (retiming.pace(), lock(engine).backend().cancel());
        let is_cancelled = &|| cancel.is_cancelled();
        let scanned = if recipe.needs_shots() {
            Some(0..clip.frames())
        } else {
            retiming.makes_frames().then(|| retiming.frames.clone())
        };
        let (mut shots, mut scan_share) = (clip.shots().cloned(), 0.0);
        if let (None, Some(frames)) = (&shots, scanned) {
            let share = |frame: usize| (frame.saturating_sub(frames.start) as f32 / frames.len() as f32).min(1.0);
            scan_share = SCAN_SHARE;
            shots = Some(clip.scan(frames.clone(), is_cancelled, &mut |frame, _| progress(SCAN_SHARE * share(frame)))?);
        }

        let mut reader = Reader::new(clip.clone(), 0);
        let mut request = |frame: usize| -> render::Result<Request> {
            let moment = retiming.moment(retiming.time_of(frame as i128), shots.as_deref());
            let source = reader.source(moment, shots.as_deref().filter(|_| recipe.needs_shots()), is_cancelled)?;
            Ok(Request { source, recipe: recipe.at(moment), stage })
        };
        let sound = clip.video().map(|video| Sound { video, part: retiming.part.clone(), slow: retiming.slow });
        let first = request(0)?;
        let usual = if retiming.makes_frames() {
            Source::Pair([0; 2].map(|_| first.source.first().clone()))
        } else {
            first.source.clone()
        };
        lock(engine).expect(&Request { source: usual, ..first.clone() }, pace.frames);
        let mut sink = Sink::open(self, format, engine, &first, pace, sound)?;
        for frame in 0..pace.frames {
            sink.add(&request(frame)?, retiming.start_of(frame))?;
            progress(scan_share + (1.0 - scan_share) * (frame + 1) as f32 / pace.frames as f32);
        }
        sink.finish()
    }
}
