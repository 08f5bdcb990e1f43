//! An export under way.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::Ui;
use indicatif::HumanDuration;
use lucide_icons::Icon;

use super::Order;
use crate::compute::Cancel;
use crate::export::{Batch, Error, Event, Export};
use crate::render::Engine;
use crate::ui::notices::notice;
use crate::ui::tasks::{Message, Tasks};
use crate::ui::{theme, widgets};

const PARTS: u32 = 100_000;
/// Drawing the window for every frame of a clip would slow its export down.
const REFRESH: Duration = Duration::from_millis(250);
/// After this, the pace so far tells the time that is left.
const SETTLING: Duration = Duration::from_secs(1);
const FINISHED: u32 = u32::MAX;

/// Dropping it waits for it, so closing the window loses nothing. A batch stops after the files in hand.
pub struct Running {
    name: String,
    started: Instant,
    /// In [`PARTS`], or [`FINISHED`] once it is over.
    done: Arc<AtomicU32>,
    cancel: Cancel,
    start_no_more: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Running {
    pub fn start(order: Order, engine: Engine, tasks: &Tasks) -> Self {
        let name = match &order {
            Order::One(export, _) | Order::Clip(export, ..) => {
                export.destination.path.file_name().unwrap_or_default().display().to_string()
            }
            Order::Many(_, inputs, _) => format!("{} files", inputs.len()),
        };
        let mut running = Self {
            name,
            started: Instant::now(),
            done: Arc::default(),
            cancel: Cancel::default(),
            start_no_more: Cancel::default(),
            thread: None,
        };
        engine.backend().obey(running.cancel.clone());
        let (done, start_no_more, to_window) = (running.done.clone(), running.start_no_more.clone(), tasks.clone());
        running.thread = Some(tasks.spawn(move || {
            let engine = Mutex::new(engine);
            let outcome = carry_out(order, &engine, &start_no_more, &|event| match event {
                Event::Progress(share) => {
                    done.store((share * PARTS as f32) as u32, Ordering::Relaxed);
                    to_window.context.request_repaint_after(REFRESH);
                }
                Event::Note(_) => {}
                Event::Failed(error) => to_window.send(Message::Failed(error.to_string())),
            });
            if let Ok(mut engine) = engine.into_inner() {
                engine.failure().into_iter().for_each(|failure| to_window.send(Message::Failed(format!("{failure}."))));
                engine.free_caches();
            }
            done.store(FINISHED, Ordering::Relaxed);
            match outcome {
                Err(error) if error.is_cancellation() => Message::Done("The export was cancelled.".into()),
                Err(error) => Message::Failed(error.to_string()),
                Ok(message) => message,
            }
        }));
        running
    }

    pub fn is_finished(&self) -> bool {
        self.done.load(Ordering::Relaxed) == FINISHED
    }

    pub fn show(&self, ui: &mut Ui) {
        match self.done.load(Ordering::Relaxed) {
            PARTS.. => notice(ui, Icon::Download, theme::ACCENT, &format!("Writing {}…", self.name), |_| ()),
            done => {
                let elapsed = self.started.elapsed();
                let left = (done > 0 && elapsed > SETTLING)
                    .then(|| format!(", {} left", HumanDuration(elapsed * (PARTS - done) / done)));
                notice(
                    ui,
                    Icon::Download,
                    theme::ACCENT,
                    &format!("Exporting {}: {}%{}", self.name, 100 * done / PARTS, left.unwrap_or_default()),
                    |ui| {
                        if widgets::icon_button(ui, Icon::X, "Cancel the export").clicked() {
                            self.cancel.cancel();
                            self.start_no_more.cancel();
                        }
                    },
                )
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
    let progress = &|share| report(Event::Progress(share));
    let exported = |export: &Export| Message::Done(format!("Exported {}", export.destination.path.display()));
    match order {
        Order::One(export, request) => export.run(engine, &request, progress).map(|()| exported(&export)),
        Order::Clip(export, clip, request) => {
            export.run_clip(engine, &clip, &request.recipe, request.stage, progress).map(|()| exported(&export))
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
