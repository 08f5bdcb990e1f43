//! The menus of filters and of presets.

use egui::{Button, Popup, Ui, vec2};
use lucide_icons::Icon;

use crate::filters::{FILTERS, PRESETS, Step};
use crate::ui::actions::{Action, Actions};
use crate::ui::files::{Purpose, own_presets};
use crate::ui::{theme, widgets};

/// Returns the steps that were chosen.
pub fn button(ui: &mut Ui, actions: &mut Actions) -> Vec<Step> {
    let (width, mut chosen) = ((ui.available_width() - theme::GAP) / 2.0, Vec::new());
    let menu = |ui: &mut Ui, icon, name: &str, items: &mut dyn FnMut(&mut Ui)| {
        let label = (egui::Atom::grow(), widgets::icon(icon), name, egui::Atom::grow());
        let button = ui.add(Button::new(label).min_size(vec2(width, 30.0))).accessible_name(name);
        Popup::menu(&button).width(200.0).show(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            egui::ScrollArea::vertical().max_height(480.0).show(ui, items);
        });
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = theme::GAP;
        menu(ui, Icon::Plus, "Add filter", &mut |ui| {
            for filter in FILTERS {
                if ui.button(filter.about.label).on_hover_text(filter.about.help).clicked() {
                    chosen = vec![Step::new(filter)];
                }
            }
        });
        menu(ui, Icon::Sparkles, "Presets", &mut |ui| {
            for preset in PRESETS {
                if ui.button(preset.label).on_hover_text(preset.help).clicked() {
                    chosen = preset.steps();
                }
            }
            ui.separator();
            for path in own_presets() {
                let name = path.file_stem().unwrap_or_default().display().to_string();
                actions.push_if(ui.button(name).clicked(), Action::AddPreset(path));
            }
            actions.menu_item(ui, Action::Pick(Purpose::SavePreset), true);
        });
    });
    chosen
}
