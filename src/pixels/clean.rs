//! Removes what must not reach a filter: samples that are not finite, and hidden colour.

use rayon::prelude::*;

use super::{Picture, Sample, Samples, Size};
use crate::with_samples;

/// Up to three colours, each multiplied by the weight in the last place.
type Weighted = [f32; 4];

impl Picture {
    /// A copy with 0 for samples that are not finite and with fully transparent pixels coloured
    /// from the visible ones near them, or `None` if the picture is fit to filter as it is.
    pub fn cleaned(&self) -> Option<Self> {
        let mut cleaned = None;
        if let Samples::Float(all) = &self.samples
            && all.par_iter().any(|value| !value.is_finite())
        {
            let finite = all.par_iter().map(|&value| if value.is_finite() { value } else { 0.0 });
            cleaned = Some(Self { samples: Samples::Float(finite.collect()), colour: self.colour.clone(), ..*self });
        }
        if cleaned.as_ref().unwrap_or(self).has_hidden_pixels() {
            let picture = cleaned.get_or_insert_with(|| self.clone());
            with_samples!(&mut picture.samples, all => fill_hidden(all, self.size, self.layout.colours));
        }
        cleaned
    }

    fn has_hidden_pixels(&self) -> bool {
        let channels = self.layout.channels();
        self.layout.alpha && with_samples!(&self.samples, all => all.par_chunks(channels).any(is_hidden))
    }
}

fn is_hidden<T: Sample>(pixel: &[T]) -> bool {
    pixel[pixel.len() - 1].to_value() <= 0.0
}

/// Push-pull: averages visible colour down a pyramid, then fills holes on the way back up.
fn fill_hidden<T: Sample>(samples: &mut [T], size: Size, colours: usize) {
    let channels = colours + 1;
    let coarse = filled_half(size, &|index| {
        let pixel = &samples[index * channels..][..channels];
        let mut weighted = [0.0; 4];
        if !is_hidden(pixel) {
            weighted.iter_mut().zip(&pixel[..colours]).for_each(|(value, sample)| *value = sample.to_value());
            weighted[3] = 1.0;
        }
        weighted
    });
    samples.par_chunks_mut(channels).enumerate().filter(|(_, pixel)| is_hidden(pixel)).for_each(|(index, pixel)| {
        let fill = coarse[parent(index, size)];
        pixel[..colours].iter_mut().zip(fill).for_each(|(sample, value)| *sample = T::from_value(value));
    });
}

/// The half-size mean of the visible pixels, with its own holes filled from coarser levels.
fn filled_half(size: Size, pixel: &(dyn Fn(usize) -> Weighted + Sync)) -> Vec<Weighted> {
    let half = size.reduced(2);
    let block_mean = |index: usize| {
        let (x, y) = (index % half.width * 2, index / half.width * 2);
        let mut sum = [0.0; 4];
        for row in y..(y + 2).min(size.height) {
            for column in x..(x + 2).min(size.width) {
                sum.iter_mut().zip(pixel(row * size.width + column)).for_each(|(sum, value)| *sum += value);
            }
        }
        sum.map(|value| value / sum[3].max(1.0))
    };
    let mut level: Vec<Weighted> = (0..half.area()).into_par_iter().map(block_mean).collect();
    if half.area() > 1 {
        let coarse = filled_half(half, &|index| level[index]);
        for (index, hole) in level.iter_mut().enumerate().filter(|(_, pixel)| pixel[3] == 0.0) {
            *hole = coarse[parent(index, half)];
        }
    }
    level
}

fn parent(index: usize, size: Size) -> usize {
    index / size.width / 2 * size.width.div_ceil(2) + index % size.width / 2
}
