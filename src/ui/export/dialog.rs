//! The export dialog, for the picture in view or for a batch of files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, RichText, TextEdit, Ui};

use super::choices::{Choices, row, switch};
use crate::export::{Batch, Export, Format, Frames, NAME};
use crate::media::video::MovieFormat;
use crate::media::{Destination, PictureFormat};
use crate::recipe::{Clip, Recipe, Retiming};
use crate::render::Request;
use crate::ui::actions::{Action, Actions};
use crate::ui::dialogs::typed_path;
use crate::ui::files::Purpose;
use crate::ui::{theme, widgets};

/// What the user has confirmed.
pub enum Order {
    One(Export, Request),
    /// With the recipe and the stage of the request.
    Clip(Export, Arc<Clip>, Request),
    /// Outputs that exist are skipped unless the export may overwrite them.
    Many(Export, Vec<PathBuf>, Recipe),
}

enum Subject {
    /// `is_ready` is false while a clip's frame is still being read.
    One {
        request: Request,
        clip: Option<Arc<Clip>>,
        is_ready: bool,
        has_location: bool,
    },
    Many {
        inputs: Vec<PathBuf>,
        recipe: Recipe,
        format: Option<Format>,
        overwrite: bool,
    },
}

pub struct ExportDialog {
    subject: Subject,
    choices: Choices,
    folder: String,
    name: String,
    is_new: bool,
    /// The command that was last put on the clipboard.
    copied: String,
}

impl ExportDialog {
    /// Suggests a free name beside the source. A picture gets the format that was used last, or else the source's.
    pub fn for_one(request: Request, clip: Option<Arc<Clip>>) -> Self {
        let (choices, source) = (Choices::load(), request.source.first().clone());
        let last =
            choices.extension.as_ref().and_then(|extension| Format::of(&Path::new("name").with_extension(extension)));
        let suits = |format: &Format| match clip {
            Some(_) => matches!(format, Format::Movie(_)),
            None => format.objection(&request.recipe, request.stage, frames_of(&choices, &request).is_some()).is_none(),
        };
        let format = [last.filter(|_| clip.is_none()), Format::of(&source.path)]
            .into_iter()
            .flatten()
            .find(suits)
            .unwrap_or(usual_format(clip.is_some()));
        let folder = folder_of(&source.path).or_else(dirs::picture_dir).or_else(dirs::home_dir).unwrap_or_default();
        let stem = format!(
            "{}-{}",
            source.path.file_stem().unwrap_or_default().display(),
            request.stage.map_or("edited", |stage| stage.name)
        );
        let mut names = (1..).map(|number| {
            format!(
                "{stem}{}.{}",
                if number > 1 { format!("-{number}") } else { String::new() },
                format.extensions()[0]
            )
        });
        let name = names.find(|name| !folder.join(name).exists()).unwrap_or_default();
        let of_video = clip.as_ref().and_then(|clip| clip.video()).is_some_and(|video| video.tags.has_location());
        let subject =
            Subject::One { request, clip, is_ready: true, has_location: of_video || source.metadata.has_location() };
        Self { subject, choices, folder: folder.display().to_string(), name, is_new: true, copied: String::new() }
    }

    pub fn for_many(inputs: Vec<PathBuf>, recipe: Recipe) -> Self {
        let folder = inputs.first().and_then(|input| folder_of(input)).unwrap_or_default().join("edited");
        let subject = Subject::Many { inputs, recipe, format: None, overwrite: false };
        Self {
            subject,
            choices: Choices::load(),
            folder: folder.display().to_string(),
            name: String::new(),
            is_new: true,
            copied: String::new(),
        }
    }

    /// For a clip, whose frame may come after the dialog has opened.
    pub fn follow(&mut self, shown: Request, is_final: bool) {
        if let Subject::One { request, clip: Some(_), is_ready, .. } = &mut self.subject {
            (*request, *is_ready) = (shown, is_final);
        }
    }

    /// The clip, unless only one frame of it is wanted.
    fn clip(&self) -> Option<&Arc<Clip>> {
        if let Subject::One { clip, .. } = &self.subject {
            clip.as_ref().filter(|_| !self.choices.is_one_frame)
        } else {
            None
        }
    }

