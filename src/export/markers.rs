//! The rings that mark points, on screen and in exported pictures.

use crate::pixels::{Picture, Point, Region};

/// A bright ring on a dark one, so that it shows on any background. Lengths are in screen points.
pub struct Marker;

impl Marker {
    pub const RADIUS: f32 = 4.5;
    pub const WIDTH: f32 = 1.5;
    pub const OUTLINE_WIDTH: f32 = 3.5;
    pub const OUTLINE_OPACITY: f32 = 0.6;
    pub const COLOUR: [u8; 3] = [255, 184, 64];

    /// Rings shrink with a sweep's tiles, or they would hide them. `step` is the picture's pixels to a tile's.
    pub fn size_in_tile(step: f64) -> f32 {
        (step.recip() as f32).clamp(0.25, 1.0)
    }
}

/// Rings grow with pictures whose longer side is above this, to look as they do on screen.
const SCREEN_SIDE: f32 = 1400.0;

/// `size` is a share of the usual one.
pub(super) fn burn_in(picture: &mut Picture, points: &[Point], size: f32) {
    let zoom = (picture.size.longer_side() as f32 / SCREEN_SIDE).max(1.0) * size;
    let colour =
        if picture.layout.colours == 3 { Marker::COLOUR.map(|level| f32::from(level) / 255.0) } else { [1.0; 3] };
    for (width, colour, opacity) in
        [(Marker::OUTLINE_WIDTH, [0.0; 3], Marker::OUTLINE_OPACITY), (Marker::WIDTH, colour, 1.0)]
    {
        let (radius, half_width) = (Marker::RADIUS * zoom, width * zoom / 2.0);
        for point in points {
            let (x, y) = (point.x as usize, point.y as usize);
            let around = Region::new(x..x + 1, y..y + 1).grown((radius + half_width) as usize + 2, picture.size);
            for (x, y) in around.rows().flat_map(|y| around.columns().map(move |x| (x, y))) {
                let from_ring = ((x as f32 - point.x).hypot(y as f32 - point.y) - radius).abs();
                let cover = opacity * (half_width + 0.5 - from_ring).min(1.0);
                if cover > 0.0 {
                    paint(picture, x, y, colour, cover);
                }
            }
        }
    }
}

pub(super) fn paint(picture: &mut Picture, x: usize, y: usize, colour: [f32; 3], cover: f32) {
    let colours = picture.layout.colours;
    for (channel, paint) in colour.into_iter().take(colours).chain(picture.layout.alpha.then_some(1.0)).enumerate() {
        let under = picture.value(x, y, channel);
        picture.set_value(x, y, channel, under + cover * (paint - under));
    }
}
