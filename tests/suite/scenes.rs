//! Pictures that the tests make for themselves. The same arguments always give the same picture.

use std::sync::LazyLock;

use lightbench::pixels::{Depth, Layout, Picture, Size};
use lightbench::recipe::Asset;

/// From 0 to 1.
pub fn noise(x: i64, y: i64, seed: usize) -> f32 {
    let mut bits = (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ (seed as u64) << 20;
    for _ in 0..2 {
        bits = (bits ^ bits >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    }
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// Seeded choices.
pub struct Dice(pub i64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 += 1 << 16;
        (noise(self.0, 7, 0) * limit as f32) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Smooth texture at several scales, from 0 to 1, defined between pixels too.
pub fn texture(x: f32, y: f32, seed: usize) -> f32 {
    let octave = |scale: f32| {
        let (x, y) = (x / scale, y / scale);
        let ease = |at: f32| (at - at.floor()).powi(2) * (3.0 - 2.0 * (at - at.floor()));
        let corner = |right: i64, down: i64| {
            noise(x.floor() as i64 + right, y.floor() as i64 + down, seed + 97 * scale as usize)
        };
        let along = |down| corner(0, down) + ease(x) * (corner(1, down) - corner(0, down));
        along(0) + ease(y) * (along(1) - along(0))
    };
    0.2 * octave(3.0) + 0.3 * octave(9.0) + 0.5 * octave(31.0)
}

pub fn at_depth(picture: &Picture, layout: Layout, depth: Depth) -> Picture {
    let (size, mut copy) = (picture.size, Picture::blank(picture.size, layout, depth));
    for (index, channel) in
        (0..size.area()).flat_map(|index| (0..layout.channels()).map(move |channel| (index, channel)))
    {
        let (x, y) = (index % size.width, index / size.width);
        copy.set_value(x, y, channel, picture.value(x, y, channel));
    }
    copy
}

/// An 8-bit part of the sample photo, which repeats if it is too small.
pub fn photo(size: Size, colours: usize) -> Picture {
    static SAMPLE: LazyLock<Picture> = LazyLock::new(|| Asset::sample().picture().clone());
    let part = Picture::from_fn(size, colours, |x, y, c| {
        SAMPLE.value((x + 250) % SAMPLE.size.width, (y + 190) % SAMPLE.size.height, c)
    });
    at_depth(&part, Layout::opaque(colours), Depth::Eight)
}

/// The photo in other light and with noise, as a flash shot is to its scene.
pub fn relit(size: Size, colours: usize) -> Picture {
    let photo = photo(size, 3);
    let lit =
        |x: usize, y: usize, c: usize| photo.value(x, y, 2 - c).sqrt() * 0.9 + 0.04 * noise(x as i64, y as i64, c);
    at_depth(&Picture::from_fn(size, colours, lit), Layout::opaque(colours), Depth::Eight)
}

/// The photo with even noise of this deviation.
pub fn noisy(size: Size, deviation: f32) -> Picture {
    let clean = photo(size, 3);
    let value =
        |x: usize, y: usize, c| clean.value(x, y, c) + (noise(x as i64, y as i64, c) - 0.5) * deviation * 12f32.sqrt();
    at_depth(&Picture::from_fn(size, 3, value), clean.layout, Depth::Eight)
}

/// A textured disc that crosses a textured background, which moves as well.
#[derive(Clone, Copy, Debug)]
pub struct Moving {
    pub size: Size,
    pub background: [f32; 2],
    pub disc: [f32; 2],
    pub disc_radius: f32,
}

impl Moving {
    /// Where a pixel is, seen from the disc's centre.
    fn on_disc(self, x: usize, y: usize, time: f32) -> [f32; 2] {
        let along = |at: usize, length: usize, speed: f32| at as f32 - length as f32 / 2.0 - (time - 0.5) * speed;
        [along(x, self.size.width, self.disc[0]), along(y, self.size.height, self.disc[1])]
    }

    fn cover(self, x: usize, y: usize, time: f32) -> f32 {
        let [across, down] = self.on_disc(x, y, time);
        (self.disc_radius - across.hypot(down)).clamp(0.0, 1.0)
    }

    pub fn frame(self, time: f32) -> Picture {
        Picture::from_fn(self.size, 3, |x, y, c| {
            let ([across, down], cover) = (self.on_disc(x, y, time), self.cover(x, y, time));
            let behind = texture(x as f32 - time * self.background[0], y as f32 - time * self.background[1], c);
            (1.0 - cover) * 0.8 * behind + cover * (0.3 + 0.7 * texture(across, down, 10 + c))
        })
    }

    /// The true flow from frame 0 or 1 to the other.
    pub fn flow(self, from: usize) -> Picture {
        let speed = |x, y| if self.cover(x, y, from as f32) > 0.5 { self.disc } else { self.background };
        Picture::from_fn(self.size, 2, |x, y, axis| speed(x, y)[axis] * [1.0, -1.0][from])
    }
}
