//! The window's controls, driven by their accessible names and without OpenGL.

use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use lightbench::devices::Choice;
use lightbench::pixels::Size;
use lightbench::ui::{App, Launch};

use crate::scenes::{photo, relit};
use crate::support::{Folder, PROGRAM, still};

pub struct Window {
    pub harness: Harness<'static, App>,
    pub folder: Folder,
}

impl Window {
    pub fn open(files: &[&str], specs: &str) -> Self {
        let (folder, size) = (Folder::new(), Size::new(120, 80));
        folder.save("a.png", &photo(size, 3));
        folder.save("b.png", &relit(size, 3));
        Self::open_in(folder, files, specs)
    }

    pub fn open_in(folder: Folder, files: &[&str], specs: &str) -> Self {
        Self::open_with(folder, files, specs, |_| ())
    }

    pub fn open_with(folder: Folder, files: &[&str], specs: &str, adjust: impl FnOnce(&mut Launch)) -> Self {
        let files = files.iter().map(|name| folder.path(name)).collect();
        let recipe = still(&photo(Size::new(1, 1), 1), specs).recipe;
        let mut launch =
            Launch { files, recipe, device: Choice::Cpu, kernels: None, memory_limit: None, program: PROGRAM.into() };
        adjust(&mut launch);
        let harness =
            Harness::builder().with_size([1024.0, 900.0]).build_eframe(|context| App::new(context, launch).unwrap());
        Self { harness, folder }
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |window| window.shows(text));
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// For the prompt that stands in for a file dialog.
    pub fn give_path(&mut self, name: &str) {
        self.wait_for("Type the path");
        self.harness.run_steps(3);
        self.type_over("Path", self.folder.path(name).to_str().unwrap());
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, has_come: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !has_come(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "\"{what}\" did not come");
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.harness.get_all_by_label(name).last().unwrap().click();
        self.harness.run_steps(5);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(3);
    }

    pub fn type_over(&mut self, name: &str, text: &str) {
        self.harness.get_by_label(name).focus();
        self.harness.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.get_by_label(name).type_text(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn slider(&self, name: &str) -> f64 {
        self.harness.get_by_role_and_label(Role::Slider, name).accesskit_node().numeric_value().unwrap()
    }
}

#[test]
fn sliders_step_take_typed_values_and_undo() {
    let mut window = Window::open(&["a.png"], "guided");
    window.wait_for("120×80");
    window.harness.get_by_role_and_label(Role::Slider, "Radius").focus();
    window.harness.run_steps(2);
    window.press(Modifiers::NONE, Key::ArrowRight);
    window.press(Modifiers::SHIFT, Key::ArrowRight);
    assert_eq!(window.slider("Radius"), 19.0);
    window.type_over("Eps value", "2,5e-5");
    window.type_over("Radius value", "9999");
    assert_eq!((window.slider("Eps"), window.slider("Radius")), (2.5e-5, 512.0));
    window.press(Modifiers::COMMAND, Key::Z);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.slider("Eps"), window.slider("Radius")), (0.01, 19.0));
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(window.slider("Eps"), 2.5e-5);
    window.click("Reset guided filter");
    assert_eq!(window.slider("Radius"), 8.0);
}

#[test]
fn a_key_that_never_comes_up_does_not_stop_undo_or_saving() {
    let mut window = Window::open(&["a.png"], "guided");
    window.wait_for("120×80");
    window.harness.key_down(Key::Equals);
    window.type_over("Radius value", "3");
    window.type_over("Radius value", "5");
    assert!(window.folder.path("a.png.lightbench.toml").exists());
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.slider("Radius"), 3.0);
}

#[test]
fn the_stack_that_is_built_in_the_window_exports_like_the_command_line() {
    let mut window = Window::open(&["a.png"], "threshold guided");
    window.wait_for("120×80");
    window.click("Switch threshold off");
    window.click("Add filter");
    window.click("Bilateral filter");
    window.click("More for bilateral filter");
    window.click("Move up");
    window.click("Export…");
    window.type_over("File name", "a-edited.tif");
    window.wait_for("Exported");
    window.folder.succeed("apply a.png -o expected.tif --device cpu --filter bilateral --filter guided");
    assert!(window.folder.open("a-edited.tif") == window.folder.open("expected.tif"));
}

