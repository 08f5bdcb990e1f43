//! The picture, and the ways of comparing it with the original.

use std::sync::Arc;

use egui::{
    Align2, Color32, CursorIcon, Key, Pos2, Rect, Response, Sense, Stroke, Ui, WidgetInfo, accesskit::Role, pos2, vec2,
};
use lucide_icons::Icon;

use super::document::Document;
use super::live::Live;
use super::tools::Selection;
use super::viewport::{Placement, Viewport};
use super::{arrows, controls, theme, widgets};
use crate::display::{self, Look, Screen, Shader, Side};
use crate::export::Marker;
use crate::pixels::{Colour, Point, Size};
use crate::render::{Preview, Sight};

const DIFFERENCE_GAIN: f32 = 8.0;
const CHEQUER_SQUARE: f32 = 8.0;
/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f32 = 140.0;
const KEY_PAN: f32 = 60.0;
const INSET: f32 = 10.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Compare {
    #[default]
    Result,
    Wipe,
    SideBySide,
    Difference,
}

impl Compare {
    pub const ALL: [Self; 4] = [Self::Result, Self::Wipe, Self::SideBySide, Self::Difference];

    pub fn label(self) -> &'static str {
        match self {
            Self::Result => "Result",
            Self::Wipe => "Wipe",
            Self::SideBySide => "Side by side",
            Self::Difference => "Difference",
        }
    }
}

/// What a pane shows.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Result,
    Original,
    /// The original before this x, in points.
    Wipe(f32),
    Difference,
    /// The original under the flow that starts there.
    Arrows,
}

pub struct Canvas {
    pub compare: Compare,
    pub viewport: Viewport,
    /// As last drawn. For panes side by side, the result's.
    pub placement: Option<Placement>,
    pub hovered_pixel: Option<(usize, usize)>,
    /// The share of the visible picture that the original takes.
    wipe: f32,
    selection: Selection,
    /// Absent without OpenGL, as in tests of the controls.
    gl: Option<(Screen, Shader)>,
}

impl Canvas {
    pub fn new(gl: Option<&Arc<glow::Context>>) -> display::Result<Self> {
        let gl = gl.map(|gl| Shader::new(gl).map(|shader| (Screen::new(gl.clone()), shader))).transpose()?;
        Ok(Self {
            compare: Compare::default(),
            viewport: Viewport::Fit,
            placement: None,
            hovered_pixel: None,
            wipe: 0.5,
            selection: Selection::default(),
            gl,
        })
    }

    pub fn release_textures(&mut self) {
        self.gl.iter_mut().for_each(|(screen, _)| screen.clear());
    }

    /// Zooms on the pane's centre, to what `zoom` makes of the present zoom.
    pub fn zoom(&mut self, zoom: impl FnOnce(f32) -> f32) {
        if let Some(placement) = self.placement {
            self.viewport = placement.zoomed(zoom(placement.zoom), placement.centre());
        }
    }

    pub fn sight(&self, ui: &Ui, size: Size) -> Sight {
        self.viewport.place(self.panes(ui.max_rect())[0], size, ui.pixels_per_point()).sight()
    }

    /// The result's is the last.
    fn panes(&self, area: Rect) -> Vec<Rect> {
        let (left, right) = area.split_left_right_at_fraction(0.5);
        match self.compare {
            Compare::SideBySide => vec![left.with_max_x(left.max.x - 1.0), right.with_min_x(right.min.x + 1.0)],
            _ => vec![area],
        }
    }

