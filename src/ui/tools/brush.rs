//! Painting a mask.

use egui::{CursorIcon, Response, Ui, pos2};

use super::{DECIMALS, Map, OUTLINED};
use crate::filters::{Kind, Param, Range, Value};
use crate::ui::controls::{control, held_at};
use crate::ui::widgets;

const SIZE: Param = Param {
    name: "size",
    label: "Brush size",
    unit: "%",
    help: "The brush's width, as a share of the picture's longer side.",
    kind: Kind::Number(Range::logarithmic(0.5, 50.0, 10.0)),
};
/// Dabs are at least this share of the radius apart.
const SPACING: f32 = 0.25;

pub struct Brush {
    size: Value,
    erases: bool,
    is_down: bool,
}

impl Default for Brush {
    fn default() -> Self {
        Self { size: SIZE.default_value(), erases: false, is_down: false }
    }
}

impl Brush {
    pub fn controls(&mut self, ui: &mut Ui) {
        let pens = [(false, "Add".into()), (true, "Erase".into())];
        widgets::split_row(
            ui,
            |ui| drop(ui.weak("Brush")),
            |ui| widgets::segmented(ui, &mut self.erases, pens.into_iter()),
        );
        control(ui, &SIZE, &mut self.size);
    }

    /// Returns `dabs` with a new one, if there is one.
    pub(super) fn paint(&mut self, ui: &Ui, pane: &Response, map: &Map, dabs: &[f64]) -> Option<Vec<f64>> {
        let Value::Number(size) = self.size else { return None };
        let radius = widgets::rounded(size / 200.0, DECIMALS);
        let point_at = |x: f64| map.placement.point_of(pos2(x as f32, 0.0));
        let on_screen = point_at(radius * map.source.longer_side() as f64).distance(point_at(0.0));
        if let Some(pointer) = pane.clone().on_hover_and_drag_cursor(CursorIcon::Crosshair).hover_pos() {
            for stroke in OUTLINED {
                ui.painter_at(pane.rect).circle_stroke(pointer, on_screen - stroke.width / 2.0, stroke);
            }
        }
        let (is_down, is_alt) = ui.input(|input| (input.pointer.primary_down(), input.modifiers.alt));
        let pointer = held_at(ui, pane).filter(|_| is_down || self.is_down || pane.clicked());
        let goes_on = std::mem::replace(&mut self.is_down, is_down && pointer.is_some());
        let (pointer, last) = (pointer?, dabs.last_chunk().filter(|_| goes_on));
        let pen = match last {
            Some(&[x, y, _, _]) if map.point_of([x, y]).distance(pointer) < SPACING * on_screen => return None,
            Some(_) => 0.0,
            None if self.erases != is_alt => -1.0,
            None => 1.0,
        };
        Some([dabs, &map.share_at(pointer), &[radius, pen]].concat())
    }
}
