//! Choosing files, opening them, and remembering the recent ones.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::entry::Entry;
use super::tasks::{Message, Tasks};
use crate::filters::FileKind;
use crate::recipe::{Asset, Clip, Moment, Owner, Reader, Source, SourceError};
use crate::{media, storage};

/// `rfd` answers as if cancelled when it has no dialog to show, but far sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);
const RECENT_FILE: &str = "recent.json";
const MOST_RECENT: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    OpenPair,
    /// By any one of its pictures.
    OpenSequence,
    LoadRecipe,
    Save(Saved),
    /// To compare with, on this side, or else only to score against.
    Reference(Option<usize>),
    SavePreset,
    ExportFolder,
    BatchFiles,
    BatchFolder,
    Parameter {
        owner: Owner,
        name: &'static str,
        holds: FileKind,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Saved {
    Recipe,
    Comparison,
    Sheet,
    SweepTable,
    Timings,
}

impl Saved {
    fn label(self) -> &'static str {
        match self {
            Self::Recipe => "Save recipe…",
            Self::Comparison => "Export the comparison…",
            Self::Sheet => "Export the sheet…",
            Self::SweepTable => "Export the table…",
            Self::Timings => "Export the timings…",
        }
    }

    /// A name beside `source`.
    pub fn suggestion(self, source: &Path, is_flicker: bool) -> PathBuf {
        let ending = match self {
            Self::Recipe => ".toml",
            Self::Comparison if is_flicker => "-comparison.gif",
            Self::Comparison => "-comparison.png",
            Self::Sheet => "-sweep.png",
            Self::SweepTable => "-sweep.csv",
            Self::Timings => "-timings.csv",
        };
        source.with_file_name([source.file_stem().unwrap_or_default(), ending.as_ref()].join("".as_ref()))
    }
}

impl Purpose {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "Open…",
            Self::OpenPair => "Open two frames…",
            Self::OpenSequence => "Open numbered pictures as a clip…",
            Self::LoadRecipe => "Load recipe…",
            Self::Save(saved) => saved.label(),
            Self::Reference(Some(_)) => "Compare with a file…",
            Self::Reference(None) => "Choose the reference…",
            Self::SavePreset => "Save as a preset…",
            Self::ExportFolder => "Export to…",
            Self::BatchFiles => "Export many files…",
            Self::BatchFolder => "Export a folder…",
            Self::Parameter { holds: FileKind::Picture, .. } => "Choose a picture…",
            Self::Parameter { holds: FileKind::Flow, .. } => "Choose a flow…",
        }
    }

    pub fn title(self) -> &'static str {
        self.label().trim_end_matches('…')
    }

    /// Shows the system's dialog, starting at `near`.
    pub fn pick(self, near: PathBuf, tasks: &Tasks) {
        tasks.spawn(move || {
            let mut dialog = rfd::FileDialog::new().set_title(self.title());
            if let Some(folder) = near.parent().filter(|folder| folder.is_dir()) {
                dialog = dialog.set_directory(folder);
            }
            // Zenity opens in the folder only if it is given a name there.
            if matches!(self, Self::Save(_)) || near.is_file() {
                dialog = dialog.set_file_name(near.file_name().unwrap_or_default().to_string_lossy());
            }
            let only = |dialog: rfd::FileDialog, name: &str, extensions: &[&str]| {
                let both_cases: Vec<_> =
                    extensions.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]).collect();
                dialog.add_filter(name, &both_cases).add_filter("All files", &["*"])
            };
            let start = Instant::now();
            let paths = match self {
                Self::Open | Self::BatchFiles => {
                    only(dialog, "Pictures and videos", &[media::EXTENSIONS, media::video::EXTENSIONS].concat())
                        .pick_files()
                        .unwrap_or_default()
                }
                Self::OpenPair => only(dialog, "Pictures", media::EXTENSIONS).pick_files().unwrap_or_default(),
                Self::LoadRecipe => Vec::from_iter(only(dialog, "Recipes", &["toml"]).pick_file()),
                Self::Save(_) => Vec::from_iter(dialog.save_file()),
                Self::SavePreset => return Message::NoDialog(self),
                Self::ExportFolder | Self::BatchFolder => Vec::from_iter(dialog.pick_folder()),
                Self::OpenSequence | Self::Reference(_) | Self::Parameter { holds: FileKind::Picture, .. } => {
                    Vec::from_iter(only(dialog, "Pictures", media::EXTENSIONS).pick_file())
                }
                Self::Parameter { holds: FileKind::Flow, .. } => {
                    Vec::from_iter(only(dialog, "Flows", &["flo"]).pick_file())
                }
            };
            if paths.is_empty() && start.elapsed() < QUICKEST_CANCEL {
                Message::NoDialog(self)
            } else {
                Message::Picked(self, paths)
            }
        });
    }
}

