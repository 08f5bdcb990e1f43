//! Building kernels, with binaries of the embedded ones kept on disk.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use opencl3::program::Program;

use super::Shared;
use crate::compute::{Error, Result};
use crate::storage::{self, digest};

const MOST_ERRORS_SHOWN: usize = 3;
const COMMON: (&str, &str) = ("common.cl", include_str!("../../../kernels/common.cl"));

/// Files in `kernels/` or a generated text, which are compiled after `common.cl`.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'static str,
    /// Each with its name and its embedded text.
    pub files: &'a [(&'a str, &'a str)],
}

/// The [`Source`] in `kernels/<name>.cl`, after any other files there that it builds on.
#[macro_export]
macro_rules! kernel_source {
    (@file $name:literal) => {
        (concat!($name, ".cl"), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name, ".cl")))
    };
    ($name:literal $(, after $base:literal)*) => {
        $crate::compute::opencl::Source {
            name: $name,
            files: &[$($crate::kernel_source!(@file $base),)* $crate::kernel_source!(@file $name)],
        }
    };
}

impl<'a> Source<'a> {
    /// Each file's name and text, which is the edited one if there is one.
    fn texts(self, edits: Option<&'a HashMap<String, String>>) -> Vec<(&'a str, &'a str)> {
        let text = |&(name, embedded): &(&'a str, &'a str)| {
            (name, edits.and_then(|edits| edits.get(name)).map_or(embedded, String::as_str))
        };
        [COMMON].iter().chain(self.files).map(text).collect()
    }
}

fn joined(files: &[(&str, &str)]) -> String {
    files.iter().flat_map(|(_, text)| text.lines()).flat_map(|line| [line, "\n"]).collect()
}

/// The first errors in a compiler's log, each with its own file and line. Some compilers ignore `#line`, so
/// theirs are of the joined text.
fn located(log: &str, files: &[(&str, &str)]) -> String {
    let locate = |line: &str| {
        let parts = Vec::from_iter(line.split(':'));
        let at = parts
            .array_windows()
            .rposition(|pair: &[&str; 2]| pair.iter().all(|part| part.parse::<usize>().is_ok()))?;
        let mut lines =
            files.iter().flat_map(|(name, text)| (1..=text.lines().count()).map(move |number| (name, number)));
        let (name, number) = lines.nth(parts[at].parse::<usize>().ok()?.checked_sub(1)?)?;
        Some(format!("{name}:{number}:{}", parts[at + 1..].join(":")))
    };
    let errors =
        Vec::from_iter(log.lines().filter(|line| line.contains("error")).filter_map(locate).take(MOST_ERRORS_SHOWN));
    if errors.is_empty() { log.into() } else { errors.join("\n") }
}

pub(super) type Defines = Vec<(&'static str, usize)>;

/// The latest good build of each program, with a digest of its text.
#[derive(Default)]
pub(super) struct Programs(Mutex<HashMap<(&'static str, Defines), Built>>);

type Built = (u64, Arc<Program>);

impl Shared {
    /// A program that holds `kernel`.
    pub(super) fn program(&self, source: Source, kernel: &str, defines: &Defines) -> Result<Arc<Program>> {
        let programs = || self.programs.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (key, edits) = ((source.name, defines.clone()), self.folder.get().map(|folder| folder.files()));
        let files = source.texts(edits.as_deref());
        let (embedded, text) = (joined(&source.texts(None)), joined(&files));
        let last_good = programs().get(&key).cloned();
        if let Some((_, program)) = last_good.as_ref().filter(|(built, _)| *built == digest(&text)) {
            return Ok(program.clone());
        }
        let defines: String = defines.iter().map(|(name, value)| format!(" -D{name}={value}")).collect();
        let options = format!("-cl-std=CL1.2 -cl-denorms-are-zero -w{defines}");
        let keep = |text: &str, program: Program| {
            let program = Arc::new(program);
            programs().insert(key.clone(), (digest(text), program.clone()));
            program
        };
        if let Some(folder) = self.folder.get().filter(|_| text != embedded) {
            match Program::create_and_build_from_source(&self.context, &text, &options) {
                Ok(program) if opencl3::kernel::Kernel::create(&program, kernel).is_ok() => {
                    return Ok(keep(&text, program));
                }
                Ok(_) => folder.report(format!("{}.cl: error: there is no kernel {kernel}", source.name))?,
                Err(log) => folder.report(located(&log, &files))?,
            }
            if let Some((_, program)) = last_good {
                return Ok(program);
            }
        }
        Ok(keep(&embedded, self.load_or_build(source.name, &embedded, &options)?))
    }

    fn load_or_build(&self, name: &'static str, text: &str, options: &str) -> Result<Program> {
        let identity = digest((&self.device.name, &self.device.platform, &self.device.driver, text, options));
        let path = storage::cache_file(&format!("kernels/{name}-{identity:016x}"));
        let cached = path.as_deref().and_then(read_binary);
        if let Some(Ok(program)) =
            cached.map(|binary| Program::create_and_build_from_binary(&self.context, &[&binary], options))
        {
            return Ok(program);
        }
        let program = Program::create_and_build_from_source(&self.context, text, options)
            .map_err(|log| Error::Build { program: name, log })?;
        if let (Some(path), Ok([binary])) = (path, program.get_binaries().as_deref()) {
            storage::remember(&path, &[&digest(binary.as_slice()).to_le_bytes(), binary.as_slice()].concat());
        }
        Ok(program)
    }
}

/// The binary in a cache file, if its checksum holds: drivers crash on damaged ones.
fn read_binary(path: &Path) -> Option<Vec<u8>> {
    let contents = std::fs::read(path).ok()?;
    let (checksum, binary) = contents.split_first_chunk()?;
    (u64::from_le_bytes(*checksum) == digest(binary)).then(|| binary.to_vec())
}
