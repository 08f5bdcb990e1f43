//! The controls inside a card.

use egui::Ui;

use crate::filters::interpolation::THETA;
use crate::filters::{Kind, Param, Settings, Shape, Stage, StageKind, crop, mask};
use crate::recipe::Owner;
use crate::ui::actions::{Action, Actions};
use crate::ui::controls::{control, labelled};
use crate::ui::document::Focus;
use crate::ui::files::Purpose;
use crate::ui::tools::Tool;
use crate::ui::{curve, widgets};

pub fn show(ui: &mut Ui, owner: Owner, settings: &mut Settings, focus: &mut Focus, actions: &mut Actions) {
    let (about, before) = (settings.about, settings.clone());
    // Theta has its own bar, under the picture.
    for param in about.params.iter().filter(|param| param.name != THETA.name) {
        parameter(ui, owner, settings, param, focus, actions);
    }
    if settings.is_crop() {
        crop::follow_turn(&before, settings);
    }
    // The overlay would hide what the filter's own sliders do.
    focus.stage.take_if(|(_, stage)| *stage == mask::OVERLAY && *settings != before);
    stages(ui, owner, about.stages, focus);
    if owner == Owner::Interpolation && focus.shows_flow() {
        let styles = [(false, "Colours".into()), (true, "Arrows".into())];
        widgets::split_row(
            ui,
            |ui| drop(ui.weak("Draw as")),
            |ui| widgets::segmented(ui, &mut focus.as_arrows, styles.into_iter()),
        );
    }
    if let (true, Owner::Step(step)) = (about.takes_mask, owner) {
        mask_section(ui, step, settings, focus, actions);
    }
    ui.add_space(2.0);
}

fn mask_section(ui: &mut Ui, step: usize, settings: &mut Settings, focus: &mut Focus, actions: &mut Actions) {
    let (owner, kind) = (Owner::Step(step), settings.choice(&mask::MASK));
    ui.separator();
    for param in mask::PARAMS {
        let is_wanted =
            param.name == mask::MASK.name || mask::has_mask(settings) || *settings.get(param) != param.default_value();
        if is_wanted && mask::is_used(settings, param) {
            parameter(ui, owner, settings, param, focus, actions);
        }
    }
    if settings.choice(&mask::MASK) != kind {
        let drawn = mask::PARAMS
            .iter()
            .find(|param| matches!(param.kind, Kind::Numbers { .. }) && mask::is_used(settings, param));
        focus.tool = drawn.map(|param| Tool { step, param });
        focus.stage = mask::has_mask(settings).then_some((owner, mask::OVERLAY));
    }
    if mask::has_mask(settings) {
        stages(ui, owner, mask::STAGES, focus);
    }
}

fn parameter(
    ui: &mut Ui,
    owner: Owner,
    settings: &mut Settings,
    param: &'static Param,
    focus: &mut Focus,
    actions: &mut Actions,
) {
    let value = settings.get_mut(param);
    match (&param.kind, owner) {
        (Kind::Numbers { shape: Shape::Curve }, _) => curve::editor(ui, param, value),
        (Kind::Numbers { shape }, Owner::Step(step)) => {
            let tool = Tool { step, param };
            labelled(ui, param, |ui| tool.button(ui, value, focus));
            if *shape == Shape::Strokes && focus.tool == Some(tool) {
                focus.brush.controls(ui);
            }
        }
        (kind, _) => {
            if let (true, &Kind::File { holds }) = (control(ui, param, value), kind) {
                actions.0.push(Action::Pick(Purpose::Parameter { owner, name: param.name, holds }));
            }
        }
    }
}

fn stages(ui: &mut Ui, owner: Owner, stages: &[Stage], focus: &mut Focus) {
    let stages = stages.iter().filter(|stage| stage.kind != StageKind::Integral);
    if stages.clone().next().is_some() {
        let mut own = focus.stage.filter(|(shown, _)| *shown == owner).map(|(_, stage)| stage);
        let choices =
            [(None, "Result".into())].into_iter().chain(stages.map(|stage| (Some(*stage), stage.label.into())));
        ui.add_space(2.0);
        ui.scope(|ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            if widgets::segmented(ui, &mut own, choices).on_hover_text("What the picture shows.").clicked() {
                focus.stage = own.map(|stage| (owner, stage));
            }
        });
    }
}
