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
use crate::recipe::{Asset, Clip, Recipe, Source};
use crate::render::{Engine, Request};

pub const NAME: &str = "{name}";
/// No more pictures are started than fit in about this many bytes, decoded. One always is.
const MEMORY_BUDGET: usize = 512 << 20;
const MOST_AT_ONCE: usize = 8;

pub struct Batch {
    /// Each input with its output.
    files: Vec<(Input, PathBuf)>,
    /// Its path is not used.
    export: Export,
    recipe: Recipe,
    stage: Option<Stage>,
    /// Whether the outputs are named after the inputs, in a folder that may have to be made.
    is_named: bool,
}

enum Input {
    Picture(PathBuf),
    /// What [`Clip::open`] takes.
    Clip(Vec<PathBuf>),
}

impl Input {
    /// An animation is a clip only for an output that `moves`.
    fn new(path: PathBuf, moves: bool) -> Self {
        if Clip::is_named_so(&path) || moves && !Clip::is_named_as_still(&path) {
            Self::Clip(vec![path])
        } else {
            Self::Picture(path)
        }
    }

    fn path(&self) -> &Path {
        match self {
            Self::Picture(path) => path,
            Self::Clip(paths) => &paths[0],
        }
    }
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
        let moves = Format::of(output).is_some_and(Format::moves) || media::is_pattern(output);
        let is_sequence = is_several
            && moves
            && !output.to_string_lossy().contains(NAME)
            && !inputs.iter().any(|input| Clip::is_named_so(input));
        let inputs = match is_sequence {
            true => vec![Input::Clip(inputs.to_vec())],
            false => media::expand_folders(inputs)?.into_iter().map(|path| Input::new(path, moves)).collect(),
        };
        let (mut files, mut claimed) = (Vec::new(), HashMap::new());
        for whole in inputs {
            let (input, is_of_clip) = (whole.path().to_owned(), matches!(whole, Input::Clip(_)));
            let path = output_for(&input, output, is_several && !is_sequence, is_of_clip)?;
            Export { destination: Destination { path: path.clone(), overwrite: false }, is_of_clip, ..export.clone() }
                .format(&recipe, stage)?;
            // These systems take names that differ only in case for one.
            let key = if cfg!(any(windows, target_os = "macos")) {
                path.to_string_lossy().to_lowercase().into()
            } else {
                path.clone()
            };
            if let Some(other) = claimed.insert(key, input.clone()) {
                let reason = format!(
                    "both {} and {} would be written there; run them apart, or rename one",
                    other.display(),
                    input.display()
                );
                return Err(Unsuitable { path, reason }.into());
            }
            files.push((whole, path));
        }
        let is_named = files.iter().any(|(_, path)| path != output);
        Ok(Self { files, export, recipe, stage, is_named })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    pub fn has_clips(&self) -> bool {
        self.files.iter().any(|(input, _)| matches!(input, Input::Clip(_)))
    }

    pub fn has_videos(&self) -> bool {
        let is_video = |paths: &[PathBuf]| matches!(paths, [path] if path.is_file() && !Clip::is_named_as_still(path));
        self.files.iter().any(|(input, _)| matches!(input, Input::Clip(paths) if is_video(paths)))
    }

    /// A file that fails is reported, and the rest go on. After a cancellation none is started.
    pub fn run(
        &self,
        engine: &Mutex<Engine>,
        skip_existing: bool,
        cancel: &Cancel,
        report: &(dyn Fn(Event) + Sync),
    ) -> Summary {
        let inputs = Inputs::new(self.files.iter().map(|(input, _)| input.path()).chain(self.recipe.files()));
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
            let decoded = |bytes: usize, note: Option<String>| {
                let mut queue = lock();
                queue.largest = queue.largest.max(Some(bytes));
                changed.notify_all();
                note.into_iter().for_each(|note| report(Event::Note(note)));
            };
            let outcome = self.run_one(engine, input, output, &inputs, skip_existing, &decoded, &progress);
            progress(1.0);
            let mut queue = lock();
            match outcome {
                Ok(true) => queue.summary.written += 1,
                Ok(false) => queue.summary.skipped += 1,
                Err(error) if error.is_cancellation() => {}
                Err(error) => {
                    queue.summary.failed.push(input.path().to_owned());
                    report(Event::Failed(error));
                }
            }
            queue.active -= 1;
            changed.notify_all();
        };
        // A clip needs the engine's cache to itself.
        let threads =
            if self.has_clips() { 1 } else { (rayon::current_num_threads() + 1).min(MOST_AT_ONCE).min(self.count()) };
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
        input: &Input,
        output: &Path,
        inputs: &Inputs,
        skip_existing: bool,
        decoded: &dyn Fn(usize, Option<String>),
        progress: &dyn Fn(f32),
    ) -> Result<bool, Error> {
        let export = Export {
            destination: Destination { path: output.to_owned(), ..self.export.destination },
            is_of_clip: matches!(input, Input::Clip(_)),
            ..self.export.clone()
        };
        if let Some(folder) = output.parent().filter(|_| self.is_named || media::is_pattern(output)) {
            // If this fails, the check below says that the folder is missing.
            std::fs::create_dir_all(folder).ok();
        }
        let written = match input {
            Input::Picture(path) => {
                export.destination.check(inputs).and_then(|()| Asset::open(path)).map_err(Error::from).and_then(
                    |asset| {
                        decoded(asset.bytes(), asset.note.clone());
                        let request =
                            Request { source: Source::Still(asset), recipe: self.recipe.clone(), stage: self.stage };
                        super::lock(engine).expect(&request, self.count());
                        export.run(engine, &request, progress)
                    },
                )
            }
            Input::Clip(paths) => {
                let cancel = super::lock(engine).backend().cancel();
                let clip = Clip::open(paths, &|| cancel.is_cancelled())?;
                decoded(0, clip.note());
                export.destination.check_is_none_of(inputs)?;
                export.run_clip(engine, &clip, &self.recipe, self.stage, progress)
            }
        };
        match written {
            Err(Error::Media(media::Error { cause: media::Cause::Exists, .. })) if skip_existing => Ok(false),
            written => written.map(|()| true),
        }
    }
}

/// In a folder, a file keeps its name and format if that can be written, and becomes a PNG or an MP4 if not.
fn output_for(input: &Path, output: &Path, is_several: bool, is_clip: bool) -> Result<PathBuf, Unsuitable> {
    if let Some(template) = output.to_str().filter(|template| template.contains(NAME)) {
        let parts: Vec<OsString> = template.split(NAME).map(OsString::from).collect();
        Ok(parts.join(input.file_stem().unwrap_or_default()).into())
    } else if output.is_dir()
        || output.to_string_lossy().ends_with(std::path::is_separator)
        || is_several && Format::of(output).is_none()
    {
        let path = output.join(input.file_name().unwrap_or_default());
        Ok(match (Format::of(&path), is_clip) {
            (Some(Format::Picture(_)), false) | (Some(Format::Movie(_)), true) => path,
            _ => path.with_extension(if is_clip { "mp4" } else { "png" }),
        })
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
