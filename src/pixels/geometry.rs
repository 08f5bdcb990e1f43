//! Sizes, regions and points, in pixels.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    pub const fn area(self) -> usize {
        self.width * self.height
    }

    pub fn longer_side(self) -> usize {
        self.width.max(self.height)
    }

    /// The size after averaging blocks of `factor` by `factor` pixels. Part blocks count.
    pub const fn reduced(self, factor: usize) -> Self {
        Self::new(self.width.div_ceil(factor), self.height.div_ceil(factor))
    }

    /// Shrunk to fit in `bounds`, if it does not, with its proportions kept.
    pub fn within(self, bounds: Self) -> Self {
        let scale = (bounds.width as f64 / self.width as f64).min(bounds.height as f64 / self.height as f64).min(1.0);
        let scaled = |length: usize| ((length as f64 * scale).round() as usize).max(1);
        Self::new(scaled(self.width), scaled(self.height))
    }

    pub const fn whole(self) -> Region {
        Region { x: 0, y: 0, size: self }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}", self.width, self.height)
    }
}

/// A rectangle of whole pixels within a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Region {
    pub x: usize,
    pub y: usize,
    pub size: Size,
}

impl Region {
    pub fn new(columns: Range<usize>, rows: Range<usize>) -> Self {
        Self { x: columns.start, y: rows.start, size: Size::new(columns.len(), rows.len()) }
    }

    pub fn columns(self) -> Range<usize> {
        self.x..self.x + self.size.width
    }

    pub fn rows(self) -> Range<usize> {
        self.y..self.y + self.size.height
    }

    pub fn contains(self, x: usize, y: usize) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    pub fn covers(self, other: Self) -> bool {
        let spans = |outer: Range<usize>, inner: Range<usize>| outer.start <= inner.start && inner.end <= outer.end;
        spans(self.columns(), other.columns()) && spans(self.rows(), other.rows())
    }

    /// This region with `margin` more pixels on every side, as far as a picture of `bounds` goes.
    pub fn grown(self, margin: usize, bounds: Size) -> Self {
        let grow = |span: Range<usize>, end: usize| span.start.saturating_sub(margin)..(span.end + margin).min(end);
        Self::new(grow(self.columns(), bounds.width), grow(self.rows(), bounds.height))
    }

    /// The pixels that cover this region in a picture reduced by `factor`.
    pub fn reduced(self, factor: usize) -> Self {
        let reduce = |span: Range<usize>| span.start / factor..span.end.div_ceil(factor);
        Self::new(reduce(self.columns()), reduce(self.rows()))
    }

    /// The pixels of a picture of `bounds` that this region of its reduced copy stands for.
    pub fn enlarged(self, factor: usize, bounds: Size) -> Self {
        let enlarge = |span: Range<usize>, end: usize| span.start * factor..(span.end * factor).min(end);
        Self::new(enlarge(self.columns(), bounds.width), enlarge(self.rows(), bounds.height))
    }

    /// This region as seen from the corner of `outer`, which must cover it.
    pub fn within(self, outer: Self) -> Self {
        Self { x: self.x - outer.x, y: self.y - outer.y, size: self.size }
    }

    /// Cuts the region into tiles of at most `tile`, row by row.
    pub fn tiles(self, tile: Size) -> impl Iterator<Item = Self> {
        let cut = |span: Range<usize>, step: usize| {
            span.clone().step_by(step).map(move |start| start..(start + step).min(span.end))
        };
        cut(self.rows(), tile.height)
            .flat_map(move |rows| cut(self.columns(), tile.width).map(move |columns| Self::new(columns, rows.clone())))
    }
}

/// A feature found in a picture. Pixel centres are at whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Point {
    pub x: f32,
    pub y: f32,
    pub response: f32,
}
