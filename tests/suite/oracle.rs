//! The definitions in `docs/filters.md` as plain `f64` loops. They share no code with the product.

use lightbench::pixels::{Picture, Size};

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub size: Size,
    pub channels: usize,
    pub values: Vec<f64>,
}

impl Image {
    pub fn from_fn(size: Size, channels: usize, mut value: impl FnMut(usize, usize, usize) -> f64) -> Self {
        let values = (0..size.area() * channels)
            .map(|i| value(i / channels % size.width, i / channels / size.width, i % channels));
        Self { size, channels, values: values.collect() }
    }

    pub fn of(picture: &Picture) -> Self {
        Self::from_fn(picture.size, picture.layout.channels(), |x, y, c| picture.value(x, y, c).into())
    }

    pub fn at(&self, x: usize, y: usize, channel: usize) -> f64 {
        self.values[(y * self.size.width + x) * self.channels + channel]
    }

    fn nearest(&self, x: isize, y: isize, channel: usize) -> f64 {
        self.at(
            x.clamp(0, self.size.width as isize - 1) as usize,
            y.clamp(0, self.size.height as isize - 1) as usize,
            channel,
        )
    }

    pub fn bilinear(&self, x: f64, y: f64, channel: usize) -> f64 {
        cell(x, y).iter().map(|&(x, y, weight)| weight * self.nearest(x, y, channel)).sum()
    }

    pub fn luma(&self) -> Self {
        let weights: &[f64] = if self.channels == 1 { &[1.0] } else { &[0.299, 0.587, 0.114] };
        Self::from_fn(self.size, 1, |x, y, _| {
            weights.iter().enumerate().map(|(c, weight)| weight * self.at(x, y, c)).sum()
        })
    }

    fn window_mean(&self, radius: usize) -> Self {
        let mean = |centre: usize, length: usize, value: &dyn Fn(usize) -> f64| {
            let window = centre.saturating_sub(radius)..(centre + radius + 1).min(length);
            window.clone().map(value).sum::<f64>() / window.len() as f64
        };
        let across = Self::from_fn(self.size, self.channels, |x, y, c| mean(x, self.size.width, &|x| self.at(x, y, c)));
        Self::from_fn(self.size, self.channels, |x, y, c| mean(y, self.size.height, &|y| across.at(x, y, c)))
    }

    /// Channel `i * other.channels + j` is this one's `i` times the other's `j`.
    fn outer(&self, other: &Self) -> Self {
        let count = other.channels;
        Self::from_fn(self.size, self.channels * count, |x, y, c| self.at(x, y, c / count) * other.at(x, y, c % count))
    }

    /// Wang et al. 2004, over the 7×7 windows that lie inside, with sample variances.
    pub fn ssim(&self, other: &Self) -> Option<f64> {
        let inner = Size::new(self.size.width.checked_sub(6)?, self.size.height.checked_sub(6)?);
        let each = Self::from_fn(inner, self.channels, |x, y, c| {
            let [a, b] =
                [self, other].map(|image| Vec::from_iter((0..49).map(|at| image.at(x + at % 7, y + at / 7, c))));
            let mean = |values: &[f64]| values.iter().sum::<f64>() / 49.0;
            let (mean_a, mean_b) = (mean(&a), mean(&b));
            let covariance = |p: &[f64], of_p: f64, q: &[f64], of_q: f64| {
                p.iter().zip(q).map(|(p, q)| (p - of_p) * (q - of_q)).sum::<f64>() / 48.0
            };
            let variances = covariance(&a, mean_a, &a, mean_a) + covariance(&b, mean_b, &b, mean_b);
            (2.0 * mean_a * mean_b + 1e-4) * (2.0 * covariance(&a, mean_a, &b, mean_b) + 9e-4)
                / ((mean_a * mean_a + mean_b * mean_b + 1e-4) * (variances + 9e-4))
        });
        (inner.area() > 0).then(|| each.values.iter().sum::<f64>() / each.values.len() as f64)
    }

    /// NaN counts as infinitely wrong.
    pub fn errors(&self, other: &Self) -> Vec<f64> {
        assert_eq!((self.size, self.channels), (other.size, other.channels));
        self.values.iter().zip(&other.values).map(|(a, b)| (a - b).abs().min(f64::INFINITY)).collect()
    }

