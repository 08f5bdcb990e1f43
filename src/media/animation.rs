//! Looping GIFs.

use std::io::Write;

use rayon::prelude::*;

use super::destination::WriteResult;
use crate::pixels::{Picture, Size};

/// From 1 to 30: how many pixels the palette's training skips for each that it looks at.
const PALETTE_SPEED: i32 = 10;

pub struct GifWriter<W: Write> {
    encoder: gif::Encoder<W>,
    sides: [u16; 2],
    per_second: u32,
    written: u32,
    /// Choosing a palette is slow, so frames wait until there is one for each thread.
    waiting: Vec<Picture>,
}

impl<W: Write> GifWriter<W> {
    pub fn new(output: W, size: Size, per_second: u32) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let side = |length: usize| u16::try_from(length).map_err(|_| "a GIF holds at most 65535 pixels a side");
        let sides = [side(size.width)?, side(size.height)?];
        let mut encoder = gif::Encoder::new(output, sides[0], sides[1], &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, sides, per_second, written: 0, waiting: Vec::new() })
    }

    /// The picture must be 8-bit RGB with alpha.
    pub fn add(&mut self, picture: Picture) -> WriteResult {
        self.waiting.push(picture);
        if self.waiting.len() < rayon::current_num_threads() { Ok(()) } else { self.flush() }
    }

    pub fn finish(mut self) -> WriteResult {
        self.flush()?;
        self.encoder.into_inner()?;
        Ok(())
    }

    fn flush(&mut self) -> WriteResult {
        let [width, height] = self.sides;
        let quantise = |mut picture: Picture| {
            let pixels = picture.bytes_mut();
            // A GIF's pixels are either opaque or not there.
            pixels.chunks_mut(4).for_each(|pixel| pixel[3] = if pixel[3] < 128 { 0 } else { 255 });
            let mut frame = gif::Frame::from_rgba_speed(width, height, pixels, PALETTE_SPEED);
            frame.dispose = gif::DisposalMethod::Background;
            frame.make_lzw_pre_encoded();
            frame
        };
        for mut frame in self.waiting.par_drain(..).map(quantise).collect::<Vec<_>>() {
            // Delays are whole hundredths of a second. Rounding the times instead keeps the rate.
            let time = |frames: u32| (frames * 100 + self.per_second / 2) / self.per_second;
            frame.delay = (time(self.written + 1) - time(self.written)) as u16;
            self.encoder.write_lzw_pre_encoded_frame(&frame)?;
            self.written += 1;
        }
        Ok(())
    }
}
