//! `apply` and `interpolate`.

use std::sync::Mutex;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{Apply, Device, Interpolate};
use crate::compute::Cancel;
use crate::export::{Batch, Event};
use crate::recipe::{Asset, Source};
use crate::render::{Engine, Request};

const TICKS: f32 = 1000.0;

pub fn apply(device: &Device, arguments: &Apply) -> Result<()> {
    let (recipe, stage) = arguments.work.read(None)?;
    let batch = Batch::plan(&arguments.inputs, arguments.output.export(None), recipe, stage)?;
    let (engine, cancel, bar) = start(device)?;
    let only_failure = Mutex::new(None);
    let summary = batch.run(&engine, arguments.output.skip_existing, &cancel, &|event| match event {
        Event::Progress(share) => bar.set_position((share * TICKS) as u64),
        Event::Note(note) => bar.suspend(|| eprintln!("note: {note}")),
        Event::Failed(error) if batch.count() == 1 => {
            drop(only_failure.lock().map(|mut failure| *failure = Some(error)))
        }
        Event::Failed(error) => bar.suspend(|| eprintln!("error: {error}")),
    });
    bar.finish_and_clear();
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
    let (first, second) = rayon::join(|| Asset::open(&arguments.first), || Asset::open(&arguments.second));
    let request = Request { source: Source::pair(first?, second?)?, recipe, stage };
    request.source.assets().iter().flat_map(|asset| &asset.note).for_each(|note| eprintln!("note: {note}"));
    export.check(&request)?;
    let (engine, _, bar) = start(device)?;
    Ok(export.run(&engine, &request, &|share| bar.set_position((share * TICKS) as u64))?)
}

/// The first interrupt stops the work, so that no unfinished file is left. A second ends the program.
fn start(device: &Device) -> Result<(Mutex<Engine>, Cancel, ProgressBar)> {
    let (engine, cancel) = (device.engine()?, Cancel::default());
    engine.backend().obey(cancel.clone());
    let interrupt = cancel.clone();
    ctrlc::set_handler(move || if interrupt.is_cancelled() { std::process::exit(1) } else { interrupt.cancel() })?;
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {eta} left")?;
    Ok((
        Mutex::new(engine),
        cancel,
        ProgressBar::new(TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear),
    ))
}
