//! A value for each of a declaration's parameters.

use std::hash::{Hash, Hasher};
use std::path::Path;

use super::{Declaration, FileKind, Kind, Param, Value, crop, mask};
use crate::pixels::LUMA_WEIGHTS;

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
        Self { about, values: about.all_params().map(Param::default_value).collect() }
    }

    pub fn is_default(&self) -> bool {
        *self == Self::new(self.about)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Param, &Value)> {
        self.about.all_params().zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&'static Param, &mut Value)> {
        self.about.all_params().zip(&mut self.values)
    }

    pub fn get(&self, param: &Param) -> &Value {
        &self.values[self.index_of(param)]
    }

    pub fn get_mut(&mut self, param: &Param) -> &mut Value {
        let index = self.index_of(param);
        &mut self.values[index]
    }

    pub fn set(&mut self, param: &Param, value: Value) {
        *self.get_mut(param) = value;
    }

    /// Sets a parameter by its name, from text as a user types it.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<&'static Param, SettingError> {
        let (owner, params) = (self.about.name, self.about.all_params());
        let spelled = name.trim().to_lowercase().replace('-', "_");
        let param = params.clone().find(|param| param.name == spelled).ok_or_else(|| SettingError::UnknownParam {
            owner,
            name: name.into(),
            hint: closest(name, params.map(|param| param.name)),
        })?;
        self.set(param, param.parse(text).ok_or_else(|| SettingError::BadValue { owner, param, text: text.into() })?);
        Ok(param)
    }

    /// Those that have a bearing: without the ones for other kinds of mask.
    pub fn in_use(&self) -> impl Iterator<Item = (&'static Param, &Value)> {
        self.iter().filter(|(param, _)| mask::is_used(self, param))
    }

    /// For settings that were typed, in which nothing may be passed over in silence.
    pub fn check_typed(&self) -> Result<(), SettingError> {
        match self.iter().find(|(param, value)| !mask::is_used(self, param) && **value != param.default_value()) {
            Some((param, _)) => Err(SettingError::Invalid {
                owner: self.about.name,
                problem: format!("{} does nothing with mask={}; set mask too", param.name, self.choice(&mask::MASK)),
            }),
            None => self.check(),
        }
    }

    /// Checks what no parameter can check alone. Bounds are declared in rising order.
    pub fn check(&self) -> Result<(), SettingError> {
        if mask::lacks_image(self) {
            return Err(SettingError::Invalid {
                owner: self.about.name,
                problem: "choose the mask's image (mask_image)".into(),
            });
        }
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

    pub fn is_crop(&self) -> bool {
        self.about.name == crop::FILTER.about.name
    }

    pub fn numbers(&self, param: &Param) -> &[f64] {
        self.get(param).numbers()
    }

    /// A value for each of so many channels.
    pub fn colour(&self, param: &Param, channels: usize) -> Option<Vec<f32>> {
        let colour: Vec<f32> = self.numbers(param).iter().map(|value| *value as f32).collect();
        match colour.len() {
            0 => None,
            1 => Some(colour.repeat(channels)),
            _ if channels == 1 => {
                Some(vec![colour.iter().zip(LUMA_WEIGHTS).map(|(value, weight)| value * weight).sum()])
            }
            _ => Some(colour),
        }
    }

    pub fn choice(&self, param: &Param) -> &'static str {
        if let Value::Choice(option) = self.get(param) { option } else { panic!("{} is not a choice", param.name) }
    }

    pub fn files(&self) -> impl Iterator<Item = (&'static Param, FileKind, &Path)> {
        self.in_use().filter_map(|(param, value)| match (&param.kind, value) {
            (Kind::File { holds }, Value::File(path)) => Some((param, *holds, path.as_path())),
            _ => None,
        })
    }

    fn index_of(&self, param: &Param) -> usize {
        let index = self.about.all_params().position(|declared| declared.name == param.name);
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
