//! The strip of open pictures.

use egui::{
    Button, Rect, Response, RichText, Sense, Stroke, StrokeKind, TextureHandle, Ui, WidgetInfo, accesskit::Role, vec2,
};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::document::Document;
use super::files::Purpose;
use super::{theme, widgets};

/// Fixed, as one that followed the width would make a scroll bar come and go.
const CARD_HEIGHT: f32 = 74.0;

pub fn show(ui: &mut Ui, document: &mut Document, actions: &mut Actions) {
    widgets::section_title(ui, "Sources");
    ui.add_space(2.0);
    widgets::leave_room_for_scroll_bar(ui);
    let (selection, mut clicked) = ((document.selected(), document.entries.len()), None);
    let has_moved = widgets::before(ui, "selection", selection) != Some(selection);
    egui::ScrollArea::vertical().show(ui, |ui| {
        let width = ui.available_width();
        for (index, entry) in document.entries.iter_mut().enumerate() {
            let (name, is_selected) = (entry.name(), index == selection.0);
            let (inner, response) = card(ui, &name, is_selected);
            if is_selected && has_moved {
                ui.scroll_to_rect(response.rect.expand(theme::ROW), None);
            }
            match entry.thumbnails(ui.ctx()) {
                [first, second] => {
                    let size = inner.size() * 0.72;
                    thumbnail(ui, second, Rect::from_min_size(inner.max - size, size));
                    thumbnail(ui, first, Rect::from_min_size(inner.min, size));
                }
                frames => frames.iter().for_each(|frame| thumbnail(ui, frame, inner)),
            }
            if response.on_hover_text(&name).clicked() {
                clicked = Some(index);
            }
            let colour = if is_selected { theme::TEXT } else { theme::TEXT_SECONDARY };
            ui.add(egui::Label::new(RichText::new(name).small().color(colour)).truncate());
            ui.add_space(4.0);
        }
        let label = (egui::Atom::grow(), widgets::icon(Icon::FolderOpen), "Open…", egui::Atom::grow());
        let button = ui.add(Button::new(label).min_size(vec2(width, 30.0))).accessible_name("Open a picture");
        actions.push_if(button.clicked(), Action::Pick(Purpose::Open));
    });
    clicked.into_iter().for_each(|index| document.select(index));
}

/// The ground of a thumbnail that can be clicked. Returns the room inside it.
pub fn card(ui: &mut Ui, name: &str, is_selected: bool) -> (Rect, Response) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), CARD_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
    ui.painter().rect_filled(area, theme::RADIUS, theme::CANVAS);
    if is_selected || response.hovered() || response.has_focus() {
        let colour = if is_selected { theme::ACCENT } else { theme::TEXT_FAINT };
        ui.painter().rect_stroke(area, theme::RADIUS, Stroke::new(1.5, colour), StrokeKind::Inside);
    }
    (area.shrink(4.0), response)
}

/// Paints a picture as large as fits in `area`.
pub fn thumbnail(ui: &Ui, texture: &TextureHandle, area: Rect) {
    let size = texture.resolution_vec2() * (area.size() / texture.resolution_vec2()).min_elem();
    let area = Rect::from_center_size(area.center(), size);
    ui.painter().rect_stroke(area, 2, Stroke::new(1.0, theme::CANVAS), StrokeKind::Outside);
    egui::Image::new(texture).corner_radius(2).paint_at(ui, area);
}
