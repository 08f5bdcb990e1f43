//! The device's time beside the CPU's, for the same work. Figures that are out of date are dimmed.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align, Color32, Layout, Rect, RichText, Sense, Ui, pos2, vec2};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::files::{Purpose, Saved};
use super::live::Live;
use super::widgets::note;
use super::{theme, widgets};
use crate::render::{CpuTime, CpuTimer, Timings, figure_of};

const FIGURE_WIDTH: f32 = 62.0;
const LINE: f32 = 17.0;

/// One side's times, and whether they are for the present settings.
#[derive(Clone, Copy)]
struct Side<'a> {
    name: &'static str,
    times: Option<&'a Timings>,
    is_current: bool,
}

impl Side<'_> {
    fn figure(self, time: impl FnOnce(&Timings) -> Option<Duration>) -> RichText {
        let time = self.times.and_then(time);
        let colour = if self.is_current && time.is_some() { theme::TEXT } else { theme::TEXT_FAINT };
        RichText::new(time.map_or_else(|| "–".into(), figure_of)).color(colour)
    }
}

pub fn show(ui: &mut Ui, live: &Live, is_expanded: &mut bool, why_alone: &str, actions: &mut Actions) {
    let (device_times, cpu_time) = (live.device_times.as_ref(), live.cpu_time.as_ref());
    let device = Side {
        name: live.side_name(),
        times: device_times.map(|times| &times.value),
        is_current: device_times.is_some_and(|times| live.is_current(times)),
    };
    let cpu = Side {
        name: "CPU",
        times: cpu_time.and_then(|time| if let CpuTime::Measured(times) = &time.value { Some(times) } else { None }),
        is_current: cpu_time.is_some_and(|time| live.is_current(time)),
    };
    let sides = if live.reader.device.is_cpu() { vec![device] } else { vec![device, cpu] };

    ui.spacing_mut().item_spacing.y = 2.0;
    widgets::split_row(
        ui,
        |ui| widgets::section_title(ui, "Timing"),
        |ui| {
            let (icon, name) = if *is_expanded {
                (Icon::ChevronDown, "Hide timing details")
            } else {
                (Icon::ChevronUp, "Show timing details")
            };
            *is_expanded ^= widgets::icon_button(ui, icon, name).clicked();
            let export = Action::Pick(Purpose::Save(Saved::Timings));
            actions.push_if(*is_expanded && widgets::icon_button(ui, Icon::Download, export.label()).clicked(), export);
            ui.allocate_ui(vec2(ui.available_width() - 70.0, LINE), |ui| {
                ui.add(egui::Label::new(note(live.reader.device.name())).truncate())
            });
        },
    );
    ui.spacing_mut().interact_size.y = LINE;
    let steps: Vec<_> = device.times.into_iter().flat_map(Timings::all).collect();
    if device.times.is_some() && steps.is_empty() {
        ui.label(note("Add a filter to see how long it takes."));
        return;
    }
    widgets::leave_room_for_scroll_bar(ui);
    egui::ScrollArea::vertical()
        .max_height(ui.content_rect().height() * if *is_expanded { 0.4 } else { 0.16 })
        .min_scrolled_height(0.0)
        .show(ui, |ui| {
            if sides.len() > 1 {
                row(ui, note(""), sides.iter().map(|side| note(side.name)));
            }
            for (index, step) in steps.iter().enumerate() {
                let own =
                    |times: &Timings| times.all().nth(index).filter(|own| own.label == step.label).map(|own| own.wall);
                row(
                    ui,
                    RichText::new(step.label).color(theme::TEXT_SECONDARY),
                    sides.iter().map(|side| side.figure(own)),
                );
            }
            if *is_expanded {
                details(ui, live, device, actions);
            }
        });
    ui.add_space(6.0);
    let longest = sides.iter().filter_map(|side| side.times).map(Timings::total).max().unwrap_or_default();
    for (side, colour) in sides.iter().zip([theme::ACCENT, theme::TEXT_SECONDARY]) {
        total_bar(ui, *side, longest, colour);
    }
    ui.add_space(2.0);
    verdict(ui, live, device, cpu, why_alone, actions);
}

fn row(ui: &mut Ui, label: RichText, figures: impl DoubleEndedIterator<Item = RichText>) {
    widgets::split_row(ui, |ui| drop(ui.label(label)), |ui| figures.rev().for_each(|figure| cell(ui, figure)));
}

fn cell(ui: &mut Ui, figure: RichText) {
    ui.allocate_ui_with_layout(vec2(FIGURE_WIDTH, LINE), Layout::right_to_left(Align::Center), |ui| {
        ui.set_min_width(FIGURE_WIDTH);
        ui.label(figure);
    });
}

