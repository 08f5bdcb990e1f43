//! The bar under a clip: its buttons, the time, and the strip.

use egui::{RichText, Ui};
use lucide_icons::Icon;

use super::{Projector, clock, strip};
use crate::recipe::Retiming;
use crate::ui::actions::{Action, Actions};
use crate::ui::document::Document;
use crate::ui::{theme, widgets};

pub fn show(ui: &mut Ui, document: &mut Document, projector: &mut Projector, actions: &mut Actions) {
    let selected = document.selected();
    let (entry, settings) = (&mut document.entries[selected], &mut document.history.current.clip);
    let Some(reel) = &mut entry.reel else { return };
    let retiming = Retiming::new(&reel.clip, settings);
    let (timeline, time) = (&retiming.timeline, reel.time(&retiming));
    let moment = retiming.moment(time, reel.clip.shots().map(|shots| &**shots));
    let place = match moment.towards {
        Some((next, theta)) => format!("made at {theta:.2} from frame {} to {}", moment.frame + 1, next + 1),
        None => format!("frame {} of {}", moment.frame + 1, timeline.frames()),
    };
    let state = match (projector.scanned, reel.clip.shots().map(|shots| shots.cuts().len())) {
        (Some(share), _) => format!("Finding cuts, {:.0}%", 100.0 * share),
        (None, None) => String::new(),
        (None, Some(0)) => "No cuts".into(),
        (None, Some(count)) => widgets::counted(count, "cut"),
    };
    let button = |ui: &mut Ui, actions: &mut Actions, icon, action: Action| {
        let keys = action.shortcut_text(ui);
        let response = widgets::icon_button(ui, icon, action.label());
        actions.push_if(
            if keys.is_empty() { response } else { response.on_hover_text(widgets::note(keys)) }.clicked(),
            action,
        );
    };
    let (mut of_left, play) = (Actions::default(), if projector.is_playing() { Icon::Pause } else { Icon::Play });
    ui.spacing_mut().item_spacing = egui::vec2(2.0, 4.0);
    let left = |ui: &mut Ui| {
        for (icon, action) in
            [(Icon::StepBack, Action::Step(-1)), (play, Action::Play), (Icon::StepForward, Action::Step(1))]
        {
            button(ui, &mut of_left, icon, action);
        }
        ui.add_space(theme::GAP);
        ui.label(RichText::new(clock(time)).font(theme::strong(13.0)));
        ui.add_space(theme::GAP);
        ui.label(widgets::note(place).color(if projector.has_caught_up || projector.is_playing() {
            theme::TEXT_SECONDARY
        } else {
            theme::TEXT_FAINT
        }));
    };
    widgets::split_row(ui, left, |ui| {
        ui.add_enabled_ui(timeline.frames() > 1, |ui| button(ui, actions, Icon::Columns2, Action::OpenNeighbours));
        button(ui, actions, Icon::ArrowRightToLine, Action::Trim { is_end: true });
        button(ui, actions, Icon::ArrowLeftToLine, Action::Trim { is_end: false });
        ui.add_space(theme::GAP);
        ui.label(widgets::note(state));
    });
    actions.0.extend(of_left.0);
    if strip::show(ui, reel, &retiming, settings, entry.source.size()) {
        projector.stop();
        ui.request_repaint();
    }
}
