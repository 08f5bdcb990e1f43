//! Renders a request at full size and writes it to a file.

mod batch;
mod clip;
mod command;
mod comparison;
mod frames;
mod grid;
mod lettering;
mod markers;
mod picture;
mod sheet;
mod sink;
mod table;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use batch::{Batch, Event, NAME};
pub use comparison::{Arrangement, Contender, Contest, FLICKERS_PER_SECOND};
pub use frames::Frames;
pub use grid::{Grid, Slot};
pub use lettering::FONT;
pub use markers::Marker;
pub use picture::Made;
pub use table::{Notation, Table, milliseconds, scores, to_json};

use crate::filters::{Stage, StageKind};
use crate::media::video::MovieFormat;
use crate::media::{self, Destination, Encoding, Inputs, PictureFormat, Staged};
use crate::ops::integral::Integral;
use crate::pixels::{Depth, Size};
use crate::recipe::Recipe;
use crate::render::{self, Engine, Form, Request};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unsuitable(#[from] Unsuitable),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error(transparent)]
    Media(#[from] media::Error),
}

impl Error {
    pub fn is_cancellation(&self) -> bool {
        matches!(self, Self::Render(error) if error.is_cancellation())
            || matches!(self, Self::Media(media::Error { cause: media::Cause::Cancelled, .. }))
    }

    /// The message without the file's name, for where that is in view already.
    pub fn cause(&self) -> String {
        match self {
            Self::Unsuitable(unsuitable) => unsuitable.reason.clone(),
            Self::Media(error) => error.cause.to_string(),
            Self::Render(error) => error.to_string(),
        }
    }
}

/// The output's format cannot hold what is asked for.
#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct Unsuitable {
    path: std::path::PathBuf,
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Picture(PictureFormat),
    Movie(MovieFormat),
    Gif,
    Npy,
    Csv,
    Flo,
}

