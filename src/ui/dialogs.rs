//! The list of keys, and the prompt that stands in where the system has no file dialog.

use std::path::{Path, PathBuf};

use egui::{Key, RichText, TextEdit, Ui};

use super::actions::{Action, SHORTCUTS};
use super::files::Purpose;
use super::{theme, widgets};

const GESTURES: [(&str, &str); 10] = [
    ("Restore a snapshot", "Ctrl+1 to 9"),
    ("Show the original", "Hold \\"),
    ("Zoom on the pointer", "Wheel"),
    ("Pan", "Drag"),
    ("Pan with a tool in hand", "Right-drag"),
    ("Put a tool down", "Esc"),
    ("Measure a rectangle", "Shift+drag"),
    ("Step a slider", "Arrows"),
    ("Step by ten", "Shift+arrows"),
    ("Reset a slider", "Double-click"),
];

/// Returns whether it stays open.
pub fn keys(ui: &Ui) -> bool {
    let mut shortcuts = Vec::from_iter(SHORTCUTS);
    shortcuts
        .chunk_by_mut(|a, b| a.1.logical_key == b.1.logical_key)
        .for_each(|same_key| same_key.sort_by_key(|(_, keys)| keys.modifiers.shift));
    let shortcuts = shortcuts
        .into_iter()
        .filter(|(action, _)| !matches!(action, Action::Restore(_)))
        .map(|(action, _)| (action.label().trim_end_matches('…'), action.shortcut_text(ui)));
    let all: Vec<_> = shortcuts.chain(GESTURES.map(|(what, how)| (what, how.to_owned()))).collect();
    let (is_closed, is_dismissed) = widgets::dialog(ui, "Keyboard shortcuts", 820.0, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(36.0, 0.0);
        ui.columns(3, |columns| {
            for (ui, half) in columns.iter_mut().zip(all.chunks(all.len().div_ceil(3))) {
                for (what, how) in half {
                    widgets::split_row(ui, |ui| drop(ui.label(*what)), |ui| ui.weak(how));
                }
            }
        });
        ui.add_space(theme::GAP);
        widgets::dialog_buttons(ui, |ui| {
            let is_closed = ui.add(widgets::primary_button("Close")).clicked();
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.label(
                    RichText::new(concat!("Lightbench ", env!("CARGO_PKG_VERSION"))).small().color(theme::TEXT_FAINT),
                );
            });
            is_closed
        })
    });
    !is_closed && !is_dismissed
}

/// A typed path, which may start with `~` or be in quotes, as file managers copy it.
pub fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches('"'));
    path.strip_prefix("~").ok().zip(dirs::home_dir()).map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

pub struct PathPrompt {
    pub purpose: Purpose,
    texts: Vec<String>,
    is_new: bool,
}

impl PathPrompt {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, texts: vec![String::new(); if purpose == Purpose::OpenPair { 2 } else { 1 }], is_new: true }
    }

    /// The paths once it is closed: none if it was cancelled.
    pub fn show(&mut self, ui: &Ui) -> Option<Vec<PathBuf>> {
        let (answer, is_dismissed) = widgets::dialog(ui, self.purpose.title(), 480.0, |ui| {
            let no_dialog = "This system has no file dialog. Type the path, or install xdg-desktop-portal or zenity.";
            let (hint, names): (_, &[&str]) = match self.purpose {
                Purpose::SavePreset => {
                    ("The present filters, without any crop, will be in the Presets menu.", &["Name"])
                }
                Purpose::OpenPair => (no_dialog, &["First frame", "Second frame"]),
                _ => (no_dialog, &["Path"]),
            };
            ui.weak(hint);
            let mut is_entered = false;
            for (text, name) in self.texts.iter_mut().zip(names) {
                let field = ui
                    .add(TextEdit::singleline(text).hint_text(*name).margin(6).desired_width(f32::INFINITY))
                    .accessible_name(*name);
                if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                    field.request_focus();
                }
                is_entered |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            }
            let paths: Vec<_> = self.texts.iter().map(|text| typed_path(text)).collect();
            let is_filled = paths.iter().all(|path| !path.as_os_str().is_empty());
            let replaces = matches!(self.purpose, Purpose::Save(_)) && paths[0].exists();
            widgets::dialog_buttons(ui, |ui| {
                let is_confirmed = ui
                    .add_enabled(is_filled, widgets::primary_button(if replaces { "Replace" } else { "OK" }))
                    .clicked();
                let is_cancelled = ui.button("Cancel").clicked();
                (is_confirmed || is_entered && is_filled && !replaces).then_some(paths).or(is_cancelled.then(Vec::new))
            })
        });
        answer.or(is_dismissed.then(Vec::new))
    }
}
