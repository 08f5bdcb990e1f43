//! A live sweep: what is varied, the thread that makes its tiles, and those that have come.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{ColorImage, TextureHandle, TextureOptions};

use crate::compute::{Backend, Cancel};
use crate::export::Grid;
use crate::render::{self, CpuTimer, Engine, GRACE, Mailbox};
use crate::tuning::{Knob, Metric, Rig, Span, Sweep, Tile, Window};
use crate::ui::document::Document;
use crate::ui::entry::colour_image;
use crate::ui::live::{Live, next_ticket};
use crate::ui::tasks::{Message, Tasks};

pub enum Delivery {
    Tile(usize, Result<(Arc<Tile>, ColorImage), String>),
    CpuTime(usize, Duration),
    Failed(String),
}

pub struct Sweeping {
    pub(super) spans: Vec<Span>,
    pub(super) steps: usize,
    pub(super) metric: Metric,
    /// What each narrowing started from.
    pub(super) wider: Vec<Vec<Span>>,
    /// The one that has been asked for last.
    pub grid: Option<Grid>,
    /// For each tile. An earlier sweep's stays until its successor comes.
    pub(super) pictures: Vec<Option<(TextureHandle, Arc<Tile>)>>,
    /// From the request to the frame that shows the last tile.
    pub(super) took: Option<Duration>,
    pub problem: Option<String>,
    asked: (u64, Instant, u64),
    worker: Option<Mailbox<(u64, Sweep)>>,
}

impl Default for Sweeping {
    fn default() -> Self {
        Self {
            spans: Vec::new(),
            steps: Sweep::USUAL_STEPS,
            metric: Metric::default(),
            wider: Vec::new(),
            grid: None,
            pictures: Vec::new(),
            took: None,
            problem: None,
            asked: (next_ticket(), Instant::now(), 0),
            worker: None,
        }
    }
}

impl Sweeping {
    /// Lets go of the device, and keeps what is varied.
    pub fn stop(&mut self) {
        (self.worker, self.grid, self.pictures, self.took, self.problem) = Default::default();
    }

    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Without knobs of its own, it takes the first two of the last filter that has any.
    pub(super) fn follow(&mut self, document: &Document) {
        let all = super::knobs(document);
        if self.spans.iter().any(|span| !all.contains(&span.knob)) {
            (self.spans, self.wider) = Default::default();
        }
        if self.spans.is_empty() {
            let usual =
                Some(Knob::usual(&document.history.current, document.is_pair())).filter(|usual| !usual.is_empty());
            let knobs = usual.unwrap_or(all);
            let last = knobs.chunk_by(|a, b| a.owner == b.owner).next_back().unwrap_or_default();
            self.spans = last.iter().take(2).copied().map(Span::whole).collect();
        }
    }

    /// What would be swept now. Adopting a tile leaves it the same.
    pub(super) fn plan(&self, document: &Document) -> Option<Sweep> {
        let mut request = document.request().filter(|_| !self.spans.is_empty())?;
        self.spans.iter().for_each(|span| span.knob.set(&mut request.recipe, span.from));
        let window = Window::fitting(request.size().whole(), request.size());
        Some(Sweep {
            request,
            spans: self.spans.clone(),
            steps: self.steps,
            window,
            reference: document.reference.clone(),
        })
    }

    pub(super) fn want(&mut self, sweep: Sweep, live: &Live, tasks: &Tasks) -> render::Result<()> {
        let revision = live.reader.device.kernel_revision();
        let known = self.grid.as_ref().map(|grid| &grid.sweep);
        if known == Some(&sweep) && self.asked.2 == revision {
            return Ok(());
        }
        if known.is_none_or(|known| {
            (&known.spans, known.steps, known.request.source.family())
                != (&sweep.spans, sweep.steps, sweep.request.source.family())
        }) {
            self.pictures = vec![None; sweep.settings().len()];
        }
        let worker = match &mut self.worker {
            Some(worker) => worker,
            none => none.insert(spawn(Rig::new(live.spare_engine()?)?, tasks.clone())?),
        };
        (self.asked, self.took, self.problem) = ((next_ticket(), Instant::now(), revision), None, None);
        worker.post((self.asked.0, sweep.clone()));
        self.grid = Some(Grid::new(sweep));
        Ok(())
    }

    pub fn receive(&mut self, ticket: u64, sweep: &Sweep, delivery: Delivery, context: &egui::Context) {
        let Some(grid) =
            self.grid.as_mut().filter(|grid| (&grid.sweep.spans, grid.sweep.steps) == (&sweep.spans, sweep.steps))
        else {
            return;
        };
        let is_latest = ticket == self.asked.0;
        match delivery {
            // During a drag, no sweep is the latest by the time that it is made.
            Delivery::Tile(index, tile) if grid.sweep.request.source.family() == sweep.request.source.family() => {
                let tile =
                    tile.map(|(tile, image)| (context.load_texture("tile", image, TextureOptions::NEAREST), tile));
                self.pictures[index] = tile.clone().ok();
                grid.slots[index].tile = is_latest.then(|| tile.map(|(_, tile)| tile));
                self.took = grid.is_complete().then(|| self.asked.1.elapsed());
            }
            Delivery::CpuTime(index, time) if is_latest => grid.slots[index].cpu_time = Some(time),
            Delivery::Failed(problem) if is_latest => self.problem = Some(problem),
            _ => {}
        }
    }
}

/// Once the tiles are made and the settings rest, it times the plotted row on the CPU.
fn spawn(mut rig: Rig, tasks: Tasks) -> render::Result<Mailbox<(u64, Sweep)>> {
    let cpu = (!rig.results.backend().is_cpu()).then(|| Backend::cpu(None)).transpose()?;
    let mut cpu = cpu.map(|cpu| Engine::new(cpu, rig.results.library().clone()));
    Ok(Mailbox::spawn(move |(ticket, sweep): (u64, Sweep), cancel: Cancel, inbox| {
        let sweep = Arc::new(sweep);
        let deliver = |delivery| tasks.send(Message::Swept(ticket, sweep.clone(), delivery));
        rig.obey(&cancel.after_grace(GRACE));
        let with_image = |tile: Tile| {
            let image = colour_image(&tile.picture);
            (Arc::new(tile), image)
        };
        match sweep.run(&mut rig, &|index, tile| deliver(Delivery::Tile(index, tile.map(with_image)))) {
            Err(error) if error.is_cancellation() => return,
            Err(error) => return deliver(Delivery::Failed(error.to_string())),
            Ok(()) => {}
        }
        let Some(cpu) = cpu.as_mut().filter(|_| inbox.stays_quiet_for(CpuTimer::REST)) else { return };
        for index in sweep.middle_row() {
            cpu.backend().obey(cancel.or_after(2 * CpuTimer::PATIENCE));
            if let Ok(time) = sweep.time(cpu, &sweep.settings()[index]) {
                deliver(Delivery::CpuTime(index, time));
            }
        }
        cpu.free_caches();
    }))
}
