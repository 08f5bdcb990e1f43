//! Setting a parameter by pointing at the picture.

mod brush;
mod crop_box;
mod selection;

pub use brush::Brush;
use egui::{Button, Color32, CursorIcon, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, pos2};
use lucide_icons::Icon;
pub use selection::Selection;

use super::controls::held_at;
use super::document::{Document, Focus};
use super::live::Live;
use super::viewport::Placement;
use super::{theme, widgets};
use crate::filters::{Kind, Param, Settings, Shape, Value, mask};
use crate::pixels::{Framing, Size};

/// A picked colour is the mean of the pixels up to this far from the pointer.
const PICK_RADIUS: usize = 2;
/// Decimals of a place, as a share of the picture.
const DECIMALS: i32 = 5;

#[derive(Clone, Copy)]
pub struct Tool {
    pub step: usize,
    pub param: &'static Param,
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        (self.step, self.param.name) == (other.step, other.param.name)
    }
}

/// Between points of the window and shares of the uncropped source.
struct Map<'a> {
    placement: &'a Placement,
    framing: Framing,
    source: Size,
}

impl Map<'_> {
    fn share_at(&self, point: Pos2) -> [f64; 2] {
        let place = self.placement.source_at(point);
        let [x, y] = self.framing.source_of.apply([place.x.into(), place.y.into()]);
        [x / self.source.width as f64, y / self.source.height as f64]
            .map(|share| widgets::rounded(share.clamp(-9.0, 9.0), DECIMALS))
    }

    fn point_of(&self, [x, y]: [f64; 2]) -> Pos2 {
        let [x, y] =
            self.framing.source_of.inverse().apply([x * self.source.width as f64, y * self.source.height as f64]);
        self.placement.point_of(pos2(x as f32, y as f32))
    }
}

impl Tool {
    pub fn shape(self) -> Shape {
        if let Kind::Numbers { shape } = self.param.kind { shape } else { unreachable!("a tool sets several numbers") }
    }

    pub fn hint(self) -> String {
        match self.shape() {
            Shape::Colour => {
                format!("Click to pick {}", self.param.help.split('.').next().unwrap_or_default().to_lowercase())
            }
            Shape::Box => "Drag the box or its handles".into(),
            Shape::Strokes => "Paint where the filter should act, and hold Alt to erase".into(),
            Shape::Line | Shape::Curve => "Drag the handles, or draw a new line".into(),
        }
    }

    /// Takes the tool up or puts it down. It is added from the right.
    pub fn button(self, ui: &mut Ui, value: &mut Value, focus: &mut Focus) {
        let (icon, verb) = match self.shape() {
            Shape::Colour => (Icon::Pipette, "Pick"),
            Shape::Box => (Icon::Crop, "Adjust"),
            Shape::Strokes => (Icon::Brush, "Paint"),
            Shape::Line | Shape::Curve => (Icon::Move, "Adjust"),
        };
        let (label, is_active) = (self.param.label.to_lowercase(), focus.tool == Some(self));
        let button = Button::new((widgets::icon(icon), if is_active { "Done" } else { verb })).selected(is_active);
        if ui.add(button).accessible_name(format!("{verb} {label}")).on_hover_text(self.param.help).clicked() {
            if is_active { focus.put_down_tool() } else { focus.tool = Some(self) }
        }
        if *value != Value::Unset && widgets::icon_button(ui, Icon::X, &format!("Clear {label}")).clicked() {
            *value = Value::Unset;
        }
        if let (Shape::Colour, colour @ [_, ..]) = (self.shape(), value.numbers()) {
            let [red, green, blue] = [0, 1, 2].map(|channel| (255.0 * colour[channel % colour.len()]) as u8);
            let (swatch, _) = ui.allocate_exact_size(Vec2::splat(16.0), Sense::hover());
            ui.painter().rect_filled(swatch, 3, Color32::from_rgb(red, green, blue));
        }
    }

