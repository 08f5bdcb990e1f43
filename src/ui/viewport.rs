//! Zoom and pan: where the picture lies in a pane.

use egui::{Pos2, Rect, Vec2, pos2, vec2};

use crate::pixels::{Region, Size};
use crate::render::Sight;

const MOST_ZOOM: f32 = 64.0;
/// Left free around a fitted picture, in points.
const FIT_MARGIN: f32 = 20.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Viewport {
    #[default]
    Fit,
    /// Screen pixels to a source pixel, and the place in the source that is at the pane's centre.
    Free { zoom: f32, centre: Pos2 },
}

/// A viewport applied to a pane. It counts in screen pixels, so that at 100% they match the source's.
#[derive(Clone, Copy)]
pub struct Placement {
    pub zoom: f32,
    fit_zoom: f32,
    /// Where the picture's corner is.
    corner: Pos2,
    pane: Rect,
    picture: Size,
    pixels_per_point: f32,
}

impl Viewport {
    pub fn place(self, pane: Rect, picture: Size, pixels_per_point: f32) -> Placement {
        self.place_within(pane, FIT_MARGIN, picture, pixels_per_point)
    }

    /// Without a margin.
    pub fn fill(self, pane: Rect, picture: Size, pixels_per_point: f32) -> Placement {
        self.place_within(pane, 0.0, picture, pixels_per_point)
    }

    fn place_within(self, pane: Rect, margin: f32, picture: Size, pixels_per_point: f32) -> Placement {
        let size = vec2(picture.width as f32, picture.height as f32);
        let room = (pane.size() - Vec2::splat(2.0 * margin)).max(Vec2::splat(1.0)) * pixels_per_point;
        let fit_zoom = (room / size).min_elem().min(MOST_ZOOM);
        let pane = Rect::from_min_max((pane.min * pixels_per_point).round(), (pane.max * pixels_per_point).round());
        let (zoom, centre) = match self {
            Self::Fit => (fit_zoom, (size / 2.0).to_pos2()),
            Self::Free { zoom, centre } => (zoom, centre),
        };
        // A picture that is smaller than the pane stays centred, and a larger one leaves no gap.
        let reach = (room / zoom / 2.0).min(size / 2.0);
        let centre = centre.max(reach.to_pos2()).min((size - reach).to_pos2());
        Placement {
            zoom,
            fit_zoom,
            corner: (pane.center() - centre.to_vec2() * zoom).round(),
            pane,
            picture,
            pixels_per_point,
        }
    }
}

impl Placement {
    pub fn source_at(&self, point: Pos2) -> Pos2 {
        ((point * self.pixels_per_point - self.corner) / self.zoom).to_pos2()
    }

    pub fn point_of(&self, source: Pos2) -> Pos2 {
        (self.corner + source.to_vec2() * self.zoom) / self.pixels_per_point
    }

    /// The part of the pane that the picture covers, in points.
    pub fn visible(&self) -> Rect {
        self.visible_pixels() / self.pixels_per_point
    }

    /// For [`crate::display::Screen::show`]: the origin, the step and the size.
    pub fn view(&self) -> ([f64; 2], f64, Size) {
        let (visible, step) = (self.visible_pixels(), 1.0 / f64::from(self.zoom));
        let offset = visible.min - self.corner;
        let size = Size::new((visible.width() as usize).max(1), (visible.height() as usize).max(1));
        ([f64::from(offset.x) * step, f64::from(offset.y) * step], step, size)
    }

    pub fn sight(&self) -> Sight {
        let (origin, step, size) = self.view();
        let span = |start: f64, count: usize, length: usize| {
            let first = (start as usize).min(length - 1);
            first..((start + (count + 1) as f64 * step) as usize + 1).min(length)
        };
        let region = Region::new(
            span(origin[0], size.width, self.picture.width),
            span(origin[1], size.height, self.picture.height),
        );
        Sight { region, step }
    }

    /// Zoomed so that what is at `anchor` stays there.
    pub fn zoomed(&self, zoom: f32, anchor: Pos2) -> Viewport {
        let zoom = zoom.clamp(self.fit_zoom.min(1.0), MOST_ZOOM);
        if zoom == self.fit_zoom {
            return Viewport::Fit;
        }
        Viewport::Free {
            zoom,
            centre: self.source_at(anchor) + (self.pane.center() - anchor * self.pixels_per_point) / zoom,
        }
    }

    pub fn panned(&self, by: Vec2) -> Viewport {
        if self.zoom == self.fit_zoom {
            return Viewport::Fit;
        }
        Viewport::Free { zoom: self.zoom, centre: self.source_at(self.centre() - by) }
    }

    pub fn centre(&self) -> Pos2 {
        self.pane.center() / self.pixels_per_point
    }

    fn visible_pixels(&self) -> Rect {
        let size =
            (pos2(self.picture.width as f32, self.picture.height as f32) * self.zoom).round().max(pos2(1.0, 1.0));
        Rect::from_min_size(self.corner, size.to_vec2()).intersect(self.pane)
    }
}
