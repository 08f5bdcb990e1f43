//! The progress bar, and stopping by Ctrl+C.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::compute::Cancel;

const TICKS: f32 = 1000.0;

/// The bar goes when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    pub cancel: Cancel,
}

impl Progress {
    /// The first interrupt stops the work, so that no unfinished file is left. A second ends the program.
    pub fn start() -> Result<Self> {
        let cancel = Cancel::default();
        let interrupt = cancel.clone();
        ctrlc::set_handler(move || if interrupt.is_cancelled() { std::process::exit(1) } else { interrupt.cancel() })?;
        let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {eta} left")?;
        Ok(Self { bar: ProgressBar::new(TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear), cancel })
    }

    pub fn set(&self, share: f32) {
        self.bar.set_position((share * TICKS) as u64);
    }

    pub fn say(&self, message: &str) {
        self.bar.suspend(|| eprintln!("{message}"));
    }
}
