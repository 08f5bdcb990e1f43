//! A clip's colours, shape and tags, on the way through.

use lightbench::ops::Frame;
use lightbench::ops::samples::to_picture;
use lightbench::ops::yuv::{Halving, from_yuv, to_yuv};
use lightbench::pixels::{Matrix, Picture, Region, Samples, Size, Yuv, YuvFormat};

use crate::clips::{LOSSLESS, SIZE, apart, number, scenery, square_at, square_in};
use crate::oracle::Image;
use crate::scenes::noise;
use crate::support::{Folder, assert_within, engines};

/// ITU-T H.273 for BT.709 at limited range, with chroma interpolated at its sites.
fn oracle(frame: &Yuv, levels: &[u16]) -> Image {
    let YuvFormat { size, is_halved, is_between, bits, .. } = frame.format;
    let (small, unit) = (frame.format.chroma_size(), f64::from(1 << (bits - 8)));
    let chroma =
        Image::from_fn(small, 2, |x, y, plane| levels[size.area() + plane * small.area() + y * small.width + x].into());
    let place = |at: usize, axis: usize| {
        if is_halved[axis] { (at as f64 - 0.5 * f64::from(is_between[axis])) / 2.0 } else { at as f64 }
    };
    Image::from_fn(size, 3, |x, y, c| {
        let luma = (f64::from(levels[y * size.width + x]) / unit - 16.0) / 219.0;
        let [u, v] = [0, 1].map(|plane| (chroma.bilinear(place(x, 0), place(y, 1), plane) / unit - 128.0) / 224.0);
        let (red, blue) = (luma + 1.5748 * v, luma + 1.8556 * u);
        [red, (luma - 0.2126 * red - 0.0722 * blue) / 0.7152, blue][c]
    })
}

#[test]
fn both_back_ends_convert_frames_as_the_standard_says() {
    let shapes = [
        ([true, true], [false, true]),
        ([true, true], [true, true]),
        ([true, true], [false, false]),
        ([true, false], [false; 2]),
        ([false; 2], [false; 2]),
    ];
    for ((is_halved, is_between), size) in shapes.into_iter().flat_map(|shape| {
        [Size::new(37, 21), Size::new(64, 2), Size::new(36, 20), Size::new(1, 1)].map(|size| (shape, size))
    }) {
        let format = YuvFormat {
            size,
            is_halved,
            is_between,
            bits: 10,
            matrix: Matrix::Luma([0.2126, 0.0722]),
            is_full_range: false,
        };
        let levels = Vec::from_iter((0..format.samples()).map(|at| (1023.0 * noise(at as i64, 0, 0)) as u16));
        let frame = Yuv { format, samples: Samples::Sixteen(levels.clone()) };
        let (expected, mut written) = (oracle(&frame, &levels), Vec::new());
        for engine in engines() {
            let on = engine.backend();
            let read = |region, reduction| {
                Image::of(&to_picture(on, &Frame::opaque(from_yuv(on, &frame, region, reduction).unwrap())).unwrap())
            };
            assert_within(&engine, read(size.whole(), 1).largest_error(&expected), 2e-6, format);
            if size.height > 9 {
                let mean = |x: usize, y: usize, c| {
                    (0..9).map(|at| expected.at(3 * (x + 2) + at % 3, 3 * (y + 1) + at / 3, c)).sum::<f64>() / 9.0
                };
                assert_within(
                    &engine,
                    read(Region::new(2..7, 1..5), 3).largest_error(&Image::from_fn(Size::new(5, 4), 3, mean)),
                    2e-6,
                    format,
                );
            }
            let [smooth, restored] = [Halving::Smooth, Halving::Restoring].map(|halving| {
                let colour = from_yuv(on, &frame, size.whole(), 1).unwrap();
                let Samples::Sixteen(back) = to_yuv(on, &colour, format, halving).unwrap().samples else { panic!() };
                back
            });
            // A last sample that stands between one pixel and none cannot be restored.
            let is_odd = |axis: usize| is_between[axis] && [size.width, size.height][axis] % 2 == 1;
            let exact = if is_odd(0) || is_odd(1) { size.area() } else { levels.len() };
            assert_eq!((&restored[..exact], &smooth[..size.area()]), (&levels[..exact], &levels[..size.area()]));
            written.push([smooth, restored].concat());
        }
        assert!(written[0].iter().zip(&written[1]).all(|(cpu, opencl)| cpu.abs_diff(*opencl) <= 1), "{format:?}");
    }
}

