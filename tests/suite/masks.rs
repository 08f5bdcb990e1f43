//! Where a masked filter acts.

use lightbench::pixels::{Picture, Size};

use crate::oracle::{self, Image};
use crate::scenes::photo;
use crate::support::*;

const SIZE: Size = Size::new(200, 100);

#[test]
fn each_kind_is_whole_half_and_empty_where_it_should_be() {
    let ramp = Picture::from_fn(SIZE, 3, |x, _, _| x as f32 / 200.0);
    let cases = [
        ("linear,mask_line=0.2025;0;0.6025;0", [(40, 70), (80, 5), (120, 99)]),
        ("linear,mask_line=0.6025;0;0.2025;0,mask_invert=true", [(40, 70), (80, 5), (120, 99)]),
        ("radial,mask_line=0.5025;0.505;0.7025;0.505", [(116, 50), (100, 78), (100, 90)]),
        ("luminance,mask_low=0.4,mask_high=0.6", [(100, 0), (65, 0), (151, 0)]),
        ("brush,mask_strokes=0.1;0.505;0.1;1;0.9;0.505;0.1;0;0.7;0.5;0.05;-1", [(100, 59), (60, 65), (140, 50)]),
    ];
    for mut engine in engines() {
        for (kind, places) in cases {
            let mask = render(&mut engine, &with_stage(still(&ramp, &format!("tone:mask={kind}")), "mask"));
            for ((x, y), expected) in places.into_iter().zip([1.0, 0.5, 0.0]) {
                assert_within(&engine, (mask.at(x, y, 0) - expected).abs(), 1e-4, (kind, x, y));
            }
        }
    }
}

#[test]
fn an_image_is_feathered_by_the_guided_filter_and_mixes_the_result() {
    let (picture, rough) = (photo(SIZE, 3), Picture::from_fn(SIZE, 1, |x, y, _| f32::from(x > y + 40)));
    let source = Image::of(&picture);
    let mask = oracle::guided(&Image::of(&rough), &source, 12, 1e-4);
    for mut engine in engines() {
        provide(&engine, "rough", &rough);
        let grey = render(&mut engine, &still(&picture, "statistics"));
        let expected = Image::from_fn(SIZE, 3, |x, y, c| {
            source.at(x, y, c) + 0.8 * mask.at(x, y, 0).clamp(0.0, 1.0) * (grey.at(x, y, 0) - source.at(x, y, c))
        });
        let masked =
            render(&mut engine, &still(&picture, "statistics:mask=image,mask_image=rough,mask_feather=12,opacity=0.8"));
        assert_within(&engine, masked.largest_error(&expected), 1e-3, "feathered");
    }
}

#[test]
fn settings_for_another_kind_of_mask_are_refused() {
    let folder = Folder::new();
    folder.fail("apply a.png -o x.png -f tone:mask_image=b.png", 2, &["mask_image", "mask=none"]);
    folder.fail("apply a.png -o x.png -f tone:mask=image", 2, &["mask_image"]);
    folder.fail("apply a.png -o x.png -f corners:mask=radial", 2, &["no parameter"]);
}
