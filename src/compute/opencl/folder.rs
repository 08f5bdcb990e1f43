//! Kernel files on disk that stand in for the embedded ones of the same name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::compute::{Error, Result};

/// An editor saves in several steps, which are over in about this time.
const SAVING: Duration = Duration::from_millis(50);

type Files = Arc<HashMap<String, String>>;

pub struct KernelFolder {
    path: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    files: Files,
    revision: u64,
    is_watched: bool,
    problem: Option<String>,
}

impl KernelFolder {
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        let state = Mutex::new(State { files: read(path)?, ..State::default() });
        Ok(Arc::new(Self { path: path.to_owned(), state }))
    }

    /// Reads the files again whenever one is saved, for as long as the watcher is kept. From now on a
    /// file that does not compile is a [`KernelFolder::problem`], and its last good build stays in use.
    pub fn watch(self: &Arc<Self>, on_change: impl Fn() + Send + 'static) -> notify::Result<RecommendedWatcher> {
        let folder = self.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                std::thread::sleep(SAVING);
                folder.reload();
                on_change();
            }
        })?;
        watcher.watch(&self.path, RecursiveMode::NonRecursive)?;
        self.state().is_watched = true;
        Ok(watcher)
    }

    /// Counts the changes to the files.
    pub fn revision(&self) -> u64 {
        self.state().revision
    }

    pub fn problem(&self) -> Option<String> {
        self.state().problem.clone()
    }

    pub(super) fn files(&self) -> Files {
        self.state().files.clone()
    }

    /// It fails unless the folder is being watched.
    pub(super) fn report(&self, problem: String) -> Result<()> {
        let mut state = self.state();
        state.problem = Some(problem.clone());
        if state.is_watched { Ok(()) } else { Err(Error::KernelFolder { path: self.path.clone(), problem }) }
    }

    fn reload(&self) {
        let (files, mut state) = (read(&self.path), self.state());
        match files {
            Ok(files) if files == state.files => {}
            Ok(files) => (state.files, state.revision, state.problem) = (files, state.revision + 1, None),
            Err(error) => state.problem = Some(error.to_string()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read(folder: &Path) -> Result<Files> {
    let failed =
        |path: &Path, problem: &dyn ToString| Error::KernelFolder { path: path.into(), problem: problem.to_string() };
    let mut files = HashMap::new();
    for entry in std::fs::read_dir(folder).map_err(|error| failed(folder, &error))?.flatten() {
        let (name, path) = (entry.file_name().display().to_string(), entry.path());
        // Editors keep their locks and backups in hidden files.
        if name.ends_with(".cl") && !name.starts_with('.') {
            let text = std::fs::read_to_string(&path).map_err(|error| failed(&path, &error))?;
            files.insert(name, text.trim_start_matches('\u{feff}').to_owned());
        }
    }
    if files.is_empty() {
        return Err(failed(folder, &"there are no .cl files here; start from a copy of the project's kernels folder"));
    }
    Ok(Arc::new(files))
}
