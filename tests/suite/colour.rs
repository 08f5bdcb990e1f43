//! Profiles, linear light and HDR. The expected values are worked out from the standards.

use lightbench::pixels::{Colour, Depth, Layout, Picture, SRGB_PRIMARIES, Size, Target};

use crate::scenes::at_depth;
use crate::support::Folder;

/// sRGB's full red in Display P3.
const P3_RED: [f32; 3] = [0.9175, 0.2003, 0.1386];
const SRGB_RED: [f32; 3] = [1.0, 0.0, 0.0];

pub fn flat(rgb: [f32; 3], colour: Colour, depth: Depth) -> Picture {
    Picture { colour, ..at_depth(&Picture::from_fn(Size::new(16, 16), 3, |_, _, c| rgb[c]), Layout::opaque(3), depth) }
}

pub fn display_p3() -> Colour {
    Colour::from_code_points(12, 13, false)
}

#[track_caller]
fn assert_colour(picture: &Picture, expected: [f32; 3], tolerance: f32) {
    let actual = [0, 1, 2].map(|channel| picture.value(3, 3, channel.min(picture.layout.colours - 1)));
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{actual:?} is not {expected:?}");
}

#[test]
fn a_profile_is_kept_where_it_can_be_and_applied_where_it_cannot() {
    let (folder, picture) = (Folder::new(), flat(P3_RED, display_p3(), Depth::Sixteen));
    folder.save("a.png", &picture);
    for name in ["b.png", "b.jpg", "b.tif", "b.webp"] {
        folder.succeed(&format!("apply a.png -o {name} --filter guided"));
        assert_eq!(Some(folder.tool(&format!("exiftool -b -ICC_Profile {name}"))), picture.colour.profile, "{name}");
        assert_colour(&folder.open(name), P3_RED, 0.01);
    }
    for output in ["srgb.png --srgb", "linear.exr"] {
        folder.succeed(&format!("apply a.png --filter guided -o {output}"));
    }
    assert_eq!(folder.open("srgb.png").colour, Colour::default());
    assert_colour(&folder.open("srgb.png"), SRGB_RED, 0.005);
    assert_colour(&folder.open("linear.exr"), SRGB_RED, 0.001);
    folder.succeed("apply a.png -o grey.png --filter statistics");
    assert_eq!(folder.open("grey.png").colour, Colour::default(), "a grey file cannot carry an RGB profile");
}

#[test]
fn a_camera_s_mark_for_adobe_rgb_and_a_png_s_gamma_become_profiles() {
    let folder = Folder::new();
    folder.save("adobe.jpg", &flat([0.8588, 0.0, 0.0], Colour::default(), Depth::Eight));
    folder.tool("exiftool -overwrite_original -ColorSpace#=65535 -InteropIndex#=R03 adobe.jpg");
    assert_colour(&folder.open("adobe.jpg").converted(Target::Srgb, Depth::Float), SRGB_RED, 0.02);
    folder.save("linear.png", &flat([0.18; 3], Colour::default(), Depth::Sixteen));
    folder.tool("exiftool -overwrite_original -PNG:Gamma=1 linear.png");
    assert_colour(&folder.open("linear.png").converted(Target::Srgb, Depth::Float), [0.4614; 3], 0.001);
}

#[test]
fn linear_light_is_encoded_for_integer_files_with_highlights_rolled_off() {
    let (folder, linear) = (Folder::new(), Colour::linear(SRGB_PRIMARIES, false));
    folder.save("plain.exr", &flat([0.18, 0.5, 1.0], linear.clone(), Depth::Float));
    folder.succeed("apply plain.exr -o plain.png");
    assert_colour(&folder.open("plain.png"), [0.4614, 0.7354, 1.0], 0.001);
    folder.save("hdr.exr", &flat([0.18, 2.0, 8.0], linear, Depth::Float));
    folder.succeed("apply hdr.exr -o hdr.png --filter bilateral");
    let [grey, bright, brighter] = [0, 1, 2].map(|channel| folder.open("hdr.png").value(3, 3, channel));
    assert!((grey - 0.4614).abs() < 0.001 && 0.95 < bright && bright < brighter && brighter < 1.0);
}

#[test]
fn hdr_video_curves_put_their_reference_white_at_one() {
    for (transfer, white) in [(16, 0.5807), (18, 0.75)] {
        let picture = flat([white; 3], Colour::from_code_points(9, transfer, false), Depth::Sixteen);
        assert_colour(&picture.converted(Target::LinearSrgb, Depth::Float), [1.0; 3], 0.005);
    }
}

#[test]
fn frames_in_different_spaces_are_not_mixed_as_they_are() {
    let folder = Folder::new();
    folder.save("p3.png", &flat(P3_RED, display_p3(), Depth::Sixteen));
    folder.save("srgb.png", &flat(SRGB_RED, Colour::default(), Depth::Sixteen));
    folder.succeed("interpolate p3.png srgb.png -o between.png");
    assert_colour(&folder.open("between.png"), SRGB_RED, 0.005);
}
