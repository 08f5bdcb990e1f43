//! A parameter of one step as something to turn, whatever its kind: every setting of it is a number.

use crate::filters::{Kind, Param, Range, Settings, Value, closest, mask};
use crate::recipe::{Owner, Recipe};

#[derive(Clone, Copy, Debug)]
pub struct Knob {
    pub owner: Owner,
    pub param: &'static Param,
}

impl PartialEq for Knob {
    fn eq(&self, other: &Self) -> bool {
        (self.owner, self.param.name, self.param.help) == (other.owner, other.param.name, other.param.help)
    }
}

impl Knob {
    /// Those of a pair's interpolation and of the enabled steps.
    pub fn all(recipe: &Recipe, is_pair: bool) -> Vec<Self> {
        let steps = (0..recipe.steps.len()).filter(|index| recipe.steps[*index].enabled).map(Owner::Step);
        let owners = is_pair.then_some(Owner::Interpolation).into_iter().chain(steps);
        let params = |owner| recipe.settings(owner).into_iter().flat_map(|settings| settings.in_use());
        let knobs = owners.flat_map(|owner| params(owner).map(move |(param, _)| Self { owner, param }));
        let turns = |knob: &Self| !matches!(knob.param.kind, Kind::File { .. } | Kind::Numbers { .. });
        knobs.filter(|knob| turns(knob) && knob.param.name != mask::MASK.name).collect()
    }

    /// Those that a search turns unless it is told otherwise: the filters' own sliders, and theta.
    pub fn usual(recipe: &Recipe, is_pair: bool) -> Vec<Self> {
        let is_usual = |knob: &Self| {
            let is_among = |params: &[&Param]| params.iter().any(|param| param.name == knob.param.name);
            let is_own = match knob.owner {
                Owner::Interpolation => true,
                Owner::Step(index) => {
                    let (step, filter) = (&recipe.steps[index], recipe.steps[index].filter);
                    !step.is_crop()
                        && filter.select_points.is_none()
                        && !is_among(filter.redundant)
                        && !is_among(mask::PARAMS)
                }
            };
            is_own && matches!(knob.param.kind, Kind::Number(_) | Kind::Automatic(_))
        };
        Self::all(recipe, is_pair).into_iter().filter(is_usual).collect()
    }

    pub fn named(typed: &str, recipe: &Recipe, is_pair: bool) -> Result<Self, String> {
        let (all, spelled) = (Self::all(recipe, is_pair), typed.trim().to_lowercase().replace('-', "_"));
        let names = |knobs: &[Self]| Vec::from_iter(knobs.iter().map(|knob| knob.name(recipe, is_pair)));
        match Vec::from_iter(all.iter().copied().filter(|knob| knob.spellings(recipe).contains(&spelled)))[..] {
            [knob] => Ok(knob),
            [] if all.is_empty() => Err("there is nothing to vary; add a --filter".into()),
            [] if typed.contains(',') => Err("give each parameter a --vary of its own".into()),
            [] => Err(format!(
                "there is no parameter \"{typed}\" to vary; {}",
                closest(typed, names(&all).iter().map(String::as_str))
            )),
            ref several => Err(format!("several filters have \"{typed}\"; write {}", names(several).join(" or "))),
        }
    }

    /// `radius`, `guided.radius` or, for the second filter, `2.radius`.
    fn spellings(self, recipe: &Recipe) -> [String; 3] {
        let (name, filter) = (self.param.name, recipe.settings(self.owner).map_or("", |settings| settings.about.name));
        let number = if let Owner::Step(index) = self.owner { index + 1 } else { 0 };
        [name.into(), format!("{filter}.{name}"), format!("{number}.{name}")]
    }

    /// The shortest spelling that no other knob has.
    pub fn name(self, recipe: &Recipe, is_pair: bool) -> String {
        let others = Self::all(recipe, is_pair).into_iter().filter(|other| *other != self);
        let taken = Vec::from_iter(others.flat_map(|other| other.spellings(recipe)));
        self.spellings(recipe).into_iter().find(|name| !taken.contains(name)).unwrap_or_default()
    }

