//! Planar `f32` images that stay on their back end.

use std::sync::Arc;

use super::Buffer;
use super::simd::{Simd, WIDEST, load, padded};
use crate::pixels::{Region, Size};

/// One plane after another, each row padded to whole SIMD vectors. The padding may hold anything.
///
/// An op fills new planes once; after that they are shared and never change.
#[derive(Clone)]
pub struct Planes {
    buffer: Arc<Buffer>,
    size: Size,
    channels: usize,
    unit_range: bool,
}

impl Planes {
    pub(super) fn bytes_needed(size: Size, channels: usize) -> usize {
        padded(size.width) * size.height * channels * size_of::<f32>()
    }

    pub(super) fn new(buffer: Buffer, size: Size, channels: usize) -> Self {
        Self { buffer: Arc::new(buffer), size, channels, unit_range: false }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    pub fn stride(&self) -> usize {
        padded(self.size.width)
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Whether all values are known to lie within 0..1, which lets ops take faster routes.
    pub fn is_unit_range(&self) -> bool {
        self.unit_range
    }

    pub fn with_unit_range(self, unit_range: bool) -> Self {
        Self { unit_range, ..self }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.buffer, &other.buffer)
    }

    /// The rows of planes on the CPU back end.
    pub fn rows(&self) -> Rows<'_> {
        Rows { values: self.buffer.host(), stride: self.stride(), size: self.size, channels: self.channels }
    }

    /// Cuts new planes on the CPU back end into tiles that threads can write side by side.
    /// Tiles are widened to whole vectors.
    pub fn tiles_mut(&mut self, tile: Size) -> Vec<RowsMut<'_>> {
        let (size, stride) = (self.size, self.stride());
        let tile = Size::new(padded(tile.width), tile.height);
        let mut tiles: Vec<_> = size.whole().tiles(tile).map(|region| RowsMut { region, rows: Vec::new() }).collect();
        let across = size.width.div_ceil(tile.width);
        let buffer = Arc::get_mut(&mut self.buffer).expect("planes are written before they are shared");
        for (index, row) in buffer.host_mut().chunks_mut(stride).enumerate() {
            let first = index % size.height / tile.height * across;
            tiles[first..].iter_mut().zip(row.chunks_mut(tile.width)).for_each(|(tile, part)| tile.rows.push(part));
        }
        tiles
    }
}

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    values: &'a [f32],
    stride: usize,
    pub size: Size,
    pub channels: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn plane(&self, channel: usize) -> &'a [f32] {
        &self.values[channel * self.size.height * self.stride..][..self.size.height * self.stride]
    }

    /// One plane on its own.
    pub fn channel(&self, channel: usize) -> Self {
        Self { values: self.plane(channel), channels: 1, ..*self }
    }

    /// The vector that starts at (`x`, `y`), with edge pixels repeated.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S, channel: usize, x: isize, y: isize) -> S::f32s {
        load(simd, self.window(channel, x, y, &mut [[0.0; WIDEST]]).0, 0)
    }

    /// A row with its padding.
    #[inline(always)]
    pub fn row(&self, channel: usize, y: usize) -> &'a [f32] {
        &self.values[(channel * self.size.height + y) * self.stride..][..self.stride]
    }

    /// Row `y`, or the nearest one if `y` is outside.
    #[inline(always)]
    pub fn clamped_row(&self, channel: usize, y: isize) -> &'a [f32] {
        self.row(channel, y.clamp(0, self.size.height as isize - 1) as usize)
    }

    /// Fills `line` with the pixels of row `y` from column `x` on, repeating the edge pixels.
    #[inline(always)]
    pub fn copy_clamped(&self, channel: usize, x: isize, y: isize, line: &mut [f32]) {
        let row = &self.clamped_row(channel, y)[..self.size.width];
        let before = (-x).clamp(0, line.len() as isize) as usize;
        let inside = &row[x.clamp(0, row.len() as isize) as usize..];
        let count = inside.len().min(line.len() - before);
        line[..before].fill(row[0]);
        line[before..before + count].copy_from_slice(&inside[..count]);
        line[before + count..].fill(row[row.len() - 1]);
    }

    /// The pixels from (`x`, `y`) on that `spare` has room for, and the floats from one row to the
    /// next. They are copied there, with edge pixels repeated, only if some lie outside.
    #[inline(always)]
    pub fn window<'b, const WIDTH: usize, const HEIGHT: usize>(
        &self,
        channel: usize,
        x: isize,
        y: isize,
        spare: &'b mut [[f32; WIDTH]; HEIGHT],
    ) -> (&'b [f32], usize)
    where
        'a: 'b,
    {
        if x >= 0 && y >= 0 && x as usize + WIDTH <= self.size.width && y as usize + HEIGHT <= self.size.height {
            return (&self.plane(channel)[y as usize * self.stride + x as usize..], self.stride);
        }
        self.copy_window(channel, x, y, spare.as_flattened_mut(), WIDTH);
        (spare.as_flattened(), WIDTH)
    }

    #[cold]
    fn copy_window(&self, channel: usize, x: isize, y: isize, window: &mut [f32], width: usize) {
        window.chunks_exact_mut(width).zip(y..).for_each(|(line, y)| self.copy_clamped(channel, x, y, line));
    }
}

/// One tile of every plane.
pub struct RowsMut<'a> {
    pub region: Region,
    rows: Vec<&'a mut [f32]>,
}

impl RowsMut<'_> {
    /// The tile's part of picture row `y`, padded to whole vectors.
    #[inline(always)]
    pub fn row(&mut self, channel: usize, y: usize) -> &mut [f32] {
        self.rows[channel * self.region.size.height + y - self.region.y]
    }
}
