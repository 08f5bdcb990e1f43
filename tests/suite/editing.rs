//! Editing in the window: tools on the picture, saved edits, presets and commands.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use lightbench::filters::{FILTERS, Step};
use lightbench::ops::samples::to_picture;
use lightbench::pixels::Size;
use lightbench::recipe::{Asset, Recipe, Source};
use lightbench::render::{Pass, Request};

use crate::controls::Window;
use crate::oracle::Image;
use crate::registry::busy;
use crate::scenes::photo;
use crate::support::{Folder, PROGRAM, engines, finish};

const SIDECAR: &str = "a.png.lightbench.toml";

impl Window {
    fn on_photo(specs: &str) -> Self {
        let mut window = Self::open(&["a.png"], specs);
        window.wait_for("Histogram");
        window
    }

    fn centre_of(&self, name: &str) -> Pos2 {
        self.harness.get_all_by_label(name).next().unwrap().rect().center()
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moves = [0.5, 1.0].map(|share| Event::PointerMoved(from.lerp(to, share)));
        for event in [Event::PointerMoved(from), button(from, true)].into_iter().chain(moves).chain([button(to, false)])
        {
            self.harness.event(event);
            self.harness.step();
        }
        self.harness.run_steps(3);
    }

    fn saved(&self) -> Vec<String> {
        Recipe::read(&self.folder.path(SIDECAR)).unwrap().steps.iter().map(Step::to_string).collect()
    }
}

#[test]
fn preview_export_and_saved_recipe_give_the_same_pixels() {
    for filter in FILTERS {
        let mask = if filter.about.name == "sharpen" { ":mask=radial,mask_feather=4" } else { "" };
        let mut window = Window::on_photo(&format!("crop:angle=3,aspect=1:1 {}{mask}", busy(filter.about.name)));
        window.click("Export…");
        window.type_over("File name", "window.npy");
        window.wait_for("Exported");
        window.click("Switch crop and rotate off");
        window.click("Switch crop and rotate on");
        window.folder.succeed(&format!("apply a.png -o command.npy --device cpu --recipe {SIDECAR}"));
        let exported = window.folder.read("window.npy");
        assert!(exported == window.folder.read("command.npy"), "{}", filter.about.name);

        let source = Source::Still(Asset::open(&window.folder.path("a.png")).unwrap());
        let request = Request { source, recipe: Recipe::read(&window.folder.path(SIDECAR)).unwrap(), stage: None };
        let [mut cpu, _] = engines();
        let preview = cpu.preview(&request, Pass::Whole, Vec::new()).unwrap();
        let shown = Image::of(&to_picture(cpu.backend(), preview.result.frame()).unwrap());
        let values = npyz::NpyFile::new(&exported[..]).unwrap().into_vec::<f32>().unwrap();
        let exported = Image { values: values.into_iter().map(f64::from).collect(), ..shown };
        assert!(shown.largest_error(&exported) < 2e-5, "{}", filter.about.name);
    }
}

#[test]
fn edits_are_saved_at_once_and_return() {
    let mut window = Window::on_photo("tone");
    let source = window.folder.read("a.png");
    assert_eq!(window.folder.names(), ["a.png", "b.png"], "looking saves nothing");
    window.type_over("Exposure value", "1.25");
    assert_eq!(window.saved(), ["tone:exposure=1.25"]);
    let mut again = Window::open_in(window.folder, &["a.png"], "");
    again.wait_for("edits from before");
    assert_eq!((again.slider("Exposure"), again.folder.read("a.png")), (1.25, source));
}

#[test]
fn saved_edits_that_cannot_be_read_are_never_overwritten() {
    for text in ["version = 99\nlayers = 3", "[[filter]]\nname = \"tone\"\nexposur = 1"] {
        let folder = Folder::new();
        folder.save("a.png", &photo(Size::new(60, 40), 3));
        folder.write(SIDECAR, text);
        let mut window = Window::open_in(folder, &["a.png"], "tone");
        window.wait_for("left as they are");
        window.type_over("Contrast value", "0.5");
        assert_eq!(window.folder.read(SIDECAR), text.as_bytes());
        let mut again = Window::open_in(window.folder, &["a.png"], "");
        again.wait_for("edits from before");
        assert_eq!(again.slider("Contrast"), 0.5);
    }
}

