//! Reads single pixels, exactly as they are.

use super::Frame;
use crate::compute::{Backend, Planes, Result};
use crate::kernel_source;
use crate::pixels::{Picture, Samples, Size};

/// A float picture of one row, with the pixel at each column and row of `places`.
pub fn pick(on: &Backend, frame: &Frame, places: &[(usize, usize)]) -> Result<Picture> {
    assert!(places.iter().all(|(x, y)| frame.size().whole().contains(*x, *y)));
    let indices = Vec::from_iter(places.iter().map(|(x, y)| (y * frame.colour.stride() + x) as u32));
    let colour = values_at(on, &frame.colour, &indices)?;
    let alpha = frame.alpha.as_ref().map(|alpha| values_at(on, alpha, &indices)).transpose()?.unwrap_or_default();
    let pixels = colour.chunks(frame.colour.channels()).enumerate();
    let samples = pixels.flat_map(|(index, colour)| colour.iter().chain(alpha.get(index))).copied();
    Ok(Picture::new(Size::new(places.len(), 1), frame.layout(), Samples::Float(samples.collect())))
}

fn values_at(on: &Backend, planes: &Planes, indices: &[u32]) -> Result<Vec<f32>> {
    let (channels, count) = (planes.channels(), indices.len());
    match on {
        Backend::OpenCl(cl) if count > 0 => {
            // Few sizes, so that the pool has them.
            let room = count.next_power_of_two();
            let (mut listed, values) = (on.buffer::<u32>(room)?, on.buffer::<f32>(room * channels)?);
            cl.write(&mut listed, indices)?;
            cl.kernel(kernel_source!("pick"), "pick", &[])?
                .run(Size::new(count, 1), &[planes, &planes.shape(), &channels, &listed, &count, &values])?;
            on.download(&values, count * channels)
        }
        _ => {
            let pixel = |index: u32| (0..channels).map(move |channel| planes.rows().plane(channel)[index as usize]);
            Ok(indices.iter().copied().flat_map(pixel).collect())
        }
    }
}
