//! The box of a crop, with its handles, on the picture that it is cut from.

use egui::emath::RectTransform;
use egui::{Color32, CursorIcon, Rect, Response, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::{DECIMALS, handle, outline};
use crate::filters::{Settings, Value, crop};
use crate::pixels::Size;
use crate::ui::viewport::Placement;
use crate::ui::widgets;

const SMALLEST: f32 = 0.01;
const WHOLE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
/// Each with its place in the box. The corners come first.
const HANDLES: [(&str, [f32; 2], CursorIcon); 8] = [
    ("Top left", [0.0, 0.0], CursorIcon::ResizeNwSe),
    ("Top right", [1.0, 0.0], CursorIcon::ResizeNeSw),
    ("Bottom left", [0.0, 1.0], CursorIcon::ResizeNeSw),
    ("Bottom right", [1.0, 1.0], CursorIcon::ResizeNwSe),
    ("Top", [0.5, 0.0], CursorIcon::ResizeVertical),
    ("Bottom", [0.5, 1.0], CursorIcon::ResizeVertical),
    ("Left", [0.0, 0.5], CursorIcon::ResizeHorizontal),
    ("Right", [1.0, 0.5], CursorIcon::ResizeHorizontal),
];

fn numbers(shares: Rect) -> Vec<f64> {
    let sides = [shares.left(), shares.top(), shares.right(), shares.bottom()];
    sides.map(|share| widgets::rounded(share.clamp(0.0, 1.0).into(), DECIMALS)).into()
}

fn kept(settings: &Settings, size: Size) -> Rect {
    let [left, top, right, bottom] = crop::kept(settings, size).map(|share| share as f32);
    Rect::from_min_max(pos2(left, top), pos2(right, bottom))
}

pub fn drag(ui: &Ui, pane: &Response, placement: &Placement, settings: &Settings, size: Size) -> Option<Vec<f64>> {
    let picture = Rect::from_min_max(
        placement.point_of(pos2(0.0, 0.0)),
        placement.point_of(pos2(size.width as f32, size.height as f32)),
    );
    let (to_screen, shares) = (RectTransform::from_to(WHOLE, picture), kept(settings, size));
    let area = to_screen.transform_rect(shares);
    draw(&ui.painter_at(placement.visible()), area, pane.rect.size().length());

    let inside = ui
        .interact(area.intersect(pane.rect), pane.id.with("box"), Sense::drag())
        .on_hover_and_drag_cursor(CursorIcon::Move);
    let by = (inside.drag_delta() / picture.size()).clamp(WHOLE.min - shares.min, WHOLE.max - shares.max);
    let mut moved = (by != vec2(0.0, 0.0)).then(|| shares.translate(by));
    for &(name, place, cursor) in &HANDLES[..if settings.choice(&crop::ASPECT) == "free" { 8 } else { 4 }] {
        let Some(pointer) = handle(ui, pane, name, area.lerp_inside(place), cursor) else { continue };
        let (pointer, mut wanted) = (to_screen.inverse().transform_pos_clamped(pointer), shares);
        for axis in 0..2 {
            match place[axis] {
                0.0 => wanted.min[axis] = pointer[axis].min(wanted.max[axis] - SMALLEST),
                1.0 => wanted.max[axis] = pointer[axis].max(wanted.min[axis] + SMALLEST),
                _ => {}
            }
        }
        // The aspect narrows the box around its centre, but the opposite corner is to stay.
        let mut tried = settings.clone();
        tried.set(&crop::BOX, Value::of_numbers(numbers(wanted)));
        let (narrowed, opposite) = (kept(&tried, size), place.map(|share| 1.0 - share));
        moved = Some(narrowed.translate(wanted.lerp_inside(opposite) - narrowed.lerp_inside(opposite)));
    }
    moved.map(numbers)
}

fn draw(painter: &egui::Painter, area: Rect, shade_width: f32) {
    painter.rect_stroke(area, 0, Stroke::new(shade_width, Color32::from_black_alpha(150)), StrokeKind::Outside);
    for third in [1.0 / 3.0, 2.0 / 3.0] {
        let faint = Stroke::new(1.0, Color32::from_white_alpha(80));
        painter.vline(egui::lerp(area.x_range(), third), area.y_range(), faint);
        painter.hline(area.x_range(), egui::lerp(area.y_range(), third), faint);
    }
    outline(painter, area);
}
