//! Seeded mutations of good input, for each parser of our own. `FUZZ_ROUNDS` makes a run longer.

use lightbench::filters::{FILTERS, Step};
use lightbench::media::{self, Destination};
use lightbench::pixels::Size;
use lightbench::recipe::{Edits, Recipe, Snapshot};
use lightbench::render::Request;
use lightbench::tuning::Span;

use crate::scenes::{Dice, photo};
use crate::support::{Folder, engines, still};

const SPECS: [&str; 5] = [
    "guided:radius=12,eps=1e-3,min=0,max=28/255,mask=radial,mask_line=.1;.2;.3;.4",
    "curve:points=0;0;0.3;0.2;1;1,mask=brush,mask_strokes=.5;.5;.2;1;.6;.5;.2;0,mask_feather=3",
    "crop:angle=3,aspect=3:2,box=0.1;0.1;0.9;0.9,turn=90",
    "dehaze:strength=auto,airlight=.7;.8;.9,radius=4,refine=bilateral",
    "bilateral:patch=5,edges='luma',spatial_sigma=\"2\"",
];
const TOKENS: [&[u8]; 22] = [
    b"nan",
    b"inf",
    b"-",
    b"1e38",
    b"1e-45",
    b"/0",
    b"0",
    b"..",
    b"=",
    b",",
    b";",
    b":",
    b"'",
    b"\"",
    b"[[",
    b"]",
    b"\n",
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\xc3\xa9",
    b"\xef\xbb\xbf",
    b"99999999999999999999",
];

fn rounds() -> usize {
    std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap())
}

fn mutated(good: &[u8], dice: &mut Dice) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..=dice.below(2) {
        let (start, from) = (dice.below(bytes.len() + 1), dice.below(good.len()));
        let replaced = start..(start + dice.below(4)).min(bytes.len());
        match dice.below(5) {
            0 => drop(bytes.splice(replaced, good[from..].iter().copied().take(dice.below(20)))),
            1 => drop(bytes.splice(replaced, [dice.below(256) as u8])),
            2 => drop(bytes.splice(replaced, [b'0' + dice.below(10) as u8])),
            _ => drop(bytes.splice(replaced, dice.pick(&TOKENS).iter().copied())),
        }
    }
    bytes
}

#[test]
fn a_spec_is_refused_or_runs_and_prints_as_itself() {
    let (mut dice, [mut engine, _], mut accepted) = (Dice(1), engines(), 0);
    let plain = still(&photo(Size::new(24, 16), 3), "");
    for _ in 0..10 * rounds() {
        let spec = String::from_utf8_lossy(&mutated(dice.pick(&SPECS).as_bytes(), &mut dice)).into_owned();
        let Ok(step) = spec.parse::<Step>() else { continue };
        assert_eq!(step.to_string().parse::<Step>().unwrap(), step, "{spec}");
        let request = Request { recipe: Recipe { steps: vec![step], ..Recipe::default() }, ..plain.clone() };
        engine.part(&request, request.size().whole()).expect(&spec);
        let vary = String::from_utf8_lossy(&mutated(b"1.radius=2..30", &mut dice)).into_owned();
        assert!(Span::parse(&vary, &request.recipe, false).iter().all(|span| !span.numbers(5).is_empty()));
        accepted += 1;
    }
    assert!(accepted > rounds() / 10);
}

#[test]
fn a_recipe_is_refused_or_saves_as_itself() {
    let (mut dice, folder, mut accepted) = (Dice(2), Folder::new(), 0);
    let mut recipe =
        Recipe { steps: SPECS.map(|spec| spec.parse().unwrap()).into(), ..Recipe::default() }.at_theta(0.25);
    recipe.clip.parse("slow", "4").unwrap();
    let all = Recipe { steps: FILTERS.iter().map(|filter| Step::new(filter)).take(3).collect(), ..Recipe::default() };
    let destination = Destination { path: folder.path("saved.toml"), overwrite: true };
    Edits { recipe, snapshots: vec![Snapshot { name: "One".into(), recipe: all }] }.write(&destination).unwrap();
    let good = folder.read("saved.toml");
    for _ in 0..rounds() {
        folder.write("typed.toml", mutated(&good, &mut dice));
        let Ok(edits) = Edits::read(&folder.path("typed.toml")) else { continue };
        edits.write(&destination).unwrap();
        assert_eq!(Edits::read(&destination.path).unwrap(), edits);
        accepted += 1;
    }
    assert!(accepted > rounds() / 100);
}

#[test]
fn a_flow_file_is_refused_or_finite() {
    let (mut dice, folder, mut good, mut accepted) = (Dice(3), Folder::new(), Vec::new(), 0);
    media::write_flo(&[1.5; 12], Size::new(3, 2), &mut good).unwrap();
    for _ in 0..rounds() {
        folder.write("a.flo", mutated(&good, &mut dice));
        let Ok(flow) = media::read_flo(&folder.path("a.flo")) else { continue };
        assert!(flow.floats().iter().all(|value| value.is_finite()));
        accepted += 1;
    }
    assert!(accepted > rounds() / 100);
}
