//! Follows guessed paths into both frames, with a sampler sharp enough to keep their detail.

mod cpu;

use std::f32::consts::PI;
use std::sync::LazyLock;

use super::Frame;
use super::samples::unpack;
use crate::compute::{Backend, Planes, Result};
use crate::kernel_source;
use crate::pixels::{Picture, Size};

/// The side of the Lanczos filter.
const TAPS: usize = 8;
/// Beyond the longest path.
pub const OVERLAP: usize = TAPS / 2;
/// Positions are rounded to this fraction of a pixel.
const PHASES: usize = 256;
/// Guesses that differ by less than this many pixels are followed as one.
const SAME_PATH: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Moment {
    pub theta: f32,
    /// What makes the second frame as bright as the first, for judging how well they agree.
    pub gain: f32,
}

/// The weights that [`predict`] needs, on the device.
pub fn lanczos_taps(on: &Backend) -> Result<Planes> {
    static TABLE: LazyLock<Picture> = LazyLock::new(|| {
        let weight =
            |tap: usize, phase: usize| match (tap as f32 - (TAPS / 2 - 1) as f32) - phase as f32 / PHASES as f32 {
                0.0 => 1.0,
                distance if distance.fract() == 0.0 => 0.0,
                distance => {
                    (PI * distance).sin() * (PI * distance / OVERLAP as f32).sin() * OVERLAP as f32
                        / (PI * distance).powi(2)
                }
            };
        let normalised = |tap, phase, _| weight(tap, phase) / (0..TAPS).map(|tap| weight(tap, phase)).sum::<f32>();
        Picture::from_fn(Size::new(TAPS, PHASES + 1), 1, normalised)
    });
    Ok(unpack(on, &TABLE, TABLE.size.whole(), 1)?.colour)
}

/// For each guess of [`super::paths`]: the frames' channels mixed, alpha included, and then the mean
/// squared difference between them.
pub fn predict(on: &Backend, frames: [&Frame; 2], paths: &Planes, taps: &Planes, moment: Moment) -> Result<Planes> {
    let (size, layout) = (paths.size(), frames[0].layout());
    let is_unit_range = frames.iter().all(|frame| frame.colour.is_unit_range());
    let mut guesses = on.planes(size, 2 * (layout.channels() + 1))?;
    match on {
        Backend::Cpu(cpu) => cpu::run(cpu, frames, paths, taps, moment, is_unit_range, &mut guesses)?,
        Backend::OpenCl(cl) => {
            let [first, second] = frames;
            let defines = [
                ("COLOURS", layout.colours),
                ("CHANNELS", layout.channels()),
                ("UNIT_RANGE", is_unit_range.into()),
                ("TAPS", TAPS),
                ("PHASES", PHASES),
            ];
            cl.kernel(kernel_source!("predict"), "predict", &defines)?.run(
                size,
                &[
                    &first.colour,
                    first.alpha_or_colour(),
                    &second.colour,
                    second.alpha_or_colour(),
                    paths,
                    taps,
                    &paths.shape(),
                    &moment.theta,
                    &moment.gain,
                    &SAME_PATH,
                    &guesses,
                ],
            )?;
        }
    }
    Ok(guesses)
}
