//! Choosing how to export, and the export that then runs in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::JoinHandle;

use egui::{Key, RichText, TextEdit, Ui};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::dialogs::typed_path;
use super::files::Purpose;
use super::notices::notice;
use super::tasks::{Message, Tasks};
use super::{controls, theme, widgets};
use crate::compute::Cancel;
use crate::export::{self, Export, Format, Frames};
use crate::filters::{Kind, Param, Range, Value};
use crate::media::{Destination, Encoding, PictureFormat};
use crate::pixels::Depth;
use crate::render::{Engine, Request};

const QUALITY: Param = Param {
    name: "quality",
    label: "Quality",
    unit: "",
    help: "Higher keeps more detail, in a larger file.",
    kind: Kind::Number(Range::linear(1.0, 100.0, Encoding::DEFAULT_QUALITY as f64).in_steps_of(1.0)),
};

const FRAMES: Param = Param {
    name: "frames",
    label: "Frames between",
    unit: "",
    help: "How many evenly spaced frames to make. They become numbered files, or one GIF.",
    kind: Kind::Number(Range::logarithmic(1.0, Frames::MOST as f64, 7.0).in_steps_of(1.0)),
};

pub struct ExportDialog {
    pub is_open: bool,
    path: String,
    depth: Option<Depth>,
    quality: Value,
    is_sequence: bool,
    frames: Value,
    with_ends: bool,
    is_new: bool,
}

impl Default for ExportDialog {
    fn default() -> Self {
        Self {
            is_open: false,
            path: String::new(),
            depth: None,
            quality: QUALITY.default_value(),
            is_sequence: false,
            frames: FRAMES.default_value(),
            with_ends: true,
            is_new: false,
        }
    }
}

impl ExportDialog {
    /// Suggests a free name beside the source, in the format used last or else the source's.
    pub fn open(&mut self, request: &Request) {
        let source = &request.source.first().path;
        let has_frames = self.frames(request).is_some();
        let suits = |format: &Format| format.objection(&request.recipe, request.stage, has_frames).is_none();
        let format = [Format::of(&self.path()), Format::of(source)].into_iter().flatten().find(suits);
        let extension = format.unwrap_or(Format::Picture(PictureFormat::Png)).extensions()[0];
        let beside = std::path::absolute(source)
            .ok()
            .filter(|path| path.exists())
            .and_then(|path| path.parent().map(Path::to_owned));
        let folder = beside.or_else(dirs::picture_dir).or_else(dirs::home_dir).unwrap_or_default();
        let (stem, suffix) =
            (source.file_stem().unwrap_or_default().display(), request.stage.map_or("edited", |stage| stage.name));
        let numbered = |number: u32| {
            folder.join(format!(
                "{stem}-{suffix}{}.{extension}",
                if number > 1 { format!("-{number}") } else { String::new() }
            ))
        };
        self.set_path(&(1..).map(numbered).find(|path| !path.exists()).unwrap_or_default());
        (self.is_open, self.is_new) = (true, true);
    }

    pub fn path(&self) -> PathBuf {
        typed_path(&self.path)
    }

    pub fn set_path(&mut self, path: &Path) {
        self.path = path.display().to_string();
    }

    /// The export, once the user has confirmed it.
    pub fn show(&mut self, ui: &Ui, request: &Request, actions: &mut Actions) -> Option<Export> {
        let (export, is_dismissed) = widgets::dialog(ui, "Export", 460.0, |ui| {
            ui.weak(format!(
                "{} at full size, {}",
                request.stage.map_or("The result", |stage| stage.label),
                request.source.size()
            ));
            let is_entered = self.path_row(ui, actions);
            let export = self.options(ui, request);
            let replaces = export.destination.overwrite;
            let problem = export.check(request).err().map(|error| error.cause());
            let (remark, colour) = match &problem {
                Some(problem) => (widgets::capitalised(problem), theme::ERROR),
                None => (
                    if replaces { "A file of this name exists, and would be replaced." } else { "" }.into(),
                    theme::ACCENT,
                ),
            };
            ui.label(RichText::new(remark).small().color(colour));
            widgets::dialog_buttons(ui, |ui| {
                let button = ui.add_enabled(
                    problem.is_none(),
                    widgets::primary_button(if replaces { "Replace" } else { "Export" }),
                );
                self.is_open &= !ui.button("Cancel").clicked();
                (button.clicked() || is_entered && problem.is_none() && !replaces).then_some(export)
            })
        });
        self.is_open &= !is_dismissed && export.is_none();
        export
    }

