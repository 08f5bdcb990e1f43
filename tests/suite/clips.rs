//! Small clips that the tests make for themselves, and ffmpeg as the independent reader of exports.

use lightbench::pixels::{Depth, Layout, Picture, Size};
use serde_json::Value;

use crate::scenes::{at_depth, texture};
use crate::support::Folder;

pub const SIZE: Size = Size::new(128, 96);
pub const LOSSLESS: &str = "-c:v libx264 -qp 0 -pix_fmt yuv420p";

/// A bright square whose centre is at `x`, on a dark texture that stands still.
pub fn square_at(x: f32) -> Picture {
    Picture::from_fn(SIZE, 3, |column, row, c| {
        let (across, down) = (column as f32 - x, row as f32 - 48.0);
        let cover = (12.5 - across.abs().max(down.abs())).clamp(0.0, 1.0);
        (1.0 - cover) * 0.3 * texture(column as f32, row as f32, c) + cover * (0.7 + 0.3 * texture(across, down, 9))
    })
}

/// Where that square is in a decoded frame of luma.
pub fn square_in(frame: &[u8]) -> f32 {
    let bright = Vec::from_iter((0..frame.len()).filter(|at| frame[*at] > 130).map(|at| (at % SIZE.width) as f32));
    bright.iter().sum::<f32>() / bright.len() as f32
}

/// A landscape of its own for each `seed`, seen from `x`.
pub fn scenery(seed: usize, x: f32) -> Picture {
    Picture::from_fn(SIZE, 3, |column, row, c| {
        1.6 * texture((column as f32 + x) / 2.0, row as f32 / 2.0, 10 * seed + c) - 0.3
    })
}

/// The mean absolute difference.
pub fn apart(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

impl Folder {
    #[track_caller]
    pub fn ffmpeg(&self, arguments: &str) -> Vec<u8> {
        self.tool(&format!("ffmpeg -nostdin -v error -y {arguments}"))
    }

    /// Saves `frame1.png` and on, and makes a clip of them at 25 frames a second, with `options`.
    pub fn film(&self, frames: impl IntoIterator<Item = Picture>, options: &str) {
        let eight = |picture: Picture| at_depth(&picture, Layout::opaque(3), Depth::Eight);
        let count = frames
            .into_iter()
            .zip(1..)
            .map(|(frame, number)| self.save(&format!("frame{number}.png"), &eight(frame)))
            .count();
        self.ffmpeg(&format!("-r 25 -i frame%d.png {options}").replacen(
            " -c:v",
            &format!(" -frames:v {count} -c:v"),
            1,
        ));
    }

    pub fn probe(&self, name: &str) -> Value {
        serde_json::from_slice(
            &self.tool(&format!("ffprobe -v error -count_frames -show_streams -show_format -of json {name}")),
        )
        .unwrap()
    }

    /// Each frame as it is shown, in ffmpeg's `pixels` format.
    pub fn frames(&self, name: &str, pixels: &str) -> Vec<Vec<u8>> {
        let all = self.ffmpeg(&format!("-i {name} -an -fps_mode passthrough -pix_fmt {pixels} -sws_flags accurate_rnd+full_chroma_int -f rawvideo -"));
        all.chunks(all.len() / self.times(name).len()).map(<[u8]>::to_vec).collect()
    }

    pub fn times(&self, name: &str) -> Vec<f64> {
        let report = self.tool(&format!(
            "ffprobe -v error -select_streams v -show_entries frame=best_effort_timestamp_time -of json {name}"
        ));
        let report: Value = serde_json::from_slice(&report).unwrap();
        report["frames"].as_array().unwrap().iter().map(|frame| number(&frame["best_effort_timestamp_time"])).collect()
    }

    /// In mono, at 48 kHz.
    pub fn sound(&self, name: &str, track: usize) -> Vec<f32> {
        bytemuck::pod_collect_to_vec(&self.ffmpeg(&format!("-i {name} -map 0:a:{track} -ac 1 -ar 48000 -f f32le -")))
    }
}
