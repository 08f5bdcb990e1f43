//! An export under way.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use egui::Ui;
use lucide_icons::Icon;

use super::Order;
use crate::compute::Cancel;
use crate::export::{Batch, Error, Event};
use crate::render::Engine;
use crate::ui::notices::notice;
use crate::ui::tasks::{Message, Tasks};
use crate::ui::{theme, widgets};

const FINISHED: u32 = u32::MAX;

/// Dropping it waits for it, so closing the window loses nothing. A batch stops after the files in hand.
pub struct Running {
    name: String,
    /// [`FINISHED`] once it is over.
    percent: Arc<AtomicU32>,
    cancel: Cancel,
    start_no_more: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Running {
    pub fn start(order: Order, engine: Engine, tasks: &Tasks) -> Self {
        let name = match &order {
            Order::One(export, _) => export.destination.path.file_name().unwrap_or_default().display().to_string(),
            Order::Many(_, inputs, _) => format!("{} files", inputs.len()),
        };
        let mut running = Self {
            name,
            percent: Arc::default(),
            cancel: Cancel::default(),
            start_no_more: Cancel::default(),
            thread: None,
        };
        engine.backend().obey(running.cancel.clone());
        let (percent, start_no_more, to_window) =
            (running.percent.clone(), running.start_no_more.clone(), tasks.clone());
        running.thread = Some(tasks.spawn(move || {
            let engine = Mutex::new(engine);
            let outcome = carry_out(order, &engine, &start_no_more, &|event| match event {
                Event::Progress(share) => {
                    percent.store((share * 100.0) as u32, Ordering::Relaxed);
                    to_window.context.request_repaint();
                }
                Event::Note(_) => {}
                Event::Failed(error) => to_window.send(Message::Failed(error.to_string())),
            });
            engine.into_inner().iter_mut().for_each(Engine::free_caches);
            percent.store(FINISHED, Ordering::Relaxed);
            match outcome {
                Err(error) if error.is_cancellation() => Message::Done("The export was cancelled.".into()),
                Err(error) => Message::Failed(error.to_string()),
                Ok(message) => message,
            }
        }));
        running
    }

    pub fn is_finished(&self) -> bool {
        self.percent.load(Ordering::Relaxed) == FINISHED
    }

    pub fn show(&self, ui: &mut Ui) {
        match self.percent.load(Ordering::Relaxed) {
            100.. => notice(ui, Icon::Download, theme::ACCENT, &format!("Writing {}…", self.name), |_| ()),
            percent => {
                notice(ui, Icon::Download, theme::ACCENT, &format!("Exporting {}: {percent}%", self.name), |ui| {
                    if widgets::icon_button(ui, Icon::X, "Cancel the export").clicked() {
                        self.cancel.cancel();
                        self.start_no_more.cancel();
                    }
                })
            }
        }
    }
}

fn carry_out(
    order: Order,
    engine: &Mutex<Engine>,
    start_no_more: &Cancel,
    report: &(dyn Fn(Event) + Sync),
) -> Result<Message, Error> {
    match order {
        Order::One(export, request) => {
            export.run(engine, &request, &|share| report(Event::Progress(share)))?;
            Ok(Message::Done(format!("Exported {}", export.destination.path.display())))
        }
        Order::Many(export, inputs, recipe) => {
            let skip_existing = !export.destination.overwrite;
            let summary = Batch::plan(&inputs, export, recipe, None)?.run(engine, skip_existing, start_no_more, report);
            let message = if summary.failed.is_empty() { Message::Done } else { Message::Failed };
            Ok(message(format!("Batch: {summary}")))
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.start_no_more.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}
