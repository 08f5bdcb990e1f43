//! Looping GIFs.

use std::io::Write;

use rayon::prelude::*;

use super::destination::WriteResult;
use super::video::Rational;
use crate::pixels::{Picture, Size};

/// From 1 to 30: how many pixels the palette's training skips for each that it looks at.
const PALETTE_SPEED: i32 = 10;
/// In hundredths of a second. Viewers slow down a frame that asks for less.
const LEAST_DELAY: i128 = 2;

pub struct GifWriter<W: Write> {
    encoder: gif::Encoder<W>,
    sides: [u16; 2],
    /// Choosing a palette is slow, so frames wait until there is one for each thread. Each has its start.
    waiting: Vec<(Picture, i128)>,
    is_too_fast: bool,
}

impl<W: Write> GifWriter<W> {
    pub fn new(output: W, size: Size, rate: Rational) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let side = |length: usize| u16::try_from(length).map_err(|_| "a GIF holds at most 65535 pixels a side");
        let sides = [side(size.width)?, side(size.height)?];
        let mut encoder = gif::Encoder::new(output, sides[0], sides[1], &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, sides, waiting: Vec::new(), is_too_fast: rate * LEAST_DELAY > 100.into() })
    }

    /// Delays are whole hundredths of a second. Rounding the times instead keeps the rate, or the highest there is.
    fn hundredths(&self, time: Rational) -> i128 {
        let hundredths = (time * 100).round().to_integer();
        hundredths - if self.is_too_fast { hundredths % LEAST_DELAY } else { 0 }
    }

    /// Whether the frame before has been shown for long enough by then.
    pub fn has_room_at(&self, start: Rational) -> bool {
        self.waiting.last().is_none_or(|(_, before)| self.hundredths(start) - before >= LEAST_DELAY)
    }

    /// The picture must be 8-bit RGB with alpha.
    pub fn add(&mut self, picture: Picture, start: Rational) -> WriteResult {
        if self.waiting.len() >= rayon::current_num_threads() {
            self.flush(start)?;
        }
        self.waiting.push((picture, self.hundredths(start)));
        Ok(())
    }

    pub fn finish(mut self, end: Rational) -> WriteResult {
        self.flush(end)?;
        Ok(self.encoder.into_inner()?.flush()?)
    }

    fn flush(&mut self, end: Rational) -> WriteResult {
        let [width, height] = self.sides;
        let ends = Vec::from_iter(self.waiting.iter().skip(1).map(|(_, start)| *start).chain([self.hundredths(end)]));
        let quantise = |((mut picture, start), end): ((Picture, i128), i128)| {
            let pixels = picture.bytes_mut();
            // A GIF's pixels are either opaque or not there.
            pixels.chunks_mut(4).for_each(|pixel| pixel[3] = if pixel[3] < 128 { 0 } else { 255 });
            let mut frame = gif::Frame::from_rgba_speed(width, height, pixels, PALETTE_SPEED);
            (frame.dispose, frame.delay) =
                (gif::DisposalMethod::Background, (end - start).clamp(LEAST_DELAY, u16::MAX.into()) as u16);
            frame.make_lzw_pre_encoded();
            frame
        };
        let frames: Vec<_> = self.waiting.par_drain(..).zip(ends).map(quantise).collect();
        Ok(frames.iter().try_for_each(|frame| self.encoder.write_lzw_pre_encoded_frame(frame))?)
    }
}
