//! `apply` and `interpolate`.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, bail};
use clap::{Args, value_parser};

use super::Usage;
use super::arguments::{Device, Interpolation, Output, Work, open_all, set_typed};
use super::progress::Progress;
use super::values::{parse_rate, parse_time};
use crate::export::{Batch, Event, Frames};
use crate::filters::clip::{FPS, FROM, SLOW, SOURCE_FPS, TO};
use crate::filters::interpolation::METHOD;
use crate::media::video::Rational;
use crate::recipe::{Recipe, Source};
use crate::render::{Engine, Request};

#[derive(Args)]
pub struct Apply {
    /// Pictures, folders of them, videos, or a sequence such as frame%04d.png
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    output: Output,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Video")]
pub struct Timing {
    /// Make it last this many times as long, with new frames between its own
    #[arg(long, value_name = "TIMES")]
    slow: Option<String>,
    /// Frames a second, such as 60 or 30000/1001 [default: the input's]
    #[arg(long, value_name = "RATE")]
    fps: Option<String>,
    /// The rate of an image sequence [default: --fps, or else 24]
    #[arg(long, value_name = "RATE")]
    source_fps: Option<String>,
    /// How new frames are made: best, fast or classic [default: best]
    #[arg(long)]
    method: Option<String>,
    /// Start at this time of the input, in seconds or as M:SS
    #[arg(long, value_name = "S", value_parser = parse_time)]
    from: Option<f64>,
    /// Stop before this time of the input
    #[arg(long, value_name = "S", value_parser = parse_time)]
    to: Option<f64>,
}

impl Timing {
    pub fn apply_to(&self, recipe: &mut Recipe) -> Result<(), Usage> {
        let [from, to] = [self.from, self.to].map(|time| time.map(|time| time.to_string()));
        set_typed(&mut recipe.interpolation, [(&METHOD, &self.method)])?;
        set_typed(
            &mut recipe.clip,
            [(&SLOW, &self.slow), (&FPS, &self.fps), (&SOURCE_FPS, &self.source_fps), (&FROM, &from), (&TO, &to)],
        )?;
        recipe.clip.check().map_err(|error| Usage(error.to_string()))
    }
}

#[derive(Args)]
pub struct Interpolate {
    /// The frame at theta 0
    first: PathBuf,
    /// The frame at theta 1
    second: PathBuf,
    /// Make this many evenly spaced frames, as a video, a .gif, or files numbered at %04d or before the extension
    #[arg(long, value_name = "N", conflicts_with = "theta", value_parser = value_parser!(u32).range(1..=Frames::MOST as i64))]
    frames: Option<u32>,
    /// Also write the two frames themselves, before and after those
    #[arg(long, requires = "frames")]
    ends: bool,
    /// Frames a second in a video or a GIF
    #[arg(long, value_name = "RATE", requires = "frames", default_value_t = Frames::DEFAULT_RATE.into(), value_parser = parse_rate)]
    fps: Rational,
    #[command(flatten)]
    interpolation: Interpolation,
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    output: Output,
}

impl Interpolate {
    pub fn frames(&self) -> Option<Frames> {
        self.frames.map(|count| Frames { count: count as usize, with_ends: self.ends, rate: self.fps })
    }
}

pub fn apply(device: &Device, arguments: &Apply) -> Result<()> {
    let (mut recipe, stage) = arguments.work.read(None)?;
    arguments.timing.apply_to(&mut recipe)?;
    let batch = Batch::plan(&arguments.inputs, arguments.output.export(None), recipe, stage)?;
    if arguments.timing != Timing::default() && !batch.has_clips() {
        bail!(Usage("--slow, --fps, --method, --from and --to need a video or a sequence".into()));
    } else if arguments.timing.source_fps.is_some() && batch.has_videos() {
        bail!(Usage("--source-fps is for sequences, as a video has times of its own; --slow changes its pace".into()));
    }
    let (engine, progress) = start(device)?;
    let cancel = progress.cancel.clone();
    let only_failure = Mutex::new(None);
    let summary = batch.run(&engine, arguments.output.skip_existing, &cancel, &|event| match event {
        Event::Progress(share) => progress.set(share),
        Event::Note(note) => progress.say(&format!("note: {note}")),
        Event::Failed(error) if batch.count() == 1 => {
            drop(only_failure.lock().map(|mut failure| *failure = Some(error)))
        }
        Event::Failed(error) => progress.say(&format!("error: {error}")),
    });
    drop(progress);
    note_failure(&engine);
    if let Ok(Some(error)) = only_failure.into_inner() {
        bail!(error);
    } else if summary.written + summary.skipped < batch.count() {
        bail!("{}{summary}", if cancel.is_cancelled() { "interrupted; " } else { "" });
    } else if batch.count() > 1 {
        eprintln!("{summary}");
    }
    Ok(())
}

pub fn interpolate(device: &Device, arguments: &Interpolate) -> Result<()> {
    let (recipe, stage) = arguments.work.read(Some(&arguments.interpolation))?;
    let export = arguments.output.export(arguments.frames());
    export.format(&recipe, stage)?;
    if arguments.output.skip_existing && export.destinations().iter().all(|destination| destination.path.exists()) {
        return Ok(());
    }
    let [first, second] = open_all([&arguments.first, &arguments.second])?;
    let request = Request { source: Source::pair(first, second)?, recipe, stage };
    request.source.assets().iter().flat_map(|asset| &asset.note).for_each(|note| eprintln!("note: {note}"));
    export.check(&request)?;
    let (engine, progress) = start(device)?;
    export.run(&engine, &request, &|share| progress.set(share))?;
    drop(progress);
    note_failure(&engine);
    Ok(())
}

fn note_failure(engine: &Mutex<Engine>) {
    engine.lock().iter().filter_map(|engine| engine.failure()).for_each(|failure| eprintln!("note: {failure}"));
}

fn start(device: &Device) -> Result<(Mutex<Engine>, Progress)> {
    let (engine, progress) = (device.thrifty_engine()?, Progress::start()?);
    engine.backend().obey(progress.cancel.clone());
    Ok((Mutex::new(engine), progress))
}
