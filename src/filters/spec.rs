//! A filter with its settings, and its text form `name:key=value,key=value`.

use std::fmt;
use std::str::FromStr;

use super::{FILTERS, Filter, Scale, SettingError, Settings, Value, closest, mask};

#[derive(Clone, Debug)]
pub struct Step {
    pub filter: &'static Filter,
    pub settings: Settings,
    /// A step that is switched off is passed over.
    pub enabled: bool,
}

impl Step {
    pub fn new(filter: &'static Filter) -> Self {
        Self { filter, settings: Settings::new(&filter.about), enabled: true }
    }

    pub fn is_crop(&self) -> bool {
        self.settings.is_crop()
    }

    /// How far beyond a pixel the filter or its mask looks.
    pub fn overlap(&self, scale: Scale) -> usize {
        (self.filter.overlap)(&self.settings, scale).max(mask::overlap(&self.settings, scale))
    }

    pub fn named(name: &str) -> Result<Self, SettingError> {
        let found = FILTERS.iter().find(|filter| filter.about.name.eq_ignore_ascii_case(name.trim()));
        found.map(|filter| Self::new(filter)).ok_or_else(|| SettingError::UnknownFilter {
            name: name.into(),
            hint: closest(name, FILTERS.iter().map(|filter| filter.about.name)),
        })
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, self.enabled) == (&other.settings, other.enabled)
    }
}

/// Its spec, without the values that are the defaults.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.filter.about.name)?;
        let changed = self.settings.in_use().filter(|(param, value)| **value != param.default_value());
        for (index, (param, value)) in changed.enumerate() {
            write!(f, "{}{}=", if index == 0 { ':' } else { ',' }, param.name)?;
            match value {
                Value::File(_) => write!(f, "\"{}\"", value.to_string().replace('"', "\"\""))?,
                _ => write!(f, "{value}")?,
            }
        }
        Ok(())
    }
}

impl FromStr for Step {
    type Err = SettingError;

    fn from_str(spec: &str) -> Result<Self, SettingError> {
        let (name, mut rest) = spec.split_once(':').unwrap_or((spec, ""));
        let mut step = Self::named(name)?;
        let invalid = |problem: String| SettingError::Invalid { owner: step.filter.about.name, problem };
        let mut given = Vec::new();
        while !rest.trim().is_empty() {
            let Some((key, after)) = rest.split_once('=').filter(|(key, _)| !key.contains(',')) else {
                let part = rest.split(',').next().unwrap_or_default();
                return Err(invalid(format!(
                    "\"{part}\" is not key=value; write decimals with a point, and quote a value that has a comma"
                )));
            };
            let (value, after) = split_value(after)
                .ok_or_else(|| invalid(format!("the quotes around the value of {key} do not match")))?;
            let param = step.settings.parse(key, &value)?;
            if given.contains(&param.name) {
                return Err(invalid(format!("{} is given twice", param.name)));
            }
            given.push(param.name);
            rest = after;
        }
        step.settings.check_typed()?;
        Ok(step)
    }
}

/// The value at the start of `text`, and what follows its comma. In quotes, a doubled quote is one.
fn split_value(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        let (value, rest) = text.split_once(',').unwrap_or((text, ""));
        return Some((value.trim_end().into(), rest));
    };
    let (mut parts, mut rest) = (Vec::new(), text);
    while let Some(inside) = rest.strip_prefix(quote) {
        let (part, after) = inside.split_once(quote)?;
        parts.push(part);
        rest = after;
    }
    let rest = rest.trim_start();
    Some((parts.join(&quote.to_string()), if rest.is_empty() { rest } else { rest.strip_prefix(',')? }))
}
