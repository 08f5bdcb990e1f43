//! `apply` and `interpolate`.

use std::sync::Mutex;

use anyhow::{Result, bail};

use super::Usage;
use super::arguments::{Apply, Device, Interpolate, Timing, open_all};
use super::progress::Progress;
use crate::export::{Batch, Event};
use crate::recipe::Source;
use crate::render::{Engine, Request};

pub fn apply(device: &Device, arguments: &Apply) -> Result<()> {
    let (mut recipe, stage) = arguments.work.read(None)?;
    arguments.timing.apply_to(&mut recipe)?;
    let batch = Batch::plan(&arguments.inputs, arguments.output.export(None), recipe, stage)?;
    if arguments.timing != Timing::default() && !batch.has_clips() {
        bail!(Usage("--slow, --fps, --method, --from and --to need a video or a sequence".into()));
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
