//! The command line: results on standard output, and everything else on standard error.

mod apply;
mod arguments;
mod bench;
mod compare;
mod listings;
mod manual;
mod progress;
mod suite;
mod tuning;
mod values;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};

use crate::devices::{Choice, Survey};
use crate::export::{self, Unsuitable};
use crate::filters::closest;
use crate::ui;
use arguments::{Device, Stack};

/// A photo and video editor whose filters run live on OpenCL. Without a command it opens the window.
#[derive(Parser)]
#[command(
    name = "lightbench",
    version,
    override_usage = "lightbench [OPTIONS] [FILES]...\n       lightbench <COMMAND>"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Pictures and videos to open. Two pictures of one size open as a pair of frames
    files: Vec<PathBuf>,
    #[command(flatten)]
    stack: Stack,
    #[command(flatten)]
    device: Device,
}

#[derive(Subcommand)]
enum Command {
    /// Run filters on pictures or videos, slow videos down, and write the results
    Apply(apply::Apply),
    /// Make a frame between two others
    Interpolate(apply::Interpolate),
    /// Measure how far two pictures are apart: psnr, ssim, mae and max_error
    Compare(compare::Compare),
    /// Make a sheet of results for one or two parameters
    Sweep(tuning::Sweep),
    /// Search for the settings that come closest to a reference picture
    Tune(tuning::Tune),
    /// Time filters or interpolation, or with neither the whole suite
    Bench(bench::Bench),
    /// Test the OpenCL devices and list them
    Devices {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the filters with their parameters and stages
    Filters {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write the man pages and shell completions into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },
    /// The child process that tries the drivers
    #[command(hide = true)]
    Probe { answer: PathBuf, number: Option<usize> },
}

/// The command itself is wrong, as opposed to a file or a device. It exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub fn main() -> ExitCode {
    match Cli::try_parse().map_or_else(|error| Err(mistyped_command().unwrap_or_else(|| error.exit())), run) {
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

/// The window takes any word for a file's name, so clap cannot suggest a command.
fn mistyped_command() -> Option<anyhow::Error> {
    let word = std::env::args_os().nth(1)?.into_string().ok()?;
    let cli = Cli::command();
    let names = cli.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name);
    let is_command = word == "help" || cli.find_subcommand(&word).is_some();
    (word.chars().all(char::is_alphabetic) && !is_command && !Path::new(&word).exists()).then(|| {
        Usage(format!("there is no command or file \"{word}\"; {}", closest(&word, Vec::from_iter(names).into_iter())))
            .into()
    })
}

fn run(cli: Cli) -> Result<()> {
    if let Some(error) = mistyped_command() {
        return Err(error);
    }
    if cli.command.is_some() && !(cli.stack.is_empty() && cli.files.is_empty()) {
        bail!(Usage("put the command first, and its files, --filter and --recipe after it".into()));
    }
    let device = cli.device;
    match cli.command {
        Some(Command::Apply(arguments)) => apply::apply(&device, &arguments),
        Some(Command::Interpolate(arguments)) => apply::interpolate(&device, &arguments),
        Some(Command::Compare(arguments)) => compare::compare(&device, &arguments),
        Some(Command::Sweep(arguments)) => tuning::sweep(&device, &arguments),
        Some(Command::Tune(arguments)) => tuning::tune(&device, &arguments),
        Some(Command::Bench(arguments)) => bench::bench(&device, &arguments),
        Some(Command::Devices { json }) => listings::devices(json),
        Some(Command::Filters { json }) => listings::filters(json),
        Some(Command::Manual { folder }) => manual::write(&folder),
        Some(Command::Probe { answer, number }) => Ok(crate::devices::answer_probe(&answer, number)?),
        None => window(&device, cli.files, &cli.stack),
    }
}

fn window(device: &Device, files: Vec<PathBuf>, stack: &Stack) -> Result<()> {
    let (recipe, program) = (stack.read()?, std::env::current_exe()?);
    let (choice, kernels) = (device.choice()?, device.kernels()?);
    if let Choice::OpenCl(_) = choice {
        Survey::remembered(&program).resolve(choice)?;
    }
    let launch = ui::Launch { files, recipe, device: choice, kernels, memory_limit: device.memory_limit(), program };
    ui::run(launch).map_err(|error| {
        anyhow::anyhow!(
            "the window could not be opened ({error}); `lightbench --help` lists the commands that need none"
        )
    })
}
