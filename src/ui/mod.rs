//! The window.

mod actions;
mod app;
mod arrows;
mod canvas;
mod compare;
mod controls;
mod curve;
mod dialogs;
mod document;
mod entry;
mod export;
mod files;
mod histogram;
mod live;
mod navigation;
mod notices;
mod overlays;
mod pair_bar;
mod plot;
mod snapshots;
mod sources;
mod stack;
mod status;
mod tasks;
mod theme;
mod timeline;
mod timing;
mod toolbar;
mod tools;
mod tune;
mod viewport;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;

pub use app::App;

use crate::compute::opencl::KernelFolder;
use crate::devices::Choice;
use crate::recipe::Recipe;

/// What the window starts with.
pub struct Launch {
    pub files: Vec<PathBuf>,
    pub recipe: Recipe,
    pub device: Choice,
    pub kernels: Option<Arc<KernelFolder>>,
    pub memory_limit: Option<usize>,
    /// The `lightbench` executable, which probes the drivers.
    pub program: PathBuf,
}

fn icon() -> egui::IconData {
    let picture =
        crate::media::decode(include_bytes!("../../assets/lightbench.png")).expect("the icon is a valid PNG").picture;
    egui::IconData {
        rgba: picture.bytes().into(),
        width: picture.size.width as u32,
        height: picture.size.height as u32,
    }
}

pub fn run(launch: Launch) -> eframe::Result {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("lightbench")
        .with_icon(icon())
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1024.0, 640.0]);
    let options = eframe::NativeOptions { viewport, centered: true, dithering: false, ..Default::default() };
    eframe::run_native("Lightbench", options, Box::new(|context| Ok(Box::new(App::new(context, launch)?))))
}
