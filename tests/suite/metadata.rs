//! Orientation and metadata, written and checked by ExifTool.

use lightbench::pixels::Size;

use crate::files::seen_by_others;
use crate::scenes::photo;
use crate::support::Folder;

const SIZE: Size = Size::new(45, 34);
const OUTPUTS: [&str; 4] = ["out.jpg", "out.png", "out.tif", "out.webp"];

fn tags(folder: &Folder, request: &str) -> String {
    String::from_utf8(folder.tool(&format!("exiftool -a -s3 -n {request}"))).unwrap().replace('\n', "|")
}

#[test]
fn every_orientation_is_applied_once() {
    let folder = Folder::new();
    folder.save("a.tif", &photo(SIZE, 3));
    for orientation in 1..=8 {
        let size = if orientation < 5 { SIZE } else { Size::new(SIZE.height, SIZE.width) };
        folder.tool(&format!("exiftool -overwrite_original -Orientation#={orientation} -XMP-tiff:Orientation#={orientation} -Make=M a.tif"));
        folder.succeed("apply a.tif -o b.png --overwrite");
        assert_eq!((folder.open("b.png").size, tags(&folder, "-Orientation b.png")), (size, "1|".into()));
        assert!(seen_by_others(&folder, "b.png", size) == seen_by_others(&folder, "a.tif", size), "{orientation}");
    }
    for name in ["c.jpg", "c.png", "c.webp"] {
        folder.save(name, &photo(SIZE, 3));
        folder.tool(&format!("exiftool -overwrite_original -EXIF:Orientation#=6 {name}"));
        assert_eq!(folder.open(name).size, Size::new(SIZE.height, SIZE.width), "{name}");
    }
}

fn tagged_photo() -> Folder {
    let folder = Folder::new();
    folder.save("a.jpg", &photo(SIZE, 3));
    folder.save("thumbnail.jpg", &photo(Size::new(8, 8), 3));
    folder.tool(
        "exiftool -overwrite_original -Make=Acme -Model=One -DateTimeOriginal=20210304050607 -Artist=Zoë -Copyright=©Zoë \
         -XMP-dc:Creator=Zoë&Co -XMP-xmp:Rating=4 -GPSLatitude=48.5 -GPSLatitudeRef=N -XMP-exif:GPSLatitude=48.5 \
         -XMP-photoshop:City=Hometown -XMP-drone-dji:GpsLongitude=2.25 -IPTC:City=Hometown -ThumbnailImage<=thumbnail.jpg \
         -XMP-xmp:ThumbnailImage<=thumbnail.jpg a.jpg",
    );
    folder
}

#[test]
fn date_camera_author_and_copyright_survive_every_format() {
    let folder = tagged_photo();
    let mut input = "a.jpg";
    // Each is made from the last, so that reading is tested too.
    for output in OUTPUTS {
        folder.succeed(&format!("apply {input} -o {output} --filter guided"));
        let kept =
            tags(&folder, &format!("-Make -Model -DateTimeOriginal -Artist -Copyright -Creator -Rating {output}"));
        assert_eq!(kept, "Acme|One|2021:03:04 05:06:07|Zoë|©Zoë|Zoë&Co|4|", "{output}");
        input = output;
    }
    folder.succeed("apply a.jpg -o out.exr");
    folder.succeed("apply out.exr -o back.jpg");
    assert_eq!(
        tags(&folder, "-Make -DateTimeOriginal -Artist -Copyright back.jpg"),
        "Acme|2021:03:04 05:06:07|Zoë|©Zoë|"
    );
}

#[test]
fn location_goes_only_on_request_and_thumbnails_never() {
    let folder = tagged_photo();
    assert!(tags(&folder, "-Location:all -City -Preview:all a.jpg").matches('|').count() >= 7);
    for output in OUTPUTS {
        folder.succeed(&format!("apply a.jpg -o {output}"));
        assert_eq!(
            tags(&folder, &format!("-Location:all -GPS:all -XMP-drone-dji:all -City -Preview:all {output}")),
            "",
            "{output}"
        );
        assert!(!folder.read(output).windows(8).any(|word| word == b"Hometown"));
        folder.succeed(&format!("apply a.jpg -o {output} --overwrite --keep-location"));
        let kept = tags(&folder, &format!("-GPS:GPSLatitude -XMP-exif:GPSLatitude -City -Preview:all {output}"));
        assert_eq!(kept, "48.5|48.5|Hometown|", "{output}");
    }
}

#[test]
fn an_author_in_iptc_or_png_text_survives() {
    let folder = Folder::new();
    for (name, tag) in [("a.jpg", "IPTC:By-line"), ("a.png", "PNG:Author")] {
        folder.save(name, &photo(SIZE, 3));
        folder.tool(&format!("exiftool -overwrite_original -{tag}=Sam {name}"));
        folder.succeed(&format!("apply {name} -o out.tif --overwrite"));
        assert_eq!(tags(&folder, "-Artist out.tif"), "Sam|", "{name}");
    }
}
