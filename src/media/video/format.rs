//! The kinds of video file that are written, and their codecs.

use crate::media::Encoding;
use crate::pixels::{Matrix, YuvFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MovieFormat {
    Mp4,
    Mov,
    Mkv,
    WebM,
    /// Frames as they are, without sound, for other programs.
    Y4m,
}

impl MovieFormat {
    pub const ALL: [Self; 5] = [Self::Mp4, Self::Mov, Self::Mkv, Self::WebM, Self::Y4m];

    pub fn name(self) -> &'static str {
        self.names().0
    }

    /// The usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static [&'static str], &'static str) {
        match self {
            Self::Mp4 => ("MP4", &["mp4", "m4v"], "mp4 -movflags +faststart+write_colr"),
            Self::Mov => ("MOV", &["mov"], "mov -movflags +faststart+write_colr"),
            Self::Mkv => ("MKV", &["mkv"], "matroska"),
            Self::WebM => ("WebM", &["webm"], "webm"),
            Self::Y4m => ("Y4M", &["y4m"], "yuv4mpegpipe -strict -1"),
        }
    }

    /// ffmpeg's options, separated by spaces.
    pub(super) fn picture_options(self, bits: u32, quality: Option<u8>) -> String {
        // The default quality gives 16, and 100 gives 0.
        let loss = (1.0 - f32::from(quality.unwrap_or(Encoding::DEFAULT_QUALITY)) / 100.0).powf(0.45);
        let (of_51, of_63) = ((51.0 * loss).round(), (63.0 * loss).round());
        let codec = match self {
            Self::Y4m => String::new(),
            Self::WebM => format!("-c:v libvpx-vp9 -crf {of_63} -b:v 0 -cpu-used 4 -row-mt 1"),
            _ if bits == 8 => format!("-c:v libx264 -crf {of_51} -preset faster"),
            // Apple's players take HEVC only under this tag.
            Self::Mp4 | Self::Mov => {
                format!("-c:v libx265 -crf {of_51} -preset faster -x265-params log-level=error -tag:v hvc1")
            }
            Self::Mkv => format!("-c:v libx265 -crf {of_51} -preset faster -x265-params log-level=error"),
        };
        format!("{codec} -f {}", self.names().2)
    }

    /// The codec for sound that has to be encoded anew, and those that can be copied.
    pub(super) fn sound_codecs(self) -> Option<(&'static str, &'static [&'static str])> {
        match self {
            Self::Mp4 => Some(("aac", &["aac", "ac3", "eac3", "alac"])),
            Self::Mov => {
                Some(("aac", &["aac", "ac3", "eac3", "alac", "pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be"]))
            }
            Self::Mkv => Some(("flac", &["ac3", "eac3", "alac", "flac", "dts", "pcm_s16le", "pcm_s24le"])),
            Self::WebM => Some(("libopus", &[])),
            Self::Y4m => None,
        }
    }
}

/// ffmpeg's name for it, and its four-letter code.
pub(super) fn pixel_format(format: YuvFormat) -> (String, [u8; 4]) {
    let (name, code, deep) = match (format.matrix, format.is_halved) {
        (Matrix::Gbr, _) => ("gbrp", *b"G3\0\x08", 0),
        (_, [true, true]) => ("yuv420p", *b"I420", 11),
        (_, [true, false]) => ("yuv422p", *b"Y42B", 10),
        _ => ("yuv444p", *b"444P", 0),
    };
    match format.bits {
        8 => (name.into(), code),
        bits => (format!("{name}{bits}le"), [b'Y', b'3', deep, bits as u8]),
    }
}