#[test]
fn colours_do_not_shift_whatever_the_matrix_the_range_and_the_tags() {
    let folder = Folder::new();
    let cases =
        ["bt601", "bt709", "bt2020"].into_iter().flat_map(|matrix| ["tv", "pc"].map(|range| (matrix, range, true)));
    for (matrix, range, is_tagged) in cases.chain([("bt601", "tv", false)]) {
        let tags = format!(
            "-colorspace {} -color_range {range}",
            matrix.replace("bt601", "smpte170m").replace("bt2020", "bt2020nc")
        );
        let options = format!(
            "-vf scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd -chroma_sample_location center {} {LOSSLESS} in.mp4",
            if is_tagged { &tags } else { "" }
        );
        folder.film((0..3).map(|frame| scenery(1, 2.0 * frame as f32)), &options);
        folder.succeed("apply in.mp4 -o still.png --to 0.01 --overwrite");
        // Blocks hide what halving the chroma has lost, and not a wrong matrix or range.
        let blocks = |name: &str| {
            let picture = Image::of(&folder.open(name));
            Image::from_fn(SIZE.reduced(16), 3, |x, y, c| {
                (0..256).map(|at| picture.at(16 * x + at % 16, 16 * y + at / 16, c)).sum::<f64>() * 255.0 / 256.0
            })
        };
        let error = blocks("still.png").largest_error(&blocks("frame1.png"));
        assert!(error < 1.6, "{matrix} {range}: {error}");

        folder.succeed("apply in.mp4 -o out.mp4 --slow 2 --filter tone --quality 100 --overwrite");
        let [before, after] = ["in.mp4", "out.mp4"].map(|name| folder.probe(name)["streams"][0].clone());
        assert!(!is_tagged || before["color_range"] == after["color_range"]);
        assert_eq!(before["color_space"], after["color_space"]);
        let (real, all) = (folder.frames("in.mp4", "rgb24"), folder.frames("out.mp4", "rgb24"));
        assert!(apart(&real[1], &all[2]) < 1.0, "{matrix} {range}");
        for channel in 0..3 {
            let mean = |frame: usize| {
                all[frame].iter().skip(channel).step_by(3).map(|level| f64::from(*level)).sum::<f64>()
                    / SIZE.area() as f64
            };
            assert!((mean(1) - mean(0).midpoint(mean(2))).abs() < 0.3, "{matrix} {range}");
        }
    }
    // Untagged high definition is taken for BT.709, and must say so once it is small.
    folder.ffmpeg(&format!("-f lavfi -i color=0xd04020:1280x720 -frames:v 1 -vf format=rgb24,scale=out_color_matrix=bt709,setparams=colorspace=unknown {LOSSLESS} hd.mp4"));
    folder.succeed("apply hd.mp4 -o small.mp4 --size 64");
    assert!(apart(&folder.frames("small.mp4", "rgb24")[0][..3], &[0xd0, 0x40, 0x20]) < 2.0);
    // Y4M cannot say so.
    folder.succeed("apply hd.mp4 -o small.y4m --size 64");
    assert!(apart(&folder.frames("small.y4m", "rgb24")[0][..3], &[0xd0, 0x40, 0x20]) < 2.0);
}

#[test]
fn ten_bits_stay_ten_bits_with_their_hdr_tags() {
    let folder = Folder::new();
    for (transfer, name) in [("arib-std-b67", "hlg.mp4"), ("smpte2084", "pq.mkv"), ("smpte2084", "pq.webm")] {
        let ramp = "nullsrc=s=512x32,format=yuv420p10le,geq=lum=200+X+N:cb=512:cr=512";
        let tags = format!("-vf setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc={transfer}:range=tv");
        folder.ffmpeg(&format!("-f lavfi -i {ramp} -frames:v 2 {tags} -c:v ffv1 in.mkv"));
        folder.succeed(&format!("apply in.mkv -o {name} --slow 2 --filter tone --quality 99"));
        let stream = &folder.probe(name)["streams"][0];
        let tags = ["pix_fmt", "color_space", "color_primaries", "color_transfer"]
            .map(|key| stream[key].as_str().unwrap_or_default());
        assert_eq!(tags, ["yuv420p10le", "bt2020nc", "bt2020", transfer]);
        let levels: Vec<u16> = bytemuck::pod_collect_to_vec(&folder.frames(name, "yuv420p10le")[0]);
        assert!((0..512).map(|x| levels[x].abs_diff(200 + x as u16)).sum::<u16>() < 300, "{name}");
    }
    folder.fail("apply in.mkv -o out.y4m", 2, &["HDR", "--srgb"]);
    folder.ffmpeg("-i in.mkv -pix_fmt yuv422p10le -c:v ffv1 wide.mkv");
    folder.succeed("apply wide.mkv -o plain.mp4 --srgb --depth 8");
    assert_eq!(folder.probe("plain.mp4")["streams"][0]["pix_fmt"], "yuv420p");
    // PQ's level for white, 0.58, is near white in a picture, and not the mid grey that its number is.
    folder.succeed("apply in.mkv -o white.png --to 0.01");
    assert!(folder.open("white.png").value(372, 9, 1) > 0.85);
}

