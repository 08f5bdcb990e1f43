//! The status bar: the picture, the pixel under the pointer, the device and the route to the screen.

use egui::{Button, RichText, TextStyle, Ui};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::document::Document;
use super::entry::Entry;
use super::live::Live;
use super::{theme, timeline, widgets};
use crate::compute::Backend;
use crate::devices::{Choice, Survey};
use crate::display::Route;
use crate::pixels::{Depth, Picture};

pub fn show(
    ui: &mut Ui,
    document: &Document,
    live: &Live,
    hovered: Option<(usize, usize)>,
    survey: Option<&Survey>,
    actions: &mut Actions,
) {
    ui.style_mut().override_text_style = Some(TextStyle::Small);
    ui.visuals_mut().override_text_color = Some(theme::TEXT_SECONDARY);
    ui.spacing_mut().interact_size.y = 20.0;
    ui.spacing_mut().item_spacing.x = 16.0;
    let preview = live.preview.as_ref().map(|preview| &preview.value);
    let about_picture = |ui: &mut Ui| {
        let Some(Entry { source, profile_name, .. }) = document.entry() else { return };
        let layout = source.first().layout;
        let (colours, alpha) =
            (if layout.colours == 1 { "grey" } else { "RGB" }, if layout.alpha { " with alpha" } else { "" });
        let samples = match document.clip().and_then(|clip| clip.video()) {
            Some(video) => format!(
                "{}-bit  ·  {}",
                video.format.bits,
                if video.timeline.is_even { timeline::rate(video.timeline.rate) } else { "variable rate".into() }
            ),
            None => format!("{} {colours}{alpha}", source.depth()),
        };
        ui.label(format!(
            "{}  ·  {samples}  ·  {profile_name}",
            document.request().map_or(source.size(), |request| request.size())
        ));
        if let (Some((x, y)), Some(preview)) = (hovered, preview)
            && let Ok(Some(pixel)) = live.reader.pixel(preview.values.as_ref().unwrap_or(&preview.result), (x, y))
        {
            let after =
                String::from_iter(channels(&pixel, if preview.shows_values() { Depth::Float } else { source.depth() }));
            let before = live
                .reader
                .pixel(&preview.original, (x, y))
                .ok()
                .flatten()
                .map(|pixel| String::from_iter(channels(&pixel, source.depth())));
            let before = before.filter(|before| *before != after).map(|before| before + "→  ").unwrap_or_default();
            ui.label(format!("x {x:\u{2007}<5}y {y:\u{2007}<5} {before}{after}"));
        }
    };
    widgets::split_row(ui, about_picture, |ui| {
        match preview.map_or_else(|| live.reader.route.clone(), |preview| live.reader.route_of(&preview.result)) {
            Route::Shared => ui
                .label("Shared GL texture")
                .on_hover_text("Pixels go from the kernel to the screen without leaving the device."),
            Route::Copied(reason) => ui
                .label(format!("Copied texture: {}", reason.split(" (").next().unwrap_or_default()))
                .on_hover_text(format!("The pixels on screen are copied through host memory, because {reason}.")),
        };
        device_menu(ui, &live.reader.device, survey, actions);
    });
}

/// In the file's own levels, padded with spaces as wide as digits.
pub fn channels(pixel: &Picture, depth: Depth) -> impl Iterator<Item = String> {
    let names = ["YA", "uv", "RGBA"][pixel.layout.colours - 1];
    let channel = move |(index, name)| match (pixel.value(0, 0, index), depth) {
        (value, Depth::Eight) => format!("{name} {:\u{2007}<4}", (value * 255.0).round() as i32),
        (value, Depth::Sixteen) => format!("{name} {:\u{2007}<6}", (value * 65535.0).round() as i32),
        (value, Depth::Float) => format!("{name} {value:.4}\u{2007}"),
    };
    names.chars().take(pixel.layout.channels()).enumerate().map(channel)
}

fn device_menu(ui: &mut Ui, active: &Backend, survey: Option<&Survey>, actions: &mut Actions) {
    let label =
        (widgets::icon(Icon::Cpu).size(12.0), RichText::new(active.name()), widgets::icon(Icon::ChevronUp).size(12.0));
    let button = ui
        .add(Button::new(label).frame_when_inactive(false))
        .accessible_name("Device")
        .on_hover_text("Choose the device that runs the filters");
    egui::Popup::menu(&button).align(egui::RectAlign::TOP_END).show(|ui| {
        actions.push_if(ui.add(Button::selectable(active.is_cpu(), "CPU")).clicked(), Action::UseDevice(Choice::Cpu));
        let Some(survey) = survey else { return drop(ui.weak("Looking for OpenCL devices…")) };
        for (number, device) in survey.devices.iter().enumerate() {
            let is_active = matches!(active, Backend::OpenCl(cl) if cl.device().is_same_as(&device.info));
            let problem = device.verdict.clone().and_then(Result::err);
            let button = ui
                .add_enabled(problem.is_none(), Button::selectable(is_active, format!("OpenCL: {}", device.info.name)));
            let is_chosen = button.on_disabled_hover_text(problem.unwrap_or_default()).clicked();
            actions.push_if(is_chosen && !is_active, Action::UseDevice(Choice::OpenCl(Some(number))));
        }
        if let Some(problem) = &survey.problem {
            ui.weak(widgets::capitalised(problem));
        }
    });
}
