//! Keeps the visible part of the two sides in textures.

use std::sync::{Arc, Weak};

use half::f16;

use super::table::ColourTable;
use super::texture::Texture;
use super::{Result, Route};
use crate::compute::{self, Backend};
use crate::ops::Frame;
use crate::ops::integral::Integral;
use crate::ops::luma::luma;
use crate::ops::pick::pick;
use crate::ops::transform::transform;
use crate::ops::view::View;
use crate::pixels::{Affine, Colour, Picture, Region, Size};
use crate::render::Layer;

/// Textures grow in steps of this many pixels, so that resizing the window seldom replaces them.
const TEXTURE_STEP: usize = 256;

/// The window thread's own way to the planes that the worker hands over.
pub struct Reader {
    pub device: Backend,
    pub route: Route,
    /// For previews that were too large for the device.
    host: Backend,
}

impl Reader {
    pub fn new(device: Backend, route: Route) -> compute::Result<Self> {
        Ok(Self { device, route, host: Backend::cpu(None)? })
    }

    /// The samples of one pixel of the source, if the layer shows it.
    pub fn pixel(&self, layer: &Layer, pixel: (usize, usize)) -> compute::Result<Option<Picture>> {
        layer.locate(pixel).map(|place| self.pixels(layer, &[place])).transpose()
    }

    /// A row with the pixels at `places`, which [`Layer::locate`] gives.
    pub fn pixels(&self, layer: &Layer, places: &[(usize, usize)]) -> compute::Result<Picture> {
        let on = self.holder(layer.frame());
        let pixels = pick(on, layer.frame(), places)?;
        on.take_log()?;
        Ok(pixels)
    }

    /// The mean and deviation in a region of an exact layer, if it lies inside.
    pub fn luma_statistics(&self, layer: &Layer, region: Region) -> compute::Result<Option<[f64; 2]>> {
        let (on, colour) = (self.holder(layer.frame()), &layer.frame().colour);
        if !colour.size().whole().covers(region) {
            return Ok(None);
        }
        let part = transform(on, colour, Affine::to_corner(region), region.size)?;
        let figures = Integral::new(on, &luma(on, &part)?, 16)?.mean_and_deviation(on)?;
        on.take_log()?;
        Ok(Some(figures))
    }

    /// RGBA means of the layer over a grid, as [`Layer::view`] lays it out.
    pub fn means(&self, layer: &Layer, origin: [f64; 2], step: f64, grid: Size) -> compute::Result<Vec<f16>> {
        let ((frame, view), mut means) = (layer.view(origin, step, grid), Vec::new());
        view.to_host(self.holder(frame), frame, &mut means)?;
        self.holder(frame).take_log()?;
        Ok(means)
    }

    /// How `layer` reaches the screen.
    pub fn route_of(&self, layer: &Layer) -> Route {
        match self.route {
            Route::Shared if !self.device.holds(&layer.frame().colour) => {
                Route::Copied("the picture is in host memory".into())
            }
            _ => self.route.clone(),
        }
    }

    fn holder(&self, frame: &Frame) -> &Backend {
        if self.device.holds(&frame.colour) { &self.device } else { &self.host }
    }
}

struct Slot {
    texture: Texture,
    shows: Option<(Weak<Layer>, View)>,
}

pub struct Screen {
    gl: Arc<glow::Context>,
    slots: [Option<Slot>; 2],
    copied: Vec<f16>,
    table: Option<ColourTable>,
}

impl Screen {
    pub fn new(gl: Arc<glow::Context>) -> Self {
        Self { gl, slots: [None, None], copied: Vec::new(), table: None }
    }

    /// Drops the textures, which must happen before the device that they are shared with is changed.
    pub fn clear(&mut self) {
        (self.slots, self.table) = Default::default();
    }

    /// The table that converts `colour` to sRGB, if it needs one, and whether that is unbounded.
    pub fn colour_table(&mut self, colour: &Colour) -> Result<Option<(glow::Texture, bool)>> {
        if self.table.as_ref().is_none_or(|table| table.colour != *colour) {
            self.table = Some(ColourTable::new(&self.gl, colour)?);
        }
        Ok(self
            .table
            .as_ref()
            .and_then(|table| table.texture)
            .map(|texture| (texture, ColourTable::is_unbounded(colour))))
    }

    /// A texture whose corner holds `layer` as [`Layer::view`] sees it. It is redrawn only on a change.
    pub fn show(
        &mut self,
        reader: &Reader,
        side: usize,
        layer: &Arc<Layer>,
        origin: [f64; 2],
        step: f64,
        size: Size,
    ) -> Result<glow::Texture> {
        let slot = &mut self.slots[side];
        slot.take_if(|slot| !slot.texture.size.whole().covers(size.whole()));
        let slot = match slot {
            Some(slot) => slot,
            empty => {
                let room =
                    Size::new(size.width.next_multiple_of(TEXTURE_STEP), size.height.next_multiple_of(TEXTURE_STEP));
                empty.insert(Slot { texture: Texture::new(&self.gl, room)?, shows: None })
            }
        };
        let (frame, view) = layer.view(origin, step, size);
        if !slot.shows.as_ref().is_some_and(|(shown, seen)| shown.as_ptr() == Arc::as_ptr(layer) && *seen == view) {
            let on = reader.holder(frame);
            match (on, &reader.route) {
                (Backend::OpenCl(cl), Route::Shared) => slot.texture.render(cl, frame, view)?,
                _ => {
                    view.to_host(on, frame, &mut self.copied)?;
                    slot.texture.upload(size, &self.copied);
                }
            }
            on.take_log()?;
            slot.shows = Some((Arc::downgrade(layer), view));
        }
        Ok(slot.texture.handle)
    }
}
