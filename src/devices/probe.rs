//! Both ends of a probe: the parent that asks, and the child that touches the drivers.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use crate::compute::opencl::{DeviceInfo, OpenCl, list_devices};
use crate::compute::{self, Backend};
use crate::ops::Frame;
use crate::ops::guided::Guided;
use crate::ops::samples::{to_picture, unpack};
use crate::pixels::{Picture, Size};
use crate::storage;

const LIST_PATIENCE: Duration = Duration::from_secs(10);
/// The test compiles kernels, which takes some drivers a long time.
const TEST_PATIENCE: Duration = Duration::from_secs(60);
const TEST_TOLERANCE: f32 = 1e-4;
const NO_DRIVER: &str = "no OpenCL driver is installed; install the one for your graphics card";

pub(super) fn list(program: &Path) -> Result<Vec<DeviceInfo>, String> {
    ask(program, None, LIST_PATIENCE)
}

pub(super) fn test(program: &Path, number: usize) -> Result<(), String> {
    ask(program, Some(number), TEST_PATIENCE)
}

/// The answer comes in a file, since drivers print what they like on standard output.
fn ask<T: DeserializeOwned>(program: &Path, number: Option<usize>, patience: Duration) -> Result<T, String> {
    let run = || -> std::io::Result<Result<T, String>> {
        let answer = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut command = Command::new(program);
        command.arg("probe").arg(&answer).args(number.map(|number| number.to_string()));
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(match child.wait_timeout(patience)? {
            Some(status) if status.success() => serde_json::from_slice(&std::fs::read(&answer)?)?,
            Some(status) => Err(format!("an OpenCL driver crashed ({status}); update or remove it")),
            None => {
                // Not waited for: a process stuck in a driver may never end.
                child.kill()?;
                Err(format!("an OpenCL driver gave no answer in {} s; update or remove it", patience.as_secs()))
            }
        })
    };
    run().map_err(|error| format!("the drivers could not be probed: {error}"))?
}

/// The child's side: lists the devices, or tests one of them.
pub fn answer_probe(answer: &Path, number: Option<usize>) -> std::io::Result<()> {
    let devices = match list_devices() {
        Ok(devices) if !devices.is_empty() => Ok(devices),
        Ok(_) => Err("the installed OpenCL drivers have no device".to_owned()),
        Err(compute::Error::OpenCl(ClError(DLOPEN_RUNTIME_LOAD_FAILED | CL_PLATFORM_NOT_FOUND_KHR))) => {
            Err(NO_DRIVER.to_owned())
        }
        Err(error) => Err(error.to_string()),
    };
    let json = match number {
        None => serde_json::to_vec(&devices),
        Some(number) => serde_json::to_vec(&devices.and_then(|all| self_test(all.get(number).ok_or("it has gone")?))),
    };
    std::fs::write(answer, json?)
}

/// Runs the guided filter, which needs local memory and barriers, and compares it with the CPU's.
fn self_test(device: &DeviceInfo) -> Result<(), String> {
    let picture =
        Picture::from_fn(Size::new(300, 40), 3, |x, y, channel| ((x * x + y * 31 + channel * 67) % 256) as f32 / 255.0);
    let filter = |on: Backend| {
        let planes = unpack(&on, &picture, picture.size.whole(), 1)?.colour.with_unit_range(true);
        let guided = Guided::smoothing(8, 0.01);
        to_picture(&on, &Frame::opaque(guided.run(&on, &planes, &planes)?))
    };
    let both = || Ok((filter(Backend::cpu(None)?)?, filter(Backend::OpenCl(OpenCl::open(device, None)?))?));
    let (expected, actual) = both().map_err(|error: compute::Error| error.to_string())?;
    match expected.floats().iter().zip(actual.floats()).all(|(a, b)| (a - b).abs() <= TEST_TOLERANCE) {
        true => Ok(()),
        false => Err("it gives wrong results; update its driver".into()),
    }
}

/// Changes whenever the drivers may have, without loading any of them.
pub(super) fn driver_stamp() -> u64 {
    const VARIABLES: [&str; 7] = [
        "OCL_ICD_VENDORS",
        "OCL_ICD_FILENAMES",
        "OPENCL_VENDOR_PATH",
        "OPENCL_DYLIB_PATH",
        "LD_LIBRARY_PATH",
        "RUSTICL_ENABLE",
        "CUDA_VISIBLE_DEVICES",
    ];
    // Each system rewrites one of these when it installs a driver.
    const PLACES: [&str; 4] = [
        "/etc/OpenCL/vendors",
        "/etc/ld.so.cache",
        "/System/Library/CoreServices/SystemVersion.plist",
        r"C:\Windows\System32\DriverStore\FileRepository",
    ];
    let variables = VARIABLES.map(std::env::var_os);
    let places = PLACES.into_iter().map(PathBuf::from).chain(variables.iter().flatten().map(PathBuf::from));
    let changed: Vec<_> = places.map(|place| place.metadata().and_then(|about| about.modified()).ok()).collect();
    let kernel_drivers = ["/proc/driver/nvidia/version", "/proc/version"].map(|path| std::fs::read(path).ok());
    storage::digest((env!("CARGO_PKG_VERSION"), variables, changed, kernel_drivers))
}
