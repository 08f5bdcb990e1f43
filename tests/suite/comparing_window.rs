//! Comparing and tuning in the window.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, Pos2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use lightbench::devices::Choice;
use lightbench::pixels::Size;
use lightbench::recipe::Edits;

use crate::controls::Window;
use crate::scenes::{noisy, photo};
use crate::support::Folder;

const SIZE: Size = Size::new(120, 80);

fn folder() -> Folder {
    let folder = Folder::new();
    folder.save("clean.png", &photo(SIZE, 3));
    folder.save("a.png", &noisy(SIZE, 0.06));
    folder
}

fn open(specs: &str) -> Window {
    let mut window = Window::open_in(folder(), &["a.png"], specs);
    window.wait_for("120×80");
    window
}

impl Window {
    /// One of the comparison's figures, if it is up to date.
    pub fn figure(&self, name: &str) -> Option<f64> {
        let labels = self
            .harness
            .query_all_by_label_contains(name)
            .flat_map(|node| [node.accesskit_node().label(), node.accesskit_node().value()]);
        labels.flatten().find_map(|label| {
            label.strip_prefix(name)?.trim().trim_end_matches(" dB").replace("equal", "inf").parse().ok()
        })
    }

    #[track_caller]
    fn wait_for_figure(&mut self, name: &str, expected: f64, tolerance: f64) {
        self.wait_until(&format!("{name} {expected}"), |window| {
            window.figure(name).is_some_and(|figure| figure == expected || (figure - expected).abs() <= tolerance)
        });
    }

    fn picture_centre(&self) -> Pos2 {
        self.harness.get_all_by_label("Picture").last().unwrap().rect().center()
    }
}

#[test]
fn every_view_labels_its_sides_and_exports() {
    let mut window = open("guided");
    for (view, labels) in [
        ("Wipe", &["Original", "Result"][..]),
        ("Side by side", &["Original", "Result"]),
        ("Flicker", &["Original", "Result"]),
        ("Difference", &["| Result − Original | × 8"]),
    ] {
        window.click(view);
        labels.iter().for_each(|label| window.wait_for(&format!("Showing {label}")));
        window.click("Export the comparison…");
        window.give_path(&format!("{view}.png"));
        window.wait_for(&format!("{view}.png"));
        assert!(window.folder.open(&format!("{view}.png")).size.height > SIZE.height);
    }
    window.wait_for("Legend from 0 to 0.125");
    window.click("Signed");
    window.type_over("Gain value", "100");
    window.wait_for("Legend from -0.01 to 0.01");
}

#[test]
fn a_file_gives_the_figures_of_the_command_line_and_its_worst_pixel() {
    let mut window = open("guided:radius=2");
    window.folder.succeed("apply a.png -o result.png --depth 16 --filter guided:radius=2");
    let expected = window.folder.json("compare clean.png result.png");
    window.folder.save("small.png", &photo(Size::new(40, 30), 3));
    for (name, message) in [("small.png", "small.png is 40×30"), ("clean.png", "Showing clean.png")] {
        for item in ["Side by side", "First side", "Another file…"] {
            window.click(item);
        }
        window.give_path(name);
        window.wait_for(message);
    }
    for (name, key, tolerance) in [
        ("PSNR", "psnr", 0.006),
        ("SSIM", "ssim", 1e-4),
        ("Mean error", "mae", 1e-4),
        ("Largest error", "max_error", 1e-4),
    ] {
        window.wait_for_figure(name, expected[key].as_f64().unwrap(), tolerance);
    }
    window.click("Go to the worst pixel");
    window.wait_for("1600%");
}

#[test]
fn any_output_or_stage_can_be_a_side() {
    let mut window = open("guided corners");
    for item in ["Wipe", "First side", "After guided filter"] {
        window.click(item);
    }
    // Corners pass the picture through.
    window.wait_for_figure("PSNR", f64::INFINITY, 0.0);
    window.click("Second side");
    window.click("Corners: response");
    window.wait_for("Legend from -0.02 to 0.02");
    window.wait_for("a picture and the other signed values");
    window.click("Remove corners");
    window.wait_for("Showing Result");
}

#[test]
fn the_loupe_and_the_profile_read_both_sides() {
    let mut window = open("guided:max=0");
    window.press(Modifiers::NONE, Key::L);
    window.harness.event(Event::PointerMoved(window.picture_centre() + vec2(1.0, 1.0)));
    let green = (window.folder.open("a.png").value(60, 40, 1) * 255.0).round();
    let has_line = |window: &Window, line: &str| {
        let values = window.harness.query_all_by_label_contains(line).filter_map(|node| node.accesskit_node().value());
        values.into_iter().any(|value| value.trim() == line)
    };
    window.wait_until("both values", |window| has_line(window, &format!("G {green}")) && has_line(window, "G 0"));

    window.press(Modifiers::NONE, Key::P);
    window.wait_for("Drag a line");
    let centre = window.picture_centre() + vec2(1.0, 1.0);
    window.drag(centre, centre + vec2(2000.0, 0.0));
    window.wait_for("Profile from 60, 40 to 119, 40");
}

