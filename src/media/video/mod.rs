//! Video in and out, through pipes to the system's ffprobe and ffmpeg.

mod colour;
mod decoder;
mod encoder;
mod format;
mod matroska;
mod probe;
mod process;
mod sound;
mod tags;
mod timeline;

pub use colour::VideoColour;
pub use decoder::Decoder;
pub use encoder::{Encoder, Movie, Pace};
pub use format::MovieFormat;
pub use probe::Video;
pub use process::IsCancelled;
pub use sound::Sound;
pub use tags::Tags;
pub use timeline::{Rational, Timeline, as_float, rate_near, rational};

pub const EXTENSIONS: &[&str] = &[
    "mp4", "m4v", "mov", "mkv", "webm", "avi", "mts", "m2ts", "ts", "mpg", "mpeg", "wmv", "flv", "ogv", "mxf", "3gp",
    "dv", "y4m", "nut", "ivf",
];
