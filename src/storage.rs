//! Where the program keeps its own small files. Losing any that it writes by itself costs only time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub fn cache_file(name: &str) -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("lightbench").join(name))
}

pub fn settings_file(name: &str) -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("lightbench").join(name))
}

pub fn load_settings<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_slice(&std::fs::read(settings_file(name)?).ok()?).ok()
}

pub fn save_settings(name: &str, settings: &impl serde::Serialize) {
    if let (Some(path), Ok(json)) = (settings_file(name), serde_json::to_vec_pretty(settings)) {
        remember(&path, &json);
    }
}

/// Replaces a file in one step, if its folder can be written. The program works without.
pub fn remember(path: &Path, contents: &[u8]) {
    let write = || -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(contents)?;
        file.persist(path)?;
        Ok(())
    };
    write().ok();
}

/// A key for cached things, the same in every run of one build.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
