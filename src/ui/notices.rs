//! Messages that float over the foot of the picture.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, Frame, Margin, Rect, Ui, vec2};
use lucide_icons::Icon;

use super::{theme, widgets};

const GOOD_NEWS_STAYS: Duration = Duration::from_secs(5);
const MOST_SHOWN: usize = 4;

#[derive(Default)]
pub struct Notices {
    /// Good news has a time at which it goes. Errors stay until they are dismissed, or another picture is opened.
    all: Vec<(String, Option<Instant>)>,
}

impl Notices {
    pub fn tell(&mut self, news: String) {
        self.all.push((news, Some(Instant::now() + GOOD_NEWS_STAYS)));
    }

    pub fn error(&mut self, error: impl ToString) {
        let notice = (error.to_string(), None);
        if !self.all.contains(&notice) {
            self.all.push(notice);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.all.iter().any(|(_, until)| until.is_none())
    }

    pub fn clear(&mut self) {
        self.all.clear();
    }

    /// `standing` adds those that last as long as their cause.
    pub fn show(&mut self, ui: &Ui, over: Rect, standing: impl FnOnce(&mut Ui)) {
        let now = Instant::now();
        self.all.retain(|(_, until)| until.is_none_or(|until| until > now));
        if let Some(until) = self.all.iter().filter_map(|(_, until)| *until).min() {
            ui.request_repaint_after(until - now);
        }
        let area = egui::Area::new(ui.scope_id().with("notices"))
            .pivot(Align2::CENTER_BOTTOM)
            .fixed_pos(over.center_bottom() - vec2(0.0, 32.0));
        area.show(ui.ctx(), |ui| {
            ui.set_max_width((over.width() - 80.0).min(620.0));
            standing(ui);
            let mut shown = 0;
            self.all.retain(|(text, until)| {
                shown += 1;
                let (icon, colour) =
                    if until.is_some() { (Icon::Check, theme::ACCENT) } else { (Icon::CircleAlert, theme::ERROR) };
                shown > MOST_SHOWN
                    || !notice(ui, icon, colour, text, |ui| widgets::icon_button(ui, Icon::X, "Dismiss").clicked())
            });
        });
    }
}

/// `trailing` adds controls after the text, which leaves them a little room.
pub fn notice<R>(ui: &mut Ui, icon: Icon, colour: Color32, text: &str, trailing: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::popup(ui.style()).inner_margin(Margin::symmetric(theme::MARGIN, 7));
    let row = |ui: &mut Ui| {
        ui.label(widgets::icon(icon).color(colour));
        ui.scope(|ui| {
            ui.set_max_width(ui.available_width() - 2.0 * theme::ROW);
            ui.add(egui::Label::new(text).wrap());
        });
        trailing(ui)
    };
    frame.show(ui, |ui| ui.horizontal(row).inner).inner
}