fn total_bar(ui: &mut Ui, side: Side, longest: Duration, colour: Color32) {
    const NAME_WIDTH: f32 = 56.0;
    let bar = |ui: &mut Ui| {
        let area = ui.max_rect();
        ui.label(RichText::new(side.name).font(theme::strong(12.0)));
        let track = Rect::from_x_y_ranges(
            area.left() + NAME_WIDTH..=area.right(),
            area.center().y - 3.0..=area.center().y + 3.0,
        );
        let share = side.times.map_or(0.0, |times| times.total().div_duration_f32(longest).max(3.0 / track.width()));
        ui.painter().rect_filled(track, 3, theme::CARD);
        let colour = colour.gamma_multiply(if side.is_current { 1.0 } else { 0.35 });
        ui.painter().rect_filled(track.with_max_x(track.left() + share * track.width()), 3, colour);
    };
    widgets::split_row(ui, bar, |ui| cell(ui, side.figure(|times| Some(times.total())).font(theme::strong(13.0))));
}

/// The ratio, or why there is none.
fn verdict(ui: &mut Ui, live: &Live, device: Side, cpu: Side, why_alone: &str, actions: &mut Actions) {
    if live.reader.device.is_cpu() {
        ui.label(note(why_alone));
        return;
    }
    ui.horizontal(|ui| {
        match (device.times, live.cpu_time.as_ref().filter(|_| cpu.is_current).map(|time| &time.value)) {
            (Some(times), Some(CpuTime::Measured(cpu_times))) if device.is_current => {
                let ratio = cpu_times.total().div_duration_f32(times.total());
                let (winner, ratio) = if ratio >= 1.0 { (device.name, ratio) } else { (cpu.name, ratio.recip()) };
                ui.label(
                    note(format!("{winner} is {ratio:.*}× as fast", usize::from(ratio < 10.0))).color(theme::ACCENT),
                );
            }
            (_, Some(CpuTime::TooLong)) => {
                ui.label(note(format!("The CPU takes over {} s.", CpuTimer::PATIENCE.as_secs())));
                actions
                    .push_if(ui.link(RichText::new(Action::MeasureCpu.label()).small()).clicked(), Action::MeasureCpu);
            }
            (_, Some(CpuTime::Failed(error))) => {
                drop(ui.add(egui::Label::new(note(format!("CPU: {error}"))).truncate()))
            }
            _ => drop(ui.label(note("Measuring…").color(theme::TEXT_FAINT))),
        }
    });
}

fn details(ui: &mut Ui, live: &Live, device: Side, actions: &mut Actions) {
    actions.push_if(live.bandwidth.is_none() && !live.is_busy(), Action::MeasureBandwidth);
    let bandwidth = live.bandwidth.flatten();
    let heading = |ui: &mut Ui, title: &str| {
        ui.add_space(6.0);
        widgets::section_title(ui, title);
    };
    let line = |ui: &mut Ui, label: String, time| row(ui, note(label), [device.figure(|_| time).small()].into_iter());
    for (title, work) in [
        ("Kernels", device.times.map(Timings::work)),
        ("Loading, not in the total", device.times.map(|times| times.loading.clone())),
    ] {
        heading(ui, title);
        if let Some(bandwidth) = bandwidth.filter(|_| title == "Kernels" && !live.reader.device.is_cpu()) {
            row(
                ui,
                note(format!("Bandwidth {:.0} GB/s", bandwidth / 1e9)),
                [note("Share"), note(device.name)].into_iter(),
            );
        }
        for work in work.unwrap_or_default() {
            let name = if work.runs > 1 { format!("{} ×{}", work.name, work.runs) } else { work.name.into() };
            let share = bandwidth
                .and_then(|bandwidth| work.share_of(bandwidth))
                .map(|share| note(format!("{:.0}%", 100.0 * share)));
            row(ui, note(name), share.into_iter().chain([device.figure(|_| Some(work.time)).small()]));
        }
    }
    heading(ui, "Times of the latest runs");
    history(ui, &live.totals);
    let mut latencies = Vec::from_iter(live.latencies.iter().copied());
    latencies.sort();
    for (label, percent) in [("Slider to screen, median", 50), ("Slider to screen, 95th percentile", 95)] {
        line(ui, label.into(), latencies.get(latencies.len() * percent / 100).copied());
    }
}

/// The device's total for each recent change, newest at the right.
fn history(ui: &mut Ui, totals: &VecDeque<Duration>) {
    const BAR: f32 = 4.0;
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 32.0), Sense::hover());
    let shown = || totals.iter().rev().take((area.width() / BAR) as usize);
    let longest = shown().max().copied().unwrap_or_default();
    ui.painter().rect_filled(area, 3, theme::CARD);
    for (total, index) in shown().zip(0u16..) {
        let (right, height) =
            (area.right() - f32::from(index) * BAR, total.div_duration_f32(longest) * (area.height() - 4.0));
        let bar =
            Rect::from_min_max(pos2(right - BAR + 1.0, area.bottom() - height.max(1.0)), pos2(right, area.bottom()));
        ui.painter().rect_filled(bar, 0, theme::ACCENT.gamma_multiply(0.7));
    }
}