impl Format {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        PictureFormat::ALL.into_iter().map(Self::Picture).chain(MovieFormat::ALL.map(Self::Movie)).chain([
            Self::Gif,
            Self::Npy,
            Self::Csv,
            Self::Flo,
        ])
    }

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        Self::all().find(|format| format.extensions().contains(&extension.as_str()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Picture(format) => format.name(),
            Self::Movie(format) => format.name(),
            Self::Gif => "GIF",
            Self::Npy => "NumPy",
            Self::Csv => "CSV",
            Self::Flo => "Flow",
        }
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Picture(format) => format.extensions(),
            Self::Movie(format) => format.extensions(),
            Self::Gif => &["gif"],
            Self::Npy => &["npy"],
            Self::Csv => &["csv"],
            Self::Flo => &["flo"],
        }
    }

    /// Whether one file holds many frames.
    pub fn moves(self) -> bool {
        matches!(self, Self::Movie(_) | Self::Gif)
    }

    /// Why this format cannot hold the result, if it cannot.
    pub fn objection(self, recipe: &Recipe, stage: Option<Stage>, has_frames: bool) -> Option<&'static str> {
        let has_points = recipe.enabled_steps().any(|step| step.filter.select_points.is_some());
        match (self, stage.map(|stage| stage.kind)) {
            (Self::Npy, _) | (Self::Flo, Some(StageKind::Flow)) => None,
            (_, Some(StageKind::Integral)) => Some("an integral image needs 64-bit integers; write it to a .npy file"),
            (Self::Flo, _) => Some("a .flo file holds only a flow; interpolate two frames with --stage flow"),
            (Self::Csv, Some(_)) => Some("a .csv file holds points, not a stage; write the stage to a .npy file"),
            (Self::Csv, None) if !has_points => Some("a .csv file holds points; add --filter corners"),
            (Self::Gif | Self::Movie(_), _) if !has_frames => Some(
                "this format is for several frames, and the input is one picture; give a video or a sequence such as 'frame{n}.png', or interpolate with --frames",
            ),
            (Self::Csv | Self::Gif | Self::Movie(_) | Self::Picture(_), _) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Export {
    pub destination: Destination,
    /// The source's if `None`, as far as the format holds it.
    pub depth: Option<Depth>,
    pub quality: Option<u8>,
    /// A larger picture is shrunk to fit in this.
    pub size: Option<Size>,
    pub to_srgb: bool,
    pub keep_location: bool,
    /// For a pair: these instead of the one frame at its theta.
    pub frames: Option<Frames>,
    pub is_of_clip: bool,
}

impl Export {
    pub fn to(destination: Destination) -> Self {
        Self {
            destination,
            depth: None,
            quality: None,
            size: None,
            to_srgb: false,
            keep_location: false,
            frames: None,
            is_of_clip: false,
        }
    }

    /// The format that the file's extension picks, if it suits what is to be written.
    pub fn format(&self, recipe: &Recipe, stage: Option<Stage>) -> Result<Format, Unsuitable> {
        let unsuitable = |reason: String| self.unsuitable(reason);
        let format = self.format_among(Format::all())?;
        match (format, self.depth, format.objection(recipe, stage, self.frames.is_some() || self.is_of_clip)) {
            (_, _, Some(objection)) => Err(unsuitable(objection.into())),
            (Format::Picture(format), Some(depth), _) if !format.depths().contains(&depth) => {
                Err(unsuitable(format!("{} cannot be {depth}; use TIFF or another depth", format.name())))
            }
            (Format::Movie(_), Some(Depth::Float), _) => {
                Err(unsuitable("a video has no float samples; use --depth 8, or 16 for 10 bits".into()))
            }
            (Format::Npy | Format::Csv | Format::Flo, ..) if self.size.is_some() || self.to_srgb => {
                Err(unsuitable("this format holds the values as they are; --size and --srgb are for pictures".into()))
            }
            _ => Ok(format),
        }
    }

    /// Refuses what can be refused before any work is done.
    pub fn check(&self, request: &Request) -> Result<Format, Error> {
        let format = self.format(&request.recipe, request.stage)?;
        let sources = request.source.assets().iter().map(|asset| asset.path.as_path());
        if let Format::Picture(format) = format
            && self.size_of(request).longer_side() > format.longest_side()
        {
            let reason = format!(
                "{} holds at most {} pixels a side; use PNG, TIFF or a smaller size",
                format.name(),
                format.longest_side()
            );
            return Err(self.unsuitable(reason).into());
        }
        let inputs = Inputs::new(sources.chain(request.recipe.files()));
        self.destinations().iter().try_for_each(|destination| destination.check(&inputs))?;
        Ok(format)
    }

    /// `progress` is told the share of the rendering that is done.
    pub fn run(&self, engine: &Mutex<Engine>, request: &Request, progress: &dyn Fn(f32)) -> Result<(), Error> {
        let format = self.check(request)?;
        lock(engine).expect(request, self.frames.map_or(1, |frames| frames.count.div_ceil(2)));
        match self.frames {
            Some(frames) => self.write_frames(frames, format, engine, request, progress),
            None => Ok(self.stage(&self.destination, format, engine, request, progress)?.publish()?),
        }
    }

    fn format_among(&self, formats: impl Iterator<Item = Format> + Clone) -> Result<Format, Unsuitable> {
        formats.clone().find(|format| Some(*format) == Format::of(&self.destination.path)).ok_or_else(|| {
            let known: Vec<_> = formats.map(|format| format!(".{}", format.extensions()[0])).collect();
            self.unsuitable(format!("the extension picks the format; use one of {}", known.join(", ")))
        })
    }

    fn unsuitable(&self, reason: impl Into<String>) -> Unsuitable {
        Unsuitable { path: self.destination.path.clone(), reason: reason.into() }
    }

    fn size_of(&self, request: &Request) -> Size {
        self.size.map_or(request.size(), |bounds| request.size().within(bounds))
    }

    fn stage(
        &self,
        destination: &Destination,
        format: Format,
        engine: &Mutex<Engine>,
        request: &Request,
        progress: &dyn Fn(f32),
    ) -> Result<Staged, Error> {
        let size = request.size();
        Ok(match format {
            Format::Picture(format) => {
                let depth = self.depth.unwrap_or_else(|| format.depth_for(request.source.depth()));
                let encoding = Encoding { format, depth, quality: self.quality };
                let (picture, metadata) =
                    (self.picture(encoding, engine, request, progress)?, &request.source.first().metadata);
                destination
                    .stage(|output| encoding.write(&picture, &metadata.for_export(self.keep_location), output))?
            }
            Format::Csv => {
                let points = lock(engine)
                    .persist(|engine| engine.for_each_tile(request, progress, |_, _, _| Ok(())))?
                    .points
                    .concat();
                destination.stage(|output| media::write_csv(&points, output))?
            }
            Format::Npy if request.stage.is_some_and(|stage| stage.kind == StageKind::Integral) => {
                let table = lock(engine).persist(|engine| engine.integral(request, progress))?;
                destination
                    .stage(|output| media::write_npy(table.as_flattened(), Integral::table_size(size), 2, output))?
            }
            Format::Npy | Format::Flo => {
                let (picture, _) =
                    lock(engine).persist(|engine| engine.picture(request, Form::Values, Depth::Float, progress))?;
                let values = picture.floats();
                destination.stage(|output| match format {
                    Format::Flo => media::write_flo(values, size, output),
                    _ => media::write_npy(values, size, picture.layout.channels(), output),
                })?
            }
            Format::Gif | Format::Movie(_) => unreachable!("these hold several frames"),
        })
    }
}

/// Several exports can share an engine, as each holds it only while it renders.
fn lock(engine: &Mutex<Engine>) -> MutexGuard<'_, Engine> {
    engine.lock().unwrap_or_else(PoisonError::into_inner)
}
