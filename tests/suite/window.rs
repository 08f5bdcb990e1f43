//! The real window on a real X server, driven with the pointer and read from the screen.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use lightbench::pixels::{Colour, Depth, Picture, Region, SRGB_PRIMARIES, Size};

use crate::colour::{display_p3, flat};
use crate::drivers::with_faulty_driver;
use crate::scenes::{at_depth, noise};
use crate::support::Folder;

const SCREEN: Size = Size::new(1440, 900);
/// Within the picture, and clear of its labels.
const PICTURE: Region = Region { x: 400, y: 300, size: Size::new(400, 300) };
/// On the second slider of the first filter.
const EPS_KNOB: [usize; 2] = [1150, 250];

/// Smoothing plainly changes it.
fn grey_noise() -> Picture {
    let noisy = Picture::from_fn(Size::new(300, 240), 3, |x, y, _| 0.3 + 0.4 * noise(x as i64, y as i64, 0));
    at_depth(&noisy, noisy.layout, Depth::Eight)
}

struct Desktop {
    program: Child,
    server: Child,
    display: String,
    folder: Folder,
}

impl Desktop {
    fn open(picture: &Picture, arguments: &str, prepare: impl FnOnce(&mut Command, &Folder)) -> Self {
        let folder = Folder::new();
        folder.save("picture.tif", picture);
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-fbdir"]).arg(folder.path(""));
        let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("tests/run installs Xvfb");
        let display = format!(":{}", BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut command = folder.command(&format!("picture.tif {arguments}"));
        prepare(command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY"), &folder);
        let desktop = Self { program: command.spawn().unwrap(), server, display, folder };
        desktop.xdotool("search --sync --name picture.tif windowfocus --sync");
        desktop
    }

    fn xdotool(&self, script: &str) {
        let mut command = Command::new("timeout");
        assert!(
            command
                .args(["60", "xdotool"])
                .args(script.split(' '))
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
    }

    /// The mean and the standard deviation of the picture's green on screen, from 0 to 255.
    fn look(&self) -> (f64, f64) {
        let dump = self.folder.read("Xvfb_screen0");
        let pixels = &dump[dump.len() - 4 * SCREEN.area()..];
        let greens = || {
            PICTURE
                .rows()
                .flat_map(|y| PICTURE.columns().map(move |x| f64::from(pixels[4 * (y * SCREEN.width + x) + 1])))
        };
        let mean = greens().sum::<f64>() / PICTURE.size.area() as f64;
        (mean, (greens().map(|green| (green - mean).powi(2)).sum::<f64>() / PICTURE.size.area() as f64).sqrt())
    }

    #[track_caller]
    fn wait_for_contrast(&self, wanted: std::ops::Range<f64>) {
        let start = Instant::now();
        while let (mean, deviation) = self.look()
            && !((mean - 127.5).abs() < 3.0 && wanted.contains(&deviation))
        {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "the picture has mean {mean} and deviation {deviation}"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// The processor time that the program has used, in clock ticks.
    fn ticks(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.program.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    }

    fn exercise(mut self) {
        let (noisy, smooth, [x, y]) = (22.0..32.0, 0.0..4.0, EPS_KNOB);
        self.wait_for_contrast(noisy.clone());
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.2 mousedown 1 sleep 0.2 mousemove {} {y} sleep 0.1 mousemove 1430 {y}",
            x + 90
        ));
        // The button is still down.
        self.wait_for_contrast(smooth.clone());
        self.xdotool("mouseup 1 mousemove 600 60 keydown backslash");
        self.wait_for_contrast(noisy.clone());
        self.xdotool("keyup backslash");
        self.wait_for_contrast(smooth);
        self.xdotool("key ctrl+z");
        self.wait_for_contrast(noisy);

        let is_idle = |_| {
            let before = self.ticks();
            std::thread::sleep(Duration::from_secs(1));
            self.ticks() == before
        };
        assert!((0..60).any(is_idle), "the window never comes to rest");
        self.xdotool("key ctrl+q");
        assert!(self.program.wait().unwrap().success());
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for child in [&mut self.program, &mut self.server] {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

#[test]
fn dragging_a_slider_changes_the_picture_on_opencl() {
    Desktop::open(&grey_noise(), "--filter guided:eps=1e-5 --device opencl", |_, _| ()).exercise();
}

#[test]
fn dragging_a_slider_changes_the_picture_with_no_opencl_at_all() {
    let hide_drivers = |command: &mut Command, folder: &Folder| {
        command.env("OCL_ICD_VENDORS", folder.path("")).env("XDG_CACHE_HOME", folder.path("cache"));
    };
    Desktop::open(&grey_noise(), "--filter guided:eps=1e-5", hide_drivers).exercise();
}

#[test]
fn the_window_goes_on_when_its_device_is_lost_or_was_never_any_good() {
    for fault in ["wrong", "build", ""] {
        let desktop = Desktop::open(&grey_noise(), "--filter guided:eps=1e-5", |command, folder| {
            with_faulty_driver(command, folder);
            folder.write("fault", fault);
        });
        let (verdict, start) = (desktop.folder.path("cache/lightbench/devices.json"), Instant::now());
        while !std::fs::read_to_string(&verdict)
            .is_ok_and(|text| text.contains(if fault.is_empty() { "\"Ok\"" } else { "\"Err\"" }))
        {
            assert!(start.elapsed() < Duration::from_secs(120), "no verdict on {fault:?}");
            std::thread::sleep(Duration::from_millis(50));
        }
        desktop.wait_for_contrast(22.0..32.0);
        desktop.folder.write("fault", "lost");
        desktop.exercise();
    }
}

#[test]
fn each_view_of_a_comparison_reaches_the_screen() {
    // The original is a half, and the result an eighth darker.
    let desktop = Desktop::open(
        &flat([0.5; 3], Colour::default(), Depth::Sixteen),
        "--filter guided:max=0.375 --device opencl",
        |_, _| (),
    );
    let wait_for = |what: &str, green: std::ops::Range<f64>, deviation: std::ops::Range<f64>| {
        let (start, is_shown) = (Instant::now(), |(mean, spread)| green.contains(&mean) && deviation.contains(&spread));
        while !is_shown(desktop.look()) {
            assert!(start.elapsed() < Duration::from_secs(120), "{what}: {:?}", desktop.look());
            std::thread::sleep(Duration::from_millis(30));
        }
    };
    let (original, result, even) = (127.0..129.0, 95.0..97.0, 0.0..0.5);
    wait_for("result", result.clone(), even.clone());
    desktop.xdotool("key w");
    wait_for("wipe", 110.0..118.0, 14.0..24.0);
    desktop.xdotool("key x");
    wait_for("swapped wipe", 106.0..112.0, 14.0..24.0);
    // Eight times the difference is the end of the heat map.
    desktop.xdotool("key d");
    wait_for("difference", 254.0..256.0, even.clone());
    desktop.xdotool("key b");
    for turn in [original.clone(), result, original] {
        wait_for("flicker", turn, even.clone());
    }
}

#[test]
fn the_screen_converts_from_the_picture_s_colour() {
    // In sRGB, the green of both is a half.
    let orange = flat([0.9355, 0.5313, 0.2020], display_p3(), Depth::Sixteen);
    for picture in [orange, flat([0.214; 3], Colour::linear(SRGB_PRIMARIES, false), Depth::Float)] {
        Desktop::open(&picture, "--device cpu", |_, _| ()).wait_for_contrast(0.0..1.0);
    }
}
