//! Every kind of file, made and read back by other programs.

use lightbench::pixels::{Depth, Layout, Picture, Samples, Size};

use crate::oracle::Image;
use crate::scenes::{at_depth, noise, photo};
use crate::support::{Folder, finish};

const SIZE: Size = Size::new(74, 46);
const FADED: &str = "-alpha set -channel A -fx 0.2+0.8*i/w +channel";

/// The values of a file's first picture as ImageMagick reads it, in RGB with alpha.
pub fn seen_by_others(folder: &Folder, name: &str, size: Size) -> Image {
    let bytes =
        folder.tool(&format!("convert {name}[0] -auto-orient -set colorspace sRGB -depth 16 -endian LSB rgba:-"));
    let values = bytes.as_chunks().0.iter().map(|level| f64::from(u16::from_le_bytes(*level)) / 65535.0).collect();
    Image { size, channels: 4, values }
}

/// A folder with `photo.png` and a file of every kind, by name, layout and the largest mean error.
fn all_kinds() -> (Folder, Vec<(&'static str, usize, Depth, f64)>) {
    use Depth::*;
    let folder = Folder::new();
    folder.save("photo.png", &photo(SIZE, 3));
    let by_imagemagick = [
        ("interlaced.png", format!("{FADED} -interlace PNG -define png:bit-depth=16"), 4, Sixteen, 0.0),
        ("palette.png", "-colors 12 -define png:color-type=3".into(), 3, Eight, 0.0),
        ("bits.png", "-monochrome".into(), 1, Eight, 0.0),
        ("progressive.jpg", "-interlace JPEG -sampling-factor 1x1".into(), 3, Eight, 2e-3),
        ("grey.jpg", "-colorspace gray".into(), 1, Eight, 2e-3),
        ("palette.tif", "-colors 12 -depth 4".into(), 3, Eight, 2e-3),
        ("fax.tif", "-monochrome -compress group4".into(), 1, Eight, 0.0),
        ("grey-alpha.tif", format!("-colorspace gray {FADED} -depth 16"), 2, Sixteen, 0.0),
        ("premultiplied.tif", format!("{FADED} -define tiff:alpha=associated -depth 16"), 4, Sixteen, 1e-4),
        ("planar.tif", "-interlace plane -define tiff:endian=msb -compress lzw".into(), 3, Eight, 0.0),
        ("half.tif", "-define quantum:format=floating-point -depth 16 -compress zip".into(), 3, Float, 1e-4),
        (
            "grey-float.tif",
            "-colorspace gray -define quantum:format=floating-point -depth 32 -compress zip".into(),
            1,
            Float,
            1e-4,
        ),
        ("tiled.tif", "-define tiff:tile-geometry=32x32".into(), 3, Eight, 0.0),
        ("lossy.webp", FADED.into(), 4, Eight, 2e-3),
        ("plain.bmp", String::new(), 3, Eight, 0.0),
        ("plain.gif", String::new(), 3, Eight, 0.0),
        ("deep.ppm", "-depth 16".into(), 3, Sixteen, 0.0),
    ];
    let mut kinds = Vec::new();
    for (name, options, channels, depth, error) in by_imagemagick {
        folder.tool(&format!("convert photo.png {options} {name}"));
        kinds.push((name, channels, depth, error));
    }
    folder.tool("cjxl -d 0 interlaced.png exact.jxl");
    folder.tool("heif-enc -q 100 -p chroma=444 photo.png -o photo.heic");
    folder.tool("avifenc --min 0 --max 0 --depth 10 --yuv 444 interlaced.png deep.avif");
    kinds.extend([("exact.jxl", 4, Sixteen, 0.0), ("photo.heic", 3, Eight, 5e-3), ("deep.avif", 4, Sixteen, 5e-3)]);
    (folder, kinds)
}

#[test]
fn every_kind_opens_as_others_see_it_and_is_refused_when_cut() {
    let (folder, kinds) = all_kinds();
    for (name, channels, depth, tolerance) in kinds {
        let picture = folder.open(name);
        assert_eq!((picture.size, picture.layout.channels(), picture.depth()), (SIZE, channels, depth), "{name}");
        let made_from = match name {
            "exact.jxl" | "deep.avif" => "interlaced.png",
            "photo.heic" => "photo.png",
            _ => name,
        };
        let own = Image::of(&lightbench::media::with_layout(&picture, Layout { colours: 3, alpha: true }));
        let error = own.mean_error(&seen_by_others(&folder, made_from, SIZE));
        assert!(error <= tolerance + 1e-7, "{name}: {error}");

        let whole = folder.read(name);
        for tenths in [2, 5, 9] {
            folder.write("cut", &whole[..whole.len() * tenths / 10]);
            assert!(lightbench::media::read_picture(&folder.path("cut")).is_err(), "{name} cut to {tenths} tenths");
        }
    }
    folder.fail("apply cut -o out.png", 1, &["cut", "damaged"]);
}

#[test]
fn cmyk_is_converted_on_opening() {
    let folder = Folder::new();
    folder.save("photo.png", &photo(SIZE, 3));
    for name in ["inks.jpg", "inks.tif"] {
        folder.tool(&format!("convert photo.png -colorspace cmyk -quality 100 -compress none {name}"));
        assert!(Image::of(&folder.open(name)).mean_error(&Image::of(&photo(SIZE, 3))) < 4e-3, "{name}");
    }
}

#[test]
fn a_raw_file_is_developed_with_its_white_balance() {
    let folder = Folder::new();
    // A grey card, which the sensor sees at 0.1 in red, 0.2 in green and 0.05 in blue.
    let mosaic = Picture::from_fn(Size::new(64, 48), 1, |x, y, _| [[0.1, 0.2], [0.2, 0.05]][y % 2][x % 2]);
    folder.save("mosaic.png", &at_depth(&mosaic, mosaic.layout, Depth::Sixteen));
    folder.tool("convert mosaic.png -compress none raw.tif");
    let tags = "DNGVersion=1.4.0.0\nPhotometricInterpretation#=32803\nSubfileType#=0\nMake=Test\nModel=Card\nOrientation#=6\nCFARepeatPatternDim=2 2\n\
                CFAPattern2=0 1 1 2\nWhiteLevel=65535\nAsShotNeutral=0.5 1 0.25\nCalibrationIlluminant1#=21\nColorMatrix1=3.24 -1.54 -0.5 -0.97 1.88 0.04 0.06 -0.2 1.06";
    folder.write("tags", tags.lines().map(|tag| format!("-IFD0:{tag}\n")).collect::<String>());
    folder.tool("exiftool -@ tags -overwrite_original raw.tif");
    let developed = folder.open("raw.tif");
    assert_eq!((developed.size, developed.depth()), (Size::new(48, 64), Depth::Sixteen));
    assert!((0..3).all(|channel| (developed.value(20, 30, channel) - 0.4845).abs() < 0.005), "0.2 in sRGB");
}

#[test]
fn lossless_formats_keep_every_pixel() {
    let (folder, random) = (Folder::new(), Picture::from_fn(SIZE, 4, |x, y, c| noise(x as i64, y as i64, c).powi(3)));
    for (colours, alpha, depth) in [1, 3].into_iter().flat_map(|colours| {
        [(colours, false, Depth::Eight), (colours, true, Depth::Eight), (colours, true, Depth::Sixteen)]
    }) {
        let picture = at_depth(&random, Layout { colours, alpha }, depth);
        folder.save("a.png", &picture);
        let others: &[_] = if depth == Depth::Eight && colours == 3 { &["b.tif", "b.webp"] } else { &["b.tif"] };
        for name in others {
            folder.succeed(&format!("apply a.png -o {name} --overwrite"));
            assert!(seen_by_others(&folder, name, SIZE) == seen_by_others(&folder, "a.png", SIZE), "{name}");
            folder.succeed(&format!("apply {name} -o c.png --overwrite"));
            assert!(folder.open("c.png") == picture, "{name} {:?} {depth}", picture.layout);
        }
    }
    let bright = Picture::from_fn(SIZE, 1, |x, y, _| 40.0 * random.value(x, y, 0) - 1.0);
    folder.save("bright.exr", &bright);
    folder.succeed("apply bright.exr -o bright.tif");
    folder.succeed("apply bright.tif -o again.exr");
    assert!(folder.open("again.exr").samples == bright.samples);
}

#[test]
fn lossy_formats_follow_the_quality_and_join_their_bands() {
    let (folder, size) = (Folder::new(), Size::new(2501, 1003));
    folder.save("a.png", &photo(size, 3));
    let original = seen_by_others(&folder, "a.png", size);
    for extension in ["jpg", "webp"] {
        let [low, high] = [40, 95].map(|quality| {
            folder.succeed(&format!("apply a.png -o {quality}.{extension} --quality {quality}"));
            seen_by_others(&folder, &format!("{quality}.{extension}"), size).mean_error(&original)
        });
        assert!(high < 0.008 && high < low && low < 0.02, "{extension}: {low} {high}");
    }
}

#[test]
fn depth_follows_the_input_unless_it_is_given() {
    let (folder, picture) = (Folder::new(), photo(SIZE, 3));
    folder.save("a.tif", &at_depth(&picture, picture.layout, Depth::Float));
    for (output, depth) in
        [("b.tif", Depth::Float), ("b.png", Depth::Sixteen), ("b.jpg", Depth::Eight), ("c.tif --depth 8", Depth::Eight)]
    {
        folder.succeed(&format!("apply a.tif --filter guided:detail=1 --quality 100 -o {output}"));
        let written = folder.open(&output[..5]);
        assert_eq!(written.depth(), depth);
        assert!(Image::of(&written).mean_error(&Image::of(&picture)) < if output == "b.jpg" { 0.005 } else { 1e-6 });
    }
}

#[test]
fn alpha_is_laid_on_white_for_jpeg_and_does_not_darken_a_resize() {
    let folder = Folder::new();
    let row = [[200, 51].repeat(8), [0, 0].repeat(8)].concat();
    folder.save(
        "a.png",
        &Picture::new(Size::new(16, 8), Layout { colours: 1, alpha: true }, Samples::Eight(row.repeat(8))),
    );
    folder.succeed("apply a.png -o a.jpg --quality 100");
    assert_eq!(folder.open("a.jpg").samples, Samples::Eight([[244; 8], [255; 8]].concat().repeat(8)));
    folder.succeed("apply a.png -o small.png --size 5");
    let small = folder.open("small.png");
    assert_eq!(small.size, Size::new(5, 3));
    assert!((small.value(2, 1, 0) - 200.0 / 255.0).abs() < 0.03 && (small.value(2, 1, 1) - 0.1).abs() < 0.01);
    folder.succeed("apply a.png -o same.png --size 100x100");
    assert_eq!(folder.open("same.png").size, Size::new(16, 8));
}

#[test]
fn an_animation_or_a_book_says_which_picture_was_taken() {
    let folder = Folder::new();
    folder.save("photo.png", &photo(SIZE, 3));
    for name in ["two.gif", "two.tif", "two.webp"] {
        folder.tool(&format!("convert photo.png ( +clone -negate ) {name}"));
        let finished = finish(&mut folder.command(&format!("apply {name} -o first.jpg --overwrite")));
        assert!(finished.code == Some(0) && finished.messages.contains("the first"), "{name}: {}", finished.messages);
        assert!(Image::of(&folder.open("first.jpg")).mean_error(&Image::of(&photo(SIZE, 3))) < 0.04);
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let folder = Folder::new();
    folder.write("huge.pgm", "P5 40000 40000 255 x");
    folder.fail("apply huge.pgm -o out.png", 1, &["huge.pgm", "40000×40000", "500 megapixels"]);
    folder.save("wide.tif", &photo(SIZE, 3));
    folder.tool("exiftool -overwrite_original -IFD0:ImageWidth=10000000 -IFD0:SamplesPerPixel=60000 -IFD0:BitsPerSample=16 wide.tif");
    folder.fail("apply wide.tif -o out.png", 1, &["wide.tif", "memory"]);
}
