//! Which OpenCL devices work, and which one a user's choice means.
//!
//! Drivers are tried in a child process first, so one that aborts or hangs cannot take the program
//! with it. What was found is remembered until the drivers change.

mod probe;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use probe::answer_probe;
use serde::{Deserialize, Serialize};

use crate::compute::opencl::{DeviceInfo, DeviceKind, OpenCl};
use crate::compute::{self, Backend};
use crate::storage;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The best working OpenCL GPU, or else the CPU.
    #[default]
    Auto,
    Cpu,
    /// The device of this number, or the best working one of any kind.
    OpenCl(Option<usize>),
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.strip_prefix("opencl:").map(str::parse)) {
            ("auto", _) => Ok(Self::Auto),
            ("cpu", _) => Ok(Self::Cpu),
            ("opencl", _) => Ok(Self::OpenCl(None)),
            (_, Some(Ok(number))) => Ok(Self::OpenCl(Some(number))),
            _ => Err("use auto, cpu, opencl or opencl:N, with N from `lightbench devices`"),
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::OpenCl(None) => f.write_str("opencl"),
            Self::OpenCl(Some(number)) => write!(f, "opencl:{number}"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("device {choice} cannot be used: {reason}. `lightbench devices` lists what there is")]
    Unavailable { choice: Choice, reason: String },
    #[error(transparent)]
    Compute(#[from] compute::Error),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    pub info: DeviceInfo,
    /// The outcome of the self-test, which runs when the device is first wanted.
    pub verdict: Option<Result<(), String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub devices: Vec<Device>,
    /// Why there are none.
    pub problem: Option<String>,
    drivers: u64,
    /// The `lightbench` executable that answers probes.
    #[serde(skip)]
    program: PathBuf,
}

impl Survey {
    /// What was found with the drivers that are installed now, or else a fresh survey.
    pub fn remembered(program: &Path) -> Self {
        let saved = Self::file().and_then(|path| serde_json::from_slice::<Self>(&std::fs::read(path).ok()?).ok());
        match saved.filter(|saved| saved.drivers == probe::driver_stamp()) {
            Some(saved) => Self { program: program.to_owned(), ..saved },
            None => Self::fresh(program),
        }
    }

    pub fn fresh(program: &Path) -> Self {
        let (devices, problem) = match probe::list(program) {
            Ok(found) => (found.into_iter().map(|info| Device { info, verdict: None }).collect(), None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        let survey = Self { devices, problem, drivers: probe::driver_stamp(), program: program.to_owned() };
        survey.save();
        survey
    }

    /// Whether device `number` passes the self-test, or why not.
    pub fn test(&mut self, number: usize) -> Result<(), String> {
        let verdict = self.devices[number].verdict.clone().unwrap_or_else(|| probe::test(&self.program, number));
        if self.devices[number].verdict.replace(verdict.clone()).is_none() {
            self.save();
        }
        verdict
    }

    /// The number of the OpenCL device that `choice` means, or `None` for the CPU back end.
    pub fn resolve(&mut self, choice: Choice) -> Result<Option<usize>, Error> {
        let rank = |info: &DeviceInfo| (info.kind == DeviceKind::Gpu, !info.shares_host_memory, info.memory);
        let mut candidates: Vec<usize> = (0..self.devices.len())
            .filter(|number| match choice {
                Choice::Auto => self.devices[*number].info.kind == DeviceKind::Gpu,
                Choice::Cpu => false,
                Choice::OpenCl(wanted) => wanted.is_none_or(|wanted| wanted == *number),
            })
            .collect();
        candidates.sort_by_key(|number| std::cmp::Reverse(rank(&self.devices[*number].info)));
        let mut reason = self.problem.clone().unwrap_or_else(|| "there is no such device".into());
        for number in candidates {
            match self.test(number) {
                Ok(()) => return Ok(Some(number)),
                Err(failure) => reason = failure,
            }
        }
        match choice {
            Choice::Auto | Choice::Cpu => Ok(None),
            Choice::OpenCl(_) => Err(Error::Unavailable { choice, reason }),
        }
    }

    /// Why `auto` does not use OpenCL, when it does not.
    pub fn why_no_gpu(&self) -> String {
        let failure = self.devices.iter().filter(|device| device.info.kind == DeviceKind::Gpu).find_map(|device| {
            Some(format!("{} failed its test: {}", device.info.name, device.verdict.clone()?.err()?))
        });
        self.problem.clone().or(failure).unwrap_or_else(|| "no OpenCL device here is a GPU".into())
    }

    fn file() -> Option<PathBuf> {
        storage::cache_file("devices.json")
    }

    fn save(&self) {
        if let (Some(path), Ok(json)) = (Self::file(), serde_json::to_vec_pretty(self)) {
            storage::remember(&path, &json);
        }
    }
}

/// Opens the back end that `choice` means, without a window to share with.
pub fn open(program: &Path, choice: Choice, memory_limit: Option<usize>) -> Result<Backend, Error> {
    if choice == Choice::Cpu {
        return Ok(Backend::cpu(memory_limit)?);
    }
    let open_from = |mut survey: Survey| -> Result<Backend, Error> {
        Ok(match survey.resolve(choice)? {
            Some(number) => Backend::OpenCl(OpenCl::open(&survey.devices[number].info, memory_limit)?),
            None => Backend::cpu(memory_limit)?,
        })
    };
    // A card can come or go with no change to its driver.
    open_from(Survey::remembered(program)).or_else(|error| match error {
        Error::Compute(_) => open_from(Survey::fresh(program)),
        Error::Unavailable { .. } => Err(error),
    })
}