    /// Returns whether Enter was pressed in it.
    fn path_row(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        let mut is_entered = false;
        let field = |ui: &mut Ui| {
            let field = ui
                .add(TextEdit::singleline(&mut self.path).margin(5).desired_width(f32::INFINITY))
                .accessible_name("File name");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                field.request_focus();
            }
            is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        };
        widgets::split_row(ui, field, |ui| {
            actions.push_if(ui.button("Browse…").clicked(), Action::Pick(Purpose::Export))
        });
        is_entered
    }

    fn options(&mut self, ui: &mut Ui, request: &Request) -> Export {
        let label = |text: &'static str| move |ui: &mut Ui| drop(ui.weak(text));
        if request.source.is_pair() && request.stage.is_none() {
            let kinds = [(false, "This frame".into()), (true, "A sequence".into())];
            widgets::split_row(ui, label("Make"), |ui| {
                widgets::segmented(ui, &mut self.is_sequence, kinds.into_iter())
            });
        }
        let has_frames = self.frames(request).is_some();
        if has_frames {
            controls::control(ui, &FRAMES, &mut self.frames);
            widgets::split_row(ui, label("Include the two originals"), |ui| {
                widgets::checkbox(ui, &mut self.with_ends, "Include the two originals")
            });
        }
        let mut format = Format::of(&self.path());
        let formats =
            Format::all().filter(|format| format.objection(&request.recipe, request.stage, has_frames).is_none());
        let choices: Vec<_> = formats.map(|format| (Some(format), format.name().to_owned())).collect();
        if widgets::split_row(ui, label("Format"), |ui| widgets::segmented(ui, &mut format, choices.into_iter()))
            .clicked()
            && let Some(format) = format
        {
            self.set_path(&self.path().with_extension(format.extensions()[0]));
        }
        match format {
            Some(Format::Picture(PictureFormat::Jpeg)) => drop(controls::control(ui, &QUALITY, &mut self.quality)),
            Some(Format::Picture(format)) => {
                let mut depth = format.depth_for(self.depth.unwrap_or(request.source.depth()));
                let choices = format.depths().iter().map(|depth| (*depth, depth.to_string()));
                if widgets::split_row(ui, label("Depth"), |ui| widgets::segmented(ui, &mut depth, choices)).clicked() {
                    self.depth = Some(depth);
                }
            }
            _ => {}
        }
        let mut export = Export {
            destination: Destination { overwrite: false, path: self.path() },
            frames: self.frames(request),
            depth: if let Some(Format::Picture(format)) = format {
                self.depth.map(|depth| format.depth_for(depth))
            } else {
                None
            },
            quality: if let Value::Number(quality) = self.quality { quality as u8 } else { Encoding::DEFAULT_QUALITY },
        };
        export.destination.overwrite = export.destinations().iter().any(|destination| destination.path.exists());
        export
    }

    fn frames(&self, request: &Request) -> Option<Frames> {
        let Value::Number(count) = self.frames else { return None };
        let frames = Frames { count: count as usize, with_ends: self.with_ends, per_second: Frames::DEFAULT_RATE };
        (self.is_sequence && request.source.is_pair() && request.stage.is_none()).then_some(frames)
    }
}

const FINISHED: u32 = u32::MAX;

/// An export under way. Dropping it waits for it, so closing the window loses nothing.
pub struct Running {
    name: String,
    /// [`FINISHED`] once it is over.
    percent: Arc<AtomicU32>,
    cancel: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Running {
    pub fn start(export: Export, mut engine: Engine, request: Request, tasks: &Tasks) -> Self {
        let name = export.destination.path.file_name().unwrap_or_default().display().to_string();
        let mut running = Self { name, percent: Arc::default(), cancel: Cancel::default(), thread: None };
        engine.backend().obey(running.cancel.clone());
        let (percent, context) = (running.percent.clone(), tasks.context.clone());
        running.thread = Some(tasks.spawn(move || {
            let outcome = export.run(&mut engine, &request, &|share| {
                percent.store((share * 100.0) as u32, Ordering::Relaxed);
                context.request_repaint();
            });
            engine.free_caches();
            percent.store(FINISHED, Ordering::Relaxed);
            match outcome {
                Err(export::Error::Render(error)) if error.is_cancellation() => {
                    Message::Done("The export was cancelled.".into())
                }
                outcome => outcome.map(|()| format!("Exported {}", export.destination.path.display())).into(),
            }
        }));
        running
    }

    pub fn is_finished(&self) -> bool {
        self.percent.load(Ordering::Relaxed) == FINISHED
    }

    pub fn show(&self, ui: &mut Ui) {
        match self.percent.load(Ordering::Relaxed) {
            100.. => notice(ui, Icon::Download, theme::ACCENT, &format!("Writing {}…", self.name), |_| ()),
            percent => {
                notice(ui, Icon::Download, theme::ACCENT, &format!("Exporting {}: {percent}%", self.name), |ui| {
                    if widgets::icon_button(ui, Icon::X, "Cancel the export").clicked() {
                        self.cancel.cancel();
                    }
                })
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}
