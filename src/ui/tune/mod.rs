//! The two ways of finding settings, each with a drawer under the picture.

mod auto;
mod cells;
mod grid;
mod sweep_drawer;
mod sweeping;

pub use auto::AutoTune;
use egui::Ui;
use lucide_icons::Icon;
pub use sweeping::{Delivery, Sweeping};

use super::actions::{Action, Actions};
use super::document::Document;
use super::files::Purpose;
use super::widgets;
use crate::tuning::{Knob, Metric};

/// The width of a drawer's controls. Its plot takes the rest.
const CONTROLS: f32 = 330.0;
const LABELS: f32 = 66.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drawer {
    Sweep,
    AutoTune,
}

impl Drawer {
    pub const ALL: [Self; 2] = [Self::Sweep, Self::AutoTune];

    pub fn label(self) -> &'static str {
        match self {
            Self::Sweep => "Sweep",
            Self::AutoTune => "Auto-tune",
        }
    }

    /// `buttons` are added from the right.
    fn header(self, ui: &mut Ui, status: &str, actions: &mut Actions, buttons: impl FnOnce(&mut Ui, &mut Actions)) {
        let title = |ui: &mut Ui| {
            widgets::section_title(ui, self.label());
            ui.label(widgets::note(status));
        };
        widgets::split_row(ui, title, |ui| {
            let close = widgets::icon_button(ui, Icon::X, &format!("Close {}", self.label().to_lowercase()));
            actions.push_if(close.clicked(), Action::Toggle(self));
            buttons(ui, actions);
        });
    }
}

/// Controls at the left, and a plot in the rest.
fn columns<T>(ui: &mut Ui, state: &mut T, controls: impl FnOnce(&mut Ui, &mut T), plot: impl FnOnce(&mut Ui, &T)) {
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(CONTROLS);
            controls(ui, state);
        });
        ui.vertical(|ui| plot(ui, state));
    });
}

fn row(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let width = ui.weak(label).rect.width();
        ui.add_space(LABELS - width);
        controls(ui);
    });
}

fn reference_row(ui: &mut Ui, document: &Document, metric: &mut Metric, actions: &mut Actions) {
    row(ui, "Reference", |ui| {
        let name = document.reference.as_ref().map_or("Choose…".into(), |reference| reference.name());
        let button = ui
            .allocate_ui(egui::vec2(120.0, ui.available_height()), |ui| ui.add(egui::Button::new(name).truncate()))
            .inner;
        let button = button
            .accessible_name("Choose the reference")
            .on_hover_text("The picture that results are scored against.");
        actions.push_if(button.clicked(), Action::Pick(Purpose::Reference(None)));
        if document.reference.is_some() {
            actions.push_if(
                widgets::icon_button(ui, Icon::X, Action::ClearReference.label()).clicked(),
                Action::ClearReference,
            );
            widgets::segmented(ui, metric, Metric::ALL.into_iter().map(|metric| (metric, metric.label().into())));
        }
    });
}

fn knobs(document: &Document) -> Vec<Knob> {
    Knob::all(&document.history.current, document.is_pair())
}

fn label_of(knob: Knob, document: &Document) -> String {
    knob.label(&document.history.current, document.is_pair())
}

/// Lists every knob under the title of its filter.
fn knob_menu(ui: &mut Ui, document: &Document, mut item: impl FnMut(&mut Ui, Knob)) {
    for group in knobs(document).chunk_by(|a, b| a.owner == b.owner) {
        ui.label(widgets::note(document.history.current.title_of(group[0].owner)));
        ui.push_id(group[0].owner, |ui| group.iter().for_each(|knob| item(ui, *knob)));
    }
}
