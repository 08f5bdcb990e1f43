//! The list of snapshots, with their thumbnails.

use egui::{Button, ColorImage, Key, RichText, TextEdit, TextureHandle, TextureOptions, Ui};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::compare::Subject;
use super::document::Document;
use super::entry::{THUMBNAIL_SIDE, colour_image};
use super::live::Live;
use super::tasks::{Message, Tasks};
use super::{sources, theme, widgets};
use crate::render::Request;

#[derive(Default)]
pub struct Snapshots {
    /// With no texture if it could not be made.
    thumbnails: Vec<(Request, Option<TextureHandle>)>,
    is_rendering: bool,
    /// The snapshot whose name is being typed, the text so far, and whether its field is new.
    renaming: Option<(usize, String, bool)>,
}

impl Snapshots {
    /// Has the missing thumbnails made, and lets go of those that are no longer shown.
    pub fn want(&mut self, document: &Document, live: &Live, tasks: &Tasks) {
        let wanted = requests(document);
        self.thumbnails.retain(|(request, _)| wanted.contains(request));
        let missing = Vec::from_iter(
            wanted.into_iter().filter(|wanted| self.thumbnails.iter().all(|(request, _)| request != wanted)),
        );
        if !missing.is_empty()
            && !self.is_rendering
            && let Ok(mut engine) = live.spare_engine()
        {
            self.is_rendering = true;
            tasks.finish_before_closing(move || {
                let mut made = |request: Request| {
                    let image = engine.thumbnail(&request, THUMBNAIL_SIDE).ok().map(|picture| colour_image(&picture));
                    (request, image)
                };
                Message::Thumbnails(missing.into_iter().map(&mut made).collect())
            });
        }
    }

    pub fn receive(&mut self, made: Vec<(Request, Option<ColorImage>)>, context: &egui::Context) {
        let texture = |image| {
            context.load_texture(
                "snapshot",
                image,
                TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear)),
            )
        };
        self.thumbnails.extend(made.into_iter().map(|(request, image)| (request, image.map(texture))));
        self.is_rendering = false;
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, actions: &mut Actions) {
        let (requests, current) = (requests(document), document.history.current.clone());
        let Some(entry) = document.entry_mut() else { return };
        widgets::split_row(
            ui,
            |ui| widgets::section_title(ui, "Snapshots"),
            |ui| {
                actions.push_if(
                    widgets::icon_button(ui, Icon::Plus, Action::TakeSnapshot.label()).clicked(),
                    Action::TakeSnapshot,
                );
            },
        );
        if entry.snapshots.is_empty() {
            ui.label(
                RichText::new("Keep settings to come back to, or to compare with.").small().color(theme::TEXT_FAINT),
            );
        }
        widgets::leave_room_for_scroll_bar(ui);
        let has_grown = widgets::before(ui, "snapshots", requests.len()).is_some_and(|before| before < requests.len());
        egui::ScrollArea::vertical().id_salt("snapshots").min_scrolled_height(0.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (index, (snapshot, request)) in entry.snapshots.iter_mut().zip(&requests).enumerate() {
                let (area, card) = sources::card(ui, &format!("Restore {}", snapshot.name), snapshot.recipe == current);
                let texture =
                    self.thumbnails.iter().find(|(made, _)| made == request).and_then(|(_, texture)| texture.as_ref());
                texture.into_iter().for_each(|texture| sources::thumbnail(ui, texture, area));
                let keys = Action::Restore(index).shortcut_text(ui);
                actions.push_if(
                    card.on_hover_text(format!("Restore these settings  {keys}")).clicked(),
                    Action::Restore(index),
                );
                ui.push_id(index, |ui| self.name_row(ui, index, &mut snapshot.name, actions));
            }
            if has_grown {
                ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
            }
        });
    }

    fn name_row(&mut self, ui: &mut Ui, index: usize, name: &mut String, actions: &mut Actions) {
        if let Some((_, text, is_new)) = self.renaming.as_mut().filter(|(renamed, ..)| *renamed == index) {
            let field = ui.add(TextEdit::singleline(text).margin(4)).accessible_name("Snapshot name");
            if std::mem::take(is_new) {
                widgets::focus_and_select(&field, text.chars().count());
            } else if !field.has_focus() {
                if !text.trim().is_empty() && !ui.input(|input| input.key_pressed(Key::Escape)) {
                    *name = text.trim().into();
                }
                self.renaming = None;
            }
            return;
        }
        let label = |ui: &mut Ui| drop(ui.label(RichText::new(&*name).small().color(theme::TEXT_SECONDARY)));
        let more =
            widgets::split_row(ui, label, |ui| widgets::icon_button(ui, Icon::Ellipsis, &format!("More for {name}")));
        egui::Popup::menu(&more).show(|ui| {
            actions.menu_item(ui, Action::CompareWith(Subject::Snapshot(index)), true);
            if ui.add(Button::new("Rename")).clicked() {
                self.renaming = Some((index, name.clone(), true));
            }
            actions.menu_item(ui, Action::DeleteSnapshot(index), true);
        });
    }
}

fn requests(document: &Document) -> Vec<Request> {
    let Some(entry) = document.entry() else { return Vec::new() };
    let request = |recipe: &_| Request { source: entry.poster.clone(), recipe: Clone::clone(recipe), stage: None };
    entry.snapshots.iter().map(|snapshot| request(&snapshot.recipe)).collect()
}
