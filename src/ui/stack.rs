//! The filter stack: a card for each step.

use egui::{Button, Frame, Margin, RichText, Ui, vec2};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::controls::control;
use super::document::{Document, Owner};
use super::files::Purpose;
use super::{theme, widgets};
use crate::filters::interpolation::THETA;
use crate::filters::{FILTERS, Kind, Settings, Stage, StageKind, Step};

enum Edit {
    Remove(usize),
    SwapWithNext(usize),
}

/// `found` is how many points each enabled step has marked.
pub fn show(ui: &mut Ui, document: &mut Document, found: &[usize], actions: &mut Actions) {
    let (is_pair, shows_flow) = (document.is_pair(), document.shows_flow());
    let (recipe, shown_stage) = (&mut document.history.current, &mut document.stage);
    ui.spacing_mut().item_spacing.y = theme::GAP;
    if is_pair {
        let settings = &mut recipe.interpolation;
        card(ui, Owner::Interpolation, |ui, is_open| {
            header(ui, settings, is_open, true, |_| ());
            if *is_open {
                body(ui, Owner::Interpolation, settings, shown_stage, actions);
                if shows_flow {
                    let styles = [(false, "Colours".into()), (true, "Arrows".into())];
                    widgets::split_row(
                        ui,
                        |ui| drop(ui.weak("Draw as")),
                        |ui| widgets::segmented(ui, &mut document.as_arrows, styles.into_iter()),
                    );
                }
            }
        });
    }
    let (mut edit, count, mut found) = (None, recipe.steps.len(), found.iter());
    for (index, step) in recipe.steps.iter_mut().enumerate() {
        let points = step.enabled.then(|| found.next()).flatten().filter(|_| step.filter.select_points.is_some());
        card(ui, Owner::Step(index), |ui, is_open| {
            let (label, is_on) = (step.filter.about.label, step.enabled);
            header(ui, &mut step.settings, is_open, is_on, |ui| {
                edit = step_buttons(ui, label, index, count, &mut step.enabled).or(edit.take())
            });
            if *is_open {
                ui.add_enabled_ui(step.enabled, |ui| {
                    body(ui, Owner::Step(index), &mut step.settings, shown_stage, actions)
                });
                if let Some(count) = points.filter(|_| shown_stage.is_none()) {
                    ui.label(RichText::new(format!("{count} found")).small().color(theme::TEXT_SECONDARY));
                }
            }
        });
    }
    match edit {
        Some(Edit::Remove(index)) => drop(recipe.steps.remove(index)),
        Some(Edit::SwapWithNext(index)) => recipe.steps.swap(index, index + 1),
        None => {}
    }
    let added = add_button(ui);
    *shown_stage = shown_stage.filter(|_| added.is_none());
    recipe.steps.extend(added);
    if recipe.steps.is_empty() && !is_pair {
        ui.label(
            RichText::new("Filters run from top to bottom, and the picture follows their sliders.")
                .small()
                .color(theme::TEXT_SECONDARY),
        );
    }
}

fn card(ui: &mut Ui, owner: Owner, contents: impl FnOnce(&mut Ui, &mut bool)) {
    let frame = Frame::new().fill(theme::CARD).corner_radius(theme::RADIUS + 2).inner_margin(Margin::symmetric(10, 6));
    ui.push_id(owner, |ui| {
        let id = ui.scope_id().with("is open");
        let mut is_open = ui.data(|data| data.get_temp(id)).unwrap_or(true);
        frame.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            contents(ui, &mut is_open);
        });
        ui.data_mut(|data| data.insert_temp(id, is_open));
    });
}

fn header(ui: &mut Ui, settings: &mut Settings, is_open: &mut bool, is_on: bool, buttons: impl FnOnce(&mut Ui)) {
    let (about, colour) = (settings.about, if is_on { theme::TEXT } else { theme::TEXT_FAINT });
    let title = |ui: &mut Ui| {
        let chevron =
            widgets::icon(if *is_open { Icon::ChevronDown } else { Icon::ChevronRight }).color(theme::TEXT_SECONDARY);
        let button =
            Button::new((chevron, RichText::new(about.label).font(theme::strong(13.0)).color(colour))).frame(false);
        *is_open ^= ui.add(button).accessible_name(about.label).on_hover_text(about.help).clicked();
    };
    widgets::split_row(ui, title, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        buttons(ui);
        if widgets::icon_button(ui, Icon::RotateCcw, &format!("Reset {}", about.label.to_lowercase())).clicked() {
            *settings = Settings::new(about);
        }
    });
}

fn step_buttons(ui: &mut Ui, label: &str, index: usize, count: usize, enabled: &mut bool) -> Option<Edit> {
    let label = label.to_lowercase();
    let mut button = |icon, name: String| widgets::icon_button(ui, icon, &name).clicked();
    let remove = button(Icon::X, format!("Remove {label}")).then_some(Edit::Remove(index));
    let (eye, state) = if *enabled { (Icon::Eye, "off") } else { (Icon::EyeOff, "on") };
    *enabled ^= button(eye, format!("Switch {label} {state}"));
    let down = (index + 1 < count && button(Icon::ArrowDown, format!("Move {label} down")))
        .then_some(Edit::SwapWithNext(index));
    let up = (index > 0 && button(Icon::ArrowUp, format!("Move {label} up"))).then(|| Edit::SwapWithNext(index - 1));
    remove.or(down).or(up)
}

fn body(
    ui: &mut Ui,
    owner: Owner,
    settings: &mut Settings,
    shown_stage: &mut Option<(Owner, Stage)>,
    actions: &mut Actions,
) {
    let stages = settings.about.stages.iter().filter(|stage| stage.kind != StageKind::Integral);
    // Theta has its own bar, under the picture.
    for (param, value) in settings.iter_mut().filter(|(param, _)| param.name != THETA.name) {
        if control(ui, param, value)
            && let Kind::File { holds } = param.kind
        {
            actions.0.push(Action::Pick(Purpose::Parameter { owner, name: param.name, holds }));
        }
    }
    if stages.clone().next().is_some() {
        let mut own = shown_stage.filter(|(shown, _)| *shown == owner).map(|(_, stage)| stage);
        let choices =
            [(None, "Result".into())].into_iter().chain(stages.map(|stage| (Some(*stage), stage.label.into())));
        ui.add_space(2.0);
        ui.spacing_mut().button_padding.x = 7.0;
        if widgets::segmented(ui, &mut own, choices).on_hover_text("What the picture shows.").clicked() {
            *shown_stage = own.map(|stage| (owner, stage));
        }
    }
    ui.add_space(2.0);
}

fn add_button(ui: &mut Ui) -> Option<Step> {
    let width = ui.available_width();
    let label = (egui::Atom::grow(), widgets::icon(Icon::Plus), "Add filter", egui::Atom::grow());
    let button = ui.add(Button::new(label).min_size(vec2(width, 30.0))).accessible_name("Add filter");
    let menu = egui::Popup::menu(&button).width(width).show(|ui| {
        let mut chosen = None;
        for filter in FILTERS {
            if ui.button(filter.about.label).on_hover_text(filter.about.help).clicked() {
                chosen = Some(Step::new(filter));
            }
        }
        chosen
    });
    menu?.inner
}
