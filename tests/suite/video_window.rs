//! A clip in the window.

use egui::{Key, Modifiers, pos2};
use egui_kittest::kittest::Queryable;
use lightbench::pixels::Picture;

use crate::clips::{LOSSLESS, scenery};
use crate::controls::Window;
use crate::support::Folder;

/// Two hazy shots of ten frames each.
fn open(specs: &str) -> Window {
    let folder = Folder::new();
    let hazy = |scene: Picture| Picture::from_fn(scene.size, 3, |x, y, c| 0.45 + 0.4 * scene.value(x, y, c));
    folder.film((0..20).map(|frame| hazy(scenery(frame / 10, 3.0 * frame as f32))), &format!("{LOSSLESS} a.mp4"));
    let mut window = Window::open_in(folder, &["a.mp4"], specs);
    window.wait_for("1 cut");
    window
}

fn export(window: &mut Window, choices: &[&str], name: &str) {
    window.click("Export…");
    choices.iter().for_each(|choice| window.click(choice));
    window.wait_until("the frame", |window| !window.shows("still being read"));
    window.type_over("File name", name);
    window.wait_for(&format!("/{name}"));
}

#[test]
fn a_clip_is_scrubbed_stepped_trimmed_slowed_and_exported_like_the_command_line() {
    let mut window = open("dehaze");
    let strip = window.harness.get_by_label("Timeline").rect();
    window.drag(strip.center(), pos2(strip.left() + 0.18 * strip.width(), strip.center().y));
    window.wait_for("frame 4 of 20");
    window.press(Modifiers::NONE, Key::I);
    (0..8).for_each(|_| window.press(Modifiers::NONE, Key::Period));
    window.press(Modifiers::NONE, Key::O);
    window.click("4×");
    window.wait_for("36 frames, 0:01.440, at 25 fps");
    window.press(Modifiers::NONE, Key::Comma);
    window.wait_for("made at 0.75 from frame 11 to 12");

    export(&mut window, &["This frame"], "frame.png");
    export(&mut window, &[], "clip.y4m");
    for output in ["expected.y4m", "expected{n}.png"] {
        window
            .folder
            .succeed(&format!("apply a.mp4 -o {output} --from 0.12 --to 0.48 --slow 4 --filter dehaze --device cpu"));
    }
    assert!(window.folder.read("clip.y4m") == window.folder.read("expected.y4m"));
    assert!(window.folder.open("frame.png") == window.folder.open("expected032.png"));

    let mut window = Window::open_in(window.folder, &["a.mp4"], "");
    window.wait_for("36 frames");
}

#[test]
fn playing_follows_the_clock_and_loops_within_the_trim() {
    let mut window = open("");
    window.click("8×");
    let start = window.harness.get_by_label("Trim start").rect().center();
    window.drag(start, window.harness.get_by_label("Timeline").rect().center() - egui::vec2(5.0, 0.0));
    window.press(Modifiers::NONE, Key::Space);
    // Each step of the harness is a quarter of a second, and so a thirty-second of the clip's.
    let times = Vec::from_iter((0..20).map(|_| {
        window.harness.step();
        window.slider("Timeline")
    }));
    let (forth, back): (Vec<_>, Vec<_>) =
        times.array_windows().map(|[before, after]| after - before).partition(|step| *step > 0.0);
    assert!(back.len() == 1 && forth.iter().all(|step| (step - 1.0 / 32.0).abs() <= 0.005), "{times:?}");
    assert!(times.iter().all(|time| (0.4..0.8).contains(time)), "{times:?}");
}

#[test]
fn neighbours_open_as_a_pair_that_exports_as_a_clip_and_numbered_pictures_open_as_one() {
    let mut window = open("");
    window.click("Step forward");
    window.wait_until("the second frame", |window| window.slider("Timeline") == 0.04);
    window.click("Open this frame and the next as a pair");
    window.wait_for("Frame 2 of a.mp4 → Frame 3 of a.mp4");
    export(&mut window, &["A sequence"], "pair.webm");
    assert_eq!(window.folder.times("pair.webm").len(), 9);

    window.click("File");
    window.click("Open numbered pictures as a clip…");
    window.give_path("frame7.png");
    window.wait_for("20 frames, 0:00.833, at 24 fps");
    window.wait_for("1 cut");
}

#[test]
fn an_animated_gif_opens_as_a_clip_and_files_keep_their_order() {
    let folder = Folder::new();
    folder.film((0..3).map(|frame| scenery(1, frame as f32)), "a.gif");
    let mut window = Window::open_in(folder, &["a.gif", "frame1.png"], "");
    window.wait_for("frame 1 of 3");
}

#[test]
fn a_depth_that_was_chosen_for_a_picture_leaves_a_clip_its_ten_bits() {
    let folder = Folder::new();
    folder.film([scenery(1, 0.0), scenery(1, 2.0)], "-c:v ffv1 -pix_fmt yuv420p10le a.mkv");
    let mut window = Window::open_in(folder, &["a.mkv"], "");
    window.wait_for("No cuts");
    for (choices, name, pixels) in
        [(&["This frame", "8-bit", "The clip"][..], "deep.mp4", "yuv420p10le"), (&["8-bit"], "plain.mp4", "yuv420p")]
    {
        export(&mut window, choices, name);
        assert_eq!(window.folder.probe(name)["streams"][0]["pix_fmt"], pixels);
    }
}
