//! Small plots that all look alike.

use egui::accesskit::Role;
use egui::{Color32, FontId, RichText, Sense, Ui, WidgetInfo, vec2};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Plot, PlotUi};

use super::theme;
use crate::filters::Value;

/// For what is compared with, and for what it is about.
pub const COLOURS: [Color32; 2] = [theme::TEXT_SECONDARY, theme::ACCENT];

pub fn number(value: f64) -> String {
    Value::Number(value).brief()
}

/// Fills the room that is left. `figures` spell out places along x and y.
pub fn show<'a>(
    ui: &mut Ui,
    name: &str,
    figures: [&'a dyn Fn(f64) -> String; 2],
    adjust: impl FnOnce(Plot<'a>) -> Plot<'a>,
    draw: impl FnOnce(&mut PlotUi<'a>) + 'a,
) {
    let axis = |hints: AxisHints<'a>, figure: &'a dyn Fn(f64) -> String| {
        let hints = hints.tick_label_font(FontId::proportional(10.5)).tick_label_color(theme::TEXT_SECONDARY);
        vec![hints.formatter(move |mark, _| figure(mark.value))]
    };
    let plot = Plot::new("plot")
        .custom_x_axes(axis(AxisHints::new_x().label_spacing(9.0..=10.0), figures[0]))
        .custom_y_axes(axis(AxisHints::new_y().label_spacing(9.0..=10.0).min_thickness(44.0), figures[1]))
        .label_formatter(move |hover| match hover {
            HoverPosition::NearDataPoint { plot_name, position, .. } => {
                Some(format!("{plot_name}\n{} at {}", figures[1](position.y), figures[0](position.x)))
            }
            HoverPosition::Elsewhere { .. } => None,
        })
        .grid_color(theme::CONTROL)
        .grid_spacing(10.0..=11.0)
        .x_grid_spacer(|input| round_marks(input, 8.0))
        .y_grid_spacer(|input| round_marks(input, 4.0))
        .show_crosshair(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .sense(Sense::hover());
    let response = ui.scope(|ui| adjust(plot).show(ui, draw).response).inner;
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, name));
}

/// At most `most` steps of 1, 2 or 5 times a power of ten.
fn round_marks(input: GridInput, most: f64) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let least = ((high - low) / most).max(1e-12);
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powf(least.log10().floor()));
    let step_size = steps.into_iter().find(|step| *step >= least).unwrap_or(least);
    let values = (0..=most as u8).map(|count| ((low / step_size).ceil() + f64::from(count)) * step_size);
    values.filter(|value| *value <= high).map(|value| GridMark { value, step_size }).collect()
}

/// A line's colour and name.
pub fn key(ui: &mut Ui, name: &str, colour: Color32) {
    let (swatch, _) = ui.allocate_exact_size(vec2(12.0, 3.0), Sense::hover());
    ui.painter().rect_filled(swatch, 1, colour);
    ui.add(egui::Label::new(RichText::new(name).small().color(theme::TEXT_SECONDARY)).truncate());
}