    /// `pane` is the picture's own response.
    pub fn work(self, ui: &Ui, pane: &Response, placement: &Placement, live: &Live, document: &mut Document) {
        let Some(request) = document.shown() else { return };
        let source = request.source.size();
        let map = Map { placement, framing: request.framing().unwrap_or(Framing::whole(source)), source };
        let settings = &mut document.history.current.steps[self.step].settings;
        let numbers = match self.shape() {
            Shape::Colour => pick(pane, placement, live).inspect(|_| document.focus.tool = None),
            Shape::Box => crop_box::drag(ui, pane, placement, settings, request.size()),
            Shape::Strokes => document.focus.brush.paint(ui, pane, &map, settings.numbers(self.param)),
            Shape::Line | Shape::Curve => drag_line(ui, pane, &map, settings),
        };
        if let Some(numbers) = numbers {
            settings.set(self.param, Value::of_numbers(numbers));
        }
    }
}

/// The picture in view is the filter's input while a colour is picked.
fn pick(pane: &Response, placement: &Placement, live: &Live) -> Option<Vec<f64>> {
    let pointer =
        pane.clone().on_hover_cursor(CursorIcon::Crosshair).interact_pointer_pos().filter(|_| pane.clicked())?;
    let preview =
        live.preview.as_ref().filter(|preview| live.is_current(preview) && placement.visible().contains(pointer))?;
    let centre = placement.source_at(pointer);
    let around = |centre: f32| (centre as usize).saturating_sub(PICK_RADIUS)..=centre as usize + PICK_RADIUS;
    let places = around(centre.y).flat_map(|y| around(centre.x).map(move |x| (x, y)));
    let pixels: Vec<_> = places.filter_map(|(x, y)| live.reader.pixel(&preview.value.result, (x, y)).ok()?).collect();
    let mean =
        |channel| pixels.iter().map(|pixel| f64::from(pixel.value(0, 0, channel))).sum::<f64>() / pixels.len() as f64;
    Some(
        (0..pixels.first()?.layout.colours).map(|channel| widgets::rounded(mean(channel).clamp(0.0, 1.0), 4)).collect(),
    )
}

fn drag_line(ui: &Ui, pane: &Response, map: &Map, settings: &Settings) -> Option<Vec<f64>> {
    let ([x, y, end_x, end_y], is_radial) = (mask::line(settings), settings.choice(&mask::MASK) == "radial");
    let (mut start, mut end) = (map.point_of([x, y]), map.point_of([end_x, end_y]));
    let across = (end - start).normalized().rot90() * pane.rect.size().length();
    for stroke in OUTLINED {
        let painter = ui.painter_at(map.placement.visible());
        if is_radial {
            painter.circle_stroke(start, start.distance(end) - stroke.width / 2.0, stroke);
        } else {
            painter
                .extend([start, end].map(|point| egui::Shape::line_segment([point - across, point + across], stroke)));
        }
    }
    let held = [("Start", start), ("End", end)].map(|(name, at)| handle(ui, pane, name, at, CursorIcon::Move));
    let drawn = ui.input(|input| input.pointer.press_origin()).zip(held_at(ui, pane));
    match (held, drawn.filter(|_| pane.dragged_by(egui::PointerButton::Primary))) {
        ([Some(pointer), _], _) => (start, end) = (pointer, if is_radial { end + (pointer - start) } else { end }),
        ([_, Some(pointer)], _) => end = pointer,
        (_, drawn) => (start, end) = drawn?,
    }
    Some([map.share_at(start), map.share_at(end)].concat())
}

/// A line that shows on any picture.
pub const OUTLINED: [Stroke; 2] =
    [Stroke { width: 3.0, color: Color32::from_black_alpha(90) }, Stroke { width: 1.0, color: Color32::WHITE }];

fn outline(painter: &egui::Painter, area: Rect) {
    painter.extend(OUTLINED.map(|stroke| egui::Shape::rect_stroke(area, 0, stroke, egui::StrokeKind::Middle)));
}

/// Draws a handle, and returns where it is being dragged to.
pub fn handle(ui: &Ui, pane: &Response, name: &str, at: Pos2, cursor: CursorIcon) -> Option<Pos2> {
    let response = ui.interact(Rect::from_center_size(at, Vec2::splat(24.0)), pane.id.with(name), Sense::drag());
    let colour = if response.hovered() || response.dragged() { theme::ACCENT } else { Color32::WHITE };
    ui.painter_at(pane.rect).circle(at, 6.0, colour, Stroke::new(1.0, theme::BORDER));
    held_at(ui, &response.accessible_name(format!("{name} handle")).on_hover_and_drag_cursor(cursor))
}