    pub fn largest_error(&self, other: &Self) -> f64 {
        self.errors(other).into_iter().fold(0.0, f64::max)
    }

    pub fn mean_error(&self, other: &Self) -> f64 {
        self.errors(other).iter().sum::<f64>() / self.values.len() as f64
    }
}

/// The four pixels around a position, with their bilinear weights.
fn cell(x: f64, y: f64) -> [(isize, isize, f64); 4] {
    [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(right, down)| {
        let (column, row) = (x.floor() + right, y.floor() + down);
        (column as isize, row as isize, (1.0 - (x - column).abs()) * (1.0 - (y - row).abs()))
    })
}

/// Gauss-Jordan elimination on rows that end in their right side.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let unit: Vec<f64> = rows[pivot].iter().map(|entry| entry / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&unit).for_each(|(entry, unit)| *entry -= factor * unit);
        }
        rows[pivot] = unit;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

pub fn guided(p: &Image, guide: &Image, radius: usize, damping: f64) -> Image {
    let n = guide.channels;
    let g = Image::from_fn(p.size, n, |x, y, c| guide.at(x, y, c).clamp(0.0, 100.0));
    let [mean_g, mean_p, mean_gg, mean_pg] =
        [g.clone(), p.clone(), g.outer(&g), p.outer(&g)].map(|image| image.window_mean(radius));
    let mut fit = Vec::new();
    for (y, x, c) in (0..p.size.area() * p.channels)
        .map(|i| (i / p.channels / p.size.width, i / p.channels % p.size.width, i % p.channels))
    {
        let e = damping.max(1e-6 * (0..n).map(|i| mean_gg.at(x, y, i * n + i)).fold(1.0, f64::max));
        let row = |i: usize| {
            let entry = |j: usize| {
                mean_gg.at(x, y, i * n + j) - mean_g.at(x, y, i) * mean_g.at(x, y, j) + if i == j { e } else { 0.0 }
            };
            (0..n).map(entry).chain([mean_pg.at(x, y, c * n + i) - mean_g.at(x, y, i) * mean_p.at(x, y, c)]).collect()
        };
        let a = solve((0..n).map(row).collect());
        let b = mean_p.at(x, y, c) - (0..n).map(|i| a[i] * mean_g.at(x, y, i)).sum::<f64>();
        fit.extend(a.into_iter().chain([b]));
    }
    let fit = Image { size: p.size, channels: p.channels * (n + 1), values: fit }.window_mean(radius);
    Image::from_fn(p.size, p.channels, |x, y, c| {
        (0..n).map(|i| fit.at(x, y, c * (n + 1) + i) * g.at(x, y, i)).sum::<f64>() + fit.at(x, y, c * (n + 1) + n)
    })
}

pub fn bilateral(p: &Image, guide: &Image, patch: isize, range_sigma: f64, spatial_sigma: f64) -> Image {
    Image::from_fn(p.size, p.channels, |x, y, channel| {
        let (mut sum, mut total) = (0.0, 0.0);
        for (dx, dy) in (0..patch * patch).map(|i| (i % patch - patch / 2, i / patch - patch / 2)) {
            let (column, row) = (x as isize + dx, y as isize + dy);
            let squares = (0..guide.channels).map(|c| (guide.nearest(column, row, c) - guide.at(x, y, c)).powi(2));
            let range = squares.sum::<f64>() / guide.channels as f64 / range_sigma.powi(2);
            let spatial = if spatial_sigma > 0.0 { (dx * dx + dy * dy) as f64 / spatial_sigma.powi(2) } else { 0.0 };
            let weight = (-(range + spatial) / 2.0).exp();
            sum += weight * p.nearest(column, row, channel);
            total += weight;
        }
        sum / total
    })
}

