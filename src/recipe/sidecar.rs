//! The recipe that is kept beside a source, or in the user's data folder if it cannot be there.

use std::path::{Component, Path, PathBuf};

use super::{Edits, FileError, Snapshot};
use crate::media::Destination;

const ENDING: &str = ".lightbench.toml";

#[derive(PartialEq)]
pub struct Sidecar {
    /// In order of preference.
    places: Vec<PathBuf>,
}

impl Sidecar {
    /// `photo.jpg.lightbench.toml`, or `first.png+second.png.lightbench.toml` beside a pair's first frame.
    pub fn of(paths: &[&Path]) -> Option<Self> {
        let names: Vec<_> = paths.iter().map(|path| path.file_name()).collect::<Option<_>>()?;
        let mut name = names.join("+".as_ref());
        name.push(ENDING);
        let beside = std::path::absolute(paths.first()?).ok()?.parent()?.canonicalize().ok()?.join(name);
        let mirrored: PathBuf = beside.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let fallback = dirs::data_dir().map(|folder| folder.join("lightbench").join("edits").join(mirrored));
        Some(Self { places: [beside].into_iter().chain(fallback).collect() })
    }

    pub fn is_named_so(path: &Path) -> bool {
        path.as_os_str().as_encoded_bytes().ends_with(ENDING.as_bytes())
    }

    /// The newest edits that can be read, and what is wrong with any others.
    pub fn load(&self) -> (Option<Edits>, Vec<FileError>) {
        let mut saved: Vec<_> =
            self.places.iter().filter_map(|path| Some((path.metadata().ok()?.modified().ok(), path))).collect();
        saved.sort();
        let (mut newest, mut problems) = (None, Vec::new());
        for (_, path) in saved {
            match Edits::read(path) {
                Ok(edits) => newest = Some(edits),
                Err(problem) => problems.push(problem),
            }
        }
        (newest, problems)
    }

    /// Takes into `edits` what another window has saved since this one last saw `seen`: its snapshots, and its
    /// settings as one more.
    pub fn merge(&self, seen: &Edits, edits: &mut Edits) {
        let Some(saved) = self.load().0.filter(|saved| saved != seen) else { return };
        let theirs = Snapshot { name: "From another window".into(), recipe: saved.recipe };
        let is_new = theirs.recipe != seen.recipe && theirs.recipe != edits.recipe;
        for snapshot in saved.snapshots.into_iter().chain(is_new.then_some(theirs)) {
            if !seen.snapshots.contains(&snapshot) && edits.snapshots.iter().all(|own| own.recipe != snapshot.recipe) {
                edits.snapshots.push(snapshot);
            }
        }
    }

    /// A file that cannot be read may be someone's work, or a later version's, and is left as it is.
    pub fn save(&self, edits: &Edits) -> Result<(), FileError> {
        let write = |path: &Path| -> Result<(), FileError> {
            if path.exists() {
                Edits::read(path)?;
            } else if let Some(folder) = path.parent().filter(|_| path != self.places[0]) {
                // If this fails, so does the writing.
                std::fs::create_dir_all(folder).ok();
            }
            Ok(edits.write(&Destination { path: path.to_owned(), overwrite: true })?)
        };
        write(&self.places[0]).or_else(|error| self.places.get(1).map_or(Err(error), |fallback| write(fallback)))
    }
}
