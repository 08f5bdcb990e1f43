//! The filter stack: a card for each step.

mod add;
mod body;

use egui::{Button, Frame, Margin, Response, RichText, Sense, Stroke, Ui};
use lucide_icons::Icon;

use super::actions::Actions;
use super::document::Document;
use super::tools::Tool;
use super::{theme, timeline, widgets};
use crate::filters::{Settings, Step, crop};
use crate::recipe::Owner;

#[derive(Clone, Copy)]
enum Edit {
    Remove(usize),
    Duplicate(usize),
    /// From one index to another.
    Move(usize, usize),
}

impl Edit {
    fn apply<T: Clone>(self, items: &mut Vec<T>) {
        match self {
            Self::Remove(index) => drop(items.remove(index)),
            Self::Duplicate(index) => items.insert(index, items[index].clone()),
            // An undo during the drag may have taken the step away.
            Self::Move(from, _) if from >= items.len() => {}
            Self::Move(from, to) => {
                let item = items.remove(from);
                items.insert(to, item);
            }
        }
    }
}

/// The index of the step whose title is being dragged.
struct Dragged(usize);

/// `found` is how many points each enabled step has marked.
pub fn show(ui: &mut Ui, document: &mut Document, found: &[usize], actions: &mut Actions) {
    let (is_pair, clip) = (document.is_pair(), document.clip().cloned());
    let (recipe, focus) = (&mut document.history.current, &mut document.focus);
    ui.spacing_mut().item_spacing.y = theme::GAP;
    if is_pair {
        card(ui, Owner::Interpolation, |ui| {
            header(ui, &mut recipe.interpolation, &mut focus.is_collapsed.0, true, |_| ());
            if !focus.is_collapsed.0 {
                body::show(ui, Owner::Interpolation, &mut recipe.interpolation, focus, actions);
            }
        });
    }
    if let Some(clip) = &clip {
        card(ui, Owner::Interpolation, |ui| {
            header(ui, &mut recipe.clip, &mut focus.is_collapsed.0, true, |_| ());
            if !focus.is_collapsed.0 {
                timeline::controls(ui, clip, recipe);
            }
        });
    }
    let (mut edit, count, mut found) = (None, recipe.steps.len(), found.iter());
    focus.is_collapsed.1.resize(count, false);
    for (index, step) in recipe.steps.iter_mut().enumerate() {
        let points = step.enabled.then(|| found.next()).flatten().filter(|_| step.filter.select_points.is_some());
        let card = card(ui, Owner::Step(index), |ui| {
            let (label, is_on) = (step.filter.about.label, step.enabled);
            let title = header(ui, &mut step.settings, &mut focus.is_collapsed.1[index], is_on, |ui| {
                edit = step_buttons(ui, label, index, count, &mut step.enabled).or(edit)
            });
            title.dnd_set_drag_payload(Dragged(index));
            if !focus.is_collapsed.1[index] {
                ui.add_enabled_ui(step.enabled, |ui| {
                    body::show(ui, Owner::Step(index), &mut step.settings, focus, actions)
                });
                if let Some(count) = points.filter(|_| focus.stage.is_none() && focus.tool.is_none()) {
                    ui.label(RichText::new(format!("{count} found")).small().color(theme::TEXT_SECONDARY));
                }
            }
        });
        edit = dropped_on(ui, &card, index).or(edit);
    }
    let added = add::button(ui, actions);
    if edit.is_some() || !added.is_empty() {
        (focus.stage, focus.tool) = (None, None);
    }
    if let Some(edit) = edit {
        edit.apply(&mut recipe.steps);
        edit.apply(&mut focus.is_collapsed.1);
    }
    if added.first().is_some_and(Step::is_crop) {
        focus.tool = Some(Tool { step: count, param: &crop::BOX });
    }
    if widgets::before(ui, "has added", !added.is_empty()) == Some(true) {
        ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
    }
    recipe.steps.extend(added);
    if recipe.steps.is_empty() && !is_pair && clip.is_none() {
        let hint = "Filters run from top to bottom, and the picture follows their sliders.";
        ui.label(RichText::new(hint).small().color(theme::TEXT_SECONDARY));
    }
}

fn card(ui: &mut Ui, owner: Owner, contents: impl FnOnce(&mut Ui)) -> Response {
    let frame = Frame::new().fill(theme::CARD).corner_radius(theme::RADIUS + 2).inner_margin(Margin::symmetric(10, 6));
    let card = ui.push_id(owner, |ui| {
        frame.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            contents(ui);
        });
    });
    card.response
}

/// A dragged step takes the place of the one that it is dropped on. A line shows where that is.
fn dropped_on(ui: &Ui, card: &Response, index: usize) -> Option<Edit> {
    let from = card.dnd_hover_payload::<Dragged>().map(|dragged| dragged.0).filter(|from| *from != index)?;
    let around = card.rect.expand(theme::GAP / 2.0);
    let y = if from < index { around.bottom() } else { around.top() };
    ui.painter().hline(card.rect.x_range(), y, Stroke::new(2.0, theme::ACCENT));
    card.dnd_release_payload::<Dragged>().map(|_| Edit::Move(from, index))
}

/// Returns the title.
fn header(
    ui: &mut Ui,
    settings: &mut Settings,
    is_collapsed: &mut bool,
    is_on: bool,
    buttons: impl FnOnce(&mut Ui),
) -> Response {
    let (about, colour) = (settings.about, if is_on { theme::TEXT } else { theme::TEXT_FAINT });
    let title = |ui: &mut Ui| {
        let chevron = widgets::icon(if *is_collapsed { Icon::ChevronRight } else { Icon::ChevronDown })
            .color(theme::TEXT_SECONDARY);
        let button = Button::new((chevron, RichText::new(about.label).font(theme::strong(13.0)).color(colour)));
        ui.add(button.frame(false).sense(Sense::click_and_drag()))
            .accessible_name(about.label)
            .on_hover_text(about.help)
    };
    let (title, ()) = egui::Sides::new().shrink_left().truncate().show(ui, title, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        buttons(ui);
        if widgets::icon_button(ui, Icon::RotateCcw, &format!("Reset {}", about.label.to_lowercase())).clicked() {
            *settings = Settings::new(about);
        }
    });
    *is_collapsed ^= title.clicked();
    title
}

fn step_buttons(ui: &mut Ui, label: &str, index: usize, count: usize, enabled: &mut bool) -> Option<Edit> {
    let label = label.to_lowercase();
    let mut button = |icon, name: String| widgets::icon_button(ui, icon, &name);
    let remove = button(Icon::X, format!("Remove {label}")).clicked().then_some(Edit::Remove(index));
    let more = button(Icon::Ellipsis, format!("More for {label}"));
    let (eye, state) = if *enabled { (Icon::Eye, "off") } else { (Icon::EyeOff, "on") };
    *enabled ^= button(eye, format!("Switch {label} {state}")).clicked();
    let items = [
        ("Duplicate", Some(Edit::Duplicate(index))),
        ("Move up", (index > 0).then(|| Edit::Move(index, index - 1))),
        ("Move down", (index + 1 < count).then(|| Edit::Move(index, index + 1))),
    ];
    let menu = egui::Popup::menu(&more).show(|ui| {
        let chosen =
            items.map(|(name, edit)| ui.add_enabled(edit.is_some(), Button::new(name)).clicked().then_some(edit));
        chosen.into_iter().flatten().flatten().next()
    });
    remove.or(menu.and_then(|menu| menu.inner))
}
