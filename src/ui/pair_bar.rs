//! The bar under a pair of frames: theta, between the two thumbnails.

use egui::{RichText, Sense, TextureHandle, Ui, WidgetInfo, accesskit::Role, vec2};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::document::Document;
use super::sources::thumbnail;
use super::{controls, theme, widgets};
use crate::filters::interpolation::THETA;
use crate::filters::{Kind, Value};

const THUMBNAIL: egui::Vec2 = vec2(64.0, 44.0);

pub fn show(ui: &mut Ui, document: &mut Document, actions: &mut Actions) {
    let settings = &mut document.history.current.interpolation;
    let (Kind::Number(range), &Value::Number(mut theta)) = (THETA.kind, settings.get(&THETA)) else { return };
    let [first, second] = document.entries[document.selected].thumbnails(ui.ctx()) else { return };
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        if frame_button(ui, first, "Go to the first frame") {
            theta = range.min;
        }
        let width = ui.available_width() - THUMBNAIL.x - theme::ROW - 2.0 * ui.spacing().item_spacing.x;
        ui.allocate_ui_with_layout(vec2(width, 40.0), egui::Layout::top_down(egui::Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let label = |ui: &mut Ui| drop(ui.label(RichText::new(THETA.label).color(theme::TEXT_SECONDARY)));
            widgets::split_row(ui, label, |ui| controls::number_field(ui, &THETA, Some(range), &mut theta));
            controls::slider(ui, &THETA, range, &mut theta, width);
        });
        if frame_button(ui, second, "Go to the second frame") {
            theta = range.max;
        }
        actions.push_if(
            widgets::icon_button(ui, Icon::ArrowLeftRight, Action::SwapFrames.label()).clicked(),
            Action::SwapFrames,
        );
    });
    settings.set(&THETA, Value::Number(theta));
}

fn frame_button(ui: &mut Ui, texture: &TextureHandle, name: &str) -> bool {
    let (area, response) = ui.allocate_exact_size(THUMBNAIL, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(area.expand(3.0), theme::RADIUS, theme::HOVERED);
    }
    thumbnail(ui, texture, area);
    response.on_hover_text(name).clicked()
}
