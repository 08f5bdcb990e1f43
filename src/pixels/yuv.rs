//! A video frame as a codec holds it: three planes, of which the last two may be smaller.

use super::{Depth, Samples, Size};

/// For each channel of the result, the factors of the three that it is made from, and an offset.
pub type Mixing = [[f32; 4]; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matrix {
    /// The shares of red and of blue in luma.
    Luma([f32; 2]),
    /// The planes are green, blue and red.
    Gbr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YuvFormat {
    pub size: Size,
    /// Whether the chroma planes are halved across, and down.
    pub is_halved: [bool; 2],
    /// Across and down, whether a chroma sample lies between its two pixels, instead of on the first.
    pub is_between: [bool; 2],
    /// From 8 to 16.
    pub bits: u32,
    pub matrix: Matrix,
    pub is_full_range: bool,
}

impl YuvFormat {
    pub fn depth(self) -> Depth {
        if self.bits > 8 { Depth::Sixteen } else { Depth::Eight }
    }

    pub fn chroma_size(self) -> Size {
        let [across, down] = self.is_halved.map(|is_halved| 1 + usize::from(is_halved));
        Size::new(self.size.width.div_ceil(across), self.size.height.div_ceil(down))
    }

    pub fn samples(self) -> usize {
        self.size.area() + 2 * self.chroma_size().area()
    }

    pub fn top_level(self) -> f32 {
        ((1u32 << self.bits) - 1) as f32
    }

    /// From levels to red, green and blue.
    pub fn to_rgb(self) -> Mixing {
        let factors = match self.matrix {
            Matrix::Gbr => [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
            Matrix::Luma([red, blue]) => {
                let (green, of_u, of_v) = (1.0 - red - blue, 2.0 * (1.0 - blue), 2.0 * (1.0 - red));
                [[1.0, 0.0, of_v], [1.0, -of_u * blue / green, -of_v * red / green], [1.0, of_u, 0.0]]
            }
        };
        factors.map(|row| {
            let [y, u, v] = [0, 1, 2].map(|plane| row[plane] / self.levels(plane).1);
            [y, u, v, -(y * self.levels(0).0 + u * self.levels(1).0 + v * self.levels(2).0)]
        })
    }

    /// From red, green and blue to levels.
    pub fn to_levels(self) -> Mixing {
        let factors = match self.matrix {
            Matrix::Gbr => [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]],
            Matrix::Luma([red, blue]) => {
                let luma = [red, 1.0 - red - blue, blue];
                let chroma = |of: usize| {
                    [0, 1, 2].map(|channel| (f32::from(channel == of) - luma[channel]) / (2.0 * (1.0 - luma[of])))
                };
                [luma, chroma(2), chroma(0)]
            }
        };
        [0, 1, 2].map(|plane| {
            let ((zero, span), [red, green, blue]) = (self.levels(plane), factors[plane]);
            [red * span, green * span, blue * span, zero]
        })
    }

    /// The level of zero, and the levels in a span of 1 (ITU-T H.273).
    fn levels(self, plane: usize) -> (f32, f32) {
        let (unit, is_chroma) = ((1u32 << (self.bits - 8)) as f32, plane > 0 && self.matrix != Matrix::Gbr);
        match (is_chroma, self.is_full_range) {
            (false, false) => (16.0 * unit, 219.0 * unit),
            (true, false) => (128.0 * unit, 224.0 * unit),
            (false, true) => (0.0, self.top_level()),
            (true, true) => (128.0 * unit, self.top_level()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Yuv {
    pub format: YuvFormat,
    /// One plane after another, with no padding. They are integers.
    pub samples: Samples,
}

impl Yuv {
    pub fn blank(format: YuvFormat) -> Self {
        Self { format, samples: Samples::zeros(format.samples(), format.depth()) }
    }
}
