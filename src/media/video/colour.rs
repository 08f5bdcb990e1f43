//! What a video's tags say about its levels, and how they are passed on.

use crate::pixels::{Colour, Matrix, Size, YuvFormat};

const BT709: [f32; 2] = [0.2126, 0.0722];
const BT601: [f32; 2] = [0.299, 0.114];
const MATRICES: [(&str, [f32; 2]); 6] = [
    ("bt709", BT709),
    ("smpte170m", BT601),
    ("bt470bg", BT601),
    ("bt2020nc", [0.2627, 0.0593]),
    ("smpte240m", [0.212, 0.087]),
    ("fcc", [0.3, 0.11]),
];
/// ffmpeg's names, with their code points in ITU-T H.273.
const PRIMARIES: [(&str, u32); 9] = [
    ("bt709", 1),
    ("bt470m", 4),
    ("bt470bg", 5),
    ("smpte170m", 6),
    ("smpte240m", 6),
    ("film", 8),
    ("bt2020", 9),
    ("smpte431", 11),
    ("smpte432", 12),
];
const TRANSFERS: [(&str, u32); 11] = [
    ("bt709", 1),
    ("bt470m", 4),
    ("bt470bg", 5),
    ("smpte170m", 6),
    ("smpte240m", 7),
    ("linear", 8),
    ("iec61966-2-1", 13),
    ("bt2020-10", 14),
    ("bt2020-12", 15),
    ("smpte2084", 16),
    ("arib-std-b67", 18),
];

/// Each is absent if the file does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VideoColour {
    matrix: Option<(&'static str, [f32; 2])>,
    primaries: Option<(&'static str, u32)>,
    transfer: Option<(&'static str, u32)>,
}

impl VideoColour {
    pub const SRGB: Self =
        Self { matrix: Some(MATRICES[0]), primaries: Some(PRIMARIES[0]), transfer: Some(TRANSFERS[6]) };

    /// Fails with the name of a matrix that is no plain mixing of red, green and blue.
    pub(super) fn named(matrix: &str, primaries: &str, transfer: &str) -> Result<Self, String> {
        fn find<T: Copy>(known: &[(&'static str, T)], name: &str) -> Option<(&'static str, T)> {
            known.iter().copied().find(|known| known.0 == name)
        }
        let found = find(&MATRICES, matrix);
        if found.is_none() && !["", "unknown", "reserved", "gbr"].contains(&matrix) {
            return Err(format!("the colour matrix {matrix}"));
        }
        Ok(Self { matrix: found, primaries: find(&PRIMARIES, primaries), transfer: find(&TRANSFERS, transfer) })
    }

    pub const UNTAGGED: Self = Self { matrix: None, primaries: None, transfer: None };

    /// Whether it would look plainly wrong without its tags.
    pub fn is_wide_or_hdr(self) -> bool {
        self.primaries.is_some_and(|(_, code)| code >= 8)
            || self.transfer.is_some_and(|(_, code)| [8, 16, 18].contains(&code))
    }

    pub fn colour(self) -> Colour {
        let code = |tag: Option<(&str, u32)>| tag.map_or(1, |(_, code)| code);
        Colour::from_code_points(code(self.primaries), code(self.transfer), false)
    }

    pub fn matrix(self, size: Size) -> Matrix {
        Matrix::Luma(self.matrix.unwrap_or(guess(size)).1)
    }

    /// For frames that were in `from` and are written at `size`. A missing tag stays missing, so that any
    /// player does with the new file as with the old, unless it would now guess otherwise.
    pub fn passed_on(self, from: YuvFormat, size: Size) -> Self {
        let stated = match from.matrix {
            Matrix::Gbr => Some(MATRICES[0]),
            Matrix::Luma(_) => Some(guess(from.size)).filter(|guessed| *guessed != guess(size)),
        };
        Self { matrix: self.matrix.or(stated), ..self }
    }

    /// As options of the filter `setparams`.
    pub(super) fn parameters(self) -> String {
        let tags = [
            ("colorspace", self.matrix.unzip().0),
            ("color_primaries", self.primaries.unzip().0),
            ("color_trc", self.transfer.unzip().0),
        ];
        tags.into_iter().filter_map(|(key, name)| Some(format!(":{key}={}", name?))).collect()
    }
}

/// Players take untagged high definition for BT.709, and anything smaller for BT.601.
fn guess(size: Size) -> (&'static str, [f32; 2]) {
    MATRICES[usize::from(size.longer_side() < 1280 && size.width.min(size.height) <= 576)]
}