    pub fn show(&mut self, ui: &mut Ui, size: Size, live: &Live, document: &mut Document) -> display::Result<()> {
        let Some(source) = document.entry().map(|entry| entry.source.first().clone()) else { return Ok(()) };
        let (colour, tool) = (&source.picture.colour, document.focus.tool);
        let (as_arrows, mut result_pane) = (document.focus.as_arrows && document.focus.shows_flow(), None);
        let (panes, pixels_per_point) = (self.panes(ui.max_rect()), ui.pixels_per_point());
        self.hovered_pixel = None;
        for (index, pane) in panes.iter().enumerate() {
            let response = ui.interact(*pane, ui.scope_id().with(index), Sense::click_and_drag());
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
            self.navigate(ui, &response, size, tool.is_some());
            result_pane = Some(response);
        }
        let holds_original = !ui.ctx().text_edit_focused() && ui.input(|input| input.key_down(Key::Backslash));
        for (index, pane) in panes.iter().enumerate() {
            let placement = *self.placement.insert(self.viewport.place(*pane, size, pixels_per_point));
            let Some(preview) = live.preview.as_ref().map(|preview| &preview.value) else { continue };
            let content = match self.compare {
                _ if holds_original || index + 1 < panes.len() || live.problem.is_some() => Content::Original,
                _ if as_arrows && preview.stage.is_some() => Content::Arrows,
                _ if tool.is_some() => Content::Result,
                Compare::Wipe => Content::Wipe(self.drag_wipe(ui, placement.visible())),
                Compare::Difference => Content::Difference,
                Compare::Result | Compare::SideBySide => Content::Result,
            };
            self.draw(ui, live, preview, &placement, content, colour)?;
            if let (Content::Arrows, Some(flow)) = (content, &preview.values) {
                arrows::draw(&ui.painter_at(placement.visible()), &live.reader, flow, &placement)?;
            }
            self.annotate(ui, preview, &placement, content);
        }
        match (result_pane.zip(self.placement), tool) {
            (Some((pane, placement)), Some(tool)) => tool.work(ui, &pane, &placement, live, document),
            (Some((pane, placement)), None) => self.selection.show(ui, &pane, &placement, live, size),
            (None, _) => {}
        }
        Ok(())
    }

