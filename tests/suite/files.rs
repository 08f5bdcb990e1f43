//! Pictures in and out, through the real program.

use lightbench::pixels::{Depth, Layout, Picture, Samples, Size};

use crate::oracle::Image;
use crate::scenes::{at_depth, noise, photo};
use crate::support::Folder;

const SIZE: Size = Size::new(37, 22);

#[test]
fn lossless_formats_keep_every_pixel() {
    let (folder, random) = (Folder::new(), Picture::from_fn(SIZE, 4, |x, y, c| noise(x as i64, y as i64, c).powi(3)));
    for (colours, alpha, depth) in
        [(1, false, Depth::Eight), (1, false, Depth::Sixteen), (3, false, Depth::Sixteen), (3, true, Depth::Eight)]
    {
        let picture = at_depth(&random, Layout { colours, alpha }, depth);
        folder.save("a.png", &picture);
        folder.succeed("apply a.png -o b.tif --overwrite");
        folder.succeed("apply b.tif -o c.png --overwrite");
        assert!(folder.open("c.png") == picture, "{:?} {depth}", picture.layout);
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
fn alpha_is_laid_on_white_for_jpeg() {
    let folder = Folder::new();
    folder.save(
        "a.png",
        &Picture::new(Size::new(8, 8), Layout { colours: 1, alpha: true }, Samples::Eight([0, 51].repeat(64))),
    );
    folder.succeed("apply a.png -o a.jpg --quality 100");
    assert_eq!(folder.open("a.jpg").samples, Samples::Eight(vec![204; 64]));
}

#[test]
fn a_turned_jpeg_is_opened_upright() {
    let (folder, mut jpeg) = (Folder::new(), Vec::new());
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 100);
    // One entry: orientation 6, which asks for a quarter turn clockwise.
    encoder.add_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0").unwrap();
    encoder.encode(&[[0; 8], [255; 8]].concat().repeat(8), 16, 8, jpeg_encoder::ColorType::Luma).unwrap();
    folder.write("a.jpg", jpeg);
    folder.succeed("apply a.jpg -o b.jpg");
    let upright = folder.open("b.jpg");
    assert_eq!((upright.size, upright.value(4, 3, 0), upright.value(4, 12, 0)), (Size::new(8, 16), 0.0, 1.0));
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let folder = Folder::new();
    for name in ["a.jpg", "a.png", "a.tif"] {
        folder.save(name, &photo(Size::new(200, 150), 3));
        let whole = folder.read(name);
        for tenths in [1, 5, 9] {
            folder.write(name, &whole[..whole.len() * tenths / 10]);
            folder.fail(&format!("apply {name} -o out.png"), 1, &[name, "damaged"]);
        }
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let folder = Folder::new();
    folder.write("huge.pgm", "P5 40000 40000 255 x");
    folder.fail("apply huge.pgm -o out.png", 1, &["huge.pgm", "40000×40000", "500 megapixels"]);
}
