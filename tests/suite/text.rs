//! What users type: filter specs and recipes.

use lightbench::filters::{FILTERS, Kind, Shape, Step, Value, mask};
use lightbench::media::Destination;
use lightbench::recipe::{History, Recipe};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Folder;

fn step(spec: &str) -> Step {
    spec.parse().unwrap()
}

fn any_step() -> impl Strategy<Value = Step> {
    (0..FILTERS.len(), prop::collection::vec(0.0..=1.0, 16), any::<bool>()).prop_map(|(index, positions, enabled)| {
        let mut step = Step { enabled, ..Step::new(FILTERS[index]) };
        for ((param, value), position) in step.settings.iter_mut().zip(positions) {
            match param.kind {
                Kind::Number(range) | Kind::Automatic(range) => *value = Value::Number(range.at(position)),
                Kind::Choice { options } => *value = Value::Choice(options[(position * 99.0) as usize % options.len()]),
                Kind::Bound { usual } if position > 0.5 => *value = Value::Number(usual + position / 3.0),
                Kind::Numbers { shape: Shape::Colour } => *value = Value::Numbers(vec![position, 0.5, 1e-7]),
                Kind::Numbers { .. } => *value = Value::Numbers(vec![position / 3.0, 0.0, 0.5, 1.0]),
                _ => {}
            }
        }
        if step.filter.about.takes_mask {
            step.settings.parse("mask_image", "/a, 'b'.png").unwrap();
        }
        // What other kinds of mask would use is not kept.
        let chosen = step.settings.clone();
        let unused = step.settings.iter_mut().filter(|(param, _)| !mask::is_used(&chosen, param));
        unused.for_each(|(param, value)| *value = param.default_value());
        step
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 200, ..Config::default() })]

    #[test]
    fn any_spec_parses_or_is_refused(spec in "(guided|bilateral|x)?:?((radius|eps|guide|min|patch|é)?=?[-0-9e./\"' a]{0,6},?){0,4}") {
        if let Err(error) = spec.parse::<Step>() {
            prop_assert!(error.to_string().contains([';', ':']));
        }
    }

    #[test]
    fn any_file_name_survives_quoting(name in "\\PC{1,20}") {
        let parsed = step(&format!("guided:guide='{}' , radius=3", name.replace('\'', "''")));
        prop_assert_eq!(parsed.settings.files().next().unwrap().2.to_str(), Some(name.as_str()));
    }

    #[test]
    fn a_printed_spec_reads_back_the_same(original in any_step()) {
        prop_assert_eq!(step(&original.to_string()).settings, original.settings);
    }

    #[test]
    fn a_saved_recipe_reads_back_the_same(steps in prop::collection::vec(any_step(), 0..4), theta in 0f64..=1.0) {
        let (folder, mut recipe) = (Folder::new(), Recipe { steps, ..Recipe::default() });
        recipe.interpolation.parse("theta", &theta.to_string()).unwrap();
        recipe.write(&Destination { path: folder.path("recipe.toml"), overwrite: false }).unwrap();
        prop_assert_eq!(Recipe::read(&folder.path("recipe.toml")).unwrap(), recipe);
    }
}

#[test]
fn specs_are_read_as_people_type_them() {
    assert_eq!(step(" Bilateral: Range-Sigma = 28/255, edges=color, patch=15.0,"), step("bilateral"));
    assert_eq!(step(r"guided:guide=C:\shots\a=b.png"), step(r#"guided:guide="C:\shots\a=b.png""#));
}

#[test]
fn a_wrong_spec_names_the_cause() {
    for (spec, message) in [
        ("guidde", "did you mean \"guided\""),
        ("xyzzy", "choose from crop, tone"),
        ("crop:box=0.5 0 0.2 1", "left, top, right and bottom"),
        ("curve:points=0 0 1", "pairs of input and output"),
        ("dehaze:airlight=230 230 230", "from 0 to 1"),
        ("guided:raduis=3", "did you mean \"radius\""),
        ("guided:radius=513", "radius must be a whole number from 1 to 512, not \"513\""),
        ("guided:radius=2.5", "whole number"),
        ("guided:eps=nan", "eps must be a number from 1e-6 to 1"),
        ("guided:eps=0,01", "eps must be"),
        ("guided:detail=1,5", "decimals with a point"),
        ("guided:eps=1,eps=1", "twice"),
        ("guided:guide='a", "quotes"),
        ("guided:min=0.6,max=0.5", "min (0.6) must not be above max (0.5)"),
        ("bilateral:patch=4", "an odd number from 3 to 101"),
        ("statistics:show=median", "mean or deviation"),
    ] {
        let error = spec.parse::<Step>().unwrap_err().to_string();
        assert!(error.contains(message), "{spec}: {error}");
    }
}

#[test]
fn a_recipe_saved_on_windows_reads_the_same_and_finds_files_beside_it() {
    let folder = Folder::new();
    folder.write(
        "r.toml",
        "\u{feff}# Mine\r\n[[filter]]\r\nname = 'guided'\r\nradius = \"4\"\r\nguide = 'flash.png'\r\n",
    );
    let recipe = Recipe::read(&folder.path("r.toml")).unwrap();
    assert_eq!(recipe.steps, [step(&format!("guided:radius=4,guide={}", folder.path("flash.png").display()))]);
    recipe.write(&Destination { path: folder.path("again.toml"), overwrite: false }).unwrap();
    assert!(String::from_utf8(folder.read("again.toml")).unwrap().contains("guide = \"flash.png\""));
}

#[test]
fn a_wrong_recipe_names_the_line() {
    let folder = Folder::new();
    for (text, message) in [
        ("[[filter]]\nname = 'guided'\n\nesp = 1", "line 4: guided has no parameter \"esp\""),
        ("[[filter]]\nname = 'guided'\nradius = 0", "line 3: guided: radius must be"),
        ("\n[[filter]]\nradius = 3", "line 2: this filter needs a name"),
        ("[[filters]]\nname = 'guided'", "line 1: unknown field `filters`"),
        ("[interpolation]\ntheta = 0,5", "line 2: "),
        ("version = 99\nnovelty = true", "line 1: this recipe has format 99"),
    ] {
        folder.write("r.toml", text);
        let error = Recipe::read(&folder.path("r.toml")).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn edits_between_two_settlings_are_one_step() {
    let mut history = History::new(0);
    for drag in [1..=3, 4..=6] {
        drag.for_each(|value| history.current = value);
        history.settle();
    }
    let states = [History::undo, History::undo, History::undo, History::redo].map(|act| {
        act(&mut history);
        history.current
    });
    assert_eq!(states, [3, 0, 0, 3]);
    history.current = 9;
    history.settle();
    assert!(!history.can_redo());
}
