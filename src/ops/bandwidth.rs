//! How fast a device moves its own memory.

use super::formula::Formula;
use crate::compute::{Backend, Error, Result};
use crate::pixels::Size;

/// Far more than any cache holds.
const LARGEST: Size = Size::new(8192, 8192);
const RUNS: usize = 5;

/// The bytes read and written in a second by the fastest of a few plain copies.
pub fn bandwidth(on: &Backend) -> Result<f64> {
    let mut size = LARGEST;
    loop {
        match copy_rate(on, size) {
            Err(Error::OutOfMemory) if size.height > 1 => size.height /= 2,
            outcome => {
                on.release_idle_memory();
                return outcome;
            }
        }
    }
}

fn copy_rate(on: &Backend, size: Size) -> Result<f64> {
    let (planes, formula, mut fastest) = (on.zeros(size, 1)?, Formula::new(size), 0f64);
    let values = formula.channels(&planes);
    for _ in 0..RUNS {
        on.take_log()?;
        formula.run(on, "copy", &values)?;
        let seconds: f64 = on.take_log()?.iter().map(|work| work.time.as_secs_f64()).sum();
        fastest = fastest.max(2.0 * planes.buffer().bytes() as f64 / seconds);
    }
    Ok(fastest)
}
