//! The export dialog's options, which last from one run of the program to the next.

use egui::Ui;
use serde::{Deserialize, Serialize};

use crate::export::{Export, Format, Frames};
use crate::filters::{Kind, Param, Range, Value};
use crate::media::video::MovieFormat;
use crate::media::{Destination, Encoding, PictureFormat};
use crate::pixels::{Depth, Size};
use crate::storage;
use crate::ui::{controls, widgets};

const FILE: &str = "export.json";

const fn whole(label: &'static str, unit: &'static str, help: &'static str, range: Range) -> Param {
    Param { name: label, label, unit, help, kind: Kind::Number(range.in_steps_of(1.0)) }
}

const QUALITY: Param = whole(
    "Quality",
    "",
    "Higher keeps more detail, in a larger file.",
    Range::linear(1.0, 100.0, Encoding::DEFAULT_QUALITY as f64),
);
const SIDE: Param = whole(
    "Longer side",
    "px",
    "Larger pictures are shrunk to this. Smaller ones stay as they are.",
    Range::logarithmic(16.0, 16384.0, 2048.0),
);
const FRAMES: Param = whole(
    "Frames between",
    "",
    "How many evenly spaced frames to make. They become a video, a GIF or numbered files.",
    Range::logarithmic(1.0, Frames::MOST as f64, 7.0),
);

const RATE: Param = whole(
    "Frame rate",
    "fps",
    "Frames a second in a video or a GIF.",
    Range::logarithmic(1.0, 240.0, Frames::DEFAULT_RATE as f64),
);

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// Of the format that was used last.
    pub extension: Option<String>,
    quality: usize,
    is_lossy_webp: bool,
    /// The source's if there is none.
    depth: Option<Depth>,
    /// Asked for anew each time, so that no clip loses its bits to a choice that was made for a picture.
    #[serde(skip)]
    movie_depth: Option<Depth>,
    is_resized: bool,
    longer_side: usize,
    to_srgb: bool,
    /// Asked for anew each time, so that it is never given away out of habit.
    #[serde(skip)]
    pub keep_location: bool,
    #[serde(skip)]
    pub is_one_frame: bool,
    is_sequence: bool,
    rate: usize,
    frames: usize,
    with_ends: bool,
}

impl Default for Choices {
    fn default() -> Self {
        let default =
            |param: &Param| if let Value::Number(number) = param.default_value() { number as usize } else { 0 };
        Self {
            extension: None,
            quality: default(&QUALITY),
            is_lossy_webp: false,
            depth: None,
            movie_depth: None,
            is_resized: false,
            longer_side: default(&SIDE),
            to_srgb: false,
            keep_location: false,
            is_one_frame: false,
            is_sequence: false,
            rate: default(&RATE),
            frames: default(&FRAMES),
            with_ends: true,
        }
    }
}

pub fn row<R>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    widgets::split_row(ui, |ui| drop(ui.weak(label)), control)
}

pub fn switch(ui: &mut Ui, label: &str, is_on: &mut bool) {
    row(ui, label, |ui| widgets::checkbox(ui, is_on, label));
}

fn either(ui: &mut Ui, label: &str, is_second: &mut bool, names: [&str; 2]) {
    row(ui, label, |ui| widgets::segmented(ui, is_second, [false, true].into_iter().zip(names.map(str::to_owned))));
}

fn slider(ui: &mut Ui, param: &Param, count: &mut usize) {
    let Kind::Number(range) = param.kind else { return };
    let mut value = Value::Number(range.nearest(*count as f64));
    controls::control(ui, param, &mut value);
    if let Value::Number(number) = value {
        *count = number as usize;
    }
}

/// Those that can be chosen instead of the source's.
fn depths_of(format: Option<Format>) -> &'static [Depth] {
    match format {
        Some(Format::Picture(format)) => format.depths(),
        Some(Format::Movie(_)) => &[Depth::Eight],
        _ => &[],
    }
}

impl Choices {
    pub fn load() -> Self {
        storage::load_settings(FILE).unwrap_or_default()
    }

