//! How many frames a clip gives, when they and its sound come, and what the frames show.

use lightbench::recipe::{Clip, Reader};

use crate::clips::{LOSSLESS, apart, number, scenery, square_at, square_in};
use crate::support::{Folder, finish};

fn assert_near(actual: &[f64], expected: impl IntoIterator<Item = f64>, tolerance: f64) {
    let expected = Vec::from_iter(expected);
    let is_near = actual.iter().zip(&expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(is_near && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

fn places(folder: &Folder, name: &str) -> Vec<f64> {
    folder.frames(name, "gray").iter().map(|frame| square_in(frame).into()).collect()
}

#[test]
fn twelve_frames_at_slow_4_give_48_in_even_motion_and_two_frames_work() {
    let folder = Folder::new();
    for (count, device, method) in [(12, "cpu", "best"), (2, "opencl", "fast"), (1, "cpu", "classic")] {
        folder.film((0..count).map(|frame| square_at(20.0 + 6.0 * frame as f32)), &format!("{LOSSLESS} in.mp4"));
        folder.succeed(&format!("apply in.mp4 -o out.mp4 --slow 4 --overwrite --device {device} --method {method}"));
        assert_near(&folder.times("out.mp4"), (0..4 * count).map(|frame| f64::from(frame) / 25.0), 1e-6);
        assert_near(
            &places(&folder, "out.mp4"),
            (0..4 * count).map(|frame| 20.0 + 1.5 * f64::from(frame.min(4 * count - 4))),
            0.7,
        );
    }
}

#[test]
fn film_rate_to_60_does_not_drift_over_ten_minutes() {
    let folder = Folder::new();
    // White from frame 14376, which starts at 599.599 s. Matroska rounds every time to a millisecond.
    folder.ffmpeg(&format!(
        "-f lavfi -i color=black:16x16:24000/1001 -vf negate=enable=gte(n\\,14376) -frames:v 14400 {LOSSLESS} in.mkv"
    ));
    folder.succeed("apply in.mkv -o out.y4m --fps 60 --device cpu");
    let frames = folder.ffmpeg("-i out.y4m -f rawvideo -");
    assert_eq!(folder.probe("out.y4m")["streams"][0]["r_frame_rate"], "60/1");
    assert_eq!((frames.len() / 384, frames.chunks(384).position(|frame| frame[0] > 128)), (36036, Some(35976)));
    folder.succeed("apply in.mkv -o short.mp4 --fps 59.94 --to 1");
    assert_eq!(folder.probe("short.mp4")["streams"][0]["r_frame_rate"], "60000/1001");
}

#[test]
fn a_varying_rate_keeps_its_times_and_is_evened_out_in_sync() {
    let (folder, ticks) = (Folder::new(), [0, 1, 2, 5, 6, 8, 12, 13, 14]);
    let kept = Vec::from_iter(ticks.map(|tick| format!("eq(n\\,{tick})"))).join("+");
    let options = format!("-f lavfi -i sine=d=0.6 -vf select={kept} -fps_mode passthrough {LOSSLESS} in.mp4");
    folder.film((0..15).map(|frame| square_at(20.0 + 3.0 * frame as f32)), &options);
    for name in ["same.mp4", "same.mkv", "same.webm"] {
        folder.succeed(&format!("apply in.mp4 -o {name} --filter tone"));
        let times = folder.times(name);
        assert_near(
            &Vec::from_iter(times.iter().map(|time| time - times[0])),
            ticks.map(|tick| f64::from(tick) / 25.0),
            1e-3,
        );
    }
    // The last frame that is kept lasts for four ticks.
    folder.succeed("apply in.mp4 -o part.mp4 --from 0.2 --to 0.4");
    assert_near(
        &[0, 1].map(|stream| number(&folder.probe("part.mp4")["streams"][stream]["duration"])),
        [0.28; 2],
        0.002,
    );
    folder.succeed("apply in.mp4 -o even.mp4 --fps 25");
    assert_near(&places(&folder, "even.mp4"), (0..15).map(|frame| 20.0 + 3.0 * f64::from(frame)), 0.7);
    folder.fail("apply in.mp4 -o out.y4m", 2, &["varies", "--fps"]);
}

#[test]
fn a_screen_recording_is_trimmed_within_its_pauses_and_keeps_its_last_sound() {
    let folder = Folder::new();
    // Frames come until 0.4 s and from 3 s to 3.4 s, and the sound goes on to 5 s.
    let frames = r"-vf select=lt(n\,10)+between(n\,75\,84) -fps_mode passthrough -bf 0";
    folder.ffmpeg(&format!("-f lavfi -i testsrc=d=4:s=64x48 -f lavfi -i sine=d=5 {frames} {LOSSLESS} in.mp4"));
    for (options, count, length) in [
        ("", 20.0, 5.0),
        ("--to 2", 10.0, 2.0),
        ("--from 2 --to 3.2", 6.0, 1.2),
        ("--from 1 --to 2.5", 1.0, 1.5),
        ("--from 1 --to 2 --slow 2", 50.0, 2.0),
    ] {
        folder.succeed(&format!("apply in.mp4 -o out.mp4 --overwrite {options}"));
        let streams = &folder.probe("out.mp4")["streams"];
        let found = [&streams[0]["nb_read_frames"], &streams[0]["duration"], &streams[1]["duration"]].map(number);
        assert_near(&found, [count, length, length], 0.03);
    }
}

#[test]
fn slowed_sound_stays_with_its_picture_in_a_layout_that_players_know() {
    let folder = Folder::new();
    let bursts = r"anoisesrc=d=4:seed=1,aeval=val(0)*between(mod(t\,0.5)\,0.2\,0.3),pan=5.1(side)|FL=c0|SL=c0";
    folder.ffmpeg(&format!("-f lavfi -i color=d=4:s=16x16:r=5 -f lavfi -i {bursts} -c:a flac {LOSSLESS} in.mkv"));
    for slow in [2, 16] {
        folder.succeed(&format!("apply in.mkv -o out.mp4 --slow {slow} --overwrite"));
        assert_eq!(folder.probe("out.mp4")["streams"][1]["channel_layout"], "5.1");
        let (sound, period) = (folder.sound("out.mp4", 0), 24_000 * slow);
        let energy = |weight: &dyn Fn(usize) -> f64| -> f64 {
            sound.iter().enumerate().map(|(at, sample)| f64::from(sample * sample) * weight(at)).sum()
        };
        // The bursts' middle, in seconds of the input.
        assert_near(&[energy(&|at| 0.5 * (at % period) as f64 / period as f64) / energy(&|_| 1.0)], [0.25], 0.007);
    }
}

#[test]
fn every_sound_track_is_trimmed_stretched_at_its_pitch_and_ends_with_the_picture() {
    let folder = Folder::new();
    // The first track sounds from 1 s to 1.5 s. The second starts late, ends early, and is in six channels.
    let sources =
        "-f lavfi -i testsrc=d=2:s=64x48 -f lavfi -i sine=440:d=2.3 -itsoffset 0.2 -f lavfi -i sine=1000:d=1.2";
    let tracks = "-map 0 -map 1 -map 2 -filter:a:0 volume=0:enable=not(between(t\\,1\\,1.5)) -ac:a:1 6 -metadata:s:a:1 language=fin";
    folder.ffmpeg(&format!("{sources} {tracks} -c:a flac {LOSSLESS} in.mkv"));
    for (name, options, from, slow, length) in [
        ("a.mp4", "", 0.0, 1.0, 2.0),
        ("b.mov", "--slow 3 --from 0.8 --to 1.8", 0.8, 3.0, 3.0),
        ("c.mkv", "--slow 0.5", 0.0, 0.5, 1.0),
        ("d.webm", "--slow 2 --from 0:00.6", 0.6, 2.0, 2.8),
    ] {
        folder.succeed(&format!("apply in.mkv -o {name} {options} --method fast"));
        let streams = &folder.probe(name)["streams"];
        assert_eq!(
            (number(&streams[0]["nb_read_frames"]), &streams[2]["channels"], &streams[2]["tags"]["language"]),
            (25.0 * length, &6.into(), &"fin".into())
        );
        for (track, pitch, during) in [(0, 440.0, [1.0, 1.5]), (1, 1000.0, [0.2, 1.4])] {
            let sound = folder.sound(name, track);
            let is_loud = |sample: &f32| sample.abs() > 0.03;
            let [start, end] = [sound.iter().position(is_loud), sound.iter().rposition(is_loud)].map(Option::unwrap);
            let middle = &sound[start + (end - start) / 4..end - (end - start) / 4];
            let rises = middle.array_windows().filter(|[before, after]| *before < 0.0 && *after >= 0.0).count();
            assert_near(&[sound.len() as f64 / 48e3], [length], 0.04);
            assert_near(
                &[start, end].map(|at| at as f64 / 48e3),
                during.map(|time: f64| (time - from).max(0.0) * slow),
                0.04 * slow.max(1.0),
            );
            assert_near(&[rises as f64 * 48e3 / middle.len() as f64], [pitch], 0.02 * pitch);
        }
    }
    folder.succeed("apply a.mp4 -o copied.mp4 --filter tone:exposure=1");
    assert!(folder.sound("copied.mp4", 0) == folder.sound("a.mp4", 0));
}

#[test]
fn nothing_morphs_across_a_cut_and_a_fast_pan_is_no_cut() {
    let folder = Folder::new();
    // A slow shot, a shot that stands and then whips round by a fifth of its width a frame, and a short last one.
    let views =
        [(1, 0), (1, 1), (1, 2), (1, 3), (2, 0), (2, 0), (2, 1), (2, 27), (2, 53), (2, 79), (2, 80), (3, 0), (4, 0)];
    folder.film(views.map(|(seed, x)| scenery(seed, x as f32)), &format!("{LOSSLESS} in.mp4"));
    let clip = Clip::open(&[folder.path("in.mp4")], &|| false).unwrap();
    assert_eq!(clip.scan(0..clip.frames(), &|| false, &mut |_, _| ()).unwrap().cuts(), [4, 11, 12]);
    folder.succeed("apply in.mp4 -o out.y4m --slow 2");
    let (real, all) = (folder.frames("in.mp4", "gray"), folder.frames("out.y4m", "gray"));
    assert!([3, 10, 11].into_iter().all(|last| all[2 * last + 1] == real[last]));
    folder.film([scenery(2, 40.0)], &format!("{LOSSLESS} between.mp4"));
    let between = &folder.frames("between.mp4", "gray")[0];
    assert!(apart(&all[15], between) < 0.3 * apart(&real[7], between));
}

#[test]
fn repeated_frames_give_even_motion_and_a_still_scene_stays_still() {
    let folder = Folder::new();
    folder.film(
        (0..12).map(|frame| square_at(20.0 + 8.0 * (frame / 2) as f32)),
        "-c:v libx264 -crf 23 -pix_fmt yuv420p twos.mp4",
    );
    folder.succeed("apply twos.mp4 -o even.mp4 --slow 2");
    assert_near(&places(&folder, "even.mp4"), (0..24).map(|frame| 20.0 + 2.0 * f64::from(frame.min(20))), 0.8);

    folder
        .film((0..12).map(|frame| square_at(20.0 + 8.0 * (frame - 7).max(0) as f32)), &format!("{LOSSLESS} pause.mp4"));
    folder.succeed("apply pause.mp4 -o pause.y4m --slow 2");
    let frames = folder.frames("pause.y4m", "yuv420p");
    assert!(frames[..15].iter().all(|frame| *frame == frames[0]) && frames[15] != frames[0]);
}

#[test]
fn any_frame_is_read_exactly_in_any_order_from_any_container() {
    let folder = Folder::new();
    for (name, options) in [
        ("open.mp4", "-c:v libx264 -x264-params keyint=20:open-gop=1:bframes=3:b-adapt=0"),
        ("late.ts", "-c:v libx264 -g 20 -output_ts_offset 100"),
        ("vp9.webm", "-c:v libvpx-vp9 -g 20 -cpu-used 8"),
        ("packed.avi", "-c:v mpeg4 -bf 2 -g 20"),
        ("reordered.avi", "-c:v libx264 -g 20"),
        ("plain.avi", "-c:v libx264 -g 20 -bf 0"),
        ("reordered.asf", "-c:v libx264 -g 20"),
        ("reordered.mpg", "-c:v libx264 -g 20"),
        ("dvd.mpg", "-c:v mpeg2video -bf 2"),
        ("raw.h264", "-c:v libx264 -g 20"),
    ] {
        folder.ffmpeg(&format!("-f lavfi -i testsrc=s=96x64:r=25 -frames:v 130 -pix_fmt yuv420p {options} {name}"));
        let all = folder.ffmpeg(&format!("-i {name} -fps_mode passthrough -f rawvideo -"));
        let clip = Clip::open(&[folder.path(name)], &|| false).unwrap();
        assert_eq!(clip.frames(), 130, "{name}");
        let mut reader = Reader::new(clip, 0);
        for frame in [129, 0, 2, 79, 80, 19, 101, 100, 40, 58] {
            let read = reader.frame(frame, &|| false).unwrap();
            assert!(
                read.yuv().unwrap().samples.bytes() == all.chunks(9216).nth(frame).unwrap(),
                "{name}, frame {frame}"
            );
        }
    }
}

#[test]
fn sequences_gifs_and_pairs_go_in_and_out() {
    let folder = Folder::new();
    folder.film((0..11).map(|frame| square_at(20.0 + 6.0 * frame as f32)), &format!("{LOSSLESS} in.mp4"));
    let listed = Vec::from_iter(folder.names().into_iter().filter(|name| name.starts_with("frame"))).join(" ");
    for input in ["frame{n}.png", "frame%d.png", &listed] {
        folder.succeed(&format!("apply {input} -o film.mkv --fps 10 --overwrite"));
        assert_near(&folder.times("film.mkv"), (0..11).map(|frame| f64::from(frame) / 10.0), 1e-6);
        assert_near(&places(&folder, "film.mkv"), (0..11).map(|frame| 20.0 + 6.0 * f64::from(frame)), 0.5);
    }
    folder.succeed("apply in.mp4 -o out{n}.png --slow 2 --to 0.08");
    assert_eq!(
        Vec::from_iter(folder.names().into_iter().filter(|name| name.starts_with("out"))),
        ["out001.png", "out002.png", "out003.png", "out004.png"]
    );
    folder.fail("apply in.mp4 -o out{n}.png", 1, &["out001.png", "exists"]);

    folder.succeed("apply in.mp4 -o fast.gif --fps 100");
    assert_near(&folder.times("fast.gif"), (0..22).map(|frame| f64::from(frame) / 50.0), 1e-6);
    folder.succeed("apply in.mp4 -o sixty.gif --fps 60");
    assert_near(&folder.times("sixty.gif"), (0..22).map(|frame| f64::from(frame) / 50.0), 1e-6);
    folder.succeed("apply fast.gif -o back.mp4");
    assert_near(&places(&folder, "back.mp4"), (0..22).map(|frame| 20.0 + 3.0 * f64::from(frame.min(20))), 0.8);
    folder.succeed("interpolate frame1.png frame3.png -o pair.mp4 --frames 3 --ends --fps 30");
    assert_near(&places(&folder, "pair.mp4"), (0..5).map(|frame| 20.0 + 3.0 * f64::from(frame)), 0.7);

    folder.succeed("apply in.mp4 -o new/{n}.png");
    std::fs::rename(folder.path("new/004.png"), folder.path("new/5.png")).unwrap();
    folder.fail("apply new/{n}.png -o gap.mp4", 1, &["005.png", "same number", "/5.png"]);
    assert!(finish(&mut folder.command("apply new/%03d.png -o gap.mp4")).messages.contains("number 4 is missing"));
    assert_eq!(folder.times("gap.mp4").len(), 10);
}
