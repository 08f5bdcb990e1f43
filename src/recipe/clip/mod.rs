//! A video or an image sequence as a source. Any moment of it is a still, or a pair with a theta.

mod change;
mod reader;
mod retiming;
mod shots;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use reader::Reader;
pub use retiming::{Moment, Retiming};
pub use shots::Shots;

use super::asset::next_id;
use crate::media::video::{self, IsCancelled, Timeline, Video};
use crate::media::{self, Cause};

pub struct Clip {
    pub id: u64,
    /// The file, or a sequence's pattern or folder.
    pub path: PathBuf,
    pub footage: Footage,
    /// Once the whole clip has been scanned.
    shots: OnceLock<Arc<Shots>>,
}

pub enum Footage {
    Video(Arc<Video>),
    /// Its timeline has the default rate.
    Pictures(Vec<PathBuf>, Timeline),
}

impl Clip {
    /// Whether the name alone says that it is a clip.
    pub fn is_named_so(path: &Path) -> bool {
        media::has_extension(path, video::EXTENSIONS) && !path.is_dir() || media::is_pattern(path)
    }

    /// A GIF is not, as it may move.
    pub fn is_named_as_still(path: &Path) -> bool {
        media::has_extension(path, media::EXTENSIONS) && !media::has_extension(path, &["gif", "apng"])
    }

    /// From a video, an animation, a folder of pictures, a pattern, one of some numbered pictures, or all of them.
    pub fn open(paths: &[PathBuf], is_cancelled: IsCancelled) -> media::Result<Arc<Self>> {
        let (path, mut files) = match paths {
            [path] if media::is_pattern(path) || Self::is_named_as_still(path) && path.is_file() => {
                media::sequence(path)?
            }
            [path] if !path.is_dir() => {
                let footage = Footage::Video(Arc::new(Video::open(path, is_cancelled)?));
                return Ok(Arc::new(Self { id: next_id(), path: path.clone(), footage, shots: OnceLock::new() }));
            }
            _ => (
                paths.first().ok_or_else(|| Cause::NoPictures.at(Path::new(".")))?.clone(),
                media::expand_folders(paths)?,
            ),
        };
        media::sort_by_number(&mut files);
        let timeline = Timeline::even(files.len(), Retiming::usual_sequence_rate());
        Ok(Arc::new(Self { id: next_id(), path, footage: Footage::Pictures(files, timeline), shots: OnceLock::new() }))
    }

    pub fn video(&self) -> Option<&Arc<Video>> {
        if let Footage::Video(video) = &self.footage { Some(video) } else { None }
    }

    /// What the user should know about how it is read.
    pub fn note(&self) -> Option<String> {
        let note = match &self.footage {
            Footage::Video(video) => video.note?.into(),
            Footage::Pictures(files, _) => {
                format!("number {} is missing, and any gaps are closed", media::first_missing(files)?)
            }
        };
        Some(format!("{}: {note}", self.path.display()))
    }

    pub fn files(&self) -> &[PathBuf] {
        if let Footage::Pictures(files, _) = &self.footage { files } else { std::slice::from_ref(&self.path) }
    }

    pub fn frames(&self) -> usize {
        self.timeline().frames()
    }

    pub fn shots(&self) -> Option<&Arc<Shots>> {
        self.shots.get()
    }

    fn timeline(&self) -> &Timeline {
        match &self.footage {
            Footage::Video(video) => &video.timeline,
            Footage::Pictures(_, timeline) => timeline,
        }
    }
}
