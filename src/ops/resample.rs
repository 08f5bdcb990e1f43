//! Bilinear scaling of smooth fields.

use crate::compute::{Backend, Planes, Result, Rows, RowsMut};
use crate::pixels::Region;
use crate::{kernel_source, vectorised};

/// A factor for the planes whose bits are set.
#[derive(Clone, Copy)]
pub struct Gain {
    pub factor: f32,
    pub planes: usize,
}

impl Gain {
    pub const NONE: Self = Self { factor: 1.0, planes: 0 };

    pub const fn of_vectors(factor: f32) -> Self {
        Self { factor, planes: 0b11 }
    }
}

/// `part` of the planes as they are with `step` of their pixels to each new one.
pub fn resample(on: &Backend, input: &Planes, part: Region, step: f32, gain: Gain) -> Result<Planes> {
    if (part, step, gain.factor) == (input.size().whole(), 1.0, 1.0) {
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
            &[
                input,
                &input.shape(),
                &input.channels(),
                &part,
                &step,
                &gain.factor,
                &gain.planes,
                &output,
                &output.shape(),
            ],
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
fn interpolate(input: Rows, columns: &[(u32, f32)], top: usize, step: f32, gain: Gain, tile: &mut RowsMut) {
    let last = input.size.width - 1;
    // Two input rows, already scaled across. Enlarging uses each pair for several output rows.
    let mut lines = [vec![0.0; columns.len()], vec![0.0; columns.len()]];
    for channel in 0..input.channels {
        let (mut held, gain) = ([usize::MAX; 2], if gain.planes >> channel & 1 == 1 { gain.factor } else { 1.0 });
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