#[test]
fn each_picture_has_its_own_edits() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(60, 40), 3));
    folder.save("b.png", &photo(Size::new(50, 40), 3));
    let mut window = Window::open_in(folder, &["a.png", "b.png"], "tone");
    window.wait_for("60×40");
    window.type_over("Exposure value", "2");
    for (name, exposure) in [("b.png", 0.0), ("a.png", 2.0)] {
        window.harness.get_by_role_and_label(Role::Button, name).click();
        window.harness.run_steps(3);
        assert_eq!(window.slider("Exposure"), exposure);
    }
    for name in ["Edit", "Copy settings"] {
        window.click(name);
    }
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.saved(), ["tone"]);
    for name in ["b.png", "Edit", "Paste settings"] {
        window.harness.get_by_role_and_label(Role::Button, name).click();
        window.harness.run_steps(5);
    }
    assert_eq!((window.slider("Exposure"), window.saved()), (2.0, vec!["tone".into()]));
}

#[test]
fn a_stroke_is_one_step_to_undo_and_lands_on_the_uncropped_picture() {
    let mut window = Window::on_photo("tone:mask=brush crop:box=0.5;0;1;1");
    window.click("Paint strokes");
    let centre = window.centre_of("Picture");
    window.drag(centre, centre + vec2(0.0, 100.0));
    let recipe = Recipe::read(&window.folder.path(SIDECAR)).unwrap();
    let dabs =
        recipe.steps[0].settings.iter().map(|(_, value)| value.numbers()).find(|numbers| !numbers.is_empty()).unwrap();
    assert!((dabs[0] - 0.75).abs() < 0.01 && (dabs[1] - 0.5).abs() < 0.01, "{dabs:?}");
    assert_eq!(Vec::from_iter(dabs.chunks(4).map(|dab| dab[3])), [1.0, 0.0, 0.0]);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.saved()[0], "tone:mask=brush");
}

#[test]
fn the_crop_box_follows_its_handle() {
    let mut window = Window::on_photo("crop");
    window.click("Adjust box");
    window.drag(window.centre_of("Top left handle"), window.centre_of("Picture"));
    window.wait_for("60×40");
    window.click("90");
    let turned = Recipe::read(&window.folder.path(SIDECAR)).unwrap().framing(Size::new(120, 80)).unwrap();
    assert_eq!((turned.size, turned.source_of.apply([0.0; 2])), (Size::new(40, 60), [60.0, 80.0]));
}

#[test]
fn steps_are_dragged_and_duplicated() {
    let mut window = Window::on_photo("tone threshold");
    window.drag(window.centre_of("Remove threshold") - vec2(200.0, 0.0), window.centre_of("Exposure"));
    window.click("More for tone");
    window.click("Duplicate");
    assert_eq!(window.saved(), ["threshold", "tone", "tone"]);
}

#[test]
fn the_copied_command_makes_the_same_file() {
    let (folder, name) = (Folder::new(), "it's \"a\", $HOME `b`.png");
    folder.save(name, &photo(Size::new(60, 40), 3));
    folder.write(
        "r.toml",
        format!(
            "[[filter]]\nname = 'guided'\nguide = {name:?}\n[[filter]]\nname = 'curve'\npoints = [[0, 0.1], [1, 0.8]]"
        ),
    );
    let mut window = Window::open_in(folder, &[name, "r.toml"], "");
    window.wait_for("Tone curve");
    window.click("Export…");
    window.click("TIFF");
    window.harness.get_by_label("Copy as command").click();
    window.harness.step();
    let Some(OutputCommand::CopyText(command)) = window.harness.output().platform_output.commands.first().cloned()
    else {
        panic!()
    };
    window.click("Export");
    window.wait_for("Exported");
    let output = name.replace(".png", "-edited.tif");
    let exported = window.folder.read(&output);
    std::fs::remove_file(window.folder.path(&output)).unwrap();
    let script = format!("{PROGRAM} {} --device cpu", command.strip_prefix("lightbench").unwrap());
    assert_eq!(finish(std::process::Command::new("sh").args(["-c", &script])).code, Some(0), "{script}");
    assert!(window.folder.read(&output) == exported);
}

#[test]
fn a_step_that_cannot_run_does_not_stop_the_saving() {
    let mut window = Window::on_photo("tone");
    window.harness.get_by_role_and_label(Role::Button, "Mask").click();
    window.harness.run_steps(5);
    window.click("Image");
    window.type_over("Exposure value", "1");
    assert_eq!(window.saved(), ["tone:exposure=1,mask=image"]);
}

#[test]
fn saved_edits_among_the_opened_files_stay_with_their_picture() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(60, 40), 3));
    folder.write("c.png.lightbench.toml", "[[filter]]\nname = 'threshold'");
    let mut window = Window::open_in(folder, &["a.png", "c.png.lightbench.toml"], "tone");
    window.wait_for("Histogram");
    window.type_over("Exposure value", "1");
    assert_eq!(window.saved(), ["tone:exposure=1"]);
}
