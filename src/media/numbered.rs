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
        let number = digits.parse().ok().filter(|_| digits.bytes().all(|digit| digit.is_ascii_digit()))?;
        self.digits.is_none_or(|width| width == 1 || digits == format!("{number:0width$}")).then_some(number)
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
    if let Some([(_, file), (_, other)]) = files.array_windows().find(|[(number, _), (next, _)]| number == next) {
        return Err(Cause::SameNumber(other.clone()).at(file));
    }
    match files.len() {
        0 | 1 => Err(Cause::NoSequence.at(path)),
        _ => Ok((
            path.with_file_name([pattern.before, NUMBER, pattern.after].concat()),
            files.into_iter().map(|(_, file)| file).collect(),
        )),
    }
}

/// Each file's number, if all are of one pattern.
fn numbers_of(files: &[PathBuf]) -> Option<Vec<u128>> {
    let pattern = Pattern::found(name_of(files.first()?)?)?;
    files.iter().map(|file| pattern.number_in(name_of(file)?)).collect()
}

/// Puts 9 before 10, which a shell or a folder's listing does not.
pub fn sort_by_number(files: &mut Vec<PathBuf>) {
    if let Some(numbers) = numbers_of(files).filter(|_| files.is_sorted()) {
        let mut numbered = Vec::from_iter(numbers.into_iter().zip(files.drain(..)));
        numbered.sort();
        files.extend(numbered.into_iter().map(|(_, file)| file));
    }
}

/// Where numbers that otherwise rise evenly leave one out.
pub fn first_missing(files: &[PathBuf]) -> Option<u128> {
    let numbers = numbers_of(files).filter(|numbers| numbers.is_sorted())?;
    let step = numbers.array_windows().map(|[number, next]| next - number).min()?;
    numbers.array_windows().find(|[number, next]| next - number > step).map(|[number, _]| number + step)
}
