//! Writing the files that are not exports of the result: recipes, comparisons, sheets and tables.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::App;
use crate::compute::Backend;
use crate::export::{Contender, Contest, Error, Export, Table};
use crate::media::{Destination, Inputs};
use crate::render::{self, CpuTime, Engine};
use crate::ui::compare::{Subject, View};
use crate::ui::files::{self, Saved};
use crate::ui::live::Live;
use crate::ui::tasks::Message;

type Writing = Box<dyn FnOnce(&Destination) -> Result<(), Error> + Send>;

impl App {
    pub(super) fn suggestion(&self, what: Saved, beside: &Path) -> PathBuf {
        what.suggestion(beside, self.comparing.view == View::Flicker)
    }

    /// The dialog has asked about replacing `path`, but not the file that an added extension names.
    pub(super) fn save(&mut self, what: Saved, path: PathBuf) {
        let document = &self.document;
        let assets = document.entries.iter().flat_map(|entry| entry.source.assets()).chain(&document.reference);
        let inputs = Inputs::new(assets.map(|asset| &*asset.path).chain(document.history.current.files()));
        let destination = match path.extension() {
            Some(_) => Destination { path, overwrite: true },
            None => Destination {
                path: path.with_extension(self.suggestion(what, &path).extension().unwrap_or_default()),
                overwrite: false,
            },
        };
        match self.live.as_ref().map(|live| self.writing(what, live)) {
            Some(Ok(Some(write))) => self.tasks.finish_before_closing(move || {
                let saved = destination.check(&inputs).map_err(Error::from).and_then(|()| write(&destination));
                saved.map(|()| format!("Saved {}", destination.path.display())).into()
            }),
            Some(Err(error)) => self.notices.error(error),
            _ => self.notices.error("What was to be saved is no longer there, or is not finished yet."),
        }
    }

    fn writing(&self, what: Saved, live: &Live) -> render::Result<Option<Writing>> {
        let (grid, device) = (self.sweeping.grid.clone().filter(|grid| grid.is_complete()), live.reader.device.name());
        let (recipe, metric) = (self.document.history.current.clone(), self.sweeping.metric());
        Ok(match (what, grid) {
            (Saved::Recipe, _) => Some(Box::new(move |to| Ok(recipe.write(to)?))),
            (Saved::Comparison, _) => self.comparison(live)?,
            (Saved::Sheet, Some(grid)) => {
                Some(Box::new(move |to| Export::to(to.clone()).write_picture(grid.sheet(metric, &device))))
            }
            (Saved::SweepTable, Some(grid)) => Some(Box::new(move |to| grid.table().write(to))),
            (Saved::Sheet | Saved::SweepTable, None) => None,
            (Saved::Timings, _) => timings(live).map(|table| -> Writing { Box::new(move |to| table.write(to)) }),
        })
    }

    /// Of the whole pictures at full size, whatever the zoom.
    fn comparison(&self, live: &Live) -> render::Result<Option<Writing>> {
        let Some(result) = self.document.shown() else { return Ok(None) };
        let (subjects, arrangement) = (self.comparing.subjects_in_view(), self.comparing.arrangement());
        let requests = [subjects[0].request(&result, &self.document)?, subjects[1].request(&result, &self.document)?];
        let (labels, engine) = (self.comparing.labels(&self.document, live), live.spare_engine()?);
        Ok(Some(Box::new(move |to| {
            let side = |index: usize| {
                let engine = match subjects[index] {
                    Subject::Cpu => Engine::new(Backend::cpu(None)?, engine.library().clone()),
                    _ => engine.sibling()?,
                };
                Contender::render(labels[index].clone(), &Mutex::new(engine), &requests[index])
            };
            let clips = requests[0].clips_beside(&requests[1]) && !requests[0].shows_field();
            Contest { sides: [side(0)?, side(1)?], clips }.write(engine.backend(), arrangement, &Export::to(to.clone()))
        })))
    }

    pub(super) fn save_preset(&self, name: &str) {
        let (mut recipe, name) = (self.document.history.current.clone(), name.replace(std::path::is_separator, "-"));
        recipe.steps.retain(|step| !step.is_crop());
        self.tasks.finish_before_closing(move || {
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
}

/// Only figures of the present settings go in.
fn timings(live: &Live) -> Option<Table> {
    let times = live.device_times.as_ref().filter(|times| live.is_current(times))?;
    let mut devices = vec![(live.reader.device.name(), live.bandwidth.flatten(), times.value.clone())];
    if let Some(CpuTime::Measured(times)) =
        live.cpu_time.as_ref().filter(|time| live.is_current(time)).map(|time| &time.value)
    {
        devices.push(("CPU".into(), None, times.clone()));
    }
    Some(Table::of_timings(&devices))
}
