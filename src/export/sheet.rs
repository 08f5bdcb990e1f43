//! Pictures in a grid, with captions.

use super::Marker;
use super::lettering::Lettering;
use super::markers::paint;
use crate::filters::Value;
use crate::pixels::{Layout, Picture, Region, Samples, Size};
use crate::render::Legend;

const GROUND: u8 = 22;
/// What shows through transparency.
const BACKING: u16 = 120;
const TEXT: [f32; 3] = [0.9; 3];
const SECONDARY: [f32; 3] = [0.65; 3];
const LEAST_LINE: usize = 16;
/// Text grows with the sheet, which is about this many lines wide.
const LINES_ACROSS: usize = 100;
const LEGEND_LINES: usize = 10;

pub struct Cell {
    /// 8-bit sRGB with alpha.
    pub picture: Option<Picture>,
    /// Each line has a part at the left and one at the right.
    pub caption: Vec<[String; 2]>,
    /// It gets a frame.
    pub is_best: bool,
}

pub struct Sheet {
    pub columns: usize,
    pub cells: Vec<Cell>,
    pub footer: String,
    pub legend: Option<Legend>,
    pub least_width: usize,
}

impl Sheet {
    /// 8-bit sRGB.
    pub fn compose(&self) -> Picture {
        let sizes = || self.cells.iter().flat_map(|cell| &cell.picture).map(|picture| picture.size);
        let (widest, tallest) =
            (sizes().map(|size| size.width).max().unwrap_or(0), sizes().map(|size| size.height).max().unwrap_or(0));
        let line = (widest * self.columns / LINES_ACROSS).max(LEAST_LINE);
        let (letters, gap) = (Lettering::new(line), line * 3 / 4);
        let captions = || self.cells.iter().map(|cell| &cell.caption);
        let caption_width =
            captions().flatten().map(|[left, right]| letters.width(left) + line + letters.width(right)).max();
        let caption_height = captions().map(Vec::len).max().unwrap_or(0) * line;
        let inner = widest.max(caption_width.unwrap_or(0));
        // A caption's right part must stand nearer to its left part than to the next cell's.
        let between = if self.columns > 1 && inner < caption_width.unwrap_or(0) + 2 * line { 4 * gap } else { gap };
        let slot = Size::new(inner + between, tallest + gap / 2 + caption_height + gap);

        let ends = self.legend.as_ref().map(|legend| legend.span.map(|end| Value::Number(end.into()).brief()));
        let legend_width = ends.as_ref().map_or(0, |ends| (LEGEND_LINES + 3) * line + letters.width(&ends.concat()));
        let foot = gap + self.cells.len().div_ceil(self.columns) * slot.height;
        let width =
            gap + (self.columns * slot.width - between + gap).max(letters.width(&self.footer) + legend_width + gap);
        let width = width.max(self.least_width);
        let size = Size::new(width, foot + line + gap);
        let mut sheet = Picture::new(size, Layout::opaque(3), Samples::Eight(vec![GROUND; 3 * size.area()]));

        for (index, cell) in self.cells.iter().enumerate() {
            let (x, y) = (gap + index % self.columns * slot.width, gap + index / self.columns * slot.height);
            if let Some(picture) = &cell.picture {
                let place = Region { x, y, size: picture.size };
                if cell.is_best {
                    fill(&mut sheet, place.grown(line / 6, size), Marker::COLOUR);
                }
                lay(&mut sheet, picture, place);
            }
            for (row, [left, right]) in cell.caption.iter().enumerate() {
                let top = y + tallest + gap / 2 + row * line;
                letters.write(&mut sheet, left, x, top, TEXT);
                letters.write(&mut sheet, right, x + inner - letters.width(right), top, TEXT);
            }
        }
        letters.write(&mut sheet, &self.footer, gap, foot, SECONDARY);
        if let Some((legend, [low, high])) = self.legend.as_ref().zip(ends) {
            let right = width - gap - letters.width(&high) - line / 2;
            let bar = right - LEGEND_LINES * line..right;
            for (along, x) in bar.clone().enumerate() {
                let colour = legend.colours[along * legend.colours.len() / bar.len()];
                fill(&mut sheet, Region::new(x..x + 1, foot + line / 5..foot + line * 4 / 5), colour);
            }
            letters.write(&mut sheet, &low, bar.start - line / 2 - letters.width(&low), foot, SECONDARY);
            letters.write(&mut sheet, &high, right + line / 2, foot, SECONDARY);
        }
        sheet
    }
}

pub(super) fn fill(picture: &mut Picture, region: Region, colour: [u8; 3]) {
    for (x, y) in region.rows().flat_map(|y| region.columns().map(move |x| (x, y))) {
        paint(picture, x, y, colour.map(|level| f32::from(level) / 255.0), 1.0);
    }
}

fn lay(sheet: &mut Picture, picture: &Picture, place: Region) {
    let (width, pixels) = (sheet.size.width, sheet.bytes_mut().as_chunks_mut::<3>().0);
    for (row, y) in picture.bytes().as_chunks::<4>().0.chunks(place.size.width).zip(place.rows()) {
        for (under, over) in pixels[y * width + place.x..].iter_mut().zip(row) {
            let alpha = u16::from(over[3]);
            *under =
                [0, 1, 2].map(|channel| ((u16::from(over[channel]) * alpha + BACKING * (255 - alpha)) / 255) as u8);
        }
    }
}
