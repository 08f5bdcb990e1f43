//! Small pieces that several panels share.

use egui::accesskit::Role;
use egui::text::{CCursor, CCursorRange};
use egui::{
    Align, Align2, Button, FontId, Frame, Layout, Painter, PopupCloseBehavior, Pos2, Rect, Response, RichText, Sense,
    TextEdit, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;

use super::theme;

pub fn icon(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).size(14.0)
}

/// `name` is both the tooltip and the accessible name.
pub fn icon_button(ui: &mut Ui, symbol: Icon, name: &str) -> Response {
    let button = |ui: &mut Ui| {
        ui.spacing_mut().button_padding = vec2(5.0, 3.0);
        ui.add(Button::new(icon(symbol).color(theme::TEXT_SECONDARY)).frame_when_inactive(false))
    };
    ui.scope(button).inner.accessible_name(name).on_hover_text(name)
}

/// An icon that stays lit while its tool is on.
pub fn icon_toggle(ui: &mut Ui, symbol: Icon, name: &str, is_on: bool) -> Response {
    let button = |ui: &mut Ui| {
        ui.spacing_mut().button_padding = vec2(5.0, 3.0);
        ui.add(Button::selectable(is_on, icon(symbol).color(if is_on { theme::ACCENT } else { theme::TEXT_SECONDARY })))
    };
    ui.scope(button).inner.accessible_name(name).on_hover_text(name)
}

pub fn note(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(theme::TEXT_SECONDARY)
}

/// A button that shows `chosen` and opens `items`. With a `width` of 0 it is as wide as its text.
pub fn menu(ui: &mut Ui, name: &str, chosen: &str, width: f32, items: impl FnOnce(&mut Ui)) {
    drop_down(ui, name, chosen, width, PopupCloseBehavior::CloseOnClick, items);
}

/// The same, for items of which several can be ticked.
pub fn sticky_menu(ui: &mut Ui, name: &str, chosen: &str, width: f32, items: impl FnOnce(&mut Ui)) {
    drop_down(ui, name, chosen, width, PopupCloseBehavior::CloseOnClickOutside, items);
}

fn drop_down(
    ui: &mut Ui,
    name: &str,
    chosen: &str,
    width: f32,
    closing: PopupCloseBehavior,
    items: impl FnOnce(&mut Ui),
) {
    let button = Button::new((chosen, egui::Atom::grow(), icon(Icon::ChevronDown)));
    let layout = Layout::left_to_right(Align::Center);
    let button = match width {
        0.0 => ui.add(button),
        _ => {
            ui.allocate_ui_with_layout(vec2(width, theme::ROW), layout, |ui| {
                ui.add(button.truncate().min_size(vec2(width, 0.0)))
            })
            .inner
        }
    };
    egui::Popup::menu(&button.accessible_name(name)).close_behavior(closing).show(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.set_min_width(width);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        egui::ScrollArea::vertical().max_height(420.0).min_scrolled_height(420.0).show(ui, items);
    });
}

/// Gives a text field the keys, with its first `letters` selected.
pub fn focus_and_select(field: &Response, letters: usize) {
    field.request_focus();
    let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(letters))));
    state.store(&field.ctx, field.id);
}

pub fn checkbox(ui: &mut Ui, is_on: &mut bool, name: &str) -> Response {
    let outlined = |ui: &mut Ui| {
        ui.visuals_mut().widgets.inactive.bg_stroke = egui::Stroke::new(1.0, theme::TEXT_FAINT);
        ui.add(egui::Checkbox::without_text(is_on))
    };
    ui.scope(outlined).inner.accessible_name(name)
}

pub fn primary_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).font(theme::strong(13.0)).color(theme::ON_ACCENT))
        .fill(theme::ACCENT)
        .min_size(vec2(76.0, 26.0))
}

