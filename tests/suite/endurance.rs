//! Long days: random use of the window, kills, full disks, vanishing files and second windows.

use std::process::Command;
use std::time::Duration;

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, pos2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use lightbench::devices::Choice;
use lightbench::pixels::Size;
use lightbench::recipe::Edits;

use crate::clips::{LOSSLESS, scenery};
use crate::controls::Window;
use crate::scenes::{Dice, photo, relit};
use crate::support::{Folder, PROGRAM, finish};

const SIDECAR: &str = "a.png.lightbench.toml";
const KEYS: [Key; 26] = {
    use Key::*;
    [
        R,
        W,
        S,
        B,
        D,
        X,
        L,
        P,
        N,
        G,
        T,
        F,
        I,
        O,
        Num1,
        Plus,
        Minus,
        Space,
        Comma,
        Period,
        OpenBracket,
        Escape,
        Escape,
        Tab,
        ArrowRight,
        ArrowLeft,
    ]
};

impl Window {
    fn do_anything(&mut self, dice: &mut Dice) {
        let anywhere = |dice: &mut Dice| pos2(dice.below(1024) as f32, dice.below(900) as f32);
        let roles = [Role::Button, Role::Slider, Role::CheckBox];
        let nodes = roles.into_iter().flat_map(|role| self.harness.query_all_by_role(role));
        // These would end the test, write outside its folder, or take the picture or the device away.
        let is_spared = |name: String| {
            ["Quit", "Export", "Replace", "Close picture", "preset", "Device"].iter().any(|word| name.contains(word))
        };
        let (spared, areas): (Vec<_>, Vec<_>) =
            nodes.partition(|node| node.accesskit_node().label().is_some_and(is_spared));
        let (spared, areas) = (
            Vec::from_iter(spared.iter().map(|node| node.rect())),
            Vec::from_iter(areas.iter().map(|node| node.rect())),
        );
        let (on_control, point) =
            (dice.pick(&areas).lerp_inside([dice.below(100) as f32 / 100.0, 0.5]), anywhere(dice));
        match dice.below(10) {
            _ if spared
                .iter()
                .any(|area| area.expand(8.0).contains(on_control) || area.expand(8.0).contains(point)) => {}
            0..5 => self.drag(on_control, on_control),
            5 => self.drag(on_control, point),
            6 => self.drag(point, point + vec2(60.0, 40.0)),
            7 => self.harness.event(Event::Zoom(0.5 + dice.below(20) as f32 / 10.0)),
            8 => self.press(*dice.pick(&[Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT]), Key::Z),
            _ => self.press(Modifiers::NONE, *dice.pick(&KEYS)),
        }
        // A stack that only grew would make a slow test and tell nothing of leaks.
        if self.harness.query_all_by_label_contains("Remove ").count() > 3 {
            self.harness.query_all_by_label_contains("Remove ").next().unwrap().click_accesskit();
            self.harness.run_steps(2);
        }
    }
}

fn resident_mib() -> usize {
    let pages: usize = std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    pages / 256
}

/// It runs in a process of its own, so that other tests do not count towards its memory.
#[test]
fn thousands_of_random_actions_end_without_a_panic_or_growth() {
    const NAME: &str = "endurance::thousands_of_random_actions_end_without_a_panic_or_growth";
    if std::env::var_os("IS_ALONE").is_none() {
        let finished = finish(
            Command::new(std::env::current_exe().unwrap()).args(["--exact", NAME, "--nocapture"]).env("IS_ALONE", "1"),
        );
        return assert!(
            finished.code == Some(0) && !finished.messages.contains("panicked"),
            "{}{}",
            finished.output,
            finished.messages
        );
    }
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(200, 140), 3));
    folder.save("b.png", &relit(Size::new(200, 140), 3));
    folder.film((0..8).map(|frame| scenery(frame / 4, frame as f32)), &format!("{LOSSLESS} c.mp4"));
    let mut window = Window::open_in(folder, &["a.png", "b.png", "c.mp4"], "guided");
    window.wait_for("c.mp4");
    let mut dice = Dice(std::env::var("SEED").map_or(9, |seed| seed.parse().unwrap()));
    let sizes = [0; 4].map(|_| {
        (0..750).for_each(|_| window.do_anything(&mut dice));
        resident_mib()
    });
    println!("resident MiB: {sizes:?}");
    assert!(sizes[3] < sizes[1] + 48, "{sizes:?}");
}

