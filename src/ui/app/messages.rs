//! What the window does with the outcome of work on other threads.

use super::App;
use crate::ui::compare::Subject;
use crate::ui::dialogs::PathPrompt;
use crate::ui::export::ExportDialog;
use crate::ui::files::Purpose;
use crate::ui::tasks::Message;
use crate::ui::viewport::Viewport;

impl App {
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
}
