//! Many pictures through one recipe.
//!
//! Each of a few threads takes a file from decoding to encoding. They share one engine, so the
//! device works on one picture while the next are decoded and the last are encoded.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError};

use super::{Error, Export, Format, Unsuitable};
use crate::compute::Cancel;
use crate::filters::Stage;
use crate::media::{self, Destination, Inputs};
use crate::recipe::{Asset, Recipe, Source};
use crate::render::{Engine, Request};

pub const NAME: &str = "{name}";
/// No more pictures are started than fit in about this many bytes, decoded. One always is.
const MEMORY_BUDGET: usize = 512 << 20;
const MOST_AT_ONCE: usize = 8;

pub struct Batch {
    /// Each input with its output.
    files: Vec<(PathBuf, PathBuf)>,
    /// Its path is not used.
    export: Export,
    recipe: Recipe,
    stage: Option<Stage>,
    /// Whether the outputs are named after the inputs, in a folder that may have to be made.
    is_named: bool,
}

pub enum Event {
    /// The share of the whole batch that is done.
    Progress(f32),
    Note(String),
    Failed(Error),
}

#[derive(Default)]
pub struct Summary {
    pub written: usize,
    pub skipped: usize,
    pub failed: Vec<PathBuf>,
}

#[derive(Default)]
struct Queue {
    next: usize,
    active: usize,
    /// The largest picture so far, in bytes.
    largest: Option<usize>,
    done: f32,
    summary: Summary,
}

impl Batch {
    /// `inputs` are files and folders. The export's path is a file, a folder, or holds [`NAME`].
    pub fn plan(inputs: &[PathBuf], export: Export, recipe: Recipe, stage: Option<Stage>) -> Result<Self, Error> {
        let output = &export.destination.path;
        let is_several = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir());
        let inputs = media::expand_folders(inputs)?;
        let (mut files, mut claimed) = (Vec::new(), HashMap::new());
        for input in &inputs {
            let path = output_for(input, output, is_several)?;
            Export { destination: Destination { path: path.clone(), overwrite: false }, ..export.clone() }
                .format(&recipe, stage)?;
            // These systems take names that differ only in case for one.
            let key = if cfg!(any(windows, target_os = "macos")) {
                path.to_string_lossy().to_lowercase().into()
            } else {
                path.clone()
            };
            if let Some(other) = claimed.insert(key, input) {
                let reason = format!(
                    "both {} and {} would be written there; run them apart, or rename one",
                    other.display(),
                    input.display()
                );
                return Err(Unsuitable { path, reason }.into());
            }
            files.push((input.clone(), path));
        }
        let is_named = files.iter().any(|(_, path)| path != output);
        Ok(Self { files, export, recipe, stage, is_named })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// A file that fails is reported, and the rest go on. After a cancellation none is started.
    pub fn run(
        &self,
        engine: &Mutex<Engine>,
        skip_existing: bool,
        cancel: &Cancel,
        report: &(dyn Fn(Event) + Sync),
    ) -> Summary {
        let inputs = Inputs::new(self.files.iter().map(|(input, _)| input.as_path()).chain(self.recipe.files()));
        let (queue, changed) = (Mutex::new(Queue::default()), Condvar::new());
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || loop {
            let is_full = |queue: &mut Queue| {
                queue.active > 0 && queue.largest.is_none_or(|bytes| (queue.active + 1) * bytes > MEMORY_BUDGET)
            };
            let mut queue = changed.wait_while(lock(), is_full).unwrap_or_else(PoisonError::into_inner);
            let Some((input, output)) = self.files.get(queue.next).filter(|_| !cancel.is_cancelled()) else { return };
            (queue.next, queue.active) = (queue.next + 1, queue.active + 1);
            drop(queue);

            let own = std::cell::Cell::new(0.0);
            let progress = |share: f32| {
                let mut queue = lock();
                queue.done += share - own.replace(share);
                report(Event::Progress(queue.done / self.count() as f32));
            };
            let decoded = |asset: &Asset| {
                let mut queue = lock();
                queue.largest = queue.largest.max(Some(asset.picture.bytes().len()));
                changed.notify_all();
                asset.note.iter().for_each(|note| report(Event::Note(note.clone())));
            };
            let outcome = self.run_one(engine, input, output, &inputs, skip_existing, &decoded, &progress);
            progress(1.0);
            let mut queue = lock();
            match outcome {
                Ok(true) => queue.summary.written += 1,
                Ok(false) => queue.summary.skipped += 1,
                Err(error) if error.is_cancellation() => {}
                Err(error) => {
                    queue.summary.failed.push(input.clone());
                    report(Event::Failed(error));
                }
            }
            queue.active -= 1;
            changed.notify_all();
        };
        let threads = (rayon::current_num_threads() + 1).min(MOST_AT_ONCE).min(self.count());
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        let mut summary = queue.into_inner().unwrap_or_else(PoisonError::into_inner).summary;
        summary.failed.sort();
        summary
    }

    /// Whether it was written, as opposed to skipped.
    #[allow(clippy::too_many_arguments)]
    fn run_one(
        &self,
        engine: &Mutex<Engine>,
        input: &Path,
        output: &Path,
        inputs: &Inputs,
        skip_existing: bool,
        decoded: &dyn Fn(&Asset),
        progress: &dyn Fn(f32),
    ) -> Result<bool, Error> {
        let export = Export {
            destination: Destination { path: output.to_owned(), ..self.export.destination },
            ..self.export.clone()
        };
        if let Some(folder) = output.parent().filter(|_| self.is_named) {
            // If this fails, the check below says that the folder is missing.
            std::fs::create_dir_all(folder).ok();
        }
        match export.destination.check(inputs) {
            Err(media::Error { cause: media::Cause::Exists, .. }) if skip_existing => return Ok(false),
            outcome => outcome?,
        }
        let asset = Asset::open(input)?;
        decoded(&asset);
        export.run(
            engine,
            &Request { source: Source::Still(asset), recipe: self.recipe.clone(), stage: self.stage },
            progress,
        )?;
        Ok(true)
    }
}

/// In a folder, a file keeps its name and format if that can be written, and becomes a PNG if not.
fn output_for(input: &Path, output: &Path, is_several: bool) -> Result<PathBuf, Unsuitable> {
    if let Some(template) = output.to_str().filter(|template| template.contains(NAME)) {
        let parts: Vec<OsString> = template.split(NAME).map(OsString::from).collect();
        Ok(parts.join(input.file_stem().unwrap_or_default()).into())
    } else if output.is_dir()
        || output.to_string_lossy().ends_with(std::path::is_separator)
        || is_several && Format::of(output).is_none()
    {
        let path = output.join(input.file_name().unwrap_or_default());
        Ok(if matches!(Format::of(&path), Some(Format::Picture(_))) { path } else { path.with_extension("png") })
    } else if is_several {
        Err(Unsuitable {
            path: output.to_owned(),
            reason: format!("it is one file, for several inputs; give a folder, or a name with {NAME} in it"),
        })
    } else {
        Ok(output.to_owned())
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} written", self.written)?;
        if self.skipped > 0 {
            write!(f, ", {} skipped", self.skipped)?;
        }
        if !self.failed.is_empty() {
            let names: Vec<_> = self.failed.iter().map(|path| path.display().to_string()).collect();
            write!(f, ", {} failed: {}", names.len(), names.join(", "))?;
        }
        Ok(())
    }
}
