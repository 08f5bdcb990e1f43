//! Bilinear scaling of smooth fields.

use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Region;
use crate::{kernel_source, vectorised};

/// `part` of the planes as they are with `step` of their pixels to each new one, times `gain`.
pub fn resample(on: &Backend, input: &Planes, part: Region, step: f32, gain: f32) -> Result<Planes> {
    if (part, step, gain) == (input.size().whole(), 1.0, 1.0) {
        return Ok(input.clone());
    }
    let mut output = on.planes(part.size, input.channels())?;
    match on {
        Backend::Cpu(cpu) => {
            let columns: Vec<_> = part.columns().map(|x| taps(x, step, input.size().width)).collect();
            cpu.fill("resample", &mut output, |mut tile| {
                vectorised!(_ => interpolate(input.rows(), &columns, part.y, step, gain, &mut tile));
            })?;
        }
        Backend::OpenCl(cl) => cl.kernel(kernel_source!("resample"), "resample", &[])?.run(
            part.size,
            &[input, &input.shape(), &input.channels(), &part, &step, &gain, &output, &output.shape()],
        )?,
    }
    Ok(output)
}

/// The input pixel before output pixel `at`, and how far the next one counts.
fn taps(at: usize, step: f32, length: usize) -> (u32, f32) {
    let position = ((at as f32 + 0.5) * step - 0.5).clamp(0.0, (length - 1) as f32);
    (position as u32, position.fract())
}

#[inline(always)]
fn interpolate(input: Rows, columns: &[(u32, f32)], top: usize, step: f32, gain: f32, tile: &mut RowsMut) {
    let last = input.size.width - 1;
    // Two input rows, already scaled across. Enlarging uses each pair for several output rows.
    let mut lines = [vec![0.0; columns.len()], vec![0.0; columns.len()]];
    for channel in 0..input.channels {
        let mut held = [usize::MAX; 2];
        for y in tile.region.rows() {
            let (above, down) = taps(top + y, step, input.size.height);
            let above = above as usize;
            for wanted in [above, above + 1] {
                if std::mem::replace(&mut held[wanted % 2], wanted) != wanted {
                    let row = &input.clamped_row(channel, wanted as isize)[..=last];
                    for (value, &(x, across)) in lines[wanted % 2].iter_mut().zip(columns) {
                        let (left, right) = (row[(x as usize).min(last)], row[(x as usize + 1).min(last)]);
                        *value = left + across * (right - left);
                    }
                }
            }
            let pairs = lines[above % 2].iter().zip(&lines[(above + 1) % 2]);
            for (value, (top, bottom)) in tile.row(channel, y).iter_mut().zip(pairs) {
                *value = gain * (top + down * (bottom - top));
            }
        }
    }
}
