//! Text on exported pictures, in the window's own font.

use ab_glyph::{Font, FontRef, Glyph, PxScaleFont, ScaleFont, point};

use super::markers::paint;
use crate::pixels::Picture;

pub const FONT: &[u8] = include_bytes!("../../assets/Inter-Regular.otf");

pub(super) struct Lettering(PxScaleFont<FontRef<'static>>);

impl Lettering {
    /// `height` is a line's, in pixels.
    pub fn new(height: usize) -> Self {
        Self(FontRef::try_from_slice(FONT).expect("the font is valid").into_scaled(height as f32))
    }

    pub fn width(&self, text: &str) -> usize {
        text.chars().map(|letter| self.0.h_advance(self.0.glyph_id(letter))).sum::<f32>().ceil() as usize
    }

    /// (`left`, `top`) is the line's corner.
    pub fn write(&self, picture: &mut Picture, text: &str, left: usize, top: usize, colour: [f32; 3]) {
        let mut position = point(left as f32, (top as f32 + self.0.ascent()).round());
        for letter in text.chars() {
            let glyph = Glyph { position, ..self.0.scaled_glyph(letter) };
            position.x += self.0.h_advance(glyph.id);
            let Some(outline) = self.0.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                let (x, y) = ((corner.x + x as f32) as usize, (corner.y + y as f32) as usize);
                if picture.size.whole().contains(x, y) {
                    paint(picture, x, y, colour, cover.min(1.0));
                }
            });
        }
    }
}