    pub fn save(&self) {
        storage::save_settings(FILE, self);
    }

    pub fn frames(&self) -> Option<Frames> {
        self.is_sequence.then_some(Frames {
            count: self.frames,
            with_ends: self.with_ends,
            rate: (self.rate.max(1) as i128).into(),
        })
    }

    /// Returns whether the choice has changed.
    pub fn clip_controls(&mut self, ui: &mut Ui) -> bool {
        let before = self.is_one_frame;
        either(ui, "Make", &mut self.is_one_frame, ["The clip", "This frame"]);
        self.is_one_frame != before
    }

    pub fn sequence_controls(&mut self, ui: &mut Ui) {
        either(ui, "Make", &mut self.is_sequence, ["This frame", "A sequence"]);
        if self.is_sequence {
            slider(ui, &FRAMES, &mut self.frames);
            slider(ui, &RATE, &mut self.rate);
            switch(ui, "Include the two originals", &mut self.with_ends);
        }
    }

    /// `format` is `None` where each file keeps its own.
    pub fn picture_controls(&mut self, ui: &mut Ui, format: Option<Format>, may_have_location: bool) {
        let picture = match format {
            Some(Format::Picture(format)) => Some(format),
            Some(Format::Gif | Format::Movie(_)) | None => None,
            Some(Format::Npy | Format::Csv | Format::Flo) => return,
        };
        if picture == Some(PictureFormat::WebP) {
            either(ui, "Compression", &mut self.is_lossy_webp, ["Lossless", "Lossy"]);
        }
        if self.is_lossy(format) {
            slider(ui, &QUALITY, &mut self.quality);
        }
        let (depths, is_movie) = (depths_of(format), matches!(format, Some(Format::Movie(_))));
        if depths.len() > 1 || is_movie {
            let name = |depth: Depth| {
                if (picture, depth) == (Some(PictureFormat::Exr), Depth::Sixteen) {
                    "16-bit float".into()
                } else {
                    depth.to_string()
                }
            };
            let choices =
                [(None, "Automatic".into())].into_iter().chain(depths.iter().map(|depth| (Some(*depth), name(*depth))));
            let chosen = if is_movie { &mut self.movie_depth } else { &mut self.depth };
            chosen.take_if(|depth| !depths.contains(depth));
            row(ui, "Depth", |ui| widgets::segmented(ui, chosen, choices));
        }
        either(ui, "Size", &mut self.is_resized, ["Full", "Smaller"]);
        if self.is_resized {
            slider(ui, &SIDE, &mut self.longer_side);
        }
        if format != Some(Format::Gif) && picture != Some(PictureFormat::Exr) {
            either(ui, "Colour", &mut self.to_srgb, ["Keep the profile", "Convert to sRGB"]);
            if may_have_location {
                switch(ui, "Keep where it was taken", &mut self.keep_location);
            }
        }
    }

    fn is_lossy(&self, format: Option<Format>) -> bool {
        format == Some(Format::Picture(PictureFormat::Jpeg))
            || matches!(format, Some(Format::Movie(movie)) if movie != MovieFormat::Y4m)
            || format == Some(Format::Picture(PictureFormat::WebP)) && self.is_lossy_webp
    }

    pub fn export(&self, destination: Destination, frames: Option<Frames>) -> Export {
        let format = Format::of(&destination.path);
        let has_pixels = !matches!(format, Some(Format::Npy | Format::Csv | Format::Flo));
        let depth = if matches!(format, Some(Format::Movie(_))) { self.movie_depth } else { self.depth };
        Export {
            destination,
            depth: depth.filter(|depth| depths_of(format).contains(depth)),
            quality: self.is_lossy(format).then_some(self.quality as u8),
            size: (self.is_resized && has_pixels).then_some(Size::new(self.longer_side, self.longer_side)),
            to_srgb: self.to_srgb && has_pixels,
            keep_location: self.keep_location,
            frames,
            is_of_clip: false,
        }
    }
}
