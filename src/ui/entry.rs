//! One open picture or pair, and the saving of its edits.

use std::path::Path;
use std::sync::Arc;

use egui::{ColorImage, TextureHandle, TextureOptions};

use super::timeline::Reel;
use crate::media;
use crate::pixels::{Picture, Size};
use crate::recipe::{Clip, Edits, FileError, History, Recipe, Sidecar, Snapshot, Source};

pub const THUMBNAIL_SIDE: usize = 256;

/// The picture must be 8-bit RGB with alpha.
pub fn colour_image(picture: &Picture) -> ColorImage {
    ColorImage::from_rgba_unmultiplied([picture.size.width, picture.size.height], picture.bytes())
}

pub struct Entry {
    /// Of its colour space.
    pub profile_name: String,
    /// For a clip, the moment that is shown.
    pub source: Source,
    /// The source as it was opened, which thumbnails are of.
    pub poster: Source,
    pub reel: Option<Reel>,
    pub is_sample: bool,
    /// Its edits while another entry is selected.
    pub history: History<Recipe>,
    pub snapshots: Vec<Snapshot>,
    pub has_restored_edits: bool,
    /// With the edits that need no saving. A picture without a file has none.
    sidecar: Option<(Sidecar, Edits)>,
    has_unsaved_edits: bool,
    /// What its file held when it was last read or written.
    on_disk: Edits,
    thumbnails: Vec<ColorImage>,
    textures: Vec<TextureHandle>,
}

impl Entry {
    pub fn new(source: Source) -> Self {
        let thumbnails = source.assets().iter().map(|asset| {
            let size = asset.size.within(Size::new(THUMBNAIL_SIDE, THUMBNAIL_SIDE));
            colour_image(&media::for_screen(&media::resized(asset.for_filtering(), size)))
        });
        Self {
            thumbnails: thumbnails.collect(),
            textures: Vec::new(),
            profile_name: source.first().colour.name(),
            poster: source.clone(),
            reel: None,
            source,
            is_sample: false,
            history: History::new(Recipe::default()),
            snapshots: Vec::new(),
            has_restored_edits: false,
            sidecar: None,
            has_unsaved_edits: false,
            on_disk: Edits::default(),
        }
    }

    /// For a source that was read from files: with its saved edits, and what is wrong with any of those.
    pub fn from_files(source: Source, clip: Option<Arc<Clip>>) -> (Self, Vec<FileError>) {
        let mut entry = Self { reel: clip.map(Reel::new), ..Self::new(source) };
        let Some(sidecar) = Sidecar::of(&entry.paths()) else { return (entry, Vec::new()) };
        let (edits, problems) = sidecar.load();
        let edits = edits.unwrap_or_default();
        entry.has_restored_edits = edits.recipe != Recipe::default();
        (entry.history, entry.snapshots) = (History::new(edits.recipe.clone()), edits.snapshots.clone());
        (entry.on_disk, entry.sidecar) = (edits.clone(), Some((sidecar, edits)));
        (entry, problems)
    }

    pub fn has_files(&self) -> bool {
        self.sidecar.is_some()
    }

    pub fn is_of_same_files(&self, other: &Self) -> bool {
        self.sidecar.as_ref().zip(other.sidecar.as_ref()).is_some_and(|(own, other)| own.0 == other.0)
    }

    /// Adds filters that the picture was opened with. They are saved only once it is edited.
    pub fn start_with(&mut self, more: &Recipe) {
        let mut recipe = self.history.current.clone();
        if !recipe.steps.ends_with(&more.steps) {
            recipe.steps.extend_from_slice(&more.steps);
        }
        for (own, given) in [(&mut recipe.interpolation, &more.interpolation), (&mut recipe.clip, &more.clip)] {
            if !given.is_default() {
                own.clone_from(given);
            }
        }
        self.sidecar.iter_mut().for_each(|(_, saved)| saved.recipe = recipe.clone());
        self.history = History::new(recipe);
    }

    /// A save that failed is tried again at the next change, and when the picture `is_left`.
    pub fn save(&mut self, recipe: &Recipe, is_left: bool) -> Result<(), FileError> {
        match &mut self.sidecar {
            Some((sidecar, saved))
                if (&saved.recipe, &saved.snapshots) != (recipe, &self.snapshots)
                    || is_left && self.has_unsaved_edits =>
            {
                *saved = Edits { recipe: recipe.clone(), snapshots: self.snapshots.clone() };
                sidecar.merge(&self.on_disk, saved);
                self.snapshots.clone_from(&saved.snapshots);
                let outcome = sidecar.save(saved);
                self.on_disk = sidecar.load().0.unwrap_or_default();
                self.has_unsaved_edits = outcome.is_err();
                outcome
            }
            _ => Ok(()),
        }
    }

    /// The names that it is opened by.
    pub fn paths(&self) -> Vec<&Path> {
        self.clip()
            .map_or_else(|| self.source.assets().iter().map(|asset| &*asset.path).collect(), |clip| vec![&*clip.path])
    }

    pub fn clip(&self) -> Option<&Arc<Clip>> {
        self.reel.as_ref().map(|reel| &reel.clip)
    }

    pub fn name(&self) -> String {
        if let Some(clip) = self.clip() {
            return clip.path.file_name().unwrap_or_default().display().to_string();
        }
        self.source.assets().iter().map(|asset| asset.name()).collect::<Vec<_>>().join(" → ")
    }

    /// One for each frame.
    pub fn thumbnails(&mut self, context: &egui::Context) -> &[TextureHandle] {
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
        self.textures.extend(self.thumbnails.drain(..).map(|image| context.load_texture("thumbnail", image, options)));
        &self.textures
    }
}