#[test]
fn snapshots_restore_by_key_compare_and_come_back_with_the_picture() {
    let mut window = open("guided:radius=3");
    window.press(Modifiers::NONE, Key::N);
    window.type_over("Radius value", "12");
    window.click("Take a snapshot");
    window.click("More for Snapshot 2");
    window.click("Rename");
    window.type_over("Snapshot name", "Soft \"look\"");
    window.press(Modifiers::NONE, Key::OpenBracket);
    window.wait_for("Showing Soft \"look\"");
    window.wait_for_figure("PSNR", f64::INFINITY, 0.0);
    window.press(Modifiers::COMMAND, Key::Num1);
    assert_eq!(window.slider("Radius"), 3.0);
    window.wait_until("a difference", |window| window.figure("PSNR").is_some_and(f64::is_finite));

    let edits = Edits::read(&window.folder.path("a.png.lightbench.toml")).unwrap();
    assert_eq!((edits.snapshots.len(), edits.snapshots[0].recipe == edits.recipe), (2, true));
    let mut window = Window::open_in(window.folder, &["a.png"], "");
    window.wait_for("Restore Soft");
    window.click("Restore Soft \"look\"");
    assert_eq!(window.slider("Radius"), 12.0);
    window.press(Modifiers::NONE, Key::OpenBracket);
    window.click("More for Snapshot 1");
    window.click("Delete");
    window.wait_for("Showing Soft");
    assert_eq!(Edits::read(&window.folder.path("a.png.lightbench.toml")).unwrap().snapshots.len(), 1);
    window.click("Bring it back");
    assert_eq!(Edits::read(&window.folder.path("a.png.lightbench.toml")).unwrap().snapshots, edits.snapshots);
}

#[test]
fn a_sweep_s_tile_is_adopted_or_narrowed_around_and_the_sweep_exports() {
    let mut window = Window::open_with(folder(), &["a.png"], "guided", |launch| launch.device = Choice::OpenCl(None));
    window.wait_for("as fast");
    window.click("Sweep");
    window.wait_for("25 tiles in");
    window.wait_for("and CPU");
    window.click("Adopt radius 5, eps 0.001");
    assert_eq!((window.slider("Radius"), window.slider("Eps")), (5.0, 0.001));
    window.click("Narrow around radius 5, eps 0.001");
    window.wait_for("Adopt radius 23, eps 0.0316");
    window.click("Choose the reference");
    window.give_path("clean.png");
    window.wait_for("Clear the reference");
    window.click("Parameter down");
    window.click("None");
    for (item, name) in [("Export the sheet…", "sheet.png"), ("Export the table…", "table.csv")] {
        window.wait_for("5 tiles in");
        window.click("Export the sweep");
        window.click(item);
        window.give_path(&name[..5]);
        window.wait_for(name);
    }
    let table = String::from_utf8(window.folder.read("table.csv")).unwrap();
    assert!(table.starts_with("radius,ms,") && table.contains("psnr") && table.lines().count() == 6, "{table}");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.slider("Radius"), 8.0);
}

#[test]
fn auto_tune_is_accepted_as_one_step_to_undo() {
    let mut window = open("guided");
    window.folder.succeed("apply a.png -o made.png --filter guided:radius=3,eps=0.05");
    window.click("Auto-tune");
    window.click("Choose the reference");
    window.give_path("made.png");
    window.wait_for("Clear the reference");
    window.click("Start");
    window.wait_for("Settled after");
    window.harness.get_by_role_and_label(Role::Figure, "PSNR of each run");
    assert_eq!(window.slider("Radius"), 8.0);
    window.wait_for("Showing Tuned");
    window.type_over("Guide weight value", "20");
    window.wait_for("Out of date");
    assert!(!window.shows("Showing Tuned"));
    window.press(Modifiers::COMMAND, Key::Z);
    window.wait_for("Showing Tuned");
    window.click("Accept");
    window.wait_for("Showing made.png");
    assert!(window.slider("Radius") == 3.0 && (window.slider("Eps") - 0.05).abs() < 0.002);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.slider("Radius"), window.slider("Eps")), (8.0, 0.01));
}

#[test]
fn timings_give_each_kernel_s_share_of_the_bandwidth_and_export() {
    let mut window = Window::open_with(folder(), &["a.png"], "tone", |launch| launch.device = Choice::OpenCl(None));
    window.wait_for("as fast");
    window.click("Show timing details");
    window.wait_for("GB/s");
    window.harness.run_steps(5);
    window.click("Export the timings…");
    window.give_path("times.json");
    window.wait_for("times.json");
    let rows: Vec<serde_json::Value> = serde_json::from_slice(&window.folder.read("times.json")).unwrap();
    let kernel = rows.iter().find(|row| row["name"] == "tone").unwrap();
    // Three planes in and three out, with rows of 128 floats.
    assert_eq!(kernel["bytes"], 6 * 128 * 80 * 4);
    assert!(kernel["bandwidth_share"].as_f64().unwrap() > 0.0 && rows.iter().any(|row| row["device"] == "CPU"));
}
