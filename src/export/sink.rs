//! Where the frames of a moving result go: a video, a GIF, or numbered files. Nothing appears until all are made.

use std::fs::File;
use std::io::BufWriter;
use std::sync::{Arc, Mutex};

use super::{Error, Export, Format, Made, lock};
use crate::compute::Cancel;
use crate::media::video::{Encoder, Movie, MovieFormat, Pace, Rational, Sound, VideoColour};
use crate::media::{Cause, GifWriter, Staged};
use crate::ops::formula::Formula;
use crate::ops::yuv::{Halving, to_yuv};
use crate::pixels::{Colour, Depth, Matrix, Size, Target, Yuv, YuvFormat};
use crate::recipe::{Asset, Source};
use crate::render::{self, Engine, Request};

pub(super) struct Sink<'a> {
    export: &'a Export,
    engine: &'a Mutex<Engine>,
    cancel: Cancel,
    pace: Pace,
    kind: Kind,
}

enum Kind {
    /// With the frames' format, and whether their colour must be converted to sRGB.
    Movie(Box<Encoder>, YuvFormat, bool),
    Gif(Box<GifWriter<BufWriter<File>>>, Staged),
    /// With the first file's number.
    Files(Format, usize, Vec<Staged>),
}

impl<'a> Sink<'a> {
    /// `first` is like every request that will follow. `sound` is also where colour and tags come from.
    pub fn open(
        export: &'a Export,
        format: Format,
        engine: &'a Mutex<Engine>,
        first: &Request,
        pace: Pace,
        sound: Option<Sound>,
    ) -> Result<Self, Error> {
        let kind = match format {
            Format::Movie(format) => {
                let (movie, to_srgb) = export.movie(format, first, pace, sound);
                Kind::Movie(Box::new(Encoder::start(&movie, &export.destination)?), movie.frames, to_srgb)
            }
            Format::Gif => {
                let staged = export.destination.reserve()?;
                let start =
                    || GifWriter::new(BufWriter::new(File::create(staged.path())?), export.size_of(first), pace.rate);
                Kind::Gif(Box::new(start().map_err(|error| staged.error(Cause::Unwritable(error)))?), staged)
            }
            _ => Kind::Files(format, *export.numbers(pace.frames).start(), Vec::new()),
        };
        let cancel = lock(engine).backend().cancel();
        Ok(Self { export, engine, cancel, pace, kind })
    }

