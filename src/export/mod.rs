//! Renders a request at full size and writes it to a file.

mod markers;

use std::path::Path;

pub use markers::Marker;

use crate::filters::{Stage, StageKind};
use crate::media::{self, Destination, Encoding, PictureFormat};
use crate::ops::integral::Integral;
use crate::pixels::{Depth, Picture};
use crate::recipe::{Recipe, Source};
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
    Npy,
    Csv,
    Flo,
}

impl Format {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        PictureFormat::ALL.into_iter().map(Self::Picture).chain([Self::Npy, Self::Csv, Self::Flo])
    }

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        Self::all().find(|format| format.extensions().contains(&extension.as_str()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Picture(format) => format.name(),
            Self::Npy => "NumPy",
            Self::Csv => "CSV",
            Self::Flo => "Flow",
        }
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Picture(format) => format.extensions(),
            Self::Npy => &["npy"],
            Self::Csv => &["csv"],
            Self::Flo => &["flo"],
        }
    }

    /// Why this format cannot hold the result, if it cannot.
    pub fn objection(self, recipe: &Recipe, stage: Option<Stage>) -> Option<&'static str> {
        let has_points = recipe.enabled_steps().any(|step| step.filter.select_points.is_some());
        match (self, stage.map(|stage| stage.kind)) {
            (Self::Npy, _) | (Self::Flo, Some(StageKind::Flow)) => None,
            (_, Some(StageKind::Integral)) => Some("an integral image needs 64-bit integers; write it to a .npy file"),
            (Self::Flo, _) => Some("a .flo file holds only a flow; interpolate two frames with --stage flow"),
            (Self::Csv, Some(_)) => Some("a .csv file holds points, not a stage; write the stage to a .npy file"),
            (Self::Csv, None) if !has_points => Some("a .csv file holds points; add --filter corners"),
            (Self::Csv | Self::Picture(_), _) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Export {
    pub destination: Destination,
    /// The source's if `None`, as far as the format holds it.
    pub depth: Option<Depth>,
    pub quality: u8,
}

impl Export {
    /// The format that the file's extension picks, if it suits what is to be written.
    pub fn format(&self, recipe: &Recipe, stage: Option<Stage>) -> Result<Format, Unsuitable> {
        let unsuitable = |reason: String| Unsuitable { path: self.destination.path.clone(), reason };
        let format = Format::of(&self.destination.path).ok_or_else(|| {
            let known: Vec<_> = Format::all().map(|format| format!(".{}", format.extensions()[0])).collect();
            unsuitable(format!("the extension picks the format; use one of {}", known.join(", ")))
        })?;
        match (format, self.depth, format.objection(recipe, stage)) {
            (_, _, Some(objection)) => Err(unsuitable(objection.into())),
            (Format::Picture(format), Some(depth), _) if !format.depths().contains(&depth) => {
                Err(unsuitable(format!("{} cannot be {depth}; use TIFF or a lower depth", format.name())))
            }
            _ => Ok(format),
        }
    }

    /// Refuses what can be refused before any work is done.
    pub fn check(&self, request: &Request) -> Result<Format, Error> {
        let format = self.format(&request.recipe, request.stage)?;
        let sources = request.source.assets().iter().map(|asset| asset.path.as_path());
        self.destination.check(sources.chain(request.recipe.files()))?;
        Ok(format)
    }

    /// `progress` is told the share of the rendering that is done.
    pub fn run(&self, engine: &mut Engine, request: &Request, progress: &dyn Fn(f32)) -> Result<(), Error> {
        let format = self.check(request)?;
        let size = request.source.size();
        match format {
            Format::Picture(format) => self.write_picture(engine, request, format, progress)?,
            Format::Csv => {
                let points = engine.for_each_tile(request, progress, |_, _, _| Ok(()))?.points.concat();
                self.destination.write(|output| media::write_csv(&points, output))?;
            }
            Format::Npy if request.stage.is_some_and(|stage| stage.kind == StageKind::Integral) => {
                let table = engine.integral(request, progress)?;
                self.destination
                    .write(|output| media::write_npy(table.as_flattened(), Integral::table_size(size), 2, output))?;
            }
            Format::Npy | Format::Flo => {
                let (picture, _) = engine.picture(request, Form::Values, Depth::Float, progress)?;
                let values: &[f32] = bytemuck::cast_slice(picture.bytes());
                self.destination.write(|output| match format {
                    Format::Flo => media::write_flo(values, size, output),
                    _ => media::write_npy(values, size, picture.layout.channels(), output),
                })?;
            }
        }
        Ok(())
    }

    fn write_picture(
        &self,
        engine: &mut Engine,
        request: &Request,
        format: PictureFormat,
        progress: &dyn Fn(f32),
    ) -> Result<(), Error> {
        let source = &request.source.first().picture;
        let depth = self.depth.unwrap_or_else(|| format.depth_for(request.source.depth()));
        let write = |picture: &Picture| {
            Ok(self.destination.write(|output| Encoding { format, quality: self.quality }.write(picture, output))?)
        };
        let is_unfiltered =
            matches!(request.source, Source::Still(_)) && request.recipe.enabled_steps().next().is_none();
        if is_unfiltered && depth == source.depth() {
            return write(source);
        }
        let (mut picture, findings) = engine.picture(request, Form::Visible, depth, progress)?;
        if request.stage.is_none() {
            markers::burn_in(&mut picture, &findings.points.concat());
            picture.profile = source.profile.clone().filter(|_| picture.layout.colours == source.layout.colours);
        }
        write(&picture)
    }
}
