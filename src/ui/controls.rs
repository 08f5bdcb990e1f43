//! The control for a parameter, made from its declaration.

use egui::accesskit::Action as Assistive;
use egui::{DragValue, EventFilter, Key, Pos2, Rect, Response, RichText, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

use super::{theme, widgets};
use crate::filters::{AUTO, Kind, Param, Range, Value, parse_number};

const KNOB_RADIUS: f32 = 6.0;
/// In letters. More go into a menu.
const LONGEST_ROW_OF_CHOICES: usize = 22;

/// Returns whether the user wants to choose a file for it.
pub fn control(ui: &mut Ui, param: &Param, value: &mut Value) -> bool {
    match (&param.kind, &mut *value) {
        (Kind::Number(range) | Kind::Automatic(range), _) => {
            drop(ui.scope(|ui| number_control(ui, param, *range, value)))
        }
        (Kind::Choice { options }, Value::Choice(chosen)) if options.concat().len() > LONGEST_ROW_OF_CHOICES => {
            labelled(ui, param, |ui| drop_down(ui, param, options, chosen));
        }
        (Kind::Choice { options }, Value::Choice(chosen)) => {
            let choices = options.iter().map(|option| (*option, widgets::capitalised(option)));
            labelled(ui, param, |ui| widgets::segmented(ui, chosen, choices).on_hover_text(param.help));
        }
        (Kind::Bound { usual }, _) => labelled(ui, param, |ui| {
            let mut is_on = *value != Value::Unset;

            if widgets::checkbox(ui, &mut is_on, param.label).on_hover_text(param.help).changed() {
                *value = if is_on { Value::Number(*usual) } else { Value::Unset };
            }
            if let Value::Number(number) = value {
                number_field(ui, param, None, number);
            }
        }),
        _ => return labelled(ui, param, |ui| file_field(ui, param, value)),
    }
    false
}

/// A row with the parameter's name, and `control` from the right.
pub fn labelled<R>(ui: &mut Ui, param: &Param, control: impl FnOnce(&mut Ui) -> R) -> R {
    let label = RichText::new(param.label).color(theme::TEXT_SECONDARY);
    widgets::split_row(ui, |ui| drop(ui.label(label).on_hover_text(param.help)), control)
}

/// An automatic value stays so until its slider is touched.
fn number_control(ui: &mut Ui, param: &Param, range: Range, value: &mut Value) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 20.0;
    let (mut number, mut is_auto) =
        if let Value::Number(number) = *value { (number, false) } else { (range.default, true) };
    labelled(ui, param, |ui| {
        if !is_auto {
            number_field(ui, param, Some(range), &mut number);
        }
        if param.default_value() == AUTO {
            ui.spacing_mut().button_padding = vec2(6.0, 1.0);
            let button = ui.add(egui::Button::selectable(is_auto, RichText::new("Auto").small()));
            is_auto ^= button.accessible_name(format!("Automatic {}", param.label.to_lowercase())).clicked();
        }
    });
    ui.multiply_opacity(if is_auto { 0.35 } else { 1.0 });
    let before = number;
    slider(ui, param, range, &mut number, ui.available_width());
    *value = if is_auto && number == before { AUTO } else { Value::Number(number) };
}