    pub fn path(&self) -> PathBuf {
        typed_path(&self.folder).join(self.name.trim())
    }

    pub fn set_folder(&mut self, folder: &Path) {
        self.folder = folder.display().to_string();
    }

    /// Once it closes: the order, or `None` if it was cancelled.
    pub fn show(&mut self, ui: &Ui, actions: &mut Actions) -> Option<Option<Order>> {
        let (answer, is_dismissed) = widgets::dialog(ui, "Export", 500.0, |ui| {
            ui.weak(match &self.subject {
                Subject::One { request, .. } => {
                    let frames = self
                        .clip()
                        .map(|clip| Retiming::new(clip, &request.recipe.clip).pace().frames)
                        .map(|count| format!(", {}", widgets::counted(count, "frame")));
                    format!(
                        "{}, {}{}",
                        request.stage.map_or("The result", |stage| stage.label),
                        request.size(),
                        frames.unwrap_or_default()
                    )
                }
                Subject::Many { inputs, recipe, .. } => {
                    let filters: Vec<_> = recipe.enabled_steps().map(|step| step.filter.about.label).collect();
                    let filters = if filters.is_empty() { "no filter".into() } else { filters.join(", ") };
                    format!("{}, with {}", widgets::counted(inputs.len(), "file"), filters.to_lowercase())
                }
            });
            let is_entered = self.place_controls(ui, actions);
            let export = self.option_controls(ui);
            let (replaces, problem) = (export.destination.overwrite, self.problem(&export));
            let (remark, colour) = match &problem {
                Some(problem) => (widgets::capitalised(problem), theme::ERROR),
                None => (if replaces { "Files of the same name will be replaced." } else { "" }.into(), theme::ACCENT),
            };
            ui.label(RichText::new(remark).small().color(colour));
            widgets::dialog_buttons(ui, |ui| {
                let button = ui.add_enabled(
                    problem.is_none(),
                    widgets::primary_button(if replaces { "Replace" } else { "Export" }),
                );
                let is_confirmed = button.clicked() || is_entered && problem.is_none() && !replaces;
                let is_cancelled = ui.button("Cancel").clicked();
                if let Subject::One { request, .. } = &self.subject
                    && let Some(command) =
                        export.command(request, self.clip().map(Arc::as_ref)).filter(|_| problem.is_none())
                {
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        let label = if self.copied == command { "Copied" } else { "Copy as command" };
                        if ui.button(label).on_hover_text("A command line that makes this export.").clicked() {
                            ui.copy_text(command.clone());
                            self.copied = command;
                        }
                    });
                }
                is_cancelled.then_some(None).or(is_confirmed.then_some(Some(export)))
            })
        });
        Some(answer.or(is_dismissed.then_some(None))?.map(|export| self.order(export)))
    }

    /// Returns whether Enter was pressed in one of them.
    fn place_controls(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        let (mut is_entered, is_one) = (false, matches!(self.subject, Subject::One { .. }));
        let mut field = |ui: &mut Ui, text: &mut String, name: &str, is_first: bool| {
            let field = ui
                .add(TextEdit::singleline(text).margin(5).desired_width(ui.available_width() - 70.0))
                .accessible_name(name);
            if is_first && !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                // Typing replaces the name and keeps the extension.
                let stem = text.rsplit_once('.').filter(|_| is_one).map_or(&**text, |(stem, _)| stem);
                widgets::focus_and_select(&field, stem.chars().count());
            }
            is_entered |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        };
        if is_one {
            row(ui, "Name", |ui| field(ui, &mut self.name, "File name", true));
        }
        row(ui, "Folder", |ui| {
            actions.push_if(ui.button("Browse…").clicked(), Action::Pick(Purpose::ExportFolder));
            field(ui, &mut self.folder, "Folder name", !is_one);
        });
        is_entered
    }

    fn option_controls(&mut self, ui: &mut Ui) -> Export {
        let named = |format: Format| (Some(format), format.name().to_owned());
        match &mut self.subject {
            Subject::One { request, clip, has_location, .. } => {
                let (mut format, mut is_chosen) = (Format::of(Path::new(self.name.trim())), false);
                if clip.is_some() && self.choices.clip_controls(ui) {
                    (format, is_chosen) = (Some(usual_format(!self.choices.is_one_frame)), true);
                } else if clip.is_none() && request.source.is_pair() && request.stage.is_none() {
                    self.choices.sequence_controls(ui);
                }
                let (clip, frames) =
                    (clip.as_ref().filter(|_| !self.choices.is_one_frame), frames_of(&self.choices, request));
                let has_frames = clip.is_some() || frames.is_some();
                let offered = Format::all()
                    .filter(|format| format.objection(&request.recipe, request.stage, has_frames).is_none());
                let (moving, still): (Vec<_>, Vec<_>) = offered.partition(|format| format.moves());
                let rows = [("Format", moving), (if has_frames { "Numbered files" } else { "Format" }, still)];
                for (label, formats) in rows.into_iter().filter(|(_, formats)| !formats.is_empty()) {
                    is_chosen |=
                        row(ui, label, |ui| widgets::segmented(ui, &mut format, formats.into_iter().map(named)))
                            .clicked();
                }
                if let Some(format) = format.filter(|_| is_chosen) {
                    self.name =
                        Path::new(self.name.trim()).with_extension(format.extensions()[0]).display().to_string();
                }
                let carries_location =
                    clip.and_then(|clip| clip.video()).is_some() == matches!(format, Some(Format::Movie(_)));
                self.choices.picture_controls(ui, format, *has_location && carries_location);
                let count = clip.map(|clip| Retiming::new(clip, &request.recipe.clip).pace().frames);
                let mut export = Export {
                    is_of_clip: count.is_some(),
                    ..self.choices.export(Destination { path: self.path(), overwrite: false }, frames)
                };
                export.destination.overwrite =
                    export.destinations_of(count.unwrap_or(1)).iter().any(|destination| destination.path.exists());
                export
            }
            Subject::Many { format, overwrite, .. } => {
                let formats = [(None, "As each file".into())]
                    .into_iter()
                    .chain(PictureFormat::ALL.map(Format::Picture).map(named));
                row(ui, "Format", |ui| widgets::segmented(ui, format, formats));
                self.choices.picture_controls(ui, *format, true);
                switch(ui, "Replace files that exist, instead of skipping them", overwrite);
                // With no name, the path ends in a separator, and so is a folder.
                let name = format.map(|format| format!("{NAME}.{}", format.extensions()[0])).unwrap_or_default();
                self.choices
                    .export(Destination { path: typed_path(&self.folder).join(name), overwrite: *overwrite }, None)
            }
        }
    }

    fn problem(&self, export: &Export) -> Option<String> {
        match &self.subject {
            Subject::One { request, .. } if let Some(clip) = self.clip() => {
                export.check_clip(clip, &request.recipe, request.stage).err().map(|error| error.cause())
            }
            Subject::One { is_ready: false, .. } => Some("this frame is still being read".into()),
            Subject::One { request, .. } => export.check(request).err().map(|error| error.cause()),
            Subject::Many { .. } if self.folder.trim().is_empty() => Some("choose a folder".into()),
            Subject::Many { inputs, recipe, .. } => {
                Batch::plan(inputs, export.clone(), recipe.clone(), None).err().map(|error| error.cause())
            }
        }
    }

    fn order(&mut self, export: Export) -> Order {
        if let Some(format) = Format::of(&export.destination.path).filter(|_| !export.is_of_clip) {
            self.choices.extension = Some(format.extensions()[0].into());
        }
        self.choices.save();
        match &self.subject {
            Subject::One { request, .. } if let Some(clip) = self.clip() => {
                Order::Clip(export, clip.clone(), request.clone())
            }
            Subject::One { request, .. } => Order::One(export, request.clone()),
            Subject::Many { inputs, recipe, .. } => Order::Many(export, inputs.clone(), recipe.clone()),
        }
    }
}

fn frames_of(choices: &Choices, request: &Request) -> Option<Frames> {
    choices
        .frames()
        .filter(|_| request.source.is_pair() && request.source.first().place.is_none() && request.stage.is_none())
}

fn usual_format(is_clip: bool) -> Format {
    if is_clip { Format::Movie(MovieFormat::Mp4) } else { Format::Picture(PictureFormat::Png) }
}

/// The folder that holds a file, if there is such a file.
fn folder_of(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok().filter(|path| path.exists())?.parent().map(Path::to_owned)
}
