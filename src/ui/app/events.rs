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
use crate::media::{Destination, Inputs};
use crate::pixels::{Layout, Picture, Samples, Size};
use crate::recipe::{Asset, Recipe, Sidecar, Source};
use crate::render;
use crate::ui::actions::{Action, Actions};
use crate::ui::dialogs::{PathPrompt, typed_path};
use crate::ui::entry::{Entry, colour_image};
use crate::ui::export::ExportDialog;
use crate::ui::files::{self, Purpose};
use crate::ui::live::Live;
use crate::ui::tasks::Message;
use crate::ui::viewport::Viewport;

const ZOOM_STEP: f32 = std::f32::consts::SQRT_2;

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
            Action::Open(paths) => self.open(paths, false),
            Action::Export => {
                self.player.stop();
                self.export_dialog = self.document.request().map(ExportDialog::for_one);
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
            Action::Play => self.player.toggle(),
            Action::Step(steps) if self.document.is_pair() => {
                self.player.step(&mut self.document.history.current.interpolation, steps)
            }
            Action::Step(_) => {}
            Action::Fit => self.canvas.viewport = Viewport::Fit,
            Action::ActualPixels => self.canvas.zoom(|_| 1.0),
            Action::ZoomIn => self.canvas.zoom(|zoom| zoom * ZOOM_STEP),
            Action::ZoomOut => self.canvas.zoom(|zoom| zoom / ZOOM_STEP),
            Action::Compare(compare) => self.canvas.compare = compare,
            Action::UseDevice(choice) => self.choose_device(choice),
            Action::MeasureCpu => self.live.iter_mut().for_each(|live| live.measure_cpu(true)),
            Action::ShowKeys => self.shows_keys = true,
        }
    }

    pub(super) fn receive(&mut self, message: Message) {
        let Some(live) = &mut self.live else { return };
        match message {
            Message::Rendered(outcome) => live.receive(outcome),
            Message::CpuTimed(ticket, time) => live.receive_cpu_time(ticket, time),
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
                for asset in entries.iter().flat_map(|entry| entry.source.assets()) {
                    self.recent.add(&asset.path);
                    asset.note.iter().for_each(|note| self.notices.tell(note.clone()));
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
    pub(super) fn open(&mut self, paths: Vec<PathBuf>, must_pair: bool) {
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
        files::open(pictures, must_pair, &self.tasks);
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
                Live::new(backend, route, &self.tasks)?
            }
            None if self.live.as_ref().is_some_and(|live| live.reader.device.is_cpu()) => return Ok(()),
            None => Live::on_cpu(self.memory_limit, &self.tasks)?,
        };
        self.canvas.release_textures();
        if let (Some(old), Some(new)) = (self.live.replace(live), &mut self.live) {
            new.take_over_from(old);
        }
        Ok(())
    }

    fn pick(&mut self, purpose: Purpose) {
        if !std::mem::replace(&mut self.is_picking, true) {
            self.picking_for = self.document.request();
            let source = self.document.entry().map(|entry| entry.source.first().path.clone());
            purpose
                .pick(self.export_dialog.as_ref().map(ExportDialog::path).or(source).unwrap_or_default(), &self.tasks);
        }
    }

    fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        let Some(path) = paths.first().cloned() else { return };
        match purpose {
            Purpose::Open | Purpose::OpenPair => self.open(paths, purpose == Purpose::OpenPair),
            Purpose::ExportFolder => self.export_dialog.iter_mut().for_each(|dialog| dialog.set_folder(&path)),
            Purpose::BatchFiles | Purpose::BatchFolder => files::list(paths, &self.tasks),
            Purpose::LoadRecipe => self.read_recipe(path, Message::RecipeRead),
            Purpose::SavePreset => self.save_preset(&path.display().to_string()),
            Purpose::SaveRecipe => {
                let recipe = self.document.history.current.clone();
                let sources = self
                    .document
                    .entries
                    .iter()
                    .flat_map(|entry| entry.source.assets())
                    .map(|asset| asset.path.clone());
                // The dialog has asked about replacing.
                let (sources, destination) = (sources.collect::<Vec<_>>(), Destination { path, overwrite: true });
                self.tasks.spawn(move || {
                    let saved = destination.check(&Inputs::new(sources)).and_then(|()| recipe.write(&destination));
                    saved.map(|()| format!("Saved {}", destination.path.display())).into()
                });
            }
            Purpose::Parameter { .. } if self.picking_for.take() != self.document.request() => {
                self.notices.error("The filters changed while the file was being chosen. Choose it again.");
            }
            Purpose::Parameter { owner, name, .. } => {
                let values = self.document.settings_mut(owner).into_iter().flat_map(|settings| settings.iter_mut());
                values
                    .filter(|(param, _)| param.name == name)
                    .for_each(|(_, value)| *value = Value::File(path.clone()));
            }
        }
    }

    fn read_recipe(&self, path: PathBuf, message: fn(Recipe) -> Message) {
        self.tasks.spawn(move || Recipe::read(&path).map_or_else(|error| Message::Failed(error.to_string()), message));
    }

    fn save_preset(&self, name: &str) {
        let (mut recipe, name) = (self.document.history.current.clone(), name.replace(std::path::is_separator, "-"));
        recipe.steps.retain(|step| !step.is_crop());
        self.tasks.spawn(move || {
            let destination =
                Destination { path: files::preset_folder().join(format!("{name}.toml")), overwrite: false };
            if destination.path.exists() {
                return Message::Failed(format!("Choose another name, or first delete {}", destination.path.display()));
            }
            // If this fails, so does the writing.
            std::fs::create_dir_all(files::preset_folder()).ok();
            recipe.write(&destination).map(|()| format!("Saved the preset {name}")).into()
        });
    }

    fn copy(&mut self) {
        let (Some(request), Some(live)) = (self.document.request(), &self.live) else { return };
        let (engine, context) = (live.spare_engine(), self.tasks.context.clone());
        self.tasks.spawn(move || {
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
