//! Writing a file so that it appears whole or not at all, and replaces nothing unasked.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};

use super::{Cause, Result};

pub type WriteResult = std::result::Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// Files that must not be written over, known by what they are and not by their names.
pub struct Inputs(HashSet<FileId>);

impl Inputs {
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self(paths.into_iter().filter_map(|path| get_file_id(path).ok()).collect())
    }
}

#[derive(Clone, Debug)]
pub struct Destination {
    pub path: PathBuf,
    pub overwrite: bool,
}

impl Destination {
    /// Refuses early what writing would refuse, and any of `inputs`.
    pub fn check(&self, inputs: &Inputs) -> Result<()> {
        self.check_is_none_of(inputs)?;
        let cause = if !self.overwrite && self.path.symlink_metadata().is_ok() {
            Cause::Exists
        } else if !folder_of(&self.path).is_dir() {
            Cause::NoFolder
        } else {
            return Ok(());
        };
        Err(cause.at(&self.path))
    }

    pub fn check_is_none_of(&self, inputs: &Inputs) -> Result<()> {
        if get_file_id(&self.path).is_ok_and(|id| inputs.0.contains(&id)) {
            Err(Cause::IsInput.at(&self.path))
        } else {
            Ok(())
        }
    }

    pub fn write(&self, contents: impl FnOnce(&mut BufWriter<&File>) -> WriteResult) -> Result<()> {
        self.stage(contents)?.publish()
    }

    /// An empty file under a hidden name, for something else to fill.
    pub fn reserve(&self) -> Result<Staged> {
        self.stage(|_| Ok(()))
    }

    /// Writes the contents beside the file, under a hidden name.
    pub fn stage(&self, contents: impl FnOnce(&mut BufWriter<&File>) -> WriteResult) -> Result<Staged> {
        // Through a link, it is the file behind it that is replaced.
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let write = || -> std::result::Result<_, Box<dyn std::error::Error + Send + Sync>> {
            let create = |path: &Path| File::create_new(path);
            let file = tempfile::Builder::new().prefix(".lightbench-").make_in(folder_of(&target), create)?;
            if let Ok(replaced) = target.metadata() {
                file.as_file().set_permissions(replaced.permissions())?;
            }
            let mut writer = BufWriter::with_capacity(1 << 20, file.as_file());
            contents(&mut writer)?;
            writer.into_inner().map_err(std::io::IntoInnerError::into_error)?.sync_all()?;
            Ok(file.into_temp_path())
        };
        let file = write().map_err(|error| Cause::Unwritable(error).at(&self.path))?;
        Ok(Staged { file, target, destination: self.clone() })
    }
}

/// A whole file that is removed unless it is published.
pub struct Staged {
    file: tempfile::TempPath,
    target: PathBuf,
    destination: Destination,
}

impl Staged {
    pub fn path(&self) -> &Path {
        &self.file
    }

    /// Under the name that the user knows.
    pub fn error(&self, cause: Cause) -> super::Error {
        cause.at(&self.destination.path)
    }

    /// For a file that was reserved.
    pub fn publish_when_on_disk(self) -> Result<()> {
        let synced = File::options().write(true).open(self.path()).and_then(|file| file.sync_all());
        synced.map_err(|error| self.error(Cause::Unwritable(error.into())))?;
        self.publish()
    }

    pub fn publish(self) -> Result<()> {
        let Self { file, target, destination: Destination { path, overwrite } } = self;
        let published = if overwrite { file.persist(target) } else { file.persist_noclobber(target) };
        published.map_err(|failure| match failure.error.kind() {
            ErrorKind::AlreadyExists => Cause::Exists.at(&path),
            _ => Cause::Unwritable(failure.error.into()).at(&path),
        })
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
