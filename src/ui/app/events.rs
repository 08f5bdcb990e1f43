//! What the window does about input, actions and messages.

use std::path::PathBuf;
use std::sync::Mutex;

use egui::{ColorImage, Event, Ui, ViewportCommand};

use super::App;
use crate::compute::opencl::list_devices;
use crate::devices::{Choice, Survey};
use crate::display::open_for_window;
use crate::export::Made;
use crate::filters::Value;
use crate::pixels::{Layout, Picture, Samples, Size};
use crate::recipe::{Asset, Recipe, Sidecar, Source, SourceError};
use crate::render;
use crate::ui::actions::{Action, Actions};
use crate::ui::compare::{Subject, View};
use crate::ui::dialogs::{PathPrompt, typed_path};
use crate::ui::entry::{Entry, colour_image};
use crate::ui::export::ExportDialog;
use crate::ui::files::{self, Purpose};
use crate::ui::live::Live;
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
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.document.focus.put_down_tool();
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
            Action::Compare(view) => {
                self.comparing.view = view;
                self.drawer.take_if(|drawer| *drawer == Drawer::Sweep);
            }
            Action::CompareWith(subject) => self.comparing.choose(0, subject),
            Action::ShowTuned => {
                self.comparing.choose(0, Subject::Result);
                self.comparing.choose(1, Subject::Tuned);
            }
            Action::SwapSides => self.comparing.subjects.reverse(),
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
                self.comparing.subjects = Subject::USUAL;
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

    pub(super) fn receive(&mut self, message: Message) {
        let Some(live) = &mut self.live else { return };
        match message {
            Message::Rendered(outcome) => live.receive(outcome),
            Message::CpuTimed(ticket, time) => live.receive_cpu_time(ticket, time),
            Message::Compared(ticket, outcome) => {
                self.comparing.sides.as_mut().map_or((), |sides| sides.receive(ticket, outcome))
            }
            Message::Swept(ticket, sweep, delivery) => {
                self.sweeping.receive(ticket, &sweep, delivery, &self.tasks.context)
            }
            Message::Tuned(ticket, outcome) => self.auto_tune.receive(ticket, outcome),
            Message::Projected(clip, delivery) => {
                let projector = self.projector.as_mut().filter(|projector| projector.is_for(clip));
                let problem = projector
                    .and_then(|projector| projector.receive(delivery, &mut self.document, &self.tasks.context));
                problem.into_iter().for_each(|problem| self.notices.error(problem));
            }
            Message::Thumbnails(made) => self.snapshots.receive(made, &self.tasks.context),
            Message::Bandwidth(device, rate) if device == live.reader.device.name() => live.bandwidth = Some(rate),
            Message::ReferenceRead(source, side, asset)
                if self.document.entry().is_some_and(|entry| entry.source.family() == source) =>
            {
                self.notices.clear();
                asset.note.iter().for_each(|note| self.notices.tell(note.clone()));
                self.document.reference = Some(asset);
                side.into_iter().for_each(|side| self.comparing.choose(side, Subject::File));
            }
            Message::Bandwidth(..) | Message::ReferenceRead(..) => {}
            Message::Surveyed(survey, choice, number) => {
                self.survey = Some(survey);
                if choice == self.device.0 {
                    self.device.1 = false;
                    if let Err(error) = number.map_err(Into::into).and_then(|number| self.use_device(number)) {
                        self.notices.error(error);
                    }
                }
            }
            Message::Opened(entries, problems) => {
                self.files_opening -= 1;
                if !entries.is_empty() {
                    self.canvas.viewport = Viewport::Fit;
                    self.notices.clear();
                }
                problems.into_iter().for_each(|problem| self.notices.error(problem));
                for entry in &entries {
                    entry.paths().into_iter().for_each(|path| self.recent.add(path));
                    let notes = entry
                        .source
                        .assets()
                        .iter()
                        .map(|asset| asset.note.clone())
                        .chain(entry.clip().map(|clip| clip.note()));
                    notes.flatten().for_each(|note| self.notices.tell(note));
                }
                for entry in entries.iter().filter(|entry| entry.has_restored_edits) {
                    self.notices.tell(format!("{} has its edits from before.", entry.name()));
                }
                let (recipes, has_opened) = (std::mem::take(&mut self.recipes_to_load), !entries.is_empty());
                self.document.add(entries);
                if has_opened {
                    self.use_paths(Purpose::LoadRecipe, recipes);
                }
            }
            Message::Listed(inputs) => {
                self.export_dialog = Some(ExportDialog::for_many(inputs, self.document.history.current.clone()))
            }
            Message::RecipeRead(recipe) => self.document.history.current = recipe,
            Message::PresetRead(recipe) => self.document.history.current.steps.extend(recipe.steps),
            Message::Picked(purpose, paths) => {
                self.is_picking = false;
                self.use_paths(purpose, paths);
            }
            Message::NoDialog(purpose) => (self.is_picking, self.prompt) = (false, Some(PathPrompt::new(purpose))),
            Message::Done(news) => self.notices.tell(news),
            Message::Failed(error) => self.notices.error(error),
        }
    }

    /// Recipes among the files are loaded as such, and a folder starts a batch.
    pub(super) fn open(&mut self, paths: Vec<PathBuf>, purpose: Purpose) {
        if paths.iter().any(|path| path.is_dir()) {
            return files::list(paths, &self.tasks);
        }
        let (mut recipes, pictures): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| path.extension().is_some_and(|ending| ending == "toml"));
        // Saved edits belong to their own picture, which finds them by itself.
        recipes.retain(|recipe| pictures.is_empty() || !Sidecar::is_named_so(recipe));
        if pictures.is_empty() {
            return self.use_paths(Purpose::LoadRecipe, recipes);
        }
        self.recipes_to_load = recipes;
        // The pictures' saved edits are about to be read.
        self.document.save(true);
        self.files_opening += 1;
        files::open(pictures, purpose, &self.tasks);
    }

    pub(super) fn choose_device(&mut self, choice: Choice) {
        self.device = (choice, true);
        let (known, program) = (self.survey.clone(), self.program.clone());
        self.tasks.spawn(move || {
            let mut survey = known.unwrap_or_else(|| Survey::remembered(&program));
            let mut number = survey.resolve(choice);
            // Loading the drivers is slow, so it is done here. It also shows whether the card is still there.
            if let Ok(Some(chosen)) = number
                && !list_devices()
                    .is_ok_and(|all| all.iter().any(|device| device.is_same_as(&survey.devices[chosen].info)))
            {
                survey = Survey::fresh(&program);
                number = survey.resolve(choice);
            }
            Message::Surveyed(survey, choice, number)
        });
    }

    fn use_device(&mut self, number: Option<usize>) -> Result<(), Box<dyn std::error::Error>> {
        let live = match number.zip(self.survey.as_ref()) {
            Some((number, survey)) => {
                let (backend, route) =
                    open_for_window(self.gl.as_ref(), &survey.devices[number].info, self.memory_limit)?;
                Live::new(backend.with_kernels(self.kernels.as_ref().map(|(folder, _)| folder)), route, &self.tasks)?
            }
            None if self.live.as_ref().is_some_and(|live| live.reader.device.is_cpu()) => return Ok(()),
            None => Live::on_cpu(self.memory_limit, &self.tasks)?,
        };
        self.let_go_of_device();
        if let (Some(old), Some(new)) = (self.live.replace(live), &mut self.live) {
            new.take_over_from(old);
        }
        Ok(())
    }

    pub(super) fn give_up_device(&mut self, failure: &str) {
        self.notices.error(format!("{failure}. The status bar can choose the device again."));
        self.device = (Choice::Cpu, false);
        self.use_device(None).unwrap_or_else(|error| self.notices.error(error));
        self.tasks.context.request_repaint();
    }

    fn pick(&mut self, purpose: Purpose) {
        if !std::mem::replace(&mut self.is_picking, true) {
            self.picking_for = self.document.request();
            let source = self.document.entry().map(|entry| entry.source.first().path.clone());
            let near = self.export_dialog.as_ref().map(ExportDialog::path).or(source).unwrap_or_default();
            let near = if let Purpose::Save(what) = purpose {
                what.suggestion(&near, self.comparing.view == View::Flicker)
            } else {
                near
            };
            purpose.pick(near, &self.tasks);
        }
    }

    fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        let Some(path) = paths.first().cloned() else { return };
        match purpose {
            Purpose::Open | Purpose::OpenPair | Purpose::OpenSequence => self.open(paths, purpose),
            Purpose::ExportFolder => self.export_dialog.iter_mut().for_each(|dialog| dialog.set_folder(&path)),
            Purpose::BatchFiles | Purpose::BatchFolder => files::list(paths, &self.tasks),
            Purpose::LoadRecipe => self.read_recipe(path, Message::RecipeRead),
            Purpose::SavePreset => self.save_preset(&path.display().to_string()),
            Purpose::Save(what) => self.save(what, path),
            Purpose::Reference(side) => self.read_reference(path, side),
            Purpose::Parameter { .. } if self.picking_for.take() != self.document.request() => {
                self.notices.error("The filters changed while the file was being chosen. Choose it again.");
            }
            Purpose::Parameter { owner, name, .. } => {
                let values = self
                    .document
                    .history
                    .current
                    .settings_mut(owner)
                    .into_iter()
                    .flat_map(|settings| settings.iter_mut());
                values
                    .filter(|(param, _)| param.name == name)
                    .for_each(|(_, value)| *value = Value::File(path.clone()));
            }
        }
    }

    fn read_reference(&self, path: PathBuf, side: Option<usize>) {
        let Some(request) = self.document.request() else { return };
        self.tasks.spawn(move || {
            let read = || -> Result<Message, SourceError> {
                let asset = Asset::open(&path)?.in_colour_of(request.source.first())?;
                request.of_reference(&asset)?;
                Ok(Message::ReferenceRead(request.source.family(), side, asset))
            };
            read().unwrap_or_else(|error| Message::Failed(error.to_string()))
        });
    }

    fn read_recipe(&self, path: PathBuf, message: fn(Recipe) -> Message) {
        self.tasks.spawn(move || Recipe::read(&path).map_or_else(|error| Message::Failed(error.to_string()), message));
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

    fn paste(&mut self, image: std::sync::Arc<ColorImage>) {
        self.files_opening += 1;
        self.tasks.spawn(move || {
            let layout = Layout { alpha: image.pixels().iter().any(|pixel| !pixel.is_opaque()), colours: 3 };
            let samples = image
                .pixels()
                .iter()
                .flat_map(|pixel| pixel.to_srgba_unmultiplied().into_iter().take(layout.channels()));
            let picture =
                Picture::new(Size::new(image.width(), image.height()), layout, Samples::Eight(samples.collect()));
            Message::Opened(vec![Entry::new(Source::Still(Asset::new("Pasted", picture)))], Vec::new())
        });
    }
}