/// Lists the files for a batch, with those of any folders among `paths`.
pub fn list(paths: Vec<PathBuf>, tasks: &Tasks) {
    tasks.spawn(move || {
        media::expand_folders(&paths).map_or_else(|error| Message::Failed(error.to_string()), Message::Listed)
    });
}

/// Two pictures of one size become a pair. If that is the `purpose`, anything else is also reported.
pub fn open(paths: Vec<PathBuf>, purpose: Purpose, tasks: &Tasks) {
    tasks.spawn(move || {
        let (mut all, mut problems): (Vec<_>, Vec<_>) =
            paths.par_iter().partition_map(|path| match open_one(path, purpose) {
                Ok(opened) => rayon::iter::Either::Left(opened),
                Err(error) => rayon::iter::Either::Right(error.to_string()),
            });
        let pair = match &all[..] {
            [(first, None), (second, None)] => {
                Source::pair(first.first().clone(), second.first().clone()).map_err(|error| error.to_string())
            }
            _ => Err("Choose exactly two pictures to open them as a pair of frames.".into()),
        };
        match pair {
            Ok(pair) => all = vec![(pair, None)],
            Err(problem) => problems.extend((purpose == Purpose::OpenPair && problems.is_empty()).then_some(problem)),
        }
        let (entries, unread): (Vec<_>, Vec<_>) =
            all.into_iter().map(|(source, clip)| Entry::from_files(source, clip)).unzip();
        problems.extend(
            unread
                .iter()
                .flatten()
                .map(|problem| format!("Saved edits cannot be read, and are left as they are. {problem}")),
        );
        Message::Opened(entries, problems)
    });
}

/// A clip comes with its first frame. An animation is a clip if ffmpeg is there to read it.
fn open_one(path: &PathBuf, purpose: Purpose) -> Result<(Source, Option<Arc<Clip>>), SourceError> {
    let open_clip = || Clip::open(std::slice::from_ref(path), &|| false);
    let clip = if purpose == Purpose::OpenSequence || Clip::is_named_so(path) {
        open_clip()?
    } else if purpose == Purpose::Open
        && !Clip::is_named_as_still(path)
        && let Ok(clip) = open_clip()
        && clip.frames() > 1
    {
        clip
    } else {
        return Ok((Source::Still(Asset::open(path)?), None));
    };
    Ok((Reader::new(clip.clone(), 0).source(Moment { frame: 0, towards: None }, None, &|| false)?, Some(clip)))
}

/// A frame of a clip and the next, or the last two, as a pair of their own.
pub fn open_neighbours(clip: Arc<Clip>, frame: usize, tasks: &Tasks) {
    tasks.spawn(move || {
        let (second, mut reader) = ((frame + 1).min(clip.frames() - 1), Reader::new(clip, 0));
        let mut read =
            || Source::pair(reader.frame(second.saturating_sub(1), &|| false)?, reader.frame(second, &|| false)?);
        read().map_or_else(
            |error| Message::Opened(Vec::new(), vec![error.to_string()]),
            |pair| Message::Opened(vec![Entry::new(pair)], Vec::new()),
        )
    });
}

pub fn preset_folder() -> PathBuf {
    storage::settings_file("presets").unwrap_or_default()
}

/// The recipes that the user has saved as presets.
pub fn own_presets() -> Vec<PathBuf> {
    let paths = std::fs::read_dir(preset_folder()).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "toml")).collect();
    paths.sort();
    paths
}

/// The files that were opened last, newest first.
pub struct Recent(pub Vec<PathBuf>);

impl Recent {
    pub fn load() -> Self {
        Self(storage::load_settings(RECENT_FILE).unwrap_or_default())
    }

    pub fn add(&mut self, path: &Path) {
        let path = if media::is_pattern(path) { std::path::absolute(path) } else { path.canonicalize() };
        let Ok(path) = path else { return };
        self.0.retain(|known| *known != path);
        self.0.insert(0, path);
        self.0.truncate(MOST_RECENT);
        storage::save_settings(RECENT_FILE, &self.0.iter().filter_map(|path| path.to_str()).collect::<Vec<_>>());
    }
}
