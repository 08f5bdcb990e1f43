//! The command line: results on standard output, and everything else on standard error.

mod apply;
mod arguments;
mod bench;
mod listings;
mod suite;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use arguments::{Cli, Command, Device, Stack};
use clap::Parser;

use crate::devices::{Choice, Survey};
use crate::export::{self, Unsuitable};
use crate::ui;

/// The command itself is wrong, as opposed to a file or a device. It exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {error}");
            let is_unsuitable =
                error.is::<Unsuitable>() || matches!(error.downcast_ref(), Some(export::Error::Unsuitable(_)));
            ExitCode::from(if error.is::<Usage>() || is_unsuitable { 2 } else { 1 })
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let device = cli.device;
    match cli.command {
        Some(Command::Apply(arguments)) => apply::apply(&device, &arguments),
        Some(Command::Interpolate(arguments)) => apply::interpolate(&device, &arguments),
        Some(Command::Bench(arguments)) => bench::bench(&device, &arguments),
        Some(Command::Devices { json }) => listings::devices(json),
        Some(Command::Filters { json }) => listings::filters(json),
        Some(Command::Probe { answer, number }) => Ok(crate::devices::answer_probe(&answer, number)?),
        None => window(&device, cli.files, &cli.stack),
    }
}

fn window(device: &Device, files: Vec<PathBuf>, stack: &Stack) -> Result<()> {
    let (recipe, program) = (stack.read()?, std::env::current_exe()?);
    if let Choice::OpenCl(_) = device.choice {
        Survey::remembered(&program).resolve(device.choice)?;
    }
    let launch = ui::Launch { files, recipe, device: device.choice, memory_limit: device.memory_limit(), program };
    ui::run(launch).map_err(|error| {
        anyhow::anyhow!(
            "the window could not be opened ({error}); `lightbench --help` lists the commands that need none"
        )
    })
}
