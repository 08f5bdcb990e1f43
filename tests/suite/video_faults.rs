//! What goes wrong around a video: each gives a clear message, no partial file and no stray process.

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::clips::number;
use crate::support::{Folder, PROGRAM, finish};

fn folder(seconds: usize) -> Folder {
    let folder = Folder::new();
    folder.ffmpeg(&format!("-f lavfi -i testsrc2=s=160x120:d={seconds} -f lavfi -i sine=d={seconds} -preset ultrafast -g 25 -movflags faststart in.mp4"));
    folder
}

/// The processes whose working folder it is.
fn processes_in(folder: &Folder) -> Vec<(String, String)> {
    let inside = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder.path("")));
    inside
        .filter_map(|entry| {
            Some((entry.file_name().into_string().ok()?, std::fs::read_to_string(entry.path().join("cmdline")).ok()?))
        })
        .collect()
}

/// Starts a long export, and returns once it is writing.
fn start_export(folder: &Folder) -> Child {
    let child =
        folder.command("apply in.mp4 -o out.mp4 --slow 64 --device cpu").stderr(Stdio::piped()).spawn().unwrap();
    let start = Instant::now();
    while !folder
        .names()
        .iter()
        .any(|name| name.starts_with(".lightbench") && folder.path(name).metadata().is_ok_and(|file| file.len() > 0))
    {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

#[test]
fn a_cancel_or_a_dead_ffmpeg_leaves_nothing_behind() {
    let folder = folder(20);
    for (victim, signal, message) in [
        ("--slow", "INT", "interrupted"),
        ("pipe:0", "KILL", "out.mp4: ffmpeg was stopped"),
        ("pipe:1", "KILL", "in.mp4: ffmpeg was stopped"),
    ] {
        let child = start_export(&folder);
        let (id, _) = processes_in(&folder).into_iter().find(|(_, command)| command.contains(victim)).unwrap();
        folder.tool(&format!("kill -{signal} {id}"));
        let finished = child.wait_with_output().unwrap();
        let messages = String::from_utf8(finished.stderr).unwrap();
        assert!(finished.status.code() == Some(1) && messages.contains(message), "{messages}");
        assert_eq!((folder.names(), processes_in(&folder)), (vec!["in.mp4".to_owned()], Vec::new()));
    }
}

#[test]
fn a_disk_that_fills_up_leaves_nothing_behind() {
    let folder = folder(4);
    for name in ["out.mp4", "out.mkv", "out.gif", "out.png"] {
        // A limit on the size of files fails writes as a full disk does. ffmpeg must not die of its signal.
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" apply in.mp4 -o {name} --device cpu");
        let finished = finish(Command::new("sh").args(["-c", &script, PROGRAM]).current_dir(folder.path("")));
        assert!(
            finished.code == Some(1) && finished.messages.contains("cannot be written: File too large"),
            "{name}: {}",
            finished.messages
        );
        assert_eq!((folder.names(), processes_in(&folder)), (vec!["in.mp4".to_owned()], Vec::new()));
    }
}

#[test]
fn a_damaged_clip_is_refused_but_its_whole_part_can_be_had() {
    let folder = folder(4);
    folder.ffmpeg("-i in.mp4 -c copy in.mkv -c copy late-index.mp4 -an -c copy mute.mp4");
    for name in ["in.mp4", "in.mkv", "late-index.mp4"] {
        let bytes = folder.read(name);
        folder.write(&format!("cut-{name}"), &bytes[..bytes.len() / 2]);
        folder.fail(&format!("apply cut-{name} -o out.mp4"), 1, &[name, "damaged or incomplete"]);
    }
    let mut holed = folder.read("mute.mp4");
    let hole = holed.len() * 3 / 4;
    holed[hole..hole + 3000].fill(0x55);
    folder.write("holed.mp4", holed);
    folder.fail("apply holed.mp4 -o out.mp4", 1, &["holed.mp4", "damaged", "near "]);
    folder.succeed("apply holed.mp4 -o start.mp4 --to 1");
    let mut holed = folder.read("mute.mp4");
    let hole = holed.len() * 3 / 8;
    holed[hole..hole + 3000].fill(0x55);
    folder.write("holed.mp4", holed);
    for part in ["--to 0.8", "--from 3"] {
        folder.succeed(&format!("apply holed.mp4 -o part.mp4 --overwrite {part} --filter dehaze"));
    }

    folder.write("text.mp4", "not a video");
    folder.ffmpeg("-i in.mp4 -vn -c copy sound.mp4");
    for (arguments, code, words) in [
        ("text.mp4 -o out.mp4", 1, &["text.mp4"][..]),
        ("sound.mp4 -o out.mp4", 1, &["no moving picture"]),
        ("gone.mp4 -o out.mp4", 1, &["no such file"]),
        ("in.mp4 -o in.mp4 --overwrite", 1, &["inputs"]),
        ("in.mp4 -o out.mp4 --from 9", 1, &["lasts 4.000 s"]),
        ("in.mp4 -o out.mp4 --from 2 --to 1", 2, &["from", "to"]),
        ("in.mp4 -o out.mp4 --slow 0", 2, &["slow", "0.0625 to 64"]),
        ("in.mp4 -o out.mp4 --source-fps 12", 2, &["for sequences"]),
        ("a.png -o b.png --slow 2", 2, &["need a video"]),
    ] {
        folder.fail(&format!("apply {arguments}"), code, words);
    }
}

#[test]
fn without_ffmpeg_stills_work_and_a_video_says_what_to_install() {
    let folder = folder(1);
    folder.ffmpeg("-i in.mp4 -frames:v 1 a.png");
    let run = |arguments: &str| finish(folder.command(arguments).env("PATH", folder.path("")));
    assert_eq!(run("apply a.png -o b.png --device cpu").code, Some(0));
    assert!(run("apply in.mp4 -o out.mp4 --device cpu").messages.contains("install the package ffmpeg"));

    folder.write("ffmpeg", "#!/bin/sh\necho \"Unrecognized option 'fps_mode'.\" >&2; exit 1");
    std::fs::set_permissions(folder.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("").display(), std::env::var("PATH").unwrap());
    assert!(
        finish(folder.command("apply in.mp4 -o out.mp4 --device cpu").env("PATH", path))
            .messages
            .contains("5.1 or later")
    );
}

#[test]
fn names_are_only_ever_names() {
    let folder = folder(1);
    for name in ["-i.mp4", "concat:in.mp4|in.mp4", "pipe:0.mp4", "a'b\"c $(d);[e]%.mp4"] {
        folder.write(name, folder.read("in.mp4"));
        let output = format!("{name}.mkv");
        let finished =
            finish(folder.command("apply --device cpu").arg(format!("--output={output}")).arg("--").arg(name));
        assert_eq!(finished.code, Some(0), "{name}: {}", finished.messages);
        std::fs::rename(folder.path(&output), folder.path("out.mkv")).unwrap();
        assert_eq!(number(&folder.probe("out.mkv")["streams"][0]["nb_read_frames"]), 25.0);
    }
    folder.write("list.mp4", "ffconcat version 1.0\nfile in.mp4\n");
    folder.fail("apply list.mp4 -o out.mp4", 1, &["list.mp4", "not a video"]);
}

#[test]
fn memory_does_not_grow_with_the_length() {
    let folder = folder(60);
    let peak_kib = |seconds: usize| {
        let (mut child, mut peak) = (
            folder
                .command(&format!("apply in.mp4 -o {seconds}.mp4 --to {seconds} --filter tone --device cpu"))
                .spawn()
                .unwrap(),
            0,
        );
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            peak = status
                .split("VmHWM:")
                .nth(1)
                .and_then(|rest| rest.split_whitespace().next()?.parse().ok())
                .unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(child.wait().unwrap().success());
        peak
    };
    // The longer one's frames take 42 MiB as they are decoded, and eight times that as planes.
    assert!(peak_kib(60) < peak_kib(6) + 4096);
}