#[test]
fn turned_stretched_odd_and_interlaced_clips_come_out_as_they_looked() {
    let folder = Folder::new();
    let size_of = |name: &str| ["width", "height"].map(|side| number(&folder.probe(name)["streams"][0][side]));
    folder.film((0..12).map(|frame| square_at(20.0 + 6.0 * frame as f32)), &format!("{LOSSLESS} plain.mp4"));

    // The track's matrix, as a phone writes it for a quarter turn.
    let mut turned = folder.read("plain.mp4");
    let matrix = turned.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    turned[matrix..matrix + 20].copy_from_slice([0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).as_flattened());
    folder.write("turned.mp4", turned);
    folder.succeed("apply turned.mp4 -o upright.mp4 --filter tone");
    assert_eq!(size_of("upright.mp4"), [96.0, 128.0]);
    assert!(apart(&folder.frames("turned.mp4", "gray")[5], &folder.frames("upright.mp4", "gray")[5]) < 2.0);

    folder.ffmpeg(&format!("-i plain.mp4 -vf scale=96:96,setsar=4/3 {LOSSLESS} narrow.mp4"));
    folder.succeed("apply narrow.mp4 -o wide.mp4");
    assert_eq!(folder.probe("wide.mp4")["streams"][0]["display_aspect_ratio"], "4:3");
    assert!(apart(&folder.frames("plain.mp4", "gray")[5], &folder.frames("wide.mp4", "gray")[5]) < 2.0);

    folder.ffmpeg("-i plain.mp4 -vf scale=127:95,setsar=1 -c:v ffv1 odd.mkv");
    for name in ["odd.mp4", "odd.webm"] {
        folder.succeed(&format!("apply odd.mkv -o {name} --slow 2"));
        assert_eq!(size_of(name), [127.0, 95.0]);
        assert!(apart(&folder.frames("odd.mkv", "gray")[5], &folder.frames(name, "gray")[10]) < 2.0);
    }
    folder.succeed("apply plain.mp4 -o cropped.mp4 --filter crop:aspect=16:9,turn=90 --size 51");
    assert_eq!(folder.probe("cropped.mp4")["streams"][0]["pix_fmt"], "yuv420p");

    for order in ["tff", "bff"] {
        folder.ffmpeg(&format!(
            "-r 50 -i plain.mp4 -vf interlace={order}:lowpass=0 -flags +ildct+ilme -c:v mpeg2video -q:v 1 {order}.mkv"
        ));
        folder.succeed(&format!("apply {order}.mkv -o {order}.mp4"));
        let (frames, times) = (folder.frames(&format!("{order}.mp4"), "gray"), folder.times(&format!("{order}.mp4")));
        assert!(frames.len() == 12 && (times[11] - 0.22).abs() < 1e-6, "{times:?}");
        assert!((1..11).all(|frame| (square_in(&frames[frame]) - 20.0 - 6.0 * frame as f32).abs() < 1.0), "{order}");
    }
}

#[test]
fn the_date_survives_and_the_location_only_on_request() {
    let folder = Folder::new();
    let tags = "-metadata creation_time=2021-06-05T04:03:02Z -metadata com.apple.quicktime.location.ISO6709=+48.8584+002.2945/ -metadata comment=secret";
    folder.film([square_at(30.0)], &format!("{tags} -movflags use_metadata_tags {LOSSLESS} in.mov"));
    for (name, option) in
        [("a.mp4", ""), ("a.mov", ""), ("a.mkv", ""), ("b.mp4", "--keep-location"), ("b.mov", "--keep-location")]
    {
        folder.succeed(&format!("apply in.mov -o {name} {option}"));
        let report = folder.probe(name).to_string();
        assert!(report.contains("2021-06-05T04:03:02") && !report.contains("secret"), "{report}");
        assert_eq!(report.contains("48.858"), !option.is_empty(), "{report}");
    }
}

#[test]
fn dehaze_is_steady_within_a_shot_resets_at_a_cut_and_is_the_same_in_any_part() {
    let folder = Folder::new();
    // Something bright crosses the top of the first shot. The second has haze of another colour.
    let hazy =
        |frame: usize| {
            let (scene, airlight) =
                if frame < 8 { (scenery(1, 0.0), [0.8, 0.75, 0.6]) } else { (scenery(2, 0.0), [0.5, 0.6, 0.8]) };
            let is_bright = |x: usize, y: usize| (1..3).contains(&frame) && y < 20 && x < 20 * frame;
            Picture::from_fn(SIZE, 3, |x, y, c| {
                if is_bright(x, y) { 1.0 } else { 0.4 * scene.value(x, y, c) + 0.6 * airlight[c] }
            })
        };
    folder.film((0..12).map(hazy), &format!("{LOSSLESS} in.mp4"));
    folder.succeed("apply in.mp4 -o all.y4m --filter dehaze");
    let all = folder.frames("all.y4m", "gray");
    let foot = |frame: &[u8]| frame[SIZE.area() / 2..].to_vec();
    assert!((1..8).all(|frame| apart(&foot(&all[frame]), &foot(&all[0])) < 0.05));
    assert!(apart(&all[0], &folder.frames("in.mp4", "gray")[0]) > 10.0);

    folder.succeed("apply in.mp4 -o part.y4m --filter dehaze --from 0.08 --to 0.12");
    assert!(folder.frames("part.y4m", "gray")[0] == all[2]);
    folder.ffmpeg(&format!("-i in.mp4 -vf trim=start_frame=8,setpts=PTS-STARTPTS {LOSSLESS} second.mp4"));
    folder.succeed("apply second.mp4 -o second.y4m --filter dehaze");
    assert!(folder.frames("second.y4m", "gray")[0] == all[8]);
}