pub fn corner_response(image: &Image, aperture: usize, factor: f64) -> Image {
    let taps = |order: usize| {
        let mut taps = vec![1.0];
        for pass in 0..if order > 0 { aperture.max(3) } else { aperture } - 1 {
            let sign = if pass < order { -1.0 } else { 1.0 };
            taps = (0..=taps.len())
                .map(|i| sign * taps.get(i).unwrap_or(&0.0) + taps.get(i.wrapping_sub(1)).unwrap_or(&0.0))
                .collect();
        }
        taps
    };
    let mirror = |mut at: isize, length: usize| {
        let last = length as isize - 1;
        while last > 0 && !(0..=last).contains(&at) {
            at = if at < 0 { -at } else { 2 * last - at };
        }
        at.clamp(0, last) as usize
    };
    let (luma, taps) = (image.luma(), [taps(0), taps(1), taps(2)]);
    Image::from_fn(image.size, 1, |x, y, _| {
        let filter = |order: usize, centre: usize, length: usize, value: &dyn Fn(usize) -> f64| -> f64 {
            // A derivative ignores a constant, and without it is exactly zero where it should be.
            let level = if order > 0 { value(centre) } else { 0.0 };
            let first = centre as isize - taps[order].len() as isize / 2;
            taps[order].iter().zip(first..).map(|(tap, at)| tap * (value(mirror(at, length)) - level)).sum()
        };
        let d = |in_x, in_y| {
            filter(in_y, y, image.size.height, &|row| {
                filter(in_x, x, image.size.width, &|column| luma.at(column, row, 0))
            })
        };
        factor / 8f64.powi(aperture as i32 - 1)
            * (d(1, 0).powi(2) * d(0, 2) + d(0, 1).powi(2) * d(2, 0) - 2.0 * d(1, 0) * d(0, 1) * d(1, 1))
    })
}

pub fn integral(grey: &Image, top_level: f64) -> Vec<[u64; 2]> {
    let pitch = grey.size.width + 1;
    let mut table = vec![[0; 2]; pitch * (grey.size.height + 1)];
    for (y, x) in (0..grey.size.area()).map(|i| (i / grey.size.width, i % grey.size.width)) {
        let (level, corner) = ((grey.at(x, y, 0) * top_level).round() as u64, y * pitch + x);
        table[corner + pitch + 1] = [0, 1]
            .map(|i| level.pow(i as u32 + 1) + table[corner + 1][i] + table[corner + pitch][i] - table[corner][i]);
    }
    table
}

/// The mean and the deviation.
pub fn statistics(image: &Image, radius: usize, top_level: f64) -> [Image; 2] {
    let luma = image.luma();
    let levels =
        Image::from_fn(image.size, 1, |x, y, _| (luma.at(x, y, 0).clamp(0.0, 1.0) * top_level).round() / top_level);
    let (mean, squares) = (levels.window_mean(radius), levels.outer(&levels).window_mean(radius));
    let deviation =
        Image::from_fn(image.size, 1, |x, y, _| (squares.at(x, y, 0) - mean.at(x, y, 0).powi(2)).max(0.0).sqrt());
    [mean, deviation]
}

/// The sums of x, of y and of the weights that land on each pixel.
fn carry(flow: &Image, time: f64) -> Image {
    let mut sums = Image::from_fn(flow.size, 3, |_, _, _| 0.0);
    for (y, x) in (0..flow.size.area()).map(|i| (i / flow.size.width, i % flow.size.width)) {
        let (u, v) = (flow.at(x, y, 0), flow.at(x, y, 1));
        for (column, row, weight) in cell(x as f64 + time * u, y as f64 + time * v) {
            if u.abs().max(v.abs()) <= 1e8 && flow.size.whole().contains(column as usize, row as usize) {
                let sums = &mut sums.values[(row as usize * flow.size.width + column as usize) * 3..];
                sums.iter_mut().zip([u, v, 1.0]).for_each(|(sum, value)| *sum += weight * value);
            }
        }
    }
    sums
}

pub fn classic(frames: [&Image; 2], flows: [&Image; 2], theta: f64) -> Image {
    let (forward, backward) = (carry(flows[0], theta), carry(flows[1], 1.0 - theta));
    Image::from_fn(frames[0].size, frames[0].channels, |x, y, channel| {
        let cover = forward.at(x, y, 2);
        let [u, v] = [0, 1].map(|axis| if cover > 0.0 { forward.at(x, y, axis) / cover } else { 0.0 });
        let sample = |frame: &Image, time: f64| frame.bilinear(x as f64 + time * u, y as f64 + time * v, channel);
        let (first, second) = (sample(frames[0], -theta), sample(frames[1], 1.0 - theta));
        match (cover > 1e-4, backward.at(x, y, 2) > 1e-4) {
            (true, true) => (1.0 - theta) * first + theta * second,
            (true, false) => first,
            (false, _) => second,
        }
    })
}
