//! Between video frames and planes. Frames cross the bus as the codec holds them.
//!
//! Colours outside the RGB cube are kept, so that a frame comes back with the levels that it had.

use crate::compute::cpu::band_of;
use crate::compute::opencl::{Source, Struct};
use crate::compute::simd::ROUNDER;
use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::{Mixing, Region, Samples, Yuv, YuvFormat};
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("yuv");

/// As in the kernel.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Format {
    mixing: Mixing,
    sizes: [[u32; 2]; 2],
    halved: [u32; 2],
    sites: [f32; 2],
}

impl Format {
    fn new(format: YuvFormat, mixing: Mixing) -> Self {
        Self {
            mixing,
            sizes: [format.size, format.chroma_size()].map(|size| [size.width as u32, size.height as u32]),
            halved: format.is_halved.map(u32::from),
            sites: [0, 1].map(|axis| if format.is_halved[axis] && format.is_between[axis] { 0.5 } else { 0.0 }),
        }
    }
}

/// How halved chroma is made from the pixels around its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halving {
    /// A tent, which does not ring.
    Smooth,
    /// The inverse of the interpolation in [`from_yuv`], so that a frame's colour is not blurred again on each pass.
    Restoring,
}

/// Across and down, for the pixels from two before a chroma sample's first to two after.
type Taps = [[f32; 5]; 2];

impl Halving {
    fn taps(self, format: YuvFormat) -> Taps {
        [0, 1].map(|axis| match (format.is_halved[axis], format.is_between[axis], self) {
            (false, ..) => [0.0, 0.0, 1.0, 0.0, 0.0],
            (_, false, Self::Smooth) => [0.0, 0.25, 0.5, 0.25, 0.0],
            (_, true, Self::Smooth) => [0.0, 0.0, 0.5, 0.5, 0.0],
            (_, false, Self::Restoring) => [-0.125, 0.25, 0.75, 0.25, -0.125],
            (_, true, Self::Restoring) => [0.0, -0.25, 0.75, 0.75, -0.25],
        })
    }
}

trait Level: Copy + Into<f32> + Send + Sync {
    fn from_low_bits(bits: u32) -> Self;
}

impl Level for u8 {
    #[inline(always)]
    fn from_low_bits(bits: u32) -> Self {
        bits as Self
    }
}

impl Level for u16 {
    #[inline(always)]
    fn from_low_bits(bits: u32) -> Self {
        bits as Self
    }
}

macro_rules! with_levels {
    ($samples:expr, $levels:ident => $body:expr) => {
        match $samples {
            Samples::Eight($levels) => $body,
            Samples::Sixteen($levels) => $body,
            Samples::Float(_) => unreachable!("a frame's samples are integers"),
        }
    };
}

/// `region` of the frame as it is after averaging blocks of `reduction` by `reduction` pixels.
pub fn from_yuv(on: &Backend, frame: &Yuv, region: Region, reduction: usize) -> Result<Planes> {
    let (format, mut colour) = (Format::new(frame.format, frame.format.to_rgb()), on.planes(region.size, 3)?);
    match on {
        Backend::Cpu(cpu) => cpu.fill("from_yuv", &mut colour, |mut tile| {
            with_levels!(&frame.samples, levels => vectorised!(_ => read_rows(levels, format, region, reduction, &mut tile)));
        })?,
        Backend::OpenCl(cl) => {
            let mut levels = on.buffer::<u8>(frame.samples.bytes().len())?;
            cl.write(&mut levels, frame.samples.bytes())?;
            cl.kernel(SOURCE, "from_yuv", &[("SAMPLE_BYTES", frame.format.depth().bytes())])?
                .run(region.size, &[&levels, &Struct(format), &region, &reduction, &colour, &colour.shape()])?;
        }
    }
    Ok(colour)
}

/// The frame is the corner of the planes, which may be larger.
pub fn to_yuv(on: &Backend, colour: &Planes, yuv: YuvFormat, halving: Halving) -> Result<Yuv> {
    assert!(colour.size().whole().covers(yuv.size.whole()));
    let (format, mut frame, chroma) = (Format::new(yuv, yuv.to_levels()), Yuv::blank(yuv), yuv.chroma_size());
    let taps = halving.taps(yuv);
    match on {
        Backend::Cpu(cpu) => with_levels!(&mut frame.samples, levels => {
            let (luma, rest) = levels.split_at_mut(yuv.size.area());
            let ((u, v), band) = (rest.split_at_mut(chroma.area()), band_of(chroma).height);
            let lumas = luma.chunks_mut((band << format.halved[1]) * yuv.size.width);
            let bands = lumas.zip(u.chunks_mut(band * chroma.width)).zip(v.chunks_mut(band * chroma.width)).enumerate();
            cpu.each("to_yuv", bands.collect(), |(index, ((luma, u), v))| {
                vectorised!(_ => write_rows(colour.rows(), format, taps, yuv.top_level(), index * band, luma, [u, v]));
            })?;
        }),
        Backend::OpenCl(cl) => {
            let levels = on.buffer::<u8>(frame.samples.bytes().len())?;
            cl.kernel(SOURCE, "to_yuv", &[("SAMPLE_BYTES", yuv.depth().bytes())])?.run(
                chroma,
                &[
                    colour,
                    &colour.shape(),
                    &colour.channels(),
                    &Struct(format),
                    &Struct(taps),
                    &yuv.top_level(),
                    &levels,
                ],
            )?;
            cl.read(&levels, frame.samples.bytes_mut())?;
        }
    }
    Ok(frame)
}

