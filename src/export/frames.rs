//! Several frames between a pair, as numbered files or as one GIF.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{Error, Export, Format, Made};
use crate::filters::Value;
use crate::filters::interpolation::THETA;
use crate::media::{self, Destination, GifWriter};
use crate::render::{Engine, Request};

const NUMBER: &str = "{n}";

#[derive(Clone, Copy, Debug)]
pub struct Frames {
    /// Evenly spaced between the two frames.
    pub count: usize,
    /// Whether the two frames themselves are written too.
    pub with_ends: bool,
    /// Of a GIF.
    pub per_second: u32,
}

impl Frames {
    pub const MOST: usize = 1000;
    pub const DEFAULT_RATE: u32 = 20;
    /// Viewers slow down a GIF that asks for more.
    pub const HIGHEST_RATE: u32 = 50;

    /// Each frame's number, where the first of the pair is 0.
    fn numbers(self) -> std::ops::RangeInclusive<usize> {
        if self.with_ends { 0..=self.count + 1 } else { 1..=self.count }
    }

    fn requests(self, request: &Request) -> impl Iterator<Item = Request> {
        self.numbers().map(move |number| {
            let mut request = request.clone();
            request.recipe.interpolation.set(&THETA, Value::Number(number as f64 / (self.count + 1) as f64));
            request
        })
    }

    /// The number goes where `{n}` is, or else before the extension.
    fn paths(self, path: &Path) -> Vec<PathBuf> {
        let digits = self.numbers().end().to_string().len().max(3);
        let numbered = |number: usize| match path.to_str().filter(|template| template.contains(NUMBER)) {
            Some(template) => template.replace(NUMBER, &format!("{number:0digits$}")).into(),
            None => {
                let (stem, extension) = (path.file_stem().unwrap_or_default(), path.extension().unwrap_or_default());
                path.with_file_name(OsString::from_iter([stem, format!("-{number:0digits$}.").as_ref(), extension]))
            }
        };
        self.numbers().map(numbered).collect()
    }
}

impl Export {
    /// Every file that is to be written.
    pub fn destinations(&self) -> Vec<Destination> {
        match self.frames.filter(|_| Format::of(&self.destination.path) != Some(Format::Gif)) {
            Some(frames) => frames
                .paths(&self.destination.path)
                .into_iter()
                .map(|path| Destination { path, ..self.destination })
                .collect(),
            None => vec![self.destination.clone()],
        }
    }

    /// None of the files appears until all have been made.
    pub(super) fn write_frames(
        &self,
        frames: Frames,
        format: Format,
        engine: &Mutex<Engine>,
        request: &Request,
        progress: &dyn Fn(f32),
    ) -> Result<(), Error> {
        let total = frames.numbers().count() as f32;
        let requests = frames
            .requests(request)
            .zip(0u16..)
            .map(|(request, done)| (request, move |share| progress((f32::from(done) + share) / total)));
        if format != Format::Gif {
            let staged = requests.zip(self.destinations()).map(|((request, progress), destination)| {
                self.stage(&destination, format, engine, &request, &progress)
            });
            return Ok(staged.collect::<Result<Vec<_>, _>>()?.into_iter().try_for_each(media::Staged::publish)?);
        }
        let (size, mut failure) = (request.size(), None);
        let written = self.destination.write(|output| {
            let mut gif =
                GifWriter::new(output, self.size.map_or(size, |bounds| size.within(bounds)), frames.per_second)?;
            for (request, progress) in requests {
                match Made::render(engine, &request, None, &progress) {
                    Ok(made) => gif.add(made.within(self.size).for_screen())?,
                    Err(error) => return Err(failure.insert(error).to_string().into()),
                }
            }
            gif.finish()
        });
        failure.map_or_else(|| Ok(written?), |error| Err(error.into()))
    }
}
