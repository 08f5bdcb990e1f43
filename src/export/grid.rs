//! A sweep's tiles as they come in, and the sheet and the table that are made of them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::markers::{Marker, burn_in};
use super::sheet::{Cell, Sheet};
use super::table::{SCORES, Table, milliseconds, scores, to_json};
use crate::pixels::{Picture, Point};
use crate::render::figure_of;
use crate::tuning::{Metric, Sweep, Tile};

/// A single parameter's tiles wrap after this many.
const LONGEST_ROW: usize = 6;

#[derive(Clone)]
pub struct Grid {
    pub sweep: Sweep,
    /// Row by row.
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
pub struct Slot {
    pub numbers: Vec<f64>,
    /// Once it is made: the tile, or why its settings cannot run.
    pub tile: Option<Result<Arc<Tile>, String>>,
    pub cpu_time: Option<Duration>,
}

impl Slot {
    pub fn made(&self) -> Option<&Tile> {
        self.tile.as_ref()?.as_deref().ok()
    }
}

impl Grid {
    pub fn new(sweep: Sweep) -> Self {
        let slots = sweep.settings().into_iter().map(|numbers| Slot { numbers, tile: None, cpu_time: None });
        Self { slots: slots.collect(), sweep }
    }

    pub fn is_complete(&self) -> bool {
        self.slots.iter().all(|slot| slot.tile.is_some())
    }

    pub fn best(&self, metric: Metric) -> Option<usize> {
        let scores = self
            .slots
            .iter()
            .enumerate()
            .filter_map(|(index, slot)| Some((index, metric.score(slot.made()?.errors?)?)));
        scores.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(index, _)| index)
    }

    /// Two lines: the values at the left, and the time and the score at the right.
    pub fn caption(&self, index: usize, metric: Metric) -> [[String; 2]; 2] {
        let (slot, mut labels) = (&self.slots[index], self.sweep.labels(&self.slots[index].numbers).into_iter());
        let time = match &slot.tile {
            Some(Err(_)) => Some("cannot run".into()),
            _ => slot.made().map(|tile| figure_of(tile.time)),
        };
        let score = slot.made().and_then(|tile| tile.errors).map(|errors| metric.figure(errors));
        let has_points = self.sweep.request.recipe.enabled_steps().any(|step| step.filter.select_points.is_some());
        let score = score.or(slot.made().filter(|_| has_points).map(|tile| format!("{} found", tile.points.len())));
        [time, score].map(|figure| [labels.next(), figure].map(Option::unwrap_or_default))
    }

    pub fn sheet(&self, metric: Metric, device: &str) -> Picture {
        let cell = |(index, slot): (usize, &Slot)| {
            let caption = self.caption(index, metric).into_iter().filter(|line| !line.concat().is_empty());
            Cell {
                picture: slot.made().map(marked),
                caption: caption.collect(),
                is_best: self.best(metric) == Some(index),
            }
        };
        let (across, region) = (self.sweep.across(), self.sweep.window.region);
        let columns = if self.sweep.spans.len() > 1 { across } else { across.div_ceil(across.div_ceil(LONGEST_ROW)) };
        let scored = self
            .sweep
            .reference
            .as_ref()
            .map(|reference| format!("  ·  {} against {}", metric.label(), reference.name()));
        let footer = format!(
            "{}, {} at {}, {}  ·  {device}{}",
            self.sweep.request.source.first().name(),
            region.size,
            region.x,
            region.y,
            scored.unwrap_or_default()
        );
        Sheet {
            columns,
            cells: self.slots.iter().enumerate().map(cell).collect(),
            footer,
            legend: None,
            least_width: 0,
        }
        .compose()
    }

    pub fn table(&self) -> Table {
        let mut columns = [self.sweep.names(), vec!["ms".into()]].concat();
        let (has_cpu, has_scores) =
            (self.slots.iter().any(|slot| slot.cpu_time.is_some()), self.sweep.reference.is_some());
        columns.extend(has_cpu.then(|| "cpu_ms".into()));
        columns.extend(SCORES.map(String::from).into_iter().filter(|_| has_scores));
        let row = |slot: &Slot| {
            let values =
                self.sweep.spans.iter().zip(&slot.numbers).map(|(span, number)| to_json(&span.knob.value(*number)));
            let mut row = Vec::from_iter(values.chain([json!(slot.made().map(|tile| milliseconds(tile.time)))]));
            row.extend(has_cpu.then(|| json!(slot.cpu_time.map(milliseconds))));
            row.extend(slot.made().and_then(|tile| tile.errors).into_iter().flat_map(scores).map(|(_, figure)| figure));
            row.resize(columns.len(), Json::Null);
            row
        };
        Table { rows: self.slots.iter().map(row).collect(), columns }
    }
}

fn marked(tile: &Tile) -> Picture {
    let (mut picture, window) = (tile.picture.clone(), tile.window);
    let place = |at: f32, axis: usize| ((f64::from(at) + 0.5 - window.origin[axis]) / window.step - 0.5) as f32;
    let points =
        tile.points.iter().filter(|point| window.region.contains(point.x.round() as usize, point.y.round() as usize));
    let points = Vec::from_iter(points.map(|point| Point { x: place(point.x, 0), y: place(point.y, 1), ..*point }));
    burn_in(&mut picture, &points, Marker::size_in_tile(window.step));
    picture
}
