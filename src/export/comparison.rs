//! Two pictures compared: their figures, their difference, and the labelled views of both.

use std::sync::{Arc, Mutex};

use super::sheet::{Cell, Sheet, fill};
use super::{Error, Export, Format, Made, Unsuitable};
use crate::compute::{self, Backend, Planes};
use crate::filters::Value;
use crate::media::video::Rational;
use crate::media::{self, GifWriter};
use crate::ops::Frame;
use crate::ops::difference::Difference;
use crate::ops::errors::{self, Errors};
use crate::ops::samples::{pack, unpack};
use crate::pixels::{Depth, Layout, Picture, Region, Size};
use crate::recipe::Asset;
use crate::render::{self, Engine, Form, Legend, Request};
use crate::tuning::Metric;

/// Pictures go to the device in bands of about this many pixels, or fewer if those do not fit.
const BAND_PIXELS: usize = 1 << 21;
pub const FLICKERS_PER_SECOND: u32 = 2;

#[derive(Clone, Copy)]
pub enum Arrangement {
    /// The first side takes this share of the width.
    Wipe(f32),
    SideBySide,
    /// In turn in a GIF, and side by side in any other format.
    Flicker,
    Difference(Difference),
}

pub struct Contender {
    pub label: String,
    /// What is measured.
    values: Arc<Asset>,
    /// In 8-bit sRGB, where that is more than the values converted.
    shown: Option<Picture>,
    /// For values that are no picture.
    field_planes: Option<usize>,
}

impl Contender {
    pub fn of_file(asset: Arc<Asset>) -> Self {
        Self { label: asset.name(), values: asset, shown: None, field_planes: None }
    }

    pub fn render(label: String, engine: &Mutex<Engine>, request: &Request) -> render::Result<Self> {
        let (mut values, found) = super::lock(engine).picture(request, Form::Values, Depth::Float, &|_| ())?;
        values.colour = request.colour().clone();
        let differs = request.shows_field() || found.points.iter().any(|points| !points.is_empty());
        let shown = differs.then(|| Made::render(engine, request, None, &|_| ()).map(Made::for_screen));
        let field_planes = request.shows_field().then_some(values.layout.colours);
        Ok(Self { values: Asset::new(&label, values), label, shown: shown.transpose()?, field_planes })
    }

    fn shown(&self) -> Picture {
        self.shown.clone().unwrap_or_else(|| media::for_screen(self.values.picture()))
    }
}

/// Both are in one colour.
pub struct Contest {
    pub sides: [Contender; 2],
    /// Whether values are first limited to 0..1.
    pub clips: bool,
}

impl Contest {
    pub const FIGURE_NAMES: [&str; 4] = ["PSNR", "SSIM", "Mean error", "Largest error"];

    pub fn errors(&self, on: &Backend) -> compute::Result<Errors> {
        let mut all = Errors::default();
        self.for_each_band(on, errors::OVERLAP, &mut |frames, place, core| {
            all.add(Errors::between(on, frames, core.within(place), self.clips)?, place);
            Ok(())
        })?;
        Ok(all)
    }

    /// The difference of each channel, times its gain.
    pub fn difference(&self, on: &Backend, difference: Difference) -> compute::Result<Picture> {
        let colours = self.sides.iter().map(|side| side.values.layout.colours).max().unwrap_or(1);
        self.assemble(on, colours, Depth::Float, |frames| difference.values(on, frames, self.clips))
    }

    /// Such as `PSNR 31.20 dB  ·  SSIM 0.9100  ·  …`.
    pub fn summary(errors: Errors) -> String {
        Vec::from_iter(
            Self::FIGURE_NAMES.iter().zip(Self::figures(errors)).map(|(name, figure)| format!("{name} {figure}")),
        )
        .join("  ·  ")
    }

    pub fn figures(errors: Errors) -> [String; 4] {
        let [psnr, ssim] = Metric::ALL.map(|metric| metric.figure(errors));
        let figure =
            |error: f64| if error == 0.0 || error >= 1e-3 { format!("{error:.4}") } else { format!("{error:.1e}") };
        [psnr, ssim, figure(errors.mean()), figure(errors.largest().into())]
    }

