//! The bar above a comparison: its two sides, its figures and its tools.

use egui::accesskit::Role;
use egui::{Align, Button, Layout, RichText, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

use super::{Comparing, Subject, View};
use crate::export::Contest;
use crate::filters::{Kind, Param, Range};
use crate::ops::difference::{ColourMap, Difference};
use crate::ui::actions::{Action, Actions};
use crate::ui::document::Document;
use crate::ui::files::{Purpose, Saved};
use crate::ui::live::Live;
use crate::ui::{controls, theme, widgets};

const GAINS: Range = Range::logarithmic(1.0, 1e6, Difference::USUAL.gain as f64).in_steps_of(1.0);
const GAIN: Param = Param {
    name: "gain",
    label: "Gain",
    unit: "×",
    help: "Multiplies the difference, so higher shows smaller ones.",
    kind: Kind::Number(GAINS),
};
const FIGURE_WIDTHS: [f32; 4] = [98.0, 82.0, 116.0, 128.0];

pub fn show(ui: &mut Ui, comparing: &mut Comparing, document: &Document, live: &Live, actions: &mut Actions) {
    ui.spacing_mut().item_spacing.y = 4.0;
    let (labels, tools) = (comparing.labels(document, live), [comparing.loupe.is_some(), comparing.profile.is_some()]);
    let mut asked = Actions::default();
    let sides = |ui: &mut Ui| {
        let width = ((ui.available_width() - 2.0 * theme::ROW) / 2.0).min(200.0);
        ui.spacing_mut().item_spacing.x = 4.0;
        chooser(ui, comparing, 0, &labels[0], width, document, live, &mut asked);
        asked.push_if(
            widgets::icon_button(ui, Icon::ArrowLeftRight, Action::SwapSides.label()).clicked(),
            Action::SwapSides,
        );
        chooser(ui, comparing, 1, &labels[1], width, document, live, &mut asked);
    };
    widgets::split_row(ui, sides, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let export = Action::Pick(Purpose::Save(Saved::Comparison));
        actions.push_if(widgets::icon_button(ui, Icon::Download, export.label()).clicked(), export);
        for (icon, action, is_on) in
            [(Icon::ChartSpline, Action::Profile, tools[1]), (Icon::ScanSearch, Action::Loupe, tools[0])]
        {
            actions.push_if(widgets::icon_toggle(ui, icon, action.label(), is_on).clicked(), action);
        }
    });
    actions.0.extend(asked.0);
    ui.horizontal(|ui| figures(ui, comparing, live, actions));
    if comparing.view == View::Difference {
        ui.horizontal(|ui| difference_controls(ui, &mut comparing.difference));
    }
}

#[allow(clippy::too_many_arguments)]
fn chooser(
    ui: &mut Ui,
    comparing: &mut Comparing,
    side: usize,
    label: &str,
    width: f32,
    document: &Document,
    live: &Live,
    actions: &mut Actions,
) {
    widgets::menu(ui, ["First side", "Second side"][side], label, width, |ui| {
        for subject in Subject::all(document, live) {
            ui.selectable_value(&mut comparing.subjects[side], subject, subject.label(document));
        }
        ui.separator();
        actions.push_if(ui.add(Button::new("Another file…")).clicked(), Action::Pick(Purpose::Reference(Some(side))));
    });
}

fn figures(ui: &mut Ui, comparing: &Comparing, live: &Live, actions: &mut Actions) {
    if let Some(remark) = comparing.sides.as_ref().and_then(|sides| sides.remark.as_ref()) {
        return drop(ui.add(egui::Label::new(widgets::note(remark)).truncate()));
    }
    let errors = comparing.sides.as_ref().and_then(super::Sides::errors);
    let is_exact = live.preview.as_ref().is_some_and(|preview| live.is_current(preview));
    let is_current = is_exact && errors.is_some_and(|(_, is_current)| is_current);
    let figures = errors.map(|(errors, _)| Contest::figures(errors));
    for (index, (name, width)) in Contest::FIGURE_NAMES.into_iter().zip(FIGURE_WIDTHS).enumerate() {
        let figure = figures.as_ref().map_or("–", |figures| &figures[index]);
        ui.allocate_ui_with_layout(vec2(width, theme::ROW), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.spacing_mut().item_spacing.x = 6.0;
            ui.label(RichText::new(name).small().color(theme::TEXT_SECONDARY));
            let label = ui.label(RichText::new(figure).color(if is_current { theme::TEXT } else { theme::TEXT_FAINT }));
            let spoken = format!("{name} {figure}{}", if is_current { "" } else { ", out of date" });
            label.widget_info(|| WidgetInfo::labeled(Role::Status, true, &spoken));
        });
    }
    let worst =
        errors.filter(|(errors, _)| is_current && errors.largest() > 0.0).map(|(errors, _)| errors.worst_pixel());
    let button = |ui: &mut Ui| widgets::icon_button(ui, Icon::Crosshair, Action::GoTo(0, 0).label());
    if let (true, Some((x, y))) = (ui.add_enabled_ui(worst.is_some(), button).inner.clicked(), worst) {
        actions.0.push(Action::GoTo(x, y));
    }
}

fn difference_controls(ui: &mut Ui, difference: &mut Difference) {
    widgets::segmented(
        ui,
        &mut difference.is_signed,
        [(false, "Absolute".into()), (true, "Signed".into())].into_iter(),
    );
    let maps = [(ColourMap::Heat, "Heat"), (ColourMap::Grey, "Grey"), (ColourMap::Channels, "Channels")];
    widgets::segmented(ui, &mut difference.map, maps.into_iter().map(|(map, name)| (map, name.into())));
    ui.weak(GAIN.label);
    let mut gain = f64::from(difference.gain);
    controls::slider(ui, &GAIN, GAINS, &mut gain, (ui.available_width() - 80.0).min(200.0));
    controls::number_field(ui, &GAIN, Some(GAINS), &mut gain);
    difference.gain = gain as f32;
}
