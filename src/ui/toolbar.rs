//! The bar along the top: menus, the way of comparing, zoom and export.

use egui::{Button, RichText, Ui};

use super::actions::{Action, Actions};
use super::canvas::Canvas;
use super::compare::View;
use super::document::Document;
use super::files::{Purpose, Recent, Saved};
use super::tune::Drawer;
use super::viewport::Viewport;
use super::{theme, widgets};

const MENU_WIDTH: f32 = 230.0;

/// `shown` is the view, or the drawer whose tiles take its place.
pub fn show(
    ui: &mut Ui,
    document: &Document,
    canvas: &Canvas,
    shown: (View, Option<Drawer>),
    recent: &Recent,
    actions: &mut Actions,
) {
    let (has_picture, (view, drawer)) = (document.entry().is_some(), shown);
    ui.horizontal_centered(|ui| {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            menus(ui, document, drawer, recent, actions);
        });
        // The view's controls sit over the picture, between the side panels.
        let picture_centre = ui.content_rect().center().x - 100.0;
        ui.add_space((picture_centre - 280.0 - ui.cursor().left()).max(0.0));
        let mut chosen = Some(view).filter(|_| drawer != Some(Drawer::Sweep));
        if widgets::segmented(ui, &mut chosen, View::ALL.into_iter().map(|view| (Some(view), view.label().into())))
            .clicked()
        {
            actions.0.extend(chosen.map(Action::Compare));
        }
        zoom_buttons(ui, canvas, actions);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add_enabled_ui(has_picture, |ui| {
                actions.push_if(ui.add(widgets::primary_button(Action::Export.label())).clicked(), Action::Export);
                let mut chosen = drawer;
                if widgets::segmented(
                    ui,
                    &mut chosen,
                    Drawer::ALL.into_iter().map(|drawer| (Some(drawer), drawer.label().into())),
                )
                .clicked()
                {
                    actions.0.extend(chosen.map(Action::Toggle));
                }
            });
        });
    });
}

fn menu(ui: &mut Ui, title: &str, items: impl FnOnce(&mut Ui)) {
    egui::containers::menu::MenuButton::from_button(Button::new(title).frame_when_inactive(false)).ui(ui, |ui| {
        ui.set_min_width(MENU_WIDTH);
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.spacing_mut().button_padding.x = theme::GAP;
        items(ui);
    });
}

fn menus(ui: &mut Ui, document: &Document, drawer: Option<Drawer>, recent: &Recent, actions: &mut Actions) {
    let (has_picture, is_pair, is_clip) = (document.entry().is_some(), document.is_pair(), document.clip().is_some());
    let mut groups = |ui: &mut Ui, groups: &[&[(Action, bool)]]| {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|(action, is_enabled)| actions.menu_item(ui, action.clone(), *is_enabled));
        }
    };
    let mut reopened = None;
    menu(ui, "File", |ui| {
        groups(
            ui,
            &[&[
                (Action::Pick(Purpose::Open), true),
                (Action::Pick(Purpose::OpenPair), true),
                (Action::Pick(Purpose::OpenSequence), true),
                (Action::Pick(Purpose::Reference(Some(0))), has_picture),
            ]],
        );
        ui.add_enabled_ui(!recent.0.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                for path in &recent.0 {
                    let name = path.file_name().unwrap_or_default().display().to_string();
                    if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
                        reopened = Some(Action::Open(vec![path.clone()]));
                    }
                }
            });
        });
        ui.separator();
        groups(
            ui,
            &[
                &[(Action::SwapFrames, is_pair), (Action::SplitPair, is_pair), (Action::OpenNeighbours, is_clip)],
                &[(Action::Pick(Purpose::LoadRecipe), true), (Action::Pick(Purpose::Save(Saved::Recipe)), true)],
                &[
                    (Action::Export, has_picture),
                    (Action::Pick(Purpose::Save(Saved::Comparison)), has_picture && drawer != Some(Drawer::Sweep)),
                    (Action::Pick(Purpose::BatchFiles), true),
                    (Action::Pick(Purpose::BatchFolder), true),
                ],
                &[(Action::Close, has_picture), (Action::Quit, true)],
            ],
        );
    });
    menu(ui, "Edit", |ui| {
        let undo = [(Action::Undo, document.history.can_undo()), (Action::Redo, document.history.can_redo())];
        groups(
            ui,
            &[
                &undo,
                &[(Action::Copy, has_picture), (Action::Paste, true)],
                &[
                    (Action::CopySettings, has_picture),
                    (Action::PasteSettings, has_picture && document.copied.is_some()),
                ],
                &[(Action::TakeSnapshot, has_picture)],
                &[false, true].map(|is_end| (Action::Trim { is_end }, is_clip)),
            ],
        );
    });
    menu(ui, "View", |ui| {
        let zooms =
            [Action::Fit, Action::ActualPixels, Action::ZoomIn, Action::ZoomOut].map(|action| (action, has_picture));
        groups(
            ui,
            &[
                &zooms,
                &View::ALL.map(|view| (Action::Compare(view), true)),
                &[Action::Loupe, Action::Profile, Action::SwapSides].map(|action| (action, has_picture)),
                &Drawer::ALL.map(|drawer| (Action::Toggle(drawer), has_picture)),
                &[Action::Play, Action::Step(-1), Action::Step(1)].map(|action| (action, is_pair || is_clip)),
            ],
        );
    });
    menu(ui, "Help", |ui| groups(ui, &[&[(Action::ShowKeys, true)]]));
    actions.0.extend(reopened);
}

fn zoom_buttons(ui: &mut Ui, canvas: &Canvas, actions: &mut Actions) {
    let zoom = canvas.placement.map(|placement| placement.zoom);
    let before = match canvas.viewport {
        Viewport::Fit => Some(Action::Fit),
        Viewport::Free { zoom, .. } => (zoom == 1.0).then_some(Action::ActualPixels),
    };
    let mut chosen = before.clone();
    widgets::segmented(
        ui,
        &mut chosen,
        [(Some(Action::Fit), "Fit".into()), (Some(Action::ActualPixels), "100%".into())].into_iter(),
    );
    actions.0.extend(chosen.take_if(|chosen| Some(&*chosen) != before.as_ref()));
    if let Some(zoom) = zoom.filter(|zoom| *zoom != 1.0) {
        ui.label(RichText::new(format!("{:.0}%", zoom * 100.0)).small().color(theme::TEXT_SECONDARY));
    }
}