    /// As on its slider, after its filter's title if another slider reads the same.
    pub fn label(self, recipe: &Recipe, is_pair: bool) -> String {
        match Self::all(recipe, is_pair).iter().any(|other| *other != self && other.param.label == self.param.label) {
            true => format!("{} {}", recipe.title_of(self.owner), self.param.label.to_lowercase()),
            false => self.param.label.into(),
        }
    }

    /// A reference is cropped like the picture, so a score says nothing about such a knob.
    pub fn is_of_crop(self, recipe: &Recipe) -> bool {
        recipe.settings(self.owner).is_some_and(Settings::is_crop)
    }

    pub fn is_choice(self) -> bool {
        matches!(self.param.kind, Kind::Choice { .. })
    }

    /// A choice counts its options from 0.
    pub fn range(self) -> Range {
        match self.param.kind {
            Kind::Number(range) | Kind::Automatic(range) => range,
            Kind::Choice { options } => Range::linear(0.0, (options.len() - 1) as f64, 0.0).in_steps_of(1.0),
            Kind::Bound { usual } => Range::linear(0.0, 1.0, usual),
            Kind::File { .. } | Kind::Numbers { .. } => unreachable!("it is no knob"),
        }
    }

    pub fn value(self, number: f64) -> Value {
        if let Kind::Choice { options } = self.param.kind {
            Value::Choice(options[number as usize])
        } else {
            Value::Number(number)
        }
    }

    /// There is none for a value that is automatic or not set.
    fn number(self, value: &Value) -> Option<f64> {
        match (&self.param.kind, value) {
            (_, Value::Number(number)) => Some(*number),
            (Kind::Choice { options }, Value::Choice(chosen)) => {
                options.iter().position(|option| option == chosen).map(|index| index as f64)
            }
            _ => None,
        }
    }

    pub fn get(self, recipe: &Recipe) -> Option<f64> {
        self.number(recipe.settings(self.owner)?.get(self.param))
    }

    pub fn set(self, recipe: &mut Recipe, number: f64) {
        recipe.settings_mut(self.owner).into_iter().for_each(|settings| settings.set(self.param, self.value(number)));
    }
}

/// The part of a knob's range that is tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub knob: Knob,
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub fn whole(knob: Knob) -> Self {
        Self { knob, from: knob.range().min, to: knob.range().max }
    }

    /// From `NAME` or `NAME=A..B`.
    pub fn parse(text: &str, recipe: &Recipe, is_pair: bool) -> Result<Self, String> {
        let (name, ends) = text.split_once('=').map_or((text, None), |(name, ends)| (name, Some(ends)));
        let knob = Knob::named(name, recipe, is_pair)?;
        let Some(ends) = ends else { return Ok(Self::whole(knob)) };
        // With a third dot, "0...5" could end at 5 or at a half.
        let (from, to) = ends
            .split_once("..")
            .filter(|_| !ends.contains("..."))
            .ok_or(format!("write {name}=A..B, not \"{text}\""))?;
        let end = |text: &str| {
            let number = knob.param.parse(text).and_then(|value| knob.number(&value));
            number.ok_or_else(|| format!("{name} must be {}, not \"{text}\"", knob.param.accepts()))
        };
        Ok(Self { knob, from: end(from)?, to: end(to)? })
    }

    pub(super) fn range(self) -> Range {
        Range { min: self.from.min(self.to), max: self.from.max(self.to), ..self.knob.range() }
    }

    /// Evenly spaced as on the slider. A short span of whole numbers has fewer than `steps`.
    pub fn numbers(self, steps: usize) -> Vec<f64> {
        let (range, steps) = (self.range(), if self.knob.is_choice() { self.range().max as usize + 2 } else { steps });
        let between =
            (1..steps - 1).filter(|_| range.min < range.max).map(|step| range.at(step as f64 / (steps - 1) as f64));
        let mut numbers = Vec::from_iter([range.min].into_iter().chain(between).chain([range.max]));
        numbers.dedup();
        if self.from > self.to {
            numbers.reverse();
        }
        numbers
    }

    /// From the step before `number` to the one after.
    pub fn narrowed(self, number: f64, steps: usize) -> Self {
        let numbers = self.numbers(steps);
        let index = numbers.iter().position(|other| *other == number).unwrap_or(0);
        Self { from: numbers[index.saturating_sub(1)], to: numbers[(index + 1).min(numbers.len() - 1)], ..self }
    }
}
