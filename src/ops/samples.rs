//! Between a picture's interleaved samples and planes. Samples cross the bus at their own depth.

use super::Frame;
use crate::compute::cpu::{Cpu, band_of};
use crate::compute::opencl::{HostRows, Source};
use crate::compute::{Backend, Result, RowsMut};
use crate::pixels::{Depth, Picture, Region, Sample, Size};
use crate::{kernel_source, vectorised, with_samples};

const SOURCE: Source = kernel_source!("samples");
/// Samples go through a device buffer of about this size, whatever the picture's.
const STAGING_BYTES: usize = 16 << 20;

/// `region` of the picture as it is after averaging blocks of `reduction` by `reduction` pixels.
pub fn unpack(on: &Backend, picture: &Picture, region: Region, reduction: usize) -> Result<Frame> {
    let layout = picture.layout;
    let mut frame = Frame::new(on, region.size, layout)?;
    let source = region.enlarged(reduction, picture.size);
    match on {
        Backend::Cpu(cpu) => {
            let planes = [
                (Some(&mut frame.colour), 0..layout.colours),
                (frame.alpha.as_mut(), layout.colours..layout.channels()),
            ];
            for (planes, channels) in planes {
                let Some(planes) = planes else { continue };
                cpu.fill("unpack", planes, |mut tile| {
                    with_samples!(&picture.samples, all => unpack_tile(all, picture, source, reduction, channels.clone(), &mut tile));
                })?;
            }
        }
        Backend::OpenCl(cl) => {
            let kernel = cl.kernel(SOURCE, "unpack", &[("SAMPLE_BYTES", picture.depth().bytes())])?;
            let band = staging_band(picture, source.size, reduction);
            let mut staging = on.buffer::<u8>(band.area() * picture.bytes_per_pixel())?;
            for part in source.tiles(band) {
                cl.write_rows(&mut staging, picture.bytes(), &HostRows::of(picture, part))?;
                let first_row = (part.y - source.y) / reduction;
                kernel.run(
                    part.size.reduced(reduction),
                    &[
                        &staging,
                        &part.size,
                        &layout.colours,
                        &layout.channels(),
                        &reduction,
                        &frame.colour,
                        frame.alpha_or_colour(),
                        &frame.colour.shape(),
                        &first_row,
                    ],
                )?;
            }
        }
    }
    Ok(frame)
}

/// Writes `part` of a frame to `target` of a picture with the same layout.
pub fn pack(on: &Backend, frame: &Frame, part: Region, picture: &mut Picture, target: Region) -> Result<()> {
    assert_eq!((frame.layout(), part.size), (picture.layout, target.size));
    match on {
        Backend::Cpu(cpu) => {
            let width = picture.size.width;
            with_samples!(&mut picture.samples, all => pack_rows(cpu, frame, part, all, width, target))
        }
        Backend::OpenCl(cl) => {
            let kernel = cl.kernel(SOURCE, "pack", &[("SAMPLE_BYTES", picture.depth().bytes())])?;
            let (layout, band) = (picture.layout, staging_band(picture, part.size, 1));
            let staging = on.buffer::<u8>(band.area() * picture.bytes_per_pixel())?;
            for (part, target) in part.tiles(band).zip(target.tiles(band)) {
                kernel.run(
                    part.size,
                    &[
                        &frame.colour,
                        frame.alpha_or_colour(),
                        &frame.colour.shape(),
                        &part,
                        &layout.colours,
                        &layout.channels(),
                        &staging,
                    ],
                )?;
                let rows = HostRows::of(picture, target);
                cl.read_rows(&staging, picture.bytes_mut(), &rows)?;
            }
            Ok(())
        }
    }
}

/// A whole frame as a float picture.
pub fn to_picture(on: &Backend, frame: &Frame) -> Result<Picture> {
    let whole = frame.size().whole();
    let mut picture = Picture::blank(whole.size, frame.layout(), Depth::Float);
    pack(on, frame, whole, &mut picture, whole)?;
    Ok(picture)
}

