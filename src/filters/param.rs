//! The declaration of a parameter, from which sliders, parsing, checks and docs all come.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use serde::Serialize;

use super::Shape;

/// What a [`Kind::Automatic`] holds until it is given a number.
pub const AUTO: Value = Value::Choice("auto");

#[derive(Debug, Serialize)]
pub struct Param {
    pub name: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    /// What it does to the picture.
    pub help: &'static str,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Kind {
    Number(Range),
    /// Found from the picture, unless it is given. The range's default is where its slider starts.
    Automatic(Range),
    Numbers {
        shape: Shape,
    },
    /// Any number, or none. `usual` is where it starts when it is switched on.
    Bound {
        usual: f64,
    },
    /// The first is the default.
    Choice {
        options: &'static [&'static str],
    },
    File {
        holds: FileKind,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Picture,
    Flow,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub default: f64,
    /// Values are `min` plus a multiple of this, if it is not zero.
    pub step: f64,
    pub logarithmic: bool,
}

impl Range {
    pub const fn linear(min: f64, max: f64, default: f64) -> Self {
        Self { min, max, default, step: 0.0, logarithmic: false }
    }

    pub const fn logarithmic(min: f64, max: f64, default: f64) -> Self {
        Self { logarithmic: true, ..Self::linear(min, max, default) }
    }

    pub const fn in_steps_of(self, step: f64) -> Self {
        Self { step, ..self }
    }

    /// Where `value` lies on a slider, from 0 to 1.
    pub fn position(self, value: f64) -> f64 {
        let along = |value: f64| if self.logarithmic { value.ln() } else { value };
        ((along(value) - along(self.min)) / (along(self.max) - along(self.min))).clamp(0.0, 1.0)
    }

    /// The valid value at a slider's `position`, with no more digits than a slider can mean.
    pub fn at(self, position: f64) -> f64 {
        let span = self.max - self.min;
        let value =
            if self.logarithmic { self.min * (self.max / self.min).powf(position) } else { self.min + span * position };
        let digits = 10f64.powi(2 - if self.logarithmic { value } else { span / 2.0 }.log10().floor() as i32);
        self.nearest(if self.step > 0.0 { value } else { (value * digits).round() / digits })
    }

    /// The value that `count` presses of an arrow key lead to.
    pub fn stepped(self, value: f64, count: f64) -> f64 {
        if self.step > 0.0 {
            self.nearest(value + count * self.step)
        } else {
            self.at(self.position(value) + count / 100.0)
        }
    }

    pub fn nearest(self, value: f64) -> f64 {
        let on_step =
            if self.step > 0.0 { self.min + ((value - self.min) / self.step).round() * self.step } else { value };
        on_step.clamp(self.min, self.max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Numbers(Vec<f64>),
    Choice(&'static str),
    File(PathBuf),
    Unset,
}

impl Value {
    pub fn of_numbers(numbers: Vec<f64>) -> Self {
        if numbers.is_empty() { Self::Unset } else { Self::Numbers(numbers) }
    }

    pub fn numbers(&self) -> &[f64] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }

    /// For reading: a number is cut to four significant digits after the point.
    pub fn brief(&self) -> String {
        match self {
            Self::Number(number) if number.fract() != 0.0 => {
                Self::Number(format!("{number:.3e}").parse().unwrap_or(*number)).to_string()
            }
            other => other.to_string(),
        }
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Number(number) => number.to_bits().hash(state),
            Self::Numbers(numbers) => bytemuck::cast_slice::<_, u64>(numbers).hash(state),
            Self::Choice(option) => option.hash(state),
            Self::File(path) => path.hash(state),
            Self::Unset => {}
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if *number != 0.0 && number.abs() < 1e-3 => write!(f, "{number:e}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Numbers(numbers) => f.write_str(&Vec::from_iter(numbers.iter().map(f64::to_string)).join(" ")),
            Self::Choice(option) => f.write_str(option),
            Self::File(path) => write!(f, "{}", path.display()),
            Self::Unset => f.write_str("none"),
        }
    }
}

impl Param {
    pub fn default_value(&self) -> Value {
        match self.kind {
            Kind::Number(range) => Value::Number(range.default),
            Kind::Choice { options } => Value::Choice(options[0]),
            Kind::Automatic(_) => AUTO,
            Kind::Bound { .. } | Kind::File { .. } | Kind::Numbers { .. } => Value::Unset,
        }
    }

    /// The value that `text` spells, if it is one that this parameter takes.
    pub fn parse(&self, text: &str) -> Option<Value> {
        let word = text.trim().to_lowercase().replace("color", "colour").replace("true", "yes").replace("false", "no");
        match self.kind {
            Kind::Automatic(_) if word == "auto" => Some(AUTO),
            Kind::Numbers { .. } if word == "none" || word == "auto" => Some(Value::Unset),
            Kind::Numbers { shape } => shape.parse(&word).map(Value::of_numbers),
            Kind::Number(range) | Kind::Automatic(range) => {
                parse_number(&word).filter(|number| range.nearest(*number) == *number).map(Value::Number)
            }
            Kind::Bound { .. } if word == "none" => Some(Value::Unset),
            Kind::Bound { .. } => parse_number(&word).map(Value::Number),
            Kind::Choice { options } => {
                options.iter().find(|option| **option == word).map(|option| Value::Choice(option))
            }
            Kind::File { .. } => (!text.is_empty()).then(|| Value::File(text.into())),
        }
    }

    /// What it takes, to follow "must be".
    pub fn accepts(&self) -> String {
        match self.kind {
            Kind::Numbers { shape } => shape.accepts().into(),
            Kind::Number(Range { min, max, step, .. }) | Kind::Automatic(Range { min, max, step, .. }) => {
                let what = match step {
                    1.0 => "a whole number",
                    2.0 => "an odd number",
                    _ => "a number",
                };
                let auto = if self.default_value() == AUTO { ", or auto" } else { "" };
                format!("{what} from {} to {}{auto}", Value::Number(min), Value::Number(max))
            }
            Kind::Bound { .. } => "any number, or none".into(),
            Kind::Choice { options } => options.join(" or "),
            Kind::File { holds: FileKind::Picture } => "a picture file".into(),
            Kind::File { holds: FileKind::Flow } => "a .flo file".into(),
        }
    }
}

/// A decimal number, or a fraction such as 28/255.
pub fn parse_number(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let number = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
    (number as f32).is_finite().then_some(number)
}
