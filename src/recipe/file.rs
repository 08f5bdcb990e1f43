//! Recipes as TOML.

use std::collections::BTreeMap;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::{Edits, Recipe, Snapshot};
use crate::filters::{Kind, Param, Settings, Step, Value};
use crate::media::{self, Destination, Inputs};

const VERSION: u32 = 2;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Media(#[from] media::Error),
    #[error("{}, line {line}: {problem}", path.display())]
    Invalid { path: PathBuf, line: usize, problem: String },
}

type Table = BTreeMap<String, Spanned<toml::Value>>;
/// A problem, and the byte of the text that it is at.
type Problem = (usize, String);

#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    interpolation: Table,
    #[serde(default)]
    clip: Table,
    #[serde(default)]
    filter: Vec<Spanned<Table>>,
    #[serde(default)]
    snapshot: Vec<SnapshotTables>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SnapshotTables {
    name: String,
    #[serde(default)]
    interpolation: Table,
    #[serde(default)]
    clip: Table,
    #[serde(default)]
    filter: Vec<Spanned<Table>>,
}

impl Recipe {
    /// Files named in the recipe are relative to its folder.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Ok(Edits::read(path)?.recipe)
    }

    pub fn write(&self, destination: &Destination) -> media::Result<()> {
        Edits { recipe: self.clone(), snapshots: Vec::new() }.write(destination)
    }

    /// The names of its tables start with `prefix`.
    fn tables(&self, prefix: &str, folder: &Path) -> std::io::Result<String> {
        let mut text = String::new();
        for settings in [&self.interpolation, &self.clip].into_iter().filter(|settings| !settings.is_default()) {
            text += &format!("\n[{prefix}{}]\n{}", settings.about.name, lines(settings, folder)?);
        }
        for step in &self.steps {
            // A step that cannot run as it is would make the whole recipe unreadable.
            let disabled = if step.enabled && step.settings.check().is_ok() { "" } else { "enabled = false\n" };
            let (name, settings) = (step.filter.about.name, lines(&step.settings, folder)?);
            text += &format!("\n[[{prefix}filter]]\nname = \"{name}\"\n{disabled}{settings}");
        }
        Ok(text)
    }
}

impl Edits {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = media::read_bytes(path)?;
        let text = str::from_utf8(&bytes)
            .map_err(|error| (error.valid_up_to(), "this is not UTF-8 text; save it as UTF-8".into()));
        text.and_then(|text| parse(text, path.parent().unwrap_or(Path::new("")))).map_err(|(at, problem)| {
            let line = 1 + bytes[..at].iter().filter(|byte| **byte == b'\n').count();
            FileError::Invalid { path: path.to_owned(), line, problem }
        })
    }

    /// In the lowest format that holds them, so that as many versions as possible can read the file.
    pub fn write(&self, destination: &Destination) -> media::Result<()> {
        destination.check(&Inputs::new(self.recipe.files()))?;
        destination.write(|output| {
            let path = std::path::absolute(&destination.path)?;
            let folder = path.parent().unwrap_or(&path);
            let version = if self.snapshots.is_empty() && self.recipe.clip.is_default() { 1 } else { VERSION };
            write!(output, "version = {version}\n{}", self.recipe.tables("", folder)?)?;
            for Snapshot { name, recipe } in &self.snapshots {
                let name = toml::Value::from(name.as_str());
                write!(output, "\n[[snapshot]]\nname = {name}\n{}", recipe.tables("snapshot.", folder)?)?;
            }
            Ok(())
        })
    }
}

fn parse(text: &str, folder: &Path) -> Result<Edits, Problem> {
    let located = |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().to_owned());
    // The version is read alone first, as a later one may hold keys that this one does not know.
    let header: Header = toml::from_str(text).map_err(located)?;
    if let Some(version) = header.version.filter(|version| *version.get_ref() > VERSION) {
        return Err((
            version.span().start,
            format!("this recipe has format {version}; open it with a later Lightbench"),
        ));
    }
    let document: Document = toml::from_str(text).map_err(located)?;
    let snapshots = document.snapshot.into_iter().map(|SnapshotTables { name, interpolation, clip, filter }| {
        Ok(Snapshot { name, recipe: recipe([&interpolation, &clip], filter, folder)? })
    });
    let recipe = recipe([&document.interpolation, &document.clip], document.filter, folder)?;
    Ok(Edits { recipe, snapshots: snapshots.collect::<Result<_, Problem>>()? })
}

fn recipe([interpolation, clip]: [&Table; 2], filters: Vec<Spanned<Table>>, folder: &Path) -> Result<Recipe, Problem> {
    let mut recipe = Recipe::default();
    fill(&mut recipe.interpolation, interpolation, folder)?;
    fill(&mut recipe.clip, clip, folder)?;
    for table in filters {
        let (start, mut table) = (table.span().start, table.into_inner());
        let name = table.remove("name").ok_or((start, "this filter needs a name, as in name = \"guided\"".into()))?;
        let mut step = Step::named(&spelling(&name)).map_err(|error| (name.span().start, error.to_string()))?;
        if let Some(enabled) = table.remove("enabled") {
            step.enabled =
                enabled.get_ref().as_bool().ok_or((enabled.span().start, "enabled must be true or false".into()))?;
        }
        fill(&mut step.settings, &table, folder)?;
        if step.enabled {
            step.settings.check_typed().map_err(|error| (start, error.to_string()))?;
        }
        recipe.steps.push(step);
    }
    Ok(recipe)
}

fn spelling(value: &Spanned<toml::Value>) -> String {
    value.get_ref().as_str().map_or_else(|| value.get_ref().to_string(), str::to_owned)
}

fn fill(settings: &mut Settings, table: &Table, folder: &Path) -> Result<(), Problem> {
    for (key, value) in table {
        let param = settings.parse(key, &spelling(value)).map_err(|error| (value.span().start, error.to_string()))?;
        if let Value::File(path) = settings.get(param) {
            settings.set(param, Value::File(folder.join(path)));
        }
    }
    Ok(())
}

/// With a line for each row, if it has rows.
fn array(param: &Param, numbers: &[f64]) -> String {
    let row = |numbers: &[f64]| toml::Value::from(numbers.to_vec()).to_string();
    match if let Kind::Numbers { shape } = param.kind { shape.row_length() } else { None } {
        Some(length) => {
            format!("[\n{}]", numbers.chunks(length).map(|part| format!("  {},\n", row(part))).collect::<String>())
        }
        None => row(numbers),
    }
}

/// Defaults are written too, so that a recipe keeps its meaning if they change.
fn lines(settings: &Settings, folder: &Path) -> std::io::Result<String> {
    let mut text = String::new();
    for (param, value) in settings.in_use() {
        let value = match value {
            Value::Unset => continue,
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => toml::Value::from(*number as i64),
            Value::Number(number) => (*number).into(),
            Value::Numbers(numbers) => {
                text += &format!("{} = {}\n", param.name, array(param, numbers));
                continue;
            }
            Value::Choice(option) => (*option).into(),
            Value::File(path) => {
                let path = std::path::absolute(path)?;
                let name = path.strip_prefix(folder).unwrap_or(&path).to_str();
                name.ok_or_else(|| std::io::Error::other(format!("{} has a name that is not text", path.display())))?
                    .into()
            }
        };
        text += &format!("{} = {value}\n", param.name);
    }
    Ok(text)
}
