//! What is open and how it is being edited. The stack stays as the user moves between pictures.

use egui::{ColorImage, TextureHandle, TextureOptions};

use crate::filters::{Settings, Stage, StageKind};
use crate::media;
use crate::pixels::{Picture, Size};
use crate::recipe::{History, Recipe, Source};
use crate::render::Request;

const THUMBNAIL_SIDE: usize = 256;

/// The picture must be 8-bit RGB with alpha.
pub fn colour_image(picture: &Picture) -> ColorImage {
    ColorImage::from_rgba_unmultiplied([picture.size.width, picture.size.height], picture.bytes())
}

pub struct Entry {
    /// Of its colour space.
    pub profile_name: String,
    pub source: Source,
    pub is_sample: bool,
    thumbnails: Vec<ColorImage>,
    textures: Vec<TextureHandle>,
}

impl Entry {
    pub fn new(source: Source) -> Self {
        let thumbnails = source.assets().iter().map(|asset| {
            let size = asset.picture.size.within(Size::new(THUMBNAIL_SIDE, THUMBNAIL_SIDE));
            colour_image(&media::for_screen(&media::resized(asset.for_filtering(), size)))
        });
        Self {
            thumbnails: thumbnails.collect(),
            textures: Vec::new(),
            profile_name: source.first().picture.colour.name(),
            source,
            is_sample: false,
        }
    }

    pub fn name(&self) -> String {
        self.source.assets().iter().map(|asset| asset.name()).collect::<Vec<_>>().join(" → ")
    }

    /// One for each frame.
    pub fn thumbnails(&mut self, context: &egui::Context) -> &[TextureHandle] {
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
        self.textures.extend(self.thumbnails.drain(..).map(|image| context.load_texture("thumbnail", image, options)));
        &self.textures
    }
}

/// Whose settings or stage something is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Owner {
    Interpolation,
    Step(usize),
}

pub struct Document {
    pub entries: Vec<Entry>,
    pub selected: usize,
    pub history: History<Recipe>,
    /// The stage that is shown instead of the result.
    pub stage: Option<(Owner, Stage)>,
    /// Whether a flow is drawn as arrows instead of as colours.
    pub as_arrows: bool,
}

impl Document {
    pub fn new(recipe: Recipe) -> Self {
        Self { entries: Vec::new(), selected: 0, history: History::new(recipe), stage: None, as_arrows: false }
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entries.get(self.selected)
    }

    pub fn is_pair(&self) -> bool {
        self.entry().is_some_and(|entry| entry.source.is_pair())
    }

    /// Selects the first of them. The sample makes way for the user's own pictures.
    pub fn add(&mut self, entries: Vec<Entry>) {
        if !entries.is_empty() {
            self.entries.retain(|entry| !entry.is_sample);
            self.selected = self.entries.len();
            self.entries.extend(entries);
        }
    }

    /// Puts `sources` in the place of the selected entry.
    pub fn replace(&mut self, sources: impl FnOnce(&Source) -> Vec<Source>) {
        let Some(entry) = self.entry() else { return };
        let entries: Vec<_> = sources(&entry.source).into_iter().map(Entry::new).collect();
        self.entries.splice(self.selected..=self.selected, entries);
        self.selected = self.selected.min(self.entries.len().saturating_sub(1));
    }

    pub fn settings_mut(&mut self, owner: Owner) -> Option<&mut Settings> {
        let recipe = &mut self.history.current;
        match owner {
            Owner::Interpolation => Some(&mut recipe.interpolation),
            Owner::Step(index) => recipe.steps.get_mut(index).map(|step| &mut step.settings),
        }
    }

    pub fn shows_flow(&self) -> bool {
        self.stage.is_some_and(|(_, stage)| stage.kind == StageKind::Flow)
    }

    /// Goes back to the result if an edit has taken the shown stage away.
    pub fn drop_lost_stage(&mut self) {
        let (is_pair, steps) = (self.is_pair(), &self.history.current.steps);
        self.stage.take_if(|(owner, stage)| match owner {
            Owner::Interpolation => !is_pair,
            Owner::Step(index) => {
                !steps.get(*index).is_some_and(|step| step.enabled && step.filter.about.stages.contains(stage))
            }
        });
    }

    /// What the screen should show.
    pub fn request(&self) -> Option<Request> {
        let mut recipe = self.history.current.clone();
        match self.stage {
            Some((Owner::Interpolation, _)) => recipe.steps.clear(),
            Some((Owner::Step(index), _)) => recipe.steps.truncate(index + 1),
            None => {}
        }
        Some(Request { source: self.entry()?.source.clone(), recipe, stage: self.stage.map(|(_, stage)| stage) })
    }
}
