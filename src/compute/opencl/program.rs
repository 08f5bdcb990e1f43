//! Building the embedded kernels, with binaries kept on disk.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use opencl3::program::Program;

use super::Shared;
use crate::compute::{Error, Result};
use crate::storage::{self, digest};

const COMMON: &str = include_str!("../../../kernels/common.cl");

/// A file in `kernels/`, or a generated text. It is compiled after `common.cl`.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'static str,
    pub text: &'a str,
}

/// The [`Source`] in `kernels/<name>.cl`, after any other files there that it builds on.
#[macro_export]
macro_rules! kernel_source {
    ($name:literal $(, after $base:literal)*) => {
        $crate::compute::opencl::Source {
            name: $name,
            text: concat!(
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $base, ".cl")), "#line 1\n",)*
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name, ".cl")),
            ),
        }
    };
}

pub(super) type Defines = Vec<(&'static str, usize)>;

#[derive(Default)]
pub(super) struct Programs(Mutex<HashMap<(&'static str, Defines), Arc<Program>>>);

impl Shared {
    pub(super) fn program(&self, source: Source, defines: &Defines) -> Result<Arc<Program>> {
        let programs = || self.programs.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (source.name, defines.clone());
        if let Some(program) = programs().get(&key) {
            return Ok(program.clone());
        }
        let program = Arc::new(self.load_or_build(source, defines)?);
        programs().insert(key, program.clone());
        Ok(program)
    }

    fn load_or_build(&self, source: Source, defines: &Defines) -> Result<Program> {
        let text = format!("{COMMON}\n#line 1\n{}", source.text);
        let defines: String = defines.iter().map(|(name, value)| format!(" -D{name}={value}")).collect();
        let options = format!("-cl-std=CL1.2 -cl-denorms-are-zero -w{defines}");
        let identity = digest((&self.device.name, &self.device.platform, &self.device.driver, &text, &options));
        let path = storage::cache_file(&format!("kernels/{}-{identity:016x}", source.name));

        let cached = path.as_deref().and_then(read_binary);
        if let Some(Ok(program)) =
            cached.map(|binary| Program::create_and_build_from_binary(&self.context, &[&binary], &options))
        {
            return Ok(program);
        }
        let program = Program::create_and_build_from_source(&self.context, &text, &options)
            .map_err(|log| Error::Build { program: source.name, log })?;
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
