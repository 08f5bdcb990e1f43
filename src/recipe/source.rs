//! What a recipe works on, and the files that its parameters name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::Asset;
use crate::filters::FileKind;
use crate::media::{self};
use crate::pixels::{Depth, Layout, Size, Target};

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(transparent)]
    Media(#[from] media::Error),
    #[error("{} is {size}, but {} is {expected}; {what} must be the same size", path.display(), other.display())]
    SizeMismatch { what: String, path: PathBuf, size: Size, other: PathBuf, expected: Size },
    #[error(
        "{} is in {colour}, but {} is in {expected}; convert both with `lightbench apply --srgb` first",
        path.display(),
        other.display()
    )]
    ColourMismatch { path: PathBuf, colour: String, other: PathBuf, expected: String },
    #[error("{} could show the picture before the crop turns or flips it, or after; switch the crop off to compare", .0.display())]
    AmbiguousFraming(PathBuf),
}

#[derive(Clone, PartialEq)]
pub enum Source {
    Still(Arc<Asset>),
    /// Two frames of one size, layout and colour.
    Pair([Arc<Asset>; 2]),
}

impl Source {
    pub fn pair(first: Arc<Asset>, second: Arc<Asset>) -> Result<Self, SourceError> {
        second.check_size("two frames", &first)?;
        let (a, b) = (first.layout, second.layout);
        let layout = Layout { colours: a.colours.max(b.colours), alpha: a.alpha || b.alpha };
        // Values can be mixed only if they mean the same.
        let differs = first.colour != second.colour;
        Ok(Self::Pair([first, second].map(|frame| {
            let converted = differs.then(|| frame.picture().converted(Target::Srgb, frame.depth));
            if converted.is_none() && frame.layout == layout {
                return frame;
            }
            let picture = media::with_layout(converted.as_ref().unwrap_or(frame.picture()), layout).into_owned();
            frame.with_picture(picture, None)
        })))
    }

    pub fn assets(&self) -> &[Arc<Asset>] {
        match self {
            Self::Still(asset) => std::slice::from_ref(asset),
            Self::Pair(assets) => assets,
        }
    }

    pub fn reversed(&self) -> Self {
        match self {
            Self::Still(_) => self.clone(),
            Self::Pair([first, second]) => Self::Pair([second.clone(), first.clone()]),
        }
    }

    pub fn first(&self) -> &Arc<Asset> {
        &self.assets()[0]
    }

    pub fn size(&self) -> Size {
        self.first().size
    }

    pub fn depth(&self) -> Depth {
        self.assets().iter().map(|asset| asset.depth).fold(Depth::Eight, Depth::max)
    }

    pub fn is_pair(&self) -> bool {
        matches!(self, Self::Pair(_))
    }

    pub fn ids(&self) -> Vec<u64> {
        self.assets().iter().chain(self.shot()).map(|asset| asset.id).collect()
    }

    /// The same for all moments of one clip, and otherwise different for each source.
    pub fn family(&self) -> Vec<u64> {
        self.first().place.as_ref().map_or_else(|| self.ids(), |place| vec![place.clip])
    }

    /// The frame that stands for its shot, if it is of a clip and that was asked for.
    pub fn shot(&self) -> Option<&Arc<Asset>> {
        self.first().place.as_ref()?.shot.as_ref()
    }
}

type Shelf = HashMap<(PathBuf, FileKind), (Option<SystemTime>, Arc<Asset>)>;

/// The files that parameters name, each decoded again only when it has changed. Clones share them.
#[derive(Clone, Default)]
pub struct Library(Arc<Mutex<Shelf>>);

impl Library {
    pub fn get(&self, path: &Path, kind: FileKind) -> media::Result<Arc<Asset>> {
        let known = self.shelf().get(&(path.to_owned(), kind)).filter(|(stamp, _)| *stamp == modified(path)).cloned();
        if let Some((_, asset)) = known {
            return Ok(asset);
        }
        let asset = match kind {
            FileKind::Picture => Asset::open(path)?,
            FileKind::Flow => Asset::new(path, media::read_flo(path)?),
        };
        self.insert(kind, asset.clone());
        Ok(asset)
    }

    /// Lets `asset` stand for the file at its path.
    pub fn insert(&self, kind: FileKind, asset: Arc<Asset>) {
        self.shelf().insert((asset.path.clone(), kind), (modified(&asset.path), asset));
    }

    pub fn retain(&self, is_wanted: impl Fn(&Path) -> bool) {
        self.shelf().retain(|(path, _), _| is_wanted(path));
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|about| about.modified()).ok()
}