fn staging_band(picture: &Picture, size: Size, reduction: usize) -> Size {
    let rows = (STAGING_BYTES / (size.width * picture.bytes_per_pixel())).clamp(1, size.height);
    Size::new(size.width, rows.next_multiple_of(reduction))
}

/// Calls `$function::<_, N>` with the count of channels as a constant, so that its loop vectorises.
macro_rules! with_channels {
    ($channels:expr, $function:ident $arguments:tt) => {
        match $channels {
            1 => vectorised!(_ => $function::<_, 1> $arguments),
            2 => vectorised!(_ => $function::<_, 2> $arguments),
            3 => vectorised!(_ => $function::<_, 3> $arguments),
            _ => vectorised!(_ => $function::<_, 4> $arguments),
        }
    };
}

fn unpack_tile<T: Sample>(
    samples: &[T],
    picture: &Picture,
    source: Region,
    reduction: usize,
    wanted: std::ops::Range<usize>,
    tile: &mut RowsMut,
) {
    let channels = picture.layout.channels();
    let length = source.size.width * channels;
    let row = |y: usize| &samples[(y * picture.size.width + source.x) * channels..][..length];
    let mut values = vec![0.0; length + channels];
    for y in tile.region.rows() {
        let top = source.y + y * reduction;
        let rows = top..(top + reduction).min(source.rows().end);
        vectorised!(_ => convert_rows(rows.clone().map(row), &mut values));
        for (plane, channel) in wanted.clone().enumerate() {
            let (values, output) = (&values[channel..][..length], tile.row(plane, y));
            if reduction == 1 {
                with_channels!(channels, gather(values, output));
            } else {
                for (mean, block) in output.iter_mut().zip(values.chunks(reduction * channels)) {
                    *mean = block.iter().step_by(channels).sum::<f32>() / (block.len() / channels * rows.len()) as f32;
                }
            }
        }
    }
}

/// The sum of the rows' values.
#[inline(always)]
fn convert_rows<'a, T: Sample>(rows: impl Iterator<Item = &'a [T]>, values: &mut [f32]) {
    for (index, row) in rows.enumerate() {
        for (value, sample) in values.iter_mut().zip(row) {
            *value = if index == 0 { sample.to_value() } else { *value + sample.to_value() };
        }
    }
}

#[inline(always)]
fn gather<T: Copy, const CHANNELS: usize>(interleaved: &[T], output: &mut [T]) {
    for (value, pixel) in output.iter_mut().zip(interleaved.as_chunks::<CHANNELS>().0) {
        *value = pixel[0];
    }
}

fn pack_rows<T: Sample>(
    cpu: &Cpu,
    frame: &Frame,
    part: Region,
    samples: &mut [T],
    width: usize,
    target: Region,
) -> Result<()> {
    let (colour, alpha) = (frame.colour.rows(), frame.alpha_or_colour().rows());
    let channels = frame.layout().channels();
    let (pitch, band) = (width * channels, band_of(part.size).height);
    let bands = samples[target.y * pitch..target.rows().end * pitch].chunks_mut(band * pitch);
    cpu.each("pack", bands.zip(part.rows().step_by(band)).collect(), |(rows, top)| {
        for (row, y) in rows.chunks_mut(pitch).zip(top..) {
            let planes: [&[f32]; 4] = std::array::from_fn(|channel| {
                &(if channel < colour.channels { colour.row(channel, y) } else { alpha.row(0, y) })[part.columns()]
            });
            let row = &mut row[target.x * channels..][..part.size.width * channels];
            with_channels!(channels, interleave(planes, row));
        }
    })
}

#[inline(always)]
fn interleave<T: Sample, const CHANNELS: usize>(planes: [&[f32]; 4], row: &mut [T]) {
    let pixels = row.as_chunks_mut::<CHANNELS>().0;
    for ((((pixel, a), b), c), d) in pixels.iter_mut().zip(planes[0]).zip(planes[1]).zip(planes[2]).zip(planes[3]) {
        for (sample, value) in pixel.iter_mut().zip([a, b, c, d]) {
            *sample = T::from_value(*value);
        }
    }
}
