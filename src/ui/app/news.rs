//! What the window says over the picture.

use std::time::Duration;

use egui::Ui;
use lucide_icons::Icon;

use super::App;
use crate::ui::actions::Action;
use crate::ui::files::Purpose;
use crate::ui::live::Live;
use crate::ui::notices::notice;
use crate::ui::{theme, widgets};

/// After this, the window says that the picture is out of date.
const LONG_WAIT: Duration = Duration::from_millis(700);

impl App {
    pub(super) fn news(&mut self, ui: &mut Ui, area: egui::Rect, live: &Live) {
        self.shows_welcome &=
            self.document.focus.tool.is_none() && self.document.entry().is_some_and(|entry| entry.is_sample);
        self.exports.retain(|export| !export.is_finished());
        self.notices.show(ui, area, |ui| {
            if self.shows_welcome {
                let keys = Action::Pick(Purpose::Open).shortcut_text(ui);
                let text = format!("This is a sample. Drop your own photo here, or press {keys}.");
                self.shows_welcome = !notice(ui, Icon::Info, theme::ACCENT, &text, |ui| {
                    widgets::icon_button(ui, Icon::X, "Dismiss").clicked()
                });
            }
            if let Some(tool) = self.document.focus.tool
                && notice(ui, Icon::MousePointer2, theme::ACCENT, &tool.hint(), |ui| ui.button("Done").clicked())
            {
                self.document.focus.put_down_tool();
            }
            if self.is_closing {
                let text = "The window closes once the export is finished or cancelled.";
                self.is_closing = !notice(ui, Icon::Hourglass, theme::ACCENT, text, |ui| ui.button("Stay").clicked());
            }
            if let Some((_, snapshot)) = &self.document.deleted_snapshot {
                let buttons = |ui: &mut Ui| {
                    [ui.button("Bring it back").clicked(), widgets::icon_button(ui, Icon::X, "Dismiss").clicked()]
                };
                match notice(ui, Icon::Trash, theme::ACCENT, &format!("{} is deleted.", snapshot.name), buttons) {
                    [true, _] => self.document.bring_back_snapshot(),
                    [_, true] => self.document.deleted_snapshot = None,
                    _ => {}
                }
            }
            if self.files_opening > 0 {
                notice(ui, Icon::FolderOpen, theme::ACCENT, "Opening…", |_| ());
            }
            self.exports.iter().for_each(|export| export.show(ui));
            let of_kernels = self.kernels.as_ref().and_then(|(folder, _)| folder.problem());
            let of_kernels = of_kernels.map(|problem| format!("{problem}\nThe last good kernel stays in use."));
            let of_sides = self.comparing.sides.as_ref().and_then(|sides| sides.problem.as_ref());
            let of_result =
                live.problem.as_ref().map(|problem| &problem.value).or(of_sides).or(self.sweeping.problem.as_ref());
            for problem in
                of_kernels.iter().chain(of_result).chain(self.projector.iter().flat_map(|projector| &projector.problem))
            {
                notice(ui, Icon::CircleAlert, theme::ERROR, problem, |_| ());
            }
            match live.waiting_since.map(|since| LONG_WAIT.checked_sub(since.elapsed())) {
                Some(Some(left)) => ui.request_repaint_after(left),
                Some(None) if live.device_times.is_none() && !live.reader.device.is_cpu() => {
                    notice(ui, Icon::Hourglass, theme::ACCENT, "Building the kernels for this device…", |_| ())
                }
                Some(None) => notice(ui, Icon::Hourglass, theme::ACCENT, "Working…", |_| ()),
                None => {}
            }
        });
    }
}
