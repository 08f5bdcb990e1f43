//! From a request to the picture that goes into a file: rendered, resized, converted and marked.

use std::borrow::Cow;
use std::sync::Mutex;

use super::{Error, Export, Format, Unsuitable, lock, markers};
use crate::compute::Backend;
use crate::media::{self, Encoding, PictureFormat};
use crate::pixels::{Colour, Depth, Picture, Point, SRGB_PRIMARIES, Size, Target};
use crate::recipe::{Asset, Library};
use crate::render::{self, Engine, Form, Request};

/// A result in the source's own colour, with the points that are to be marked on it.
pub struct Made<'a> {
    picture: Cow<'a, Picture>,
    points: Vec<Point>,
}

impl<'a> Made<'a> {
    /// An unfiltered source is used as it is, if it has `depth` or if any will do.
    pub fn render(
        engine: &Mutex<Engine>,
        request: &'a Request,
        depth: Option<Depth>,
        progress: &dyn Fn(f32),
    ) -> render::Result<Self> {
        let source = request.source.first();
        if !request.source.is_pair()
            && request.recipe.enabled_steps().next().is_none()
            && depth.is_none_or(|depth| depth == source.depth)
            && source.yuv().is_none()
        {
            return Ok(Self { picture: Cow::Borrowed(source.picture()), points: Vec::new() });
        }
        let (mut picture, findings) = lock(engine)
            .persist(|engine| engine.picture(request, Form::Visible, depth.unwrap_or(Depth::Float), progress))?;
        picture.colour = request.colour().clone();
        Ok(Self {
            picture: Cow::Owned(picture),
            points: if request.stage.is_none() { findings.points.concat() } else { Vec::new() },
        })
    }

    pub fn within(mut self, bounds: Option<Size>) -> Self {
        let from = self.picture.size;
        if let Some(size) = bounds.map(|bounds| from.within(bounds)).filter(|size| *size != from) {
            let scale = |at: f32, to: usize, from: usize| (at + 0.5) * to as f32 / from as f32 - 0.5;
            for point in &mut self.points {
                (point.x, point.y) = (scale(point.x, size.width, from.width), scale(point.y, size.height, from.height));
            }
            let finite = self.picture.cleaned();
            self.picture = Cow::Owned(media::resized(finite.as_ref().unwrap_or(&self.picture), size));
        }
        self
    }

    /// The picture with its markers, converted first if there is a `target`.
    pub fn finish(mut self, conversion: Option<(Target, Depth)>) -> Cow<'a, Picture> {
        if let Some((target, depth)) = conversion {
            self.picture = Cow::Owned(self.picture.converted(target, depth));
        }
        if !self.points.is_empty() {
            markers::burn_in(self.picture.to_mut(), &self.points, 1.0);
        }
        self.picture
    }

    /// 8-bit sRGB with alpha.
    pub fn for_screen(self) -> Picture {
        media::for_screen(&self.finish(Some((Target::Srgb, Depth::Eight))))
    }
}

impl Export {
    /// The format that the file's extension picks, for a picture that is finished already.
    pub fn still_format(&self) -> Result<Format, Unsuitable> {
        self.format_among(Format::all().filter(|format| matches!(format, Format::Picture(_) | Format::Npy)))
    }

    pub fn write_picture(&self, picture: Picture) -> Result<(), Error> {
        self.still_format()?;
        let request = Request::plain(Asset::new("", picture));
        let engine = Engine::new(Backend::cpu(None).map_err(render::Error::from)?, Library::default());
        self.run(&Mutex::new(engine), &request, &|_| ())
    }

    /// For numbers that stand for no colour, and so are not converted on the way.
    pub fn write_values(&self, mut values: Picture) -> Result<(), Error> {
        if Format::of(&self.destination.path) == Some(Format::Picture(PictureFormat::Exr)) {
            values.colour = Colour::linear(SRGB_PRIMARIES, values.layout.colours == 1);
        }
        self.write_picture(values)
    }

    pub(super) fn picture<'a>(
        &self,
        encoding: Encoding,
        engine: &Mutex<Engine>,
        request: &'a Request,
        progress: &dyn Fn(f32),
    ) -> render::Result<Cow<'a, Picture>> {
        let (colour, depth) = (request.colour(), encoding.sample_depth());
        let conversion_for = |layout| match encoding.format.conversion_for(colour, layout, depth) {
            None if self.to_srgb && *colour != Colour::default() => Some(Target::Srgb),
            needed => needed,
        };
        // Values that are still to be converted must not be clipped or rounded first.
        let is_converted = conversion_for(request.source.first().layout).is_some();
        let made = Made::render(engine, request, (!is_converted).then_some(depth), progress)?.within(self.size);
        // A filter may have changed the layout.
        let conversion =
            conversion_for(made.picture.layout).or((made.picture.depth() != depth).then_some(Target::Srgb));
        Ok(made.finish(conversion.map(|target| (target, depth))))
    }
}
