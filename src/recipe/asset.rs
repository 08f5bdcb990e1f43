//! A picture or a video frame, decoded once and shared between threads.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::SourceError;
use crate::compute::{self, Backend};
use crate::media::video::Video;
use crate::media::{self, Decoded, Metadata};
use crate::ops::Frame;
use crate::ops::samples::{to_picture, unpack};
use crate::ops::yuv::from_yuv;
use crate::pixels::{Colour, Depth, Layout, Picture, Region, Size, Target, Yuv};

#[derive(Clone)]
pub struct Asset {
    /// Different for different pixels, so caches can be keyed on it.
    pub id: u64,
    /// The file, or just a name for a picture that has none.
    pub path: PathBuf,
    pub size: Size,
    pub layout: Layout,
    pub depth: Depth,
    pub colour: Colour,
    pub metadata: Metadata,
    /// What the user should know about how the file was read.
    pub note: Option<String>,
    /// While it is shown as a moment of its clip.
    pub place: Option<Place>,
    pixels: Arc<Pixels>,
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub clip: u64,
    /// The frame from which a filter learns what must stay steady throughout the shot.
    pub shot: Option<Arc<Asset>>,
}

enum Pixels {
    Picture {
        picture: Picture,
        cleaned: Option<Picture>,
        is_unit_range: bool,
    },
    /// It is converted on the host only if something there needs it.
    Video {
        number: usize,
        frame: Arc<Yuv>,
        converted: OnceLock<Picture>,
    },
}

pub(super) fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Asset {
    pub fn new(path: impl Into<PathBuf>, decoded: impl Into<Decoded>) -> Arc<Self> {
        let (path, Decoded { picture, metadata, note }) = (path.into(), decoded.into());
        let (note, cleaned) = (note.map(|note| format!("{}: {note}", path.display())), picture.cleaned());
        let is_unit_range = cleaned.as_ref().unwrap_or(&picture).is_unit_range();
        let (size, layout, depth, colour) = (picture.size, picture.layout, picture.depth(), picture.colour.clone());
        let pixels = Arc::new(Pixels::Picture { picture, cleaned, is_unit_range });
        Arc::new(Self { id: next_id(), path, size, layout, depth, colour, metadata, note, place: None, pixels })
    }

    /// Frames are numbered from 0.
    pub fn of_video(video: &Video, number: usize, frame: Arc<Yuv>) -> Arc<Self> {
        Arc::new(Self {
            id: next_id(),
            path: video.path.clone(),
            size: frame.format.size,
            layout: Layout::opaque(3),
            depth: frame.format.depth(),
            colour: video.profile.clone(),
            metadata: video.tags.for_still(),
            note: None,
            place: None,
            pixels: Arc::new(Pixels::Video { number, frame, converted: OnceLock::new() }),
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

    pub fn placed(&self, place: impl Into<Option<Place>>) -> Arc<Self> {
        Arc::new(Self { place: place.into(), ..self.clone() })
    }

    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().display();
        if let Pixels::Video { number, .. } = &*self.pixels {
            format!("Frame {} of {name}", number + 1)
        } else {
            name.to_string()
        }
    }

    pub fn yuv(&self) -> Option<&Arc<Yuv>> {
        if let Pixels::Video { frame, .. } = &*self.pixels { Some(frame) } else { None }
    }

    pub fn is_same_frame_as(&self, other: &Self) -> bool {
        self.yuv().is_some() && self.yuv() == other.yuv()
    }

    /// Of its pixels as they were decoded.
    pub fn bytes(&self) -> usize {
        self.yuv().map_or_else(|| self.picture().bytes().len(), |frame| frame.samples.bytes().len())
    }

    /// A video frame's is a float one.
    pub fn picture(&self) -> &Picture {
        match &*self.pixels {
            Pixels::Picture { picture, .. } => picture,
            Pixels::Video { converted, .. } => converted.get_or_init(|| {
                let convert = |on: Backend| to_picture(&on, &self.unpack(&on, self.size.whole(), 1)?);
                let picture =
                    Backend::cpu(None).and_then(convert).expect("the host has memory and threads for one frame");
                Picture { colour: self.colour.clone(), ..picture }
            }),
        }
    }

    pub fn for_filtering(&self) -> &Picture {
        if let Pixels::Picture { cleaned: Some(cleaned), .. } = &*self.pixels { cleaned } else { self.picture() }
    }

    /// `region` as it is after averaging blocks of `reduction` by `reduction` pixels.
    pub fn unpack(&self, on: &Backend, region: Region, reduction: usize) -> compute::Result<Frame> {
        match &*self.pixels {
            Pixels::Video { frame, .. } => from_yuv(on, frame, region, reduction).map(Frame::opaque),
            Pixels::Picture { is_unit_range, .. } => {
                let frame = unpack(on, self.for_filtering(), region, reduction)?;
                Ok(Frame { colour: frame.colour.with_unit_range(*is_unit_range), ..frame })
            }
        }
    }

    /// With other pixels, and all else the same.
    pub fn with_picture(&self, picture: Picture, note: Option<&'static str>) -> Arc<Self> {
        Self::new(&self.path, Decoded { picture, metadata: self.metadata.clone(), note }).placed(self.place.clone())
    }

    /// With values that mean what those of `like` do. Only a conversion to sRGB is made, with a note.
    pub fn in_colour_of(self: &Arc<Self>, like: &Self) -> Result<Arc<Self>, SourceError> {
        if self.colour.matches(&like.colour) {
            return Ok(self.clone());
        } else if like.colour.matches(&Colour::default()) {
            let picture = self.picture().converted(Target::Srgb, self.depth.max(Depth::Sixteen));
            return Ok(self.with_picture(
                picture,
                Some("it has been converted to sRGB, like the picture that it is compared with"),
            ));
        }
        let (path, other) = (self.path.clone(), like.path.clone());
        Err(SourceError::ColourMismatch { path, colour: self.colour.name(), other, expected: like.colour.name() })
    }

    pub fn check_size(&self, what: &str, like: &Self) -> Result<(), SourceError> {
        let (path, size, other, expected) = (self.path.clone(), self.size, like.path.clone(), like.size);
        if size == expected {
            Ok(())
        } else {
            Err(SourceError::SizeMismatch { what: what.into(), path, size, other, expected })
        }
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        (self.id, &self.place) == (other.id, &other.place)
    }
}
