//! What the window does about keys, drops and actions.

use std::sync::Mutex;

use egui::{Event, Ui, ViewportCommand};

use super::App;
use crate::export::Made;
use crate::recipe::Source;
use crate::render;
use crate::ui::actions::{Action, Actions};
use crate::ui::compare::Subject;
use crate::ui::dialogs::typed_path;
use crate::ui::entry::colour_image;
use crate::ui::export::ExportDialog;
use crate::ui::files::{self, Purpose};
use crate::ui::tasks::Message;
use crate::ui::timeline::Projector;
use crate::ui::tune::Drawer;
use crate::ui::viewport::Viewport;

const ZOOM_STEP: f32 = std::f32::consts::SQRT_2;

fn toggle<T: Default>(tool: &mut Option<T>) {
    *tool = tool.is_none().then(T::default);
}

impl App {
    pub(super) fn read_input(&mut self, ui: &Ui, actions: &mut Actions) {
        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        actions.push_if(!dropped.is_empty(), Action::Open(dropped));
        if ui.ctx().text_edit_focused() || self.export_dialog.is_some() || self.prompt.is_some() || self.shows_keys {
            return;
        }
        actions.read_keys(ui);
        if !egui::Popup::is_any_open(ui.ctx()) && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            match self.document.focus.tool {
                Some(_) => self.document.focus.put_down_tool(),
                None => (self.comparing.loupe, self.comparing.profile) = (None, None),
            }
        }
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PasteImage(image) => self.paste(image),
                Event::Paste(text) => {
                    match text.lines().map(typed_path).filter(|path| path.is_file()).collect::<Vec<_>>() {
                        paths if paths.is_empty() => {
                            self.notices.error("The clipboard holds no picture, and no path to one.")
                        }
                        paths => actions.0.push(Action::Open(paths)),
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn perform(&mut self, action: Action) {
        let context = self.tasks.context.clone();
        if matches!(
            action,
            Action::Compare(_) | Action::CompareWith(_) | Action::StepSnapshot(_) | Action::Loupe | Action::Profile
        ) {
            // Its tiles stand in the place of the picture.
            self.drawer.take_if(|drawer| *drawer == Drawer::Sweep);
        }
        match action {
            Action::Pick(purpose) => self.pick(purpose),
            Action::Open(paths) => self.open(paths, Purpose::Open),
            Action::Export => {
                self.player.stop();
                self.projector.iter_mut().for_each(Projector::stop);
                self.export_dialog = self
                    .document
                    .request()
                    .map(|request| ExportDialog::for_one(request, self.document.clip().cloned()));
            }
            Action::Close => self.document.replace(|_| Vec::new()),
            Action::Quit => context.send_viewport_cmd(ViewportCommand::Close),
            Action::Undo => self.document.history.undo(),
            Action::Redo => self.document.history.redo(),
            Action::Copy => self.copy(),
            Action::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::CopySettings => self.document.copied = Some(self.document.history.current.clone()),
            Action::PasteSettings => self.document.paste_settings(),
            Action::AddPreset(path) => self.read_recipe(path, Message::PresetRead),
            Action::SwapFrames => self.document.replace(|source| vec![source.reversed()]),
            Action::SplitPair => {
                self.document.replace(|source| source.assets().iter().cloned().map(Source::Still).collect())
            }
            Action::Play => self.projector.as_mut().map_or_else(|| self.player.toggle(), Projector::toggle),
            Action::Step(steps) if self.document.is_pair() => {
                self.player.step(&mut self.document.history.current.interpolation, steps)
            }
            Action::Step(_) | Action::Trim { .. } | Action::OpenNeighbours => self.perform_on_clip(&action),
            Action::Fit => self.canvas.viewport = Viewport::Fit,
            Action::ActualPixels => self.canvas.zoom(|_| 1.0),
            Action::ZoomIn => self.canvas.zoom(|zoom| zoom * ZOOM_STEP),
            Action::ZoomOut => self.canvas.zoom(|zoom| zoom / ZOOM_STEP),
            Action::Compare(view) => self.comparing.view = view,
            Action::CompareWith(subject) => self.comparing.choose(0, subject),
            Action::ShowTuned => {
                self.comparing.choose(0, Subject::Result);
                self.comparing.choose(1, Subject::Tuned);
            }
            Action::SwapSides => self.comparing.subjects.reverse(),
            Action::StepSnapshot(_) if self.document.snapshot(0).is_none() => {
                self.notices.tell("There is no snapshot to compare with yet. N takes one.".into())
            }
            Action::StepSnapshot(steps) => self.comparing.step_through_snapshots(steps, &self.document),
            Action::Loupe => toggle(&mut self.comparing.loupe),
            Action::Profile => toggle(&mut self.comparing.profile),
            Action::GoTo(x, y) => self.canvas.go_to(x, y),
            Action::TakeSnapshot => self.document.take_snapshot(),
            Action::Restore(index) => {
                if let Some(snapshot) = self.document.snapshot(index) {
                    self.document.history.current = snapshot.recipe.clone();
                }
            }
            Action::DeleteSnapshot(index) => {
                self.document.delete_snapshot(index);
                self.comparing.forget_snapshot(index);
            }
            Action::ClearReference => self.document.reference = None,
            Action::Toggle(drawer) => self.drawer = Some(drawer).filter(|drawer| self.drawer != Some(*drawer)),
            Action::MeasureBandwidth => self.live.iter_mut().for_each(|live| live.measure_bandwidth(&self.tasks)),
            Action::UseDevice(choice) => self.choose_device(choice),
            Action::MeasureCpu => self.live.iter_mut().for_each(|live| live.measure_cpu(true)),
            Action::ShowKeys => self.shows_keys = true,
        }
    }

    fn perform_on_clip(&mut self, action: &Action) {
        let selected = self.document.selected();
        let (entry, settings) = (self.document.entries.get_mut(selected), &mut self.document.history.current.clip);
        let Some(reel) = entry.and_then(|entry| entry.reel.as_mut()) else { return };
        match action {
            Action::Trim { is_end } => return reel.trim_here(*is_end, settings),
            Action::Step(steps) => reel.step(*steps, settings),
            _ => {
                self.files_opening += 1;
                files::open_neighbours(reel.clip.clone(), reel.frame(), &self.tasks);
            }
        }
        self.projector.iter_mut().for_each(Projector::stop);
    }

    fn copy(&mut self) {
        let (Some(request), Some(live)) = (self.document.request(), &self.live) else { return };
        let (engine, context) = (live.spare_engine(), self.tasks.context.clone());
        self.tasks.finish_before_closing(move || {
            let copy = || -> render::Result<String> {
                context.copy_image(colour_image(
                    &Made::render(&Mutex::new(engine?), &request, None, &|_| ())?.for_screen(),
                ));
                Ok("Copied to the clipboard.".into())
            };
            copy().into()
        });
    }
}
