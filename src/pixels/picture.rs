//! A picture as a file holds it: interleaved, at its own depth.

use std::fmt;

use super::{Colour, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Depth {
    Eight,
    Sixteen,
    Float,
}

impl Depth {
    pub const fn bytes(self) -> usize {
        match self {
            Self::Eight => 1,
            Self::Sixteen => 2,
            Self::Float => 4,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Eight => "8-bit",
            Self::Sixteen => "16-bit",
            Self::Float => "32-bit float",
        })
    }
}

/// Which samples make up a pixel. Alpha comes last and is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// 1 for grey, 2 for a flow field, 3 for RGB.
    pub colours: usize,
    pub alpha: bool,
}

impl Layout {
    pub const fn opaque(colours: usize) -> Self {
        Self { colours, alpha: false }
    }

    pub const fn channels(self) -> usize {
        self.colours + self.alpha as usize
    }
}

/// A stored sample. Integer samples stand for values from 0 to 1.
pub trait Sample: bytemuck::Pod + Send + Sync {
    fn to_value(self) -> f32;
    /// Integers are clipped and rounded to the nearest level.
    fn from_value(value: f32) -> Self;
}

macro_rules! integer_sample {
    ($integer:ty) => {
        impl Sample for $integer {
            #[inline(always)]
            fn to_value(self) -> f32 {
                f32::from(self) / f32::from(Self::MAX)
            }

            #[inline(always)]
            fn from_value(value: f32) -> Self {
                // Adding 2^23 leaves the rounded level in the low bits, which vectorises; `as` does not.
                const ROUNDER: f32 = 8_388_608.0;
                (value.clamp(0.0, 1.0) * f32::from(Self::MAX) + ROUNDER).to_bits() as Self
            }
        }
    };
}
integer_sample!(u8);
integer_sample!(u16);

impl Sample for f32 {
    #[inline(always)]
    fn to_value(self) -> f32 {
        self
    }

    #[inline(always)]
    fn from_value(value: f32) -> Self {
        value
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    Eight(Vec<u8>),
    Sixteen(Vec<u16>),
    Float(Vec<f32>),
}

/// Evaluates an expression that is generic over [`Sample`] on the vector inside [`Samples`].
#[macro_export]
macro_rules! with_samples {
    ($samples:expr, $vector:ident => $body:expr) => {
        match $samples {
            $crate::pixels::Samples::Eight($vector) => $body,
            $crate::pixels::Samples::Sixteen($vector) => $body,
            $crate::pixels::Samples::Float($vector) => $body,
        }
    };
}

impl Samples {
    pub fn zeros(count: usize, depth: Depth) -> Self {
        match depth {
            Depth::Eight => Self::Eight(vec![0; count]),
            Depth::Sixteen => Self::Sixteen(vec![0; count]),
            Depth::Float => Self::Float(vec![0.0; count]),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        with_samples!(self, all => bytemuck::cast_slice(all))
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        with_samples!(self, all => bytemuck::cast_slice_mut(all))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub size: Size,
    pub layout: Layout,
    pub samples: Samples,
    pub colour: Colour,
}

impl Picture {
    pub fn new(size: Size, layout: Layout, samples: Samples) -> Self {
        assert_eq!(with_samples!(&samples, all => all.len()), size.area() * layout.channels());
        Self { size, layout, samples, colour: Colour::default() }
    }

    pub fn blank(size: Size, layout: Layout, depth: Depth) -> Self {
        Self::new(size, layout, Samples::zeros(size.area() * layout.channels(), depth))
    }

    /// An opaque float picture whose samples are `value(x, y, channel)`.
    pub fn from_fn(size: Size, colours: usize, mut value: impl FnMut(usize, usize, usize) -> f32) -> Self {
        let samples = (0..size.area() * colours)
            .map(|index| value(index / colours % size.width, index / colours / size.width, index % colours));
        Self::new(size, Layout::opaque(colours), Samples::Float(samples.collect()))
    }

    pub fn depth(&self) -> Depth {
        match self.samples {
            Samples::Eight(_) => Depth::Eight,
            Samples::Sixteen(_) => Depth::Sixteen,
            Samples::Float(_) => Depth::Float,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.samples.bytes()
    }

    /// # Panics
    /// If the picture is not a float one.
    pub fn floats(&self) -> &[f32] {
        if let Samples::Float(all) = &self.samples { all } else { panic!("the picture has integer samples") }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.samples.bytes_mut()
    }

    pub fn bytes_per_pixel(&self) -> usize {
        self.layout.channels() * self.depth().bytes()
    }

    pub fn value(&self, x: usize, y: usize, channel: usize) -> f32 {
        with_samples!(&self.samples, all => all[self.index(x, y, channel)].to_value())
    }

    pub fn set_value(&mut self, x: usize, y: usize, channel: usize, value: f32) {
        let index = self.index(x, y, channel);
        with_samples!(&mut self.samples, all => all[index] = Sample::from_value(value));
    }

    /// Whether every sample lies within 0..1.
    pub fn is_unit_range(&self) -> bool {
        match &self.samples {
            Samples::Float(all) => all.iter().all(|value| (0.0..=1.0).contains(value)),
            Samples::Eight(_) | Samples::Sixteen(_) => true,
        }
    }

    fn index(&self, x: usize, y: usize, channel: usize) -> usize {
        (y * self.size.width + x) * self.layout.channels() + channel
    }
}