    fn navigate(&mut self, ui: &Ui, response: &Response, size: Size, has_tool: bool) {
        let placement = self.viewport.place(response.rect, size, ui.pixels_per_point());
        let is_taken =
            (has_tool || ui.input(|input| input.modifiers.shift)) && response.dragged_by(egui::PointerButton::Primary);
        let mut pan = if is_taken { egui::Vec2::ZERO } else { response.drag_delta() };
        if response.has_focus() {
            let filter = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
            let along =
                |back, forth| ui.input(|input| input.num_presses(back) as f32 - input.num_presses(forth) as f32);
            pan += KEY_PAN * vec2(along(Key::ArrowLeft, Key::ArrowRight), along(Key::ArrowUp, Key::ArrowDown));
        }
        if pan != egui::Vec2::ZERO {
            self.viewport = placement.panned(pan);
        }
        if response.dragged() && !is_taken {
            ui.set_cursor_icon(CursorIcon::Grabbing);
        }
        let Some(pointer) = response.hover_pos() else { return };
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_TO_DOUBLE).exp2());
        if response.double_clicked() && !has_tool {
            self.viewport = if self.viewport == Viewport::Fit { placement.zoomed(1.0, pointer) } else { Viewport::Fit };
        } else if factor != 1.0 {
            self.viewport = placement.zoomed(placement.zoom * factor, pointer);
        }
        let source = placement.source_at(pointer);
        self.hovered_pixel = placement.visible().contains(pointer).then_some((source.x as usize, source.y as usize));
    }

    /// Where the wipe is, after any dragging of its line.
    fn drag_wipe(&mut self, ui: &Ui, visible: Rect) -> f32 {
        let line = |wipe| egui::lerp(visible.x_range(), wipe);
        let grip = Rect::from_center_size(pos2(line(self.wipe), visible.center().y), vec2(28.0, visible.height()));
        let response = ui
            .interact(grip, ui.scope_id().with("wipe"), Sense::drag())
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if let Some(pointer) = controls::held_at(ui, &response) {
            self.wipe = egui::remap_clamp(pointer.x, visible.x_range(), 0.0..=1.0);
        }
        self.wipe = (self.wipe + controls::arrow_presses(ui, &response) as f32 / 100.0).clamp(0.0, 1.0);
        response.widget_info(|| WidgetInfo::slider(true, self.wipe.into(), "Wipe position"));
        line(self.wipe)
    }

    fn draw(
        &mut self,
        ui: &Ui,
        live: &Live,
        preview: &Preview,
        placement: &Placement,
        content: Content,
        colour: &Colour,
    ) -> display::Result<()> {
        let Some((screen, shader)) = &mut self.gl else { return Ok(()) };
        let ((origin, step, size), visible) = (placement.view(), placement.visible());
        let mut texture = |side, layer| screen.show(&live.reader, side, layer, origin, step, size);
        let shows_only_original = matches!(content, Content::Original | Content::Arrows);
        let result = (!shows_only_original).then(|| texture(Side::Result, &preview.result)).transpose()?;
        let original = (content != Content::Result).then(|| texture(Side::Original, &preview.original)).transpose()?;
        let (Some(result), Some(original)) = (result.or(original), original.or(result)) else { unreachable!() };
        let look = Look {
            colour_table: screen.colour_table(colour)?,
            is_result_srgb: preview.shows_values() && !shows_only_original,
            result,
            original,
            size,
            split: if let Content::Wipe(x) = content { (x - visible.left()) * ui.pixels_per_point() } else { 0.0 },
            difference_gain: if content == Content::Difference { DIFFERENCE_GAIN } else { 0.0 },
            square: (CHEQUER_SQUARE * ui.pixels_per_point()).round(),
        };
        let shader = *shader;
        let callback = eframe::egui_glow::CallbackFn::new(move |_, painter| shader.draw(painter.gl(), look));
        ui.painter().add(egui::PaintCallback { rect: visible, callback: Arc::new(callback) });
        Ok(())
    }

    fn annotate(&self, ui: &Ui, preview: &Preview, placement: &Placement, content: Content) {
        let subject = preview.stage.map_or(Compare::Result.label(), |stage| stage.label);
        let visible = placement.visible();
        let (painter, inner) = (ui.painter(), visible.shrink(INSET));
        let marked = match content {
            Content::Original | Content::Difference | Content::Arrows => Rect::NOTHING,
            Content::Wipe(x) => visible.with_min_x(x),
            Content::Result => visible,
        };
        mark_points(&painter.with_clip_rect(marked), &preview.points, placement);
        match content {
            Content::Original => widgets::badge(painter, inner.left_top(), Align2::LEFT_TOP, "Original"),
            Content::Difference => {
                widgets::badge(
                    painter,
                    inner.left_top(),
                    Align2::LEFT_TOP,
                    &format!("Difference from the original × {DIFFERENCE_GAIN}"),
                );
            }
            Content::Wipe(x) => {
                let grip = pos2(x, visible.center().y);
                painter.vline(x, visible.y_range(), Stroke::new(1.5, Color32::WHITE));
                painter.circle(grip, 13.0, theme::PANEL, Stroke::new(1.5, Color32::WHITE));
                painter.text(
                    grip,
                    Align2::CENTER_CENTER,
                    Icon::ChevronsLeftRight.unicode(),
                    egui::FontId::proportional(15.0),
                    Color32::WHITE,
                );
                widgets::badge(painter, pos2(x - INSET, inner.top()), Align2::RIGHT_TOP, "Original");
                widgets::badge(painter, pos2(x + INSET, inner.top()), Align2::LEFT_TOP, subject);
            }
            Content::Result | Content::Arrows
                if self.compare == Compare::SideBySide || subject != Compare::Result.label() =>
            {
                widgets::badge(painter, inner.left_top(), Align2::LEFT_TOP, subject);
            }
            Content::Result | Content::Arrows => {}
        }
        if preview.draft_of.is_some() {
            widgets::badge(painter, inner.right_top(), Align2::RIGHT_TOP, "Draft");
        }
    }
}

fn mark_points(painter: &egui::Painter, points: &[Vec<Point>], placement: &Placement) {
    let (outline, area) =
        (Color32::BLACK.gamma_multiply(Marker::OUTLINE_OPACITY), painter.clip_rect().expand(2.0 * Marker::RADIUS));
    let centres = points.iter().flatten().map(|point| placement.point_of(pos2(point.x + 0.5, point.y + 0.5)));
    let centres: Vec<Pos2> = centres.filter(|centre| area.contains(*centre)).collect();
    for (width, colour) in [(Marker::OUTLINE_WIDTH, outline), (Marker::WIDTH, theme::ACCENT)] {
        // egui strokes a circle outside its radius.
        let ring = |centre: &Pos2| {
            egui::Shape::circle_stroke(*centre, Marker::RADIUS - width / 2.0, Stroke::new(width, colour))
        };
        painter.extend(centres.iter().map(ring));
    }
}