fn drop_down(ui: &mut Ui, param: &Param, options: &[&'static str], chosen: &mut &'static str) {
    let button = egui::Button::new((widgets::capitalised(chosen), widgets::icon(Icon::ChevronDown)));
    let button = ui.add(button).accessible_name(param.label).on_hover_text(param.help);
    egui::Popup::menu(&button).align(egui::RectAlign::BOTTOM_END).show(|ui| {
        options.iter().for_each(|option| drop(ui.selectable_value(chosen, option, widgets::capitalised(option))));
    });
}

fn file_field(ui: &mut Ui, param: &Param, value: &mut Value) -> bool {
    let name =
        if let Value::File(path) = value { path.file_name().map(|name| name.display().to_string()) } else { None };
    if name.is_some() && widgets::icon_button(ui, Icon::X, &format!("Clear {}", param.label.to_lowercase())).clicked() {
        *value = Value::Unset;
    }
    let button = egui::Button::new(name.unwrap_or_else(|| "Choose…".into())).truncate();
    let button = ui.allocate_ui(vec2(130.0, ui.available_height()), |ui| ui.add(button)).inner;
    button.accessible_name(format!("Choose {}", param.label.to_lowercase())).on_hover_text(param.help).clicked()
}

/// The value as a figure, which a click turns into a text field.
pub fn number_field(ui: &mut Ui, param: &Param, range: Option<Range>, number: &mut f64) {
    named_field(ui, &format!("{} value", param.label), param.unit, range, number);
}

pub fn named_field(ui: &mut Ui, name: &str, unit: &str, range: Option<Range>, number: &mut f64) -> Response {
    let speed = range.map_or(0.002, |range| (range.stepped(*number, 1.0) - range.stepped(*number, -1.0)) / 4.0);
    let shown = figure(range, *number);
    let field = DragValue::from_get_set(|typed| {
        if let Some(typed) = typed {
            *number = range.map_or(typed, |range| range.nearest(typed));
        }
        *number
    });
    let suffix = if unit.is_empty() { String::new() } else { format!(" {unit}") };
    // Text that was only looked at must not round the value to the digits shown.
    let parse = |text: &str| {
        // Among whole numbers a comma might part thousands, so it is a decimal mark only elsewhere.
        let plain = if range.is_some_and(|range| range.step >= 1.0) { text.into() } else { text.replace(',', ".") };
        (text != shown).then(|| parse_number(plain.trim().trim_end_matches(unit))).flatten()
    };
    let field = field
        .speed(speed)
        .suffix(suffix)
        .custom_formatter(|_, _| shown.clone())
        .custom_parser(parse)
        .update_while_editing(false);
    ui.scope(|ui| {
        ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
        ui.spacing_mut().button_padding = vec2(3.0, 1.0);
        ui.spacing_mut().interact_size.x = 0.0;
        ui.add(
            field.min_size(vec2(if ui.memory(|memory| memory.has_focus(ui.next_auto_id())) { 72.0 } else { 0.0 }, 0.0)),
        )
        .accessible_name(name)
    })
    .inner
}

/// As many digits as the slider sets, whatever the value, so that the figure keeps still.
fn figure(range: Option<Range>, number: f64) -> String {
    let magnitude = match range {
        Some(range) if range.step > 0.0 => return number.to_string(),
        Some(range) if range.logarithmic => number,
        Some(range) => (range.max - range.min) / 2.0,
        None => 0.5,
    };
    if magnitude < 1e-3 {
        format!("{number:.2e}")
    } else {
        format!("{number:.*}", (2.0 - magnitude.log10().floor()).max(0.0) as usize)
    }
}

pub fn slider(ui: &mut Ui, param: &Param, range: Range, number: &mut f64, width: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 16.0), Sense::click_and_drag());
    let travel = rect.x_range().shrink(KNOB_RADIUS);
    if response.double_clicked() {
        *number = range.default;
    } else if let Some(pointer) = held_at(ui, &response) {
        *number = range.at(egui::remap_clamp(pointer.x, travel, 0.0..=1.0).into());
        response.request_focus();
    }
    let presses = arrow_presses(ui, &response);
    if presses != 0.0 {
        *number = range.stepped(*number, presses);
    }
    response.widget_info(|| WidgetInfo::slider(ui.is_enabled(), *number, param.label));
    ui.ctx().accesskit_node_builder(response.id, |node| {
        node.set_min_numeric_value(range.min);
        node.set_max_numeric_value(range.max);
        node.add_action(Assistive::Increment);
        node.add_action(Assistive::Decrement);
    });

    let knob = pos2(egui::lerp(travel, range.position(*number) as f32), rect.center().y);
    let rail = Rect::from_center_size(rect.center(), vec2(rect.width(), 3.0));
    let painter = ui.painter();
    painter.rect_filled(rail, 2, theme::RAIL);
    let origin = egui::lerp(rail.x_range(), if range.min < 0.0 { range.position(0.0) as f32 } else { 0.0 });
    painter.rect_filled(rail.with_min_x(origin.min(knob.x)).with_max_x(origin.max(knob.x)), 2, theme::ACCENT);
    if response.has_focus() || response.hovered() {
        painter.circle_filled(
            knob,
            KNOB_RADIUS + 3.0,
            theme::ACCENT.gamma_multiply(if response.has_focus() { 0.4 } else { 0.2 }),
        );
    }
    painter.circle(knob, KNOB_RADIUS, theme::TEXT, Stroke::new(1.0, theme::BORDER));
    response.on_hover_text(param.help)
}

/// Where the pointer holds a control. In the frame of the release it may have moved on since.
pub fn held_at(ui: &Ui, response: &Response) -> Option<Pos2> {
    let release = |event: &egui::Event| match event {
        egui::Event::PointerButton { pos, pressed: false, .. } => Some(*pos),
        _ => None,
    };
    response
        .interact_pointer_pos()
        .map(|latest| ui.input(|input| input.events.iter().find_map(release)).unwrap_or(latest))
}

/// Steps up less steps down, from the keyboard and from assistive tools.
pub fn arrow_presses(ui: &Ui, response: &Response) -> f64 {
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    }
    let has_focus = response.has_focus();
    ui.input(|input| {
        let assisted = |action| input.num_accesskit_action_requests(response.id, action) as f64;
        let pressed = input.events.iter().filter(|_| has_focus).map(|event| match event {
            egui::Event::Key { key, pressed: true, modifiers, .. } => {
                let direction = f64::from(matches!(key, Key::ArrowRight | Key::ArrowUp))
                    - f64::from(matches!(key, Key::ArrowLeft | Key::ArrowDown));
                direction * if modifiers.shift { 10.0 } else { 1.0 }
            }
            _ => 0.0,
        });
        pressed.sum::<f64>() + assisted(Assistive::Increment) - assisted(Assistive::Decrement)
    })
}
