//! A value for each of a declaration's parameters.

use std::hash::{Hash, Hasher};
use std::path::Path;

use super::{Declaration, FileKind, Kind, Param, Value};

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("there is no filter \"{name}\"; {hint}")]
    UnknownFilter { name: String, hint: String },
    #[error("{owner} has no parameter \"{name}\"; {hint}")]
    UnknownParam { owner: &'static str, name: String, hint: String },
    #[error("{owner}: {} must be {}, not \"{text}\"", param.name, param.accepts())]
    BadValue { owner: &'static str, param: &'static Param, text: String },
    #[error("{owner}: {problem}")]
    Invalid { owner: &'static str, problem: String },
}

/// Advice for a mistyped name: the one that was probably meant, or else all of them.
pub fn closest<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    match names.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.75) {
        Some(name) => format!("did you mean \"{name}\"?"),
        None => format!("choose from {}", names.collect::<Vec<_>>().join(", ")),
    }
}

/// Reading a parameter that was not declared, or as another kind, is a bug and panics.
#[derive(Clone, Debug)]
pub struct Settings {
    pub about: &'static Declaration,
    values: Vec<Value>,
}

impl Settings {
    pub fn new(about: &'static Declaration) -> Self {
        Self { about, values: about.params.iter().map(|param| param.default_value()).collect() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Param, &Value)> {
        self.about.params.iter().copied().zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&'static Param, &mut Value)> {
        self.about.params.iter().copied().zip(&mut self.values)
    }

    pub fn get(&self, param: &Param) -> &Value {
        &self.values[self.index_of(param)]
    }

    pub fn set(&mut self, param: &Param, value: Value) {
        let index = self.index_of(param);
        self.values[index] = value;
    }

    /// Sets a parameter by its name, from text as a user types it.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<&'static Param, SettingError> {
        let (owner, params) = (self.about.name, self.about.params);
        let spelled = name.trim().to_lowercase().replace('-', "_");
        let param = *params.iter().find(|param| param.name == spelled).ok_or_else(|| SettingError::UnknownParam {
            owner,
            name: name.into(),
            hint: closest(name, params.iter().map(|param| param.name)),
        })?;
        self.set(param, param.parse(text).ok_or_else(|| SettingError::BadValue { owner, param, text: text.into() })?);
        Ok(param)
    }

    /// Checks what no parameter can check alone: bounds are declared in rising order.
    pub fn check(&self) -> Result<(), SettingError> {
        let is_bound = |param: &&&Param| matches!(param.kind, Kind::Bound { .. });
        let bounds: Vec<_> = self
            .about
            .params
            .iter()
            .filter(is_bound)
            .filter_map(|param| Some((param.name, self.bound(param)?)))
            .collect();
        match bounds.array_windows().find(|[low, high]| low.1 > high.1) {
            Some([(low, above), (high, below)]) => Err(SettingError::Invalid {
                owner: self.about.name,
                problem: format!("{low} ({above}) must not be above {high} ({below})"),
            }),
            None => Ok(()),
        }
    }

    pub fn number(&self, param: &Param) -> f32 {
        self.bound(param).unwrap_or_else(|| panic!("{} is not a number", param.name))
    }

    pub fn count(&self, param: &Param) -> usize {
        self.number(param) as usize
    }

    pub fn bound(&self, param: &Param) -> Option<f32> {
        if let Value::Number(number) = self.get(param) { Some(*number as f32) } else { None }
    }

    pub fn choice(&self, param: &Param) -> &'static str {
        if let Value::Choice(option) = self.get(param) { option } else { panic!("{} is not a choice", param.name) }
    }

    pub fn files(&self) -> impl Iterator<Item = (&'static Param, FileKind, &Path)> {
        self.iter().filter_map(|(param, value)| match (&param.kind, value) {
            (Kind::File { holds }, Value::File(path)) => Some((param, *holds, path.as_path())),
            _ => None,
        })
    }

    fn index_of(&self, param: &Param) -> usize {
        let index = self.about.params.iter().position(|declared| declared.name == param.name);
        index.unwrap_or_else(|| panic!("{} does not declare {}", self.about.name, param.name))
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        (self.about.name, &self.values) == (other.about.name, &other.values)
    }
}

impl Hash for Settings {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.about.name, &self.values).hash(state);
    }
}
