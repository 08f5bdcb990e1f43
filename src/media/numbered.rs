//! Files whose names differ only in a number.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Cause, Result};

const NUMBER: &str = "{n}";

/// A name around its number.
struct Pattern<'a> {
    before: &'a str,
    after: &'a str,
    digits: Option<usize>,
}

impl<'a> Pattern<'a> {
    /// The number is at `{n}`, or at `%d` or `%04d` as ffmpeg writes it.
    fn stated(text: &'a str) -> Option<Self> {
        let braced = text.split_once(NUMBER).map(|(before, after)| Self { before, after, digits: None });
        braced.or_else(|| {
            let (before, rest) = text.rsplit_once('%')?;
            let (digits, after) = rest
                .split_once('d')
                .filter(|(digits, _)| digits.is_empty() || digits.starts_with('0') && digits.len() == 2)?;
            Some(Self { before, after, digits: Some(if digits.is_empty() { 1 } else { digits.parse().ok()? }) })
        })
    }

    /// The number is the last one before the extension.
    fn found(name: &'a str) -> Option<Self> {
        let end = name.rsplit_once('.')?.0.rfind(|letter: char| letter.is_ascii_digit())? + 1;
        Some(Self {
            before: name[..end].trim_end_matches(|letter: char| letter.is_ascii_digit()),
            after: &name[end..],
            digits: None,
        })
    }

    fn number_in(&self, name: &str) -> Option<u128> {
        let digits = name.strip_prefix(self.before)?.strip_suffix(self.after)?;
        digits.parse().ok().filter(|_| digits.bytes().all(|digit| digit.is_ascii_digit()))
    }
}

fn name_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// Whether its name has a place for a number, and is no file's own.
pub fn is_pattern(path: &Path) -> bool {
    name_of(path).and_then(Pattern::stated).is_some() && !path.exists()
}

/// The number goes in its place, or else before the extension. It has at least three digits, and as many as `last`.
pub fn numbered(path: &Path, number: usize, last: usize) -> PathBuf {
    let usual = last.to_string().len().max(3);
    if let Some(template) = path.to_str().filter(|template| template.contains(NUMBER)) {
        return template.replace(NUMBER, &format!("{number:0usual$}")).into();
    }
    path.with_file_name(match name_of(path).and_then(Pattern::stated) {
        Some(Pattern { before, after, digits }) => {
            format!("{before}{number:0digits$}{after}", digits = digits.unwrap_or(usual)).into()
        }
        None => {
            let (stem, extension) = (path.file_stem().unwrap_or_default(), path.extension().unwrap_or_default());
            OsString::from_iter([stem, format!("-{number:0usual$}.").as_ref(), extension])
        }
    })
}

/// The name that a pattern, or any one of the files, stands for, and all those files in the order of their numbers.
pub fn sequence(path: &Path) -> Result<(PathBuf, Vec<PathBuf>)> {
    let pattern = name_of(path).and_then(if is_pattern(path) { Pattern::stated } else { Pattern::found });
    let pattern = pattern.ok_or_else(|| Cause::NoSequence.at(path))?;
    let folder = super::destination::folder_of(path);
    let names = std::fs::read_dir(folder)
        .map_err(|error| Cause::from(error).at(folder))?
        .flatten()
        .map(|entry| entry.file_name());
    let mut files =
        Vec::from_iter(names.filter_map(|name| Some((pattern.number_in(name.to_str()?)?, path.with_file_name(name)))));
    files.sort();
    match files.len() {
        0 | 1 => Err(Cause::NoSequence.at(path)),
        _ => Ok((
            path.with_file_name([pattern.before, NUMBER, pattern.after].concat()),
            files.into_iter().map(|(_, file)| file).collect(),
        )),
    }
}

/// If all are of one pattern, puts 9 before 10, which a shell or a folder's listing does not.
pub fn sort_by_number(files: &mut [PathBuf]) {
    let Some(first) = files.first().and_then(|first| name_of(first)).map(str::to_owned) else { return };
    let number = |file: &PathBuf| Pattern::found(&first)?.number_in(name_of(file)?);
    if files.is_sorted() && files.iter().all(|file| number(file).is_some()) {
        files.sort_by_key(number);
    }
}