#[inline(always)]
fn mix(row: [f32; 4], [a, b, c]: [&[f32]; 3], output: &mut [f32]) {
    for (((mixed, a), b), c) in output.iter_mut().zip(a).zip(b).zip(c) {
        *mixed = row[0] * a + row[1] * b + (row[2] * c + row[3]);
    }
}

/// Everything is linear, so rows are summed first, and chroma is widened only once for a block's rows.
#[inline(always)]
fn read_rows<T: Level>(levels: &[T], format: Format, region: Region, reduction: usize, tile: &mut RowsMut) {
    let [[width, height], [narrow, low]] = format.sizes.map(|size| size.map(|side| side as usize));
    let (mut lines, mut chroma) = ([0; 3].map(|_| vec![0f32; width + 1]), vec![0f32; narrow + 2]);
    let add = |sums: &mut [f32], row: &[T], weight: f32| {
        sums.iter_mut().zip(row).for_each(|(sum, level)| *sum += weight * (*level).into())
    };
    for y in tile.region.rows() {
        let rows = (region.y + y) * reduction..((region.y + y + 1) * reduction).min(height);
        let share = 1.0 / rows.len() as f32;
        lines[0].fill(0.0);
        for row in rows.clone() {
            add(&mut lines[0], &levels[row * width..][..width], share);
        }
        for (plane, line) in levels[width * height..].chunks(narrow * low).zip(&mut lines[1..]) {
            chroma.fill(0.0);
            for row in rows.clone() {
                let position =
                    ((row as f32 - format.sites[1]) / (1 + format.halved[1]) as f32).clamp(0.0, (low - 1) as f32);
                for (row, weight) in
                    [(position as usize, 1.0 - position.fract()), (position as usize + 1, position.fract())]
                {
                    if weight > 0.0 {
                        add(&mut chroma[1..], &plane[row * narrow..][..narrow], weight * share);
                    }
                }
            }
            (chroma[0], chroma[narrow + 1]) = (chroma[1], chroma[narrow]);
            if format.halved[0] == 0 {
                line[..width].copy_from_slice(&chroma[1..=width]);
                continue;
            }
            let (back, forth) = (format.sites[0] / 2.0, (1.0 - format.sites[0]) / 2.0);
            for (((pair, before), own), after) in
                line.as_chunks_mut::<2>().0.iter_mut().zip(&chroma).zip(&chroma[1..]).zip(&chroma[2..])
            {
                *pair = [own + back * (before - own), own + forth * (after - own)];
            }
        }
        for line in lines.iter_mut().filter(|_| reduction > 1) {
            for x in region.columns() {
                let block = &line[x * reduction..((x + 1) * reduction).min(width)];
                line[x] = block.iter().sum::<f32>() / block.len() as f32;
            }
        }
        for (channel, row) in format.mixing.into_iter().enumerate() {
            mix(row, lines.each_ref().map(|line| &line[region.columns()]), tile.row(channel, y));
        }
    }
}

/// From chroma row `top` on.
#[inline(always)]
fn write_rows<T: Level>(
    colour: Rows,
    format: Format,
    [across, down]: Taps,
    top_level: f32,
    top: usize,
    luma: &mut [T],
    chroma: [&mut [T]; 2],
) {
    let [[width, height], [narrow, _]] = format.sizes.map(|size| size.map(|side| side as usize));
    let level = |value: f32| T::from_low_bits((value.max(0.0).min(top_level) + ROUNDER).to_bits());
    let rows = |y: usize| [0, 1, 2].map(|channel| &colour.row(channel % colour.channels, y)[..width]);
    let (mut line, mut blended) = (vec![0f32; width + 5], [0; 3].map(|_| vec![0f32; width]));
    for (output, y) in luma.chunks_mut(width).zip(top << format.halved[1]..) {
        mix(format.mixing[0], rows(y), &mut line);
        output.iter_mut().zip(&line).for_each(|(output, value)| *output = level(*value));
    }
    let [u, v] = chroma;
    for ((u, v), site) in u.chunks_mut(narrow).zip(v.chunks_mut(narrow)).zip(top..) {
        blended.iter_mut().for_each(|blended| blended.fill(0.0));
        for (weight, y) in down.into_iter().zip(site << format.halved[1]..).filter(|(weight, _)| *weight != 0.0) {
            for (blended, row) in blended.iter_mut().zip(rows(y.saturating_sub(2).min(height - 1))) {
                blended.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        for (output, row) in [u, v].into_iter().zip(&format.mixing[1..]) {
            mix(*row, blended.each_ref().map(Vec::as_slice), &mut line[2..]);
            if format.halved[0] == 0 {
                output.iter_mut().zip(&line[2..]).for_each(|(output, value)| *output = level(*value));
                continue;
            }
            let (first, last) = (line[2], line[width + 1]);
            line[..2].fill(first);
            line[width + 2..].fill(last);
            let pairs = |skipped: usize| line[skipped..].as_chunks::<2>().0;
            for (((output, [a, b]), [c, d]), [e, _]) in output.iter_mut().zip(pairs(0)).zip(pairs(2)).zip(pairs(4)) {
                *output = level(across[0] * a + across[1] * b + across[2] * c + (across[3] * d + across[4] * e));
            }
        }
    }
}
