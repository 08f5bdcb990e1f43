//! Helpers for code that is written once and compiled for every SIMD level.
//!
//! Every function that such code calls must be `#[inline(always)]`: only inlined code is compiled
//! with the instructions chosen at run time.

pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, dispatch, f32x4, f32x8, f32x16};

pub use super::gather::{Bilinear, Nearest, Patch, weigh_rows};

/// Floats in the widest vector of any level.
pub const WIDEST: usize = 16;

/// `length` rounded up to whole vectors of any level.
pub const fn padded(length: usize) -> usize {
    length.next_multiple_of(WIDEST)
}

/// Runs `$body` with `$simd` as the best level of this processor.
#[macro_export]
macro_rules! vectorised {
    ($simd:pat => $body:expr) => {
        $crate::compute::simd::dispatch!($crate::compute::simd::Level::new(), $simd => $body)
    };
}

/// Where each vector starts in a line of `length` floats.
#[inline(always)]
pub fn vectors<S: Simd>(length: usize) -> impl Iterator<Item = usize> {
    (0..length.div_ceil(S::f32s::LEN)).map(|index| index * S::f32s::LEN)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, line: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &line[at..at + S::f32s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(value: S::f32s, line: &mut [f32], at: usize) {
    value.store_slice(&mut line[at..at + S::f32s::LEN]);
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> S::f32s {
    S::f32s::splat(simd, value)
}

/// The column of each lane in the vector that starts at `x`.
#[inline(always)]
pub fn columns<S: Simd>(simd: S, x: usize) -> S::f32s {
    S::f32s::from_fn(simd, |lane| lane as f32) + x as f32
}

/// Adding 1.5 · 2^23 rounds to a whole number, which is left in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// 2 to the power of `-x`, for `x` of 0 or more, within 0.011%.
#[inline(always)]
pub fn exp2_negative<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Negligible as a weight, yet far above the subnormal numbers, which are slow.
    const LARGEST: f32 = 60.0;
    let x = x.min(LARGEST);
    let rounded = splat(simd, ROUNDER) - x;
    let fraction = x + (rounded - ROUNDER);
    let power = fraction.mul_add(-0.055_008_93, 0.242_210_96).mul_add(fraction, -0.693_282_9).mul_add(fraction, 1.0);
    S::f32s::from_bits(power.to_bits() + (rounded.to_bits() << 23))
}

/// Scratch rows of equal length, zero at first, that start on cache lines.
pub struct Lines {
    vectors: Vec<CacheLine>,
    length: usize,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; WIDEST]);

impl Lines {
    /// The lines are at least `length` long.
    pub fn new(count: usize, length: usize) -> Self {
        // An odd count of cache lines keeps the rows from competing for the same cache sets.
        let vectors = length.div_ceil(WIDEST) | 1;
        Self { vectors: bytemuck::zeroed_vec(count * vectors), length: vectors * WIDEST }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Every line, end to end.
    #[inline(always)]
    pub fn all(&self) -> &[f32] {
        bytemuck::cast_slice(&self.vectors)
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.vectors)
    }

    #[inline(always)]
    pub fn line(&self, index: usize) -> &[f32] {
        &self.all()[index * self.length..][..self.length]
    }

    #[inline(always)]
    pub fn line_mut(&mut self, index: usize) -> &mut [f32] {
        let length = self.length;
        &mut self.all_mut()[index * length..][..length]
    }
}

/// Writes the running sums of `pairs`, past the cache where the processor can: for a table far
/// larger than the cache, that spares reading each line only to overwrite it.
#[allow(unsafe_code)]
pub fn stream_running_sums(pairs: &[[u64; 2]], sums: &mut [[u64; 2]]) {
    #[cfg(target_arch = "x86_64")]
    if let Ok(sums) = bytemuck::try_cast_slice_mut::<_, std::arch::x86_64::__m128i>(sums) {
        use std::arch::x86_64::{_mm_add_epi64, _mm_setzero_si128, _mm_sfence, _mm_stream_si128};
        // SAFETY: SSE2 is part of x86-64, the cast has checked the alignment, and the fence orders
        // the streamed stores before any later access.
        unsafe {
            let mut running = _mm_setzero_si128();
            for (sum, pair) in sums.iter_mut().zip(pairs) {
                running = _mm_add_epi64(running, bytemuck::cast(*pair));
                _mm_stream_si128(sum, running);
            }
            _mm_sfence();
        }
        return;
    }
    let mut running = [0; 2];
    for (sum, pair) in sums.iter_mut().zip(pairs) {
        running = [running[0] + pair[0], running[1] + pair[1]];
        *sum = running;
    }
}
