//! The pictures that a recipe works on, decoded once and shared between threads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::filters::FileKind;
use crate::media::{self, Decoded, Metadata};
use crate::pixels::{Colour, Depth, Layout, Picture, Size, Target};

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
}

pub struct Asset {
    /// Different for every asset, so caches can be keyed on it.
    pub id: u64,
    /// The file, or just a name for a picture that has none.
    pub path: PathBuf,
    pub picture: Picture,
    pub metadata: Metadata,
    /// What the user should know about how the file was read.
    pub note: Option<String>,
    pub is_unit_range: bool,
    cleaned: Option<Picture>,
}

impl Asset {
    pub fn new(path: impl Into<PathBuf>, decoded: impl Into<Decoded>) -> Arc<Self> {
        let (path, Decoded { picture, metadata, note }) = (path.into(), decoded.into());
        let note = note.map(|note| format!("{}: {note}", path.display()));
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let cleaned = picture.cleaned();
        let is_unit_range = cleaned.as_ref().unwrap_or(&picture).is_unit_range();
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            path,
            metadata,
            note,
            picture,
            is_unit_range,
            cleaned,
        })
    }

    pub fn open(path: &Path) -> media::Result<Arc<Self>> {
        Ok(Self::new(path, media::read_picture(path)?))
    }

    /// The picture that is built in.
    pub fn sample() -> Arc<Self> {
        Self::new(
            "Sample",
            media::decode(include_bytes!("../../assets/sample.png")).expect("the sample is a valid PNG"),
        )
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }

    pub fn for_filtering(&self) -> &Picture {
        self.cleaned.as_ref().unwrap_or(&self.picture)
    }

    /// With values that mean what those of `like` do. Only a conversion to sRGB is made, with a note.
    pub fn in_colour_of(self: &Arc<Self>, like: &Self) -> Result<Arc<Self>, SourceError> {
        let (own, wanted) = (&self.picture.colour, &like.picture.colour);
        if own.matches(wanted) {
            return Ok(self.clone());
        } else if wanted.matches(&Colour::default()) {
            let picture = self.picture.converted(Target::Srgb, self.picture.depth().max(Depth::Sixteen));
            let note = Some("it has been converted to sRGB, like the picture that it is compared with");
            return Ok(Self::new(&self.path, Decoded { picture, metadata: self.metadata.clone(), note }));
        }
        let (path, other) = (self.path.clone(), like.path.clone());
        Err(SourceError::ColourMismatch { path, colour: own.name(), other, expected: wanted.name() })
    }

    pub fn check_size(&self, what: &str, like: &Self) -> Result<(), SourceError> {
        let (size, expected) = (self.picture.size, like.picture.size);
        if size == expected {
            return Ok(());
        }
        Err(SourceError::SizeMismatch {
            what: what.into(),
            path: self.path.clone(),
            size,
            other: like.path.clone(),
            expected,
        })
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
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
        let (a, b) = (first.picture.layout, second.picture.layout);
        let layout = Layout { colours: a.colours.max(b.colours), alpha: a.alpha || b.alpha };
        // Values can be mixed only if they mean the same.
        let differs = first.picture.colour != second.picture.colour;
        Ok(Self::Pair([first, second].map(|frame| {
            let converted = differs.then(|| frame.picture.converted(Target::Srgb, frame.picture.depth()));
            if converted.is_none() && frame.picture.layout == layout {
                return frame;
            }
            let picture = media::with_layout(converted.as_ref().unwrap_or(&frame.picture), layout).into_owned();
            Asset::new(&frame.path, Decoded { picture, metadata: frame.metadata.clone(), note: None })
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
        self.first().picture.size
    }

    pub fn depth(&self) -> Depth {
        self.assets().iter().map(|asset| asset.picture.depth()).fold(Depth::Eight, Depth::max)
    }

    pub fn is_pair(&self) -> bool {
        matches!(self, Self::Pair(_))
    }

    pub fn ids(&self) -> Vec<u64> {
        self.assets().iter().map(|asset| asset.id).collect()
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
