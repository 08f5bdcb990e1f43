//! Files and pictures that come into the window.

use std::path::PathBuf;

use egui::ColorImage;

use super::App;
use crate::filters::Value;
use crate::pixels::{Layout, Picture, Samples, Size};
use crate::recipe::{Asset, Recipe, Sidecar, Source, SourceError};
use crate::ui::entry::Entry;
use crate::ui::export::ExportDialog;
use crate::ui::files::{self, Purpose};
use crate::ui::tasks::Message;

impl App {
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

    pub(super) fn pick(&mut self, purpose: Purpose) {
        if !std::mem::replace(&mut self.is_picking, true) {
            self.picking_for = self.document.request();
            self.notices.clear();
            let source = self.document.entry().map(|entry| entry.source.first().path.clone());
            let near = self.export_dialog.as_ref().map(ExportDialog::path).or(source).unwrap_or_default();
            let near = if let Purpose::Save(what) = purpose { self.suggestion(what, &near) } else { near };
            purpose.pick(std::path::absolute(&near).unwrap_or(near), &self.tasks);
        }
    }

    pub(super) fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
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

    pub(super) fn read_recipe(&self, path: PathBuf, message: fn(Recipe) -> Message) {
        self.tasks.spawn(move || Recipe::read(&path).map_or_else(|error| Message::Failed(error.to_string()), message));
    }

    pub(super) fn paste(&mut self, image: std::sync::Arc<ColorImage>) {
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