pub fn section_title(ui: &mut Ui, title: &str) {
    ui.label(
        RichText::new(title.to_uppercase())
            .font(theme::strong(10.5))
            .extra_letter_spacing(0.8)
            .color(theme::TEXT_SECONDARY),
    );
}

/// A row with `left` at its start, in whatever room `right` leaves. `right` is filled from the end.
pub fn split_row<R>(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui) -> R) -> R {
    egui::Sides::new().shrink_left().truncate().show(ui, left, right).1
}

/// For content that reaches the edge of its scroll area, which the bar would otherwise cover.
pub fn leave_room_for_scroll_bar(ui: &mut Ui) {
    let scroll = &mut ui.spacing_mut().scroll;
    (scroll.bar_width, scroll.floating_allocated_width) = (5.0, 8.0);
}

/// A row of choices of which one is on.
pub fn segmented<T: PartialEq>(
    ui: &mut Ui,
    current: &mut T,
    choices: impl DoubleEndedIterator<Item = (T, String)>,
) -> Response {
    let mut choices: Vec<_> = choices.collect();
    if ui.layout().prefer_right_to_left() {
        choices.reverse();
    }
    let frame = Frame::new().fill(theme::CANVAS).corner_radius(theme::RADIUS + 1).inner_margin(2);
    let row = frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().interact_size.y = 20.0;
        ui.spacing_mut().button_padding.y = 2.0;
        ui.horizontal(|ui| {
            let buttons = choices.into_iter().map(|(choice, label)| {
                let is_on = *current == choice;
                let text = RichText::new(label).color(if is_on { theme::TEXT } else { theme::TEXT_SECONDARY });
                let response = ui.add(Button::selectable(is_on, text));
                if response.clicked() {
                    *current = choice;
                }
                response
            });
            buttons.reduce(|all, button| all | button)
        })
    });
    row.inner.inner.unwrap_or(row.response)
}

/// The buttons at the foot of a dialog, added from the right.
pub fn dialog_buttons<R>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(theme::GAP);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), buttons).inner
}

/// Returns what `contents` does, and whether the user has dismissed the dialog.
pub fn dialog<R>(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> (R, bool) {
    let frame = Frame::window(ui.style()).inner_margin(20);
    // Hung from the top, so that controls stay put as others come and go below them.
    let (id, top) = (egui::Id::unique(title), ((ui.content_rect().height() - 580.0) / 2.0).max(20.0));
    let area = egui::Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, top));
    let modal = egui::Modal::new(id).area(area).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = theme::GAP;
        ui.heading(title);
        ui.add_space(2.0);
        contents(ui)
    });
    let is_dismissed = modal.should_close();
    (modal.inner, is_dismissed)
}

/// A label that can be read on top of any picture.
pub fn badge(painter: &Painter, at: Pos2, anchor: Align2, text: &str) -> Rect {
    let galley = painter.layout_no_wrap(text.into(), FontId::proportional(11.5), theme::TEXT);
    let padding = vec2(8.0, 4.0);
    let rect = anchor.anchor_size(at, galley.size() + 2.0 * padding);
    painter.rect_filled(rect, theme::RADIUS, theme::SCRIM);
    painter.galley(rect.min + padding, galley, theme::TEXT);
    rect
}

/// A badge that assistive tools can read too.
pub fn named_badge(ui: &Ui, at: Pos2, anchor: Align2, text: &str) {
    let area = badge(ui.painter(), at, anchor, text);
    let response = ui.interact(area, ui.scope_id().with((text, area.left() as i32)), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Showing {text}")));
}

/// What `now` was when this was last called with `name`.
pub fn before<T: Clone + Send + Sync + 'static>(ui: &Ui, name: &str, now: T) -> Option<T> {
    let id = ui.scope_id().with(name);
    let before = ui.data(|data| data.get_temp(id));
    ui.data_mut(|data| data.insert_temp(id, now));
    before
}

/// For numbers that are set by pointing, and then read in recipes.
pub fn rounded(number: f64, decimals: i32) -> f64 {
    (number * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
