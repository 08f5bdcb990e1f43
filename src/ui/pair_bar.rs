//! The bar under a pair of frames: theta, between the two thumbnails.

use egui::{RichText, Sense, TextureHandle, Ui, WidgetInfo, accesskit::Role, vec2};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::document::Document;
use super::sources::thumbnail;
use super::{controls, theme, widgets};
use crate::filters::interpolation::THETA;
use crate::filters::{Kind, Settings, Value};

const THUMBNAIL: egui::Vec2 = vec2(64.0, 44.0);

/// Seconds from one frame to the other.
const PLAY_TIME: f64 = 1.5;
const STEPS: f64 = 20.0;

/// Plays theta back and forth.
#[derive(Default)]
pub struct Player {
    /// 1 or -1 while playing.
    direction: Option<f64>,
}

impl Player {
    pub fn is_playing(&self) -> bool {
        self.direction.is_some()
    }

    pub fn toggle(&mut self) {
        self.direction = self.direction.xor(Some(1.0));
    }

    pub fn stop(&mut self) {
        self.direction = None;
    }

    pub fn step(&mut self, settings: &mut Settings, steps: i8) {
        self.stop();
        let step = (f64::from(settings.number(&THETA)) * STEPS).round() + f64::from(steps);
        settings.set(&THETA, Value::Number((step / STEPS).clamp(0.0, 1.0)));
    }

    fn advance(&mut self, ui: &Ui, theta: &mut f64) {
        let Some(direction) = &mut self.direction else { return };
        let next = *theta + *direction * f64::from(ui.input(|input| input.stable_dt.min(0.1))) / PLAY_TIME;
        if !(0.0..=1.0).contains(&next) {
            *direction = -*direction;
        }
        *theta = (next.clamp(0.0, 1.0) * 1000.0).round() / 1000.0;
        ui.request_repaint();
    }
}

pub fn show(ui: &mut Ui, document: &mut Document, player: &mut Player, actions: &mut Actions) {
    let selected = document.selected();
    let settings = &mut document.history.current.interpolation;
    let (Kind::Number(range), &Value::Number(mut theta)) = (THETA.kind, settings.get(&THETA)) else { return };
    let [first, second] = document.entries[selected].thumbnails(ui.ctx()) else { return };
    player.advance(ui, &mut theta);
    let played = theta;
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        let icon = if player.is_playing() { Icon::Pause } else { Icon::Play };
        actions.push_if(widgets::icon_button(ui, icon, Action::Play.label()).clicked(), Action::Play);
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
    if theta != played {
        player.stop();
    }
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