    pub fn add(&mut self, request: &Request, start: Rational) -> Result<(), Error> {
        let (export, engine) = (self.export, self.engine);
        self.cancel.check().map_err(render::Error::from)?;
        match &mut self.kind {
            Kind::Movie(encoder, format, to_srgb) => {
                encoder.add(start, video_frame(engine, request, *format, *to_srgb)?, &|| self.cancel.is_cancelled())?;
            }
            Kind::Gif(gif, staged) if gif.has_room_at(start) => {
                let picture = Made::render(engine, request, None, &|_| ())?.within(export.size).for_screen();
                gif.add(picture, start).map_err(|error| staged.error(Cause::Unwritable(error)))?;
            }
            Kind::Gif(..) => {}
            Kind::Files(format, first, staged) => {
                let destination = export.numbered(*first + staged.len(), self.pace.frames);
                staged.push(export.stage(&destination, *format, engine, request, &|_| ())?);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        Ok(match self.kind {
            Kind::Movie(encoder, ..) => encoder.finish(&|| self.cancel.is_cancelled()),
            Kind::Gif(gif, staged) => match gif.finish(self.pace.length) {
                Ok(()) => staged.publish_when_on_disk(),
                Err(error) => Err(staged.error(Cause::Unwritable(error))),
            },
            Kind::Files(.., staged) => staged.into_iter().try_for_each(Staged::publish),
        }?)
    }
}

impl Export {
    /// With whether the frames must be converted to sRGB.
    fn movie<'s>(
        &self,
        format: MovieFormat,
        request: &Request,
        pace: Pace,
        sound: Option<Sound<'s>>,
    ) -> (Movie<'s>, bool) {
        let video = sound.as_ref().map(|sound| sound.video);
        let keeps_colour = video.filter(|_| request.stage.is_none() && !self.to_srgb);
        let is_deep = self.depth.unwrap_or(request.source.depth()) > Depth::Eight;
        let mut frames = YuvFormat {
            size: request.size(),
            is_halved: [true; 2],
            is_between: [false, true],
            bits: 10,
            matrix: Matrix::Gbr,
            is_full_range: false,
        };
        if let Some(video) = video.filter(|video| video.format.matrix != Matrix::Gbr && !self.to_srgb) {
            frames = YuvFormat { size: frames.size, ..video.format };
        }
        frames.bits = if is_deep { frames.bits.max(10) } else { 8 };
        // Halved chroma needs even sides. An odd size that the user has made loses a row or a column, as more players
        // take that, and the source's own is kept by not halving.
        let mut size = self.size_of(request);
        let even = |size: Size| Size::new((size.width & !1).max(2), (size.height & !1).max(2));
        if size != request.source.size() && size.width.min(size.height) > 1 {
            frames.size = if size == frames.size { even(size) } else { frames.size };
            size = even(size);
        } else if size != even(size) && !matches!(format, MovieFormat::WebM | MovieFormat::Y4m) {
            frames.is_halved = [false; 2];
        }
        let colour = keeps_colour.map_or(VideoColour::SRGB, |video| video.colour.passed_on(video.format, size));
        let colour = if format == MovieFormat::Y4m { VideoColour::UNTAGGED } else { colour };
        frames.matrix = colour.matrix(size);
        let tags = video.map(|video| video.tags.for_export(self.keep_location)).unwrap_or_default();
        let to_srgb = keeps_colour.is_none() && !request.colour().matches(&Colour::default());
        (Movie { format, frames, size, colour, pace, quality: self.quality, sound, tags }, to_srgb)
    }
}

/// A frame that nothing changes goes through as it came.
fn video_frame(
    engine: &Mutex<Engine>,
    request: &Request,
    format: YuvFormat,
    to_srgb: bool,
) -> render::Result<Arc<Yuv>> {
    if let (Source::Still(asset), None, false) = (&request.source, request.recipe.enabled_steps().next(), to_srgb)
        && let Some(frame) = asset.yuv().filter(|frame| frame.format == format)
    {
        return Ok(frame.clone());
    }
    let has_points =
        request.stage.is_none() && request.recipe.enabled_steps().any(|step| step.filter.select_points.is_some());
    let finished = (has_points || to_srgb).then(|| -> render::Result<Request> {
        let picture =
            Made::render(engine, request, None, &|_| ())?.finish(to_srgb.then_some((Target::Srgb, Depth::Float)));
        Ok(Request::plain(Asset::new("", picture.into_owned())))
    });
    let finished = finished.transpose()?;
    lock(engine).persist(|engine| convert(engine, finished.as_ref().unwrap_or(request), format))
}

fn convert(engine: &mut Engine, request: &Request, format: YuvFormat) -> render::Result<Arc<Yuv>> {
    let frame = engine.part(request, request.size().whole())?.frame;
    let (on, formula) = (engine.holder(&frame)?, Formula::new(frame.size()));
    let was_halved = request.source.first().yuv().is_some_and(|source| source.format.is_halved == format.is_halved);
    let halving = if was_halved && request.stage.is_none() { Halving::Restoring } else { Halving::Smooth };
    let over_black = frame.alpha.as_ref().map(|alpha| {
        let alpha = formula.plane(alpha);
        formula.run(
            on,
            "over_black",
            &Vec::from_iter(formula.channels(&frame.colour).into_iter().map(|value| value * alpha)),
        )
    });
    Ok(Arc::new(to_yuv(on, over_black.transpose()?.as_ref().unwrap_or(&frame.colour), format, halving)?))
}
