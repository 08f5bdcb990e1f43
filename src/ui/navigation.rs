//! Zooming and panning a pane with the pointer and the keys.

use egui::{CursorIcon, Key, PointerButton, Response, Ui, Vec2, vec2};

use super::viewport::{Placement, Viewport};

/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f32 = 140.0;
const KEY_PAN: f32 = 60.0;

/// The viewport that the user asks for, if it is another. While a tool `takes_drags`, only the other buttons pan.
pub fn navigate(ui: &Ui, pane: &Response, placement: &Placement, takes_drags: bool) -> Option<Viewport> {
    let is_taken = takes_drags && pane.dragged_by(PointerButton::Primary);
    let mut pan = if is_taken { Vec2::ZERO } else { pane.drag_delta() };
    if pane.has_focus() {
        let filter = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(pane.id, filter));
        let along = |back, forth| ui.input(|input| input.num_presses(back) as f32 - input.num_presses(forth) as f32);
        pan += KEY_PAN * vec2(along(Key::ArrowLeft, Key::ArrowRight), along(Key::ArrowUp, Key::ArrowDown));
    }
    if pane.dragged() && !is_taken {
        ui.set_cursor_icon(CursorIcon::Grabbing);
    }
    let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_TO_DOUBLE).exp2());
    match pane.hover_pos().filter(|_| factor != 1.0) {
        Some(pointer) => Some(placement.zoomed(placement.zoom * factor, pointer)),
        None => (pan != Vec2::ZERO).then(|| placement.panned(pan)),
    }
}
