//! Which panels the window has, and where.

use egui::{Margin, Panel, RichText, Ui};
use lucide_icons::Icon;

use super::App;
use crate::display;
use crate::filters::Value;
use crate::filters::interpolation::{METHOD, Method};
use crate::pixels::Size;
use crate::render::{self, Request};
use crate::ui::actions::{Action, Actions};
use crate::ui::compare::{self, View};
use crate::ui::dialogs::{self};
use crate::ui::export::Running;
use crate::ui::files::Purpose;
use crate::ui::live::Live;
use crate::ui::tasks::Message;
use crate::ui::timeline::{self, Projector};
use crate::ui::tune::Drawer;
use crate::ui::{histogram, pair_bar, sources, stack, status, theme, timing, toolbar, widgets};

/// In a lower window, the profile and a drawer together would leave no room for the picture.
const ROOM_FOR_TWO_PLOTS: f32 = 800.0;

impl App {
    pub(super) fn panels(&mut self, ui: &mut Ui, live: &Live, actions: &mut Actions) {
        let padded = |vertical| theme::panel(Margin::symmetric(theme::MARGIN, vertical));
        Panel::top("toolbar").exact_size(42.0).frame(padded(0)).show(ui, |ui| {
            toolbar::show(ui, &self.document, &self.canvas, (self.comparing.view, self.drawer), &self.recent, actions);
        });
        Panel::bottom("status").frame(padded(3)).show(ui, |ui| {
            status::show(ui, &self.document, live, self.canvas.hovered_pixel, self.survey.as_ref(), actions);
        });
        Panel::left("sources").exact_size(132.0).resizable(false).frame(padded(theme::MARGIN)).show(ui, |ui| {
            if let Some(count) = self.document.entry().map(|entry| entry.snapshots.len()) {
                let height = (38.0 + (count as f32 * 102.0).max(46.0)).min(ui.available_height() * 0.6);
                let panel = Panel::bottom("snapshots")
                    .exact_size(height)
                    .frame(theme::panel(Margin { top: 6, ..Margin::ZERO }));
                panel.show(ui, |ui| self.snapshots.show(ui, &mut self.document, actions));
            }
            sources::show(ui, &mut self.document, actions);
        });
        Panel::right("filters").exact_size(316.0).resizable(false).frame(theme::panel(Margin::ZERO)).show(ui, |ui| {
            let why_alone = self.why_cpu_alone();
            Panel::bottom("timing").frame(padded(8)).show(ui, |ui| {
                timing::show(ui, live, &mut self.shows_timing_details, &why_alone, actions);
            });
            Panel::top("histogram").frame(padded(8)).show(ui, |ui| histogram::show(ui, live.histogram.as_deref()));
            let found: Vec<usize> =
                live.preview.iter().flat_map(|preview| &preview.value.points).map(Vec::len).collect();
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                padded(theme::MARGIN).show(ui, |ui| {
                    widgets::section_title(ui, "Filters");
                    ui.add_space(2.0);
                    stack::show(ui, &mut self.document, &found, actions);
                });
            });
        });
        if self.document.is_pair() {
            Panel::bottom("pair")
                .exact_size(64.0)
                .frame(padded(0))
                .show(ui, |ui| pair_bar::show(ui, &mut self.document, &mut self.player, actions));
        } else {
            self.player.stop();
        }
        let clip = self.document.clip().cloned();
        self.projector.take_if(|projector| clip.as_ref().is_none_or(|clip| !projector.is_for(clip.id)));
        if let Some(clip) = clip {
            let projector = self.projector.get_or_insert_with(|| Projector::new(&clip, &self.tasks));
            Panel::bottom("timeline")
                .exact_size(86.0)
                .frame(padded(6))
                .show(ui, |ui| timeline::show(ui, &mut self.document, projector, actions));
            projector.follow(ui, &mut self.document);
        }
        if let Err(error) = self.comparing_panels(ui, live, actions) {
            self.notices.error(error);
        }
    }

    fn comparing_panels(&mut self, ui: &mut Ui, live: &Live, actions: &mut Actions) -> render::Result<()> {
        let frame = theme::panel(Margin::symmetric(theme::MARGIN, 6));
        self.auto_tune.follow(&mut self.document);
        self.comparing.drop_lost_subjects(&self.document, live);
        self.drawer.take_if(|_| self.document.entry().is_none());
        let had_drawer = widgets::before(ui, "drawer", self.drawer) == Some(self.drawer);
        let drawer = Panel::bottom("drawer").exact_size(164.0).frame(frame);
        match self.drawer {
            Some(Drawer::Sweep) => {
                drawer.show(ui, |ui| self.sweeping.drawer(ui, &self.document, live, actions));
                return Ok(());
            }
            Some(Drawer::AutoTune) => {
                drawer.show(ui, |ui| self.auto_tune.drawer(ui, &mut self.document, live, &self.tasks, actions)).inner?
            }
            None => {}
        }
        self.sweeping.stop();
        if self.document.entry().is_none() {
            return Ok(());
        }
        if self.comparing.view != View::Result {
            Panel::top("comparison")
                .frame(frame)
                .show(ui, |ui| compare::bar::show(ui, &mut self.comparing, &self.document, live, actions));
        }
        if self.drawer.is_some() && ui.content_rect().height() < ROOM_FOR_TWO_PLOTS && self.comparing.profile.is_some()
        {
            (self.drawer, self.comparing.profile) =
                if had_drawer { (None, self.comparing.profile.take()) } else { (self.drawer, None) };
        }
        let sides = self.comparing.shown(&self.document, live);
        if let Some(profile) = &mut self.comparing.profile {
            let panel = Panel::bottom("profile").exact_size(150.0).frame(frame);
            panel.show(ui, |ui| profile.panel(ui, &sides, &live.reader, actions)).inner?;
        }
        Ok(())
    }

    /// The picture, a comparison or a sweep's tiles.
    fn result(&mut self, ui: &mut Ui, size: Size, live: &Live) -> Result<(), Box<dyn std::error::Error>> {
        self.snapshots.want(&self.document, live, &self.tasks);
        let is_swept = self.drawer == Some(Drawer::Sweep) && self.document.focus.tool.is_none();
        if is_swept && self.sweeping.tiles(ui, &mut self.canvas, &mut self.document, live, &self.tasks)? {
            self.comparing.sides = None;
            return Ok(());
        }
        self.comparing.drop_lost_subjects(&self.document, live);
        self.comparing.want(&self.document, live, &self.tasks)?;
        Ok(self.canvas.show(ui, size, live, &mut self.document, &mut self.comparing)?)
    }

    pub(super) fn picture(&mut self, ui: &mut Ui, live: &mut Live, actions: &mut Actions) {
        let area = ui.max_rect();
        self.document.drop_lost_focus();
        let mut request = self.document.shown();
        let is_hurried = self.projector.as_ref().is_some_and(Projector::is_playing) && live.reader.device.is_cpu();
        if let Some(request) =
            request.as_mut().filter(|request| is_hurried && Method::of(&request.recipe.interpolation) == Method::Best)
        {
            request.recipe.interpolation.set(&METHOD, Value::Choice("fast"));
        }
        let wanted_size = request.as_ref().map(Request::size);
        // Asked for before anything is drawn, so that the worker runs beside this frame.
        live.want(request, wanted_size.map(|size| self.canvas.sight(ui, size, self.comparing.view)));
        if let Some(wanted_size) = wanted_size {
            // A crop may be changing, and the picture at hand is placed by its own size.
            let size = live.preview.as_ref().map_or(wanted_size, |preview| preview.value.size);
            match self.result(ui, size, live).map_err(|error| error.downcast::<display::Error>().map(|error| *error)) {
                Err(Ok(display::Error::Compute(error))) => {
                    let error = error.into();
                    if !live.has_failed_with(&error) {
                        self.notices.error(error);
                    }
                }
                Err(Ok(error)) => self.notices.error(error),
                Err(Err(error)) => self.notices.error(error),
                Ok(()) => {}
            }
            live.note_drawn();
        } else if self.files_opening == 0 {
            self.canvas.placement = None;
            ui.vertical_centered(|ui| {
                ui.add_space(area.height() / 2.0 - 70.0);
                ui.label(widgets::icon(Icon::ImagePlus).size(36.0).color(theme::TEXT_FAINT));
                ui.label(
                    RichText::new("Drop a photo or a video here, or two frames to interpolate.")
                        .color(theme::TEXT_SECONDARY),
                );
                actions.push_if(ui.add(widgets::primary_button("Open…")).clicked(), Action::Pick(Purpose::Open));
            });
        }
        self.news(ui, area, live);
    }

    pub(super) fn dialogs(&mut self, ui: &Ui, live: &Live, actions: &mut Actions) {
        self.shows_keys = self.shows_keys && dialogs::keys(ui);
        if let (Some(dialog), Some(projector), Some(request)) =
            (&mut self.export_dialog, &self.projector, self.document.request())
        {
            let lacks_shot = request.recipe.needs_shots() && request.source.shot().is_none();
            dialog.follow(request, projector.has_caught_up && !lacks_shot);
        }
        if let Some(answer) = self.export_dialog.as_mut().and_then(|dialog| dialog.show(ui, actions)) {
            self.export_dialog = None;
            match answer.map(|order| live.spare_engine().map(|engine| Running::start(order, engine, &self.tasks))) {
                Some(Ok(running)) => self.exports.push(running),
                Some(Err(error)) => self.notices.error(error),
                None => {}
            }
        }
        if let Some(prompt) = &mut self.prompt
            && let Some(paths) = prompt.show(ui)
        {
            self.tasks.send(Message::Picked(prompt.purpose, paths));
            self.prompt = None;
        }
    }
}
