//! Numbers for other programs: NumPy arrays, Middlebury flow fields and tables of points.

use std::io::Write;
use std::path::Path;

use npyz::WriterBuilder;

use super::destination::WriteResult;
use super::{Cause, Result, checked_size, read_bytes};
use crate::pixels::{Layout, Picture, Point, Samples, Size};

const FLO_TAG: [u8; 4] = *b"PIEH";

/// Shaped (height, width) for one channel, and (height, width, channels) for more.
pub fn write_npy<T: npyz::AutoSerialize>(values: &[T], size: Size, channels: usize, output: impl Write) -> WriteResult {
    let shape = [size.height as u64, size.width as u64, channels as u64];
    let shape = &shape[..if channels == 1 { 2 } else { 3 }];
    let mut writer = npyz::WriteOptions::<T>::new().default_dtype().shape(shape).writer(output).begin_nd()?;
    values.iter().try_for_each(|value| writer.push(value))?;
    Ok(writer.finish()?)
}

pub fn write_csv(points: &[Point], output: impl Write) -> WriteResult {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(output);
    writer.write_record(["x", "y", "response"])?;
    points.iter().try_for_each(|point| writer.serialize(point))?;
    Ok(writer.flush()?)
}

pub fn write_flo(vectors: &[f32], size: Size, mut output: impl Write) -> WriteResult {
    output
        .write_all([FLO_TAG, (size.width as u32).to_le_bytes(), (size.height as u32).to_le_bytes()].as_flattened())?;
    Ok(vectors.iter().try_for_each(|value| output.write_all(&value.to_le_bytes()))?)
}

/// A flow field, as a float picture of two channels.
pub fn read_flo(path: &Path) -> Result<Picture> {
    decode_flo(&read_bytes(path)?).map_err(|cause| cause.at(path))
}

fn decode_flo(bytes: &[u8]) -> std::result::Result<Picture, Cause> {
    let ([FLO_TAG, width, height, values @ ..], rest) = bytes.as_chunks() else { return Err(Cause::NotFlow) };
    let size = checked_size(u32::from_le_bytes(*width) as usize, u32::from_le_bytes(*height) as usize, 8)?;
    if values.len() != 2 * size.area() || !rest.is_empty() {
        let reason = format!("a flow of {size} takes {} bytes, not {}", 12 + 8 * size.area(), bytes.len());
        return Err(Cause::Damaged(reason));
    }
    // The format's own mark for an unknown vector stands in for any that is not finite.
    let value = |bytes: &[u8; 4]| Some(f32::from_le_bytes(*bytes)).filter(|value| value.is_finite()).unwrap_or(1e10);
    Ok(Picture::new(size, Layout::opaque(2), Samples::Float(values.iter().map(value).collect())))
}