#[test]
fn a_long_drag_on_a_device_allocates_nothing_more() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(400, 300), 3));
    // Under a cap of a few times what one result needs, a leak would soon end in the CPU taking over.
    let mut window = Window::open_with(folder, &["a.png"], "tone", |launch| {
        (launch.device, launch.memory_limit) = (Choice::OpenCl(None), Some(24 << 20))
    });
    window.wait_for("as fast");
    window.click("Difference");
    for round in 0..60 {
        window.type_over("Exposure value", &format!("{}", f64::from(round + 1) / 100.0));
        window.wait_until("its figures", |window| window.figure("PSNR").is_some());
    }
    assert!(!window.shows("taken over") && !window.shows("in host memory"));
}

#[test]
fn two_windows_on_one_picture_lose_neither_s_edits() {
    let mut first = Window::open(&["a.png"], "guided");
    let mut second = Window::open_in(Folder::new(), &[first.folder.path("a.png").to_str().unwrap()], "guided");
    for (window, radius) in [(&mut first, "3"), (&mut second, "5")] {
        window.wait_for("120×80");
        window.type_over("Radius value", radius);
    }
    let radii = |window: &Window| {
        let edits = Edits::read(&window.folder.path(SIDECAR)).unwrap();
        Vec::from_iter(
            [&edits.recipe]
                .into_iter()
                .chain(edits.snapshots.iter().map(|snapshot| &snapshot.recipe))
                .map(|recipe| recipe.steps[0].to_string()),
        )
    };
    assert_eq!(radii(&first), ["guided:radius=5", "guided:radius=3"]);
    first.type_over("Radius value", "4");
    assert_eq!(radii(&first), ["guided:radius=4", "guided:radius=3", "guided:radius=5"]);
    first.wait_for("From another window");
}

#[test]
fn a_source_that_vanishes_can_still_be_edited_and_exported() {
    let mut window = Window::open(&["a.png"], "guided");
    window.wait_for("120×80");
    window.folder.succeed("apply a.png -o expected.png -f guided:radius=3 --device cpu");
    std::fs::remove_file(window.folder.path("a.png")).unwrap();
    window.type_over("Radius value", "3");
    window.click("Export…");
    window.type_over("File name", window.folder.path("out.png").to_str().unwrap());
    window.wait_for("Exported");
    assert!(
        window.folder.open("out.png") == window.folder.open("expected.png") && window.folder.path(SIDECAR).exists()
    );
}

#[test]
fn a_kill_a_full_disk_or_a_read_only_folder_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(2000, 1500), 3));
    let commands = [
        ("apply a.png -o out.tif --depth 32", "out.tif"),
        ("tune a.png --reference a.png -f tone -o out.toml", "out.toml"),
    ];
    for (arguments, name) in commands.map(|(arguments, name)| (format!("{arguments} --overwrite --device cpu"), name)) {
        folder.succeed(&arguments);
        let (new, old) = (folder.read(name), b"what was saved before");
        folder.write(name, old);
        // The first limit kills the program in the middle of writing, and the second fails the write.
        for (limit, code) in [("ulimit -f 0", None), ("trap '' XFSZ; ulimit -f 0", Some(1))] {
            let script = format!("{limit}; exec \"$0\" {arguments}");
            assert_eq!(
                finish(Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(folder.path(""))).code,
                code
            );
            assert_eq!(folder.read(name), old);
        }
        for milliseconds in (0..200).step_by(20) {
            let mut child = folder.command(&arguments).stdout(std::process::Stdio::null()).spawn().unwrap();
            std::thread::sleep(Duration::from_millis(milliseconds));
            child.kill().and_then(|()| child.wait()).unwrap();
            assert!([&new[..], old].contains(&&folder.read(name)[..]));
        }
    }
    // Not even root can write there.
    folder.fail("apply a.png -o /proc/out.png", 1, &["/proc/out.png", "cannot be written"]);
}