    /// With its figures in the footer, if the sides can be subtracted.
    pub fn write(&self, on: &Backend, arrangement: Arrangement, export: &Export) -> Result<(), Error> {
        let [first, second] = &self.sides;
        let refuse =
            |reason: &str| Err(Unsuitable { path: export.destination.path.clone(), reason: reason.into() }.into());

        if first.values.size != second.values.size {
            return refuse("the two sides are not of one size");
        }
        let errors = (first.field_planes == second.field_planes)
            .then(|| self.errors(on))
            .transpose()
            .map_err(render::Error::from)?;
        let cell = |picture, left: &str, right: &str| Cell {
            picture: Some(picture),
            caption: vec![[left.into(), right.into()]],
            is_best: false,
        };
        let wide_sheet = |cells: Vec<Cell>, legend, least_width| {
            let footer = errors.map(Self::summary).unwrap_or_default();
            Sheet { columns: cells.len(), cells, footer, legend, least_width }.compose()
        };
        let sheet = |cells, legend| wide_sheet(cells, legend, 0);
        export.write_picture(match arrangement {
            Arrangement::Flicker if Format::of(&export.destination.path) == Some(Format::Gif) => {
                let frame =
                    |side: &Contender, width| wide_sheet(vec![cell(side.shown(), &side.label, "")], None, width);
                let last = frame(second, frame(first, 0).size.width);
                return Ok(write_flicker([frame(first, last.size.width), last], export)?);
            }
            Arrangement::Difference(_) if errors.is_none() => return refuse("these two sides cannot be subtracted"),
            Arrangement::SideBySide | Arrangement::Flicker => {
                sheet([first, second].map(|side| cell(side.shown(), &side.label, "")).into(), None)
            }
            Arrangement::Wipe(share) => {
                sheet(vec![cell(wiped(&first.shown(), second.shown(), share), &first.label, &second.label)], None)
            }
            Arrangement::Difference(difference) => {
                let colours = self.assemble(on, 3, Depth::Eight, |frames| difference.colours(on, frames, self.clips));
                let colours = media::for_screen(&colours.map_err(render::Error::from)?);
                let caption = Self::difference_label(difference, [&first.label, &second.label]);
                sheet(vec![cell(colours, &caption, "")], Some(Legend::of_difference(on, difference)?))
            }
        })
    }

    pub fn difference_label(difference: Difference, [first, second]: [&str; 2]) -> String {
        let ([open, close], gain) =
            (if difference.is_signed { ['(', ')'] } else { ['|'; 2] }, Value::Number(difference.gain.into()));
        format!("{open} {second} − {first} {close} × {}", gain.brief())
    }

    fn assemble(
        &self,
        on: &Backend,
        colours: usize,
        depth: Depth,
        make: impl Fn([&Frame; 2]) -> compute::Result<Planes>,
    ) -> compute::Result<Picture> {
        let mut picture = Picture::blank(self.sides[0].values.size, Layout::opaque(colours), depth);
        self.for_each_band(on, 0, &mut |frames, _, core| {
            pack(on, &Frame::opaque(make(frames)?), core.size.whole(), &mut picture, core)
        })?;
        Ok(picture)
    }

    /// `take` is given both sides, where they lie, and the part of that which is not overlap.
    fn for_each_band(&self, on: &Backend, overlap: usize, take: &mut TakeBand) -> compute::Result<()> {
        let ([first, second], mut top) = (self.sides.each_ref().map(|side| side.values.for_filtering()), 0);
        let (Size { width, height }, mut rows) = (first.size, BAND_PIXELS.div_ceil(first.size.width));
        while top < height {
            let core = Region::new(0..width, top..(top + rows).min(height));
            let place = core.grown(overlap, first.size);
            let both = unpack(on, first, place, 1).and_then(|first| Ok([first, unpack(on, second, place, 1)?]));
            match both.and_then(|frames| take(frames.each_ref(), place, core)) {
                Err(compute::Error::OutOfMemory) if rows > 1 => {
                    rows = core.size.height / 2 + usize::from(core.size.height == 1)
                }
                outcome => top = outcome.map(|()| core.rows().end)?,
            }
        }
        Ok(())
    }
}

type TakeBand<'a> = dyn FnMut([&Frame; 2], Region, Region) -> compute::Result<()> + 'a;

fn wiped(first: &Picture, mut second: Picture, share: f32) -> Picture {
    let Size { width, height } = first.size;
    let split = ((share * width as f32) as usize).min(width - 1);
    for (row, from) in second.bytes_mut().chunks_mut(4 * width).zip(first.bytes().chunks(4 * width)) {
        row[..4 * split].copy_from_slice(&from[..4 * split]);
    }
    fill(&mut second, Region::new(split..split + 1, 0..height).grown(width / 2000, first.size), [255; 3]);
    second
}

fn write_flicker(frames: [Picture; 2], export: &Export) -> media::Result<()> {
    export.destination.write(|output| {
        let mut gif = GifWriter::new(output, frames[0].size, i128::from(FLICKERS_PER_SECOND).into())?;
        let time = |turn| Rational::new(turn, FLICKERS_PER_SECOND.into());
        frames.iter().zip(0..).try_for_each(|(frame, turn)| gif.add(media::for_screen(frame), time(turn)))?;
        gif.finish(time(2))
    })
}