#[test]
fn export_asks_before_replacing_and_never_replaces_the_source() {
    let mut window = Window::open(&["a.png"], "threshold");
    window.wait_for("120×80");
    let before = ["a.png", "b.png"].map(|name| window.folder.read(name));
    window.press(Modifiers::COMMAND, Key::E);
    for (name, remark) in [("a.png", "never written over"), ("b.png", "will be replaced")] {
        window.type_over("File name", name);
        window.wait_for(remark);
    }
    assert_eq!(["a.png", "b.png"].map(|name| window.folder.read(name)), before);
    window.click("Replace");
    window.wait_for("Exported");
    assert_eq!(window.folder.open("b.png").layout.colours, 1);
}

#[test]
fn two_files_of_one_size_open_as_a_pair_that_can_be_swapped_and_split() {
    let mut window = Window::open(&["a.png", "b.png"], "");
    window.wait_for("a.png → b.png");
    window.click("Go to the second frame");
    assert_eq!(window.slider("Theta"), 1.0);
    window.click("Swap frames");
    window.wait_for("b.png → a.png");
    window.click("File");
    window.click("Split into two pictures");
    assert!(window.harness.query_by_role(Role::Slider).is_none());
    window.harness.get_by_role_and_label(Role::Button, "a.png");
}

#[test]
fn theta_plays_back_and_forth_and_a_sequence_exports() {
    let mut window = Window::open(&["a.png", "b.png"], "");
    window.wait_for("a.png → b.png");
    window.press(Modifiers::NONE, Key::Period);
    assert_eq!(window.slider("Theta"), 0.55);
    window.press(Modifiers::NONE, Key::Space);
    let played: Vec<_> = (0..40)
        .map(|_| {
            window.harness.step();
            window.slider("Theta")
        })
        .collect();
    assert!(
        played.iter().position(|theta| *theta == 1.0).unwrap() < played.iter().position(|theta| *theta == 0.0).unwrap()
    );
    window.press(Modifiers::NONE, Key::Space);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.slider("Theta"), 0.55);

    for name in ["Export…", "A sequence", "PNG", "Export"] {
        window.click(name);
    }
    window.wait_for("Exported");
    assert_eq!(window.folder.names().iter().filter(|name| name.starts_with("a-edited-00")).count(), 9);
}

#[test]
fn a_folder_opens_as_a_batch() {
    let mut window = Window::open(&[""], "threshold");
    window.wait_for("2 files");
    window.click("WebP");
    window.click("Export");
    window.wait_for("2 written");
    assert_eq!(window.folder.open("edited/b.webp").size, Size::new(120, 80));
}

#[test]
fn errors_appear_in_the_window() {
    Window::open(&["gone.png"], "").wait_for("gone.png: there is no such file");
    let mut window = Window::open(&["a.png"], "guided:guide=lost.png");
    window.wait_for("lost.png: there is no such file");
    let [clear, choose] = ["Clear guide", "Choose guide"].map(|name| window.harness.get_by_label(name).rect());
    assert!(!clear.intersects(choose));
    window.click("Clear guide");
    window.wait_for(" ms");
    assert!(window.harness.query_by_label_contains("lost.png").is_none());
}

#[test]
fn every_control_has_a_name() {
    let mut window = Window::open(
        &["a.png", "b.png"],
        "guided:min=0 bilateral corners statistics threshold crop dehaze curve colour:mask=brush",
    );
    window.wait_for("a.png → b.png");
    let controls = [Role::Button, Role::Slider, Role::SpinButton, Role::CheckBox, Role::TextInput];
    let names: Vec<_> = controls
        .into_iter()
        .flat_map(|role| window.harness.query_all_by_role(role))
        .map(|node| node.accesskit_node().label())
        .collect();
    assert!(names.len() > 60);
    assert!(
        names.iter().all(|name| name.as_ref().is_some_and(|name| name.contains(char::is_alphanumeric))),
        "{names:?}"
    );
}
