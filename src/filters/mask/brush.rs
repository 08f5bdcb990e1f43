//! Brush strokes as a plane. They are soft, so a small one will do; feathering gives it sharp edges.

use rayon::prelude::*;

use crate::compute::{Backend, Planes, Result};
use crate::filters::Scale;
use crate::ops::samples::unpack;
use crate::pixels::{Layout, Picture, Samples, Size};

const LONGEST_SIDE: usize = 1024;
/// A stroke is whole within this share of its radius.
const CORE: f32 = 0.5;

struct Segment {
    from: [f32; 2],
    to: [f32; 2],
    radius: f32,
    erases: bool,
}

/// `dabs` are as [`crate::filters::Shape::Strokes`] has them.
pub fn paint(on: &Backend, dabs: &[f64], source: Size) -> Result<(Planes, Scale)> {
    let scale = Scale { reduction: source.longer_side().div_ceil(LONGEST_SIDE) };
    let (size, pixels) =
        (source.reduced(scale.reduction), |share: f64, side: usize| scale.length(share as f32 * side as f32));
    let mut segments: Vec<Segment> = Vec::new();
    for &[x, y, radius, pen] in dabs.as_chunks().0 {
        let to = [pixels(x, source.width), pixels(y, source.height)];
        let (from, erases) =
            segments.last().filter(|_| pen == 0.0).map_or((to, pen < 0.0), |last| (last.to, last.erases));
        segments.push(Segment { from, to, radius: pixels(radius, source.longer_side()).max(1.0), erases });
    }
    let mut values = vec![0.0; size.area()];
    values.par_chunks_mut(size.width).enumerate().for_each(|(y, row)| {
        segments.iter().for_each(|segment| segment.draw(y as f32 + 0.5, row));
    });
    let picture = Picture::new(size, Layout::opaque(1), Samples::Float(values));
    Ok((unpack(on, &picture, size.whole(), 1)?.colour, scale))
}

impl Segment {
    fn draw(&self, y: f32, row: &mut [f32]) {
        let Self { from, to, radius, erases } = *self;
        if y < from[1].min(to[1]) - radius || y > from[1].max(to[1]) + radius {
            return;
        }
        let [left, right] =
            [from[0].min(to[0]) - radius, from[0].max(to[0]) + radius + 1.0].map(|x| (x as usize).min(row.len()));
        let (run, rise, down) = (to[0] - from[0], to[1] - from[1], y - from[1]);
        let (per_square, per_fade) = ((run * run + rise * rise).max(1e-6).recip(), (radius * (1.0 - CORE)).recip());
        for (value, x) in row[left..right].iter_mut().zip(left as i32..) {
            let across = x as f32 + 0.5 - from[0];
            let along = ((across * run + down * rise) * per_square).clamp(0.0, 1.0);
            let distance = ((across - along * run).powi(2) + (down - along * rise).powi(2)).sqrt();
            let inside = ((radius - distance) * per_fade).clamp(0.0, 1.0);
            let cover = inside * inside * (3.0 - 2.0 * inside);
            *value = if erases { value.min(1.0 - cover) } else { value.max(cover) };
        }
    }
}
