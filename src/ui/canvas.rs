//! The picture, alone or beside another.

use std::sync::Arc;
use std::time::Duration;

use egui::{Align2, CursorIcon, Key, Rect, Response, Sense, Ui, WidgetInfo, accesskit::Role, pos2, vec2};

use super::compare::{Comparing, Side, Subject, View};
use super::document::Document;
use super::live::Live;
use super::navigation::navigate;
use super::tools::Selection;
use super::viewport::{Placement, Viewport};
use super::{arrows, controls, overlays, widgets};
use crate::display::{self, Look, Screen, Shader};
use crate::export::{Contest, FLICKERS_PER_SECOND};
use crate::pixels::{Colour, Size};
use crate::render::{Layer, Sight};

const CHEQUER_SQUARE: f32 = 8.0;
const INSET: f32 = 10.0;
/// At least this close, to go to a pixel.
const PIXEL_ZOOM: f32 = 16.0;

/// What a pane shows.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Side(usize),
    /// The first side before this x, in points.
    Wipe(f32),
    Difference,
    /// The original under the flow that starts there.
    Arrows,
}

pub struct Canvas {
    pub viewport: Viewport,
    /// As last drawn. Of several panes, the last one's.
    pub placement: Option<Placement>,
    pub hovered_pixel: Option<(usize, usize)>,
    /// The pixel that was gone to. It is marked until the picture is clicked or fitted.
    marked: Option<(usize, usize)>,
    selection: Selection,
    /// Absent without OpenGL, as in tests of the controls.
    gl: Option<(Screen, Shader)>,
}

impl Canvas {
    pub fn new(gl: Option<&Arc<glow::Context>>) -> display::Result<Self> {
        let gl = gl.map(|gl| Shader::new(gl).map(|shader| (Screen::new(gl.clone()), shader))).transpose()?;
        Ok(Self {
            viewport: Viewport::Fit,
            placement: None,
            hovered_pixel: None,
            marked: None,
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

    pub fn go_to(&mut self, x: usize, y: usize) {
        let zoom = self.placement.map_or(PIXEL_ZOOM, |placement| placement.zoom.max(PIXEL_ZOOM));
        (self.viewport, self.marked) =
            (Viewport::Free { zoom, centre: pos2(x as f32 + 0.5, y as f32 + 0.5) }, Some((x, y)));
    }

    pub fn sight(&self, ui: &Ui, size: Size, view: View) -> Sight {
        self.viewport.place(panes(ui.max_rect(), view)[0], size, ui.pixels_per_point()).sight()
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        size: Size,
        live: &Live,
        document: &mut Document,
        comparing: &mut Comparing,
    ) -> display::Result<()> {
        let Some(source) = document.entry().map(|entry| entry.source.clone()) else { return Ok(()) };
        let (tool, view) = (document.focus.tool, comparing.view);
        let takes_drags = tool.is_some() || comparing.profile.is_some() || ui.input(|input| input.modifiers.shift);
        self.hovered_pixel = None;
        let panes = panes(ui.max_rect(), view).into_iter().enumerate();
        let panes = Vec::from_iter(panes.map(|(index, area)| self.pane(ui, index, area, size, takes_drags)));

        let holds_original = !ui.ctx().text_edit_focused() && ui.input(|input| input.key_down(Key::Backslash));
        let is_plain = holds_original || live.problem.is_some() || tool.is_some();
        let mut sides = match is_plain {
            true => {
                Subject::USUAL.map(|subject| Side { label: subject.label(document), preview: subject.at_hand(live) })
            }
            false => comparing.shown(document, live),
        };
        sides.iter_mut().for_each(|side| drop(side.preview.take_if(|preview| preview.size != size)));
        let as_arrows = document.focus.as_arrows && document.focus.shows_flow();
        for (index, pane) in panes.iter().enumerate() {
            let placement = *self.placement.insert(self.viewport.place(pane.rect, size, ui.pixels_per_point()));
            let content = match view {
                _ if holds_original || index + 1 < panes.len() || live.problem.is_some() => Content::Side(0),
                _ if as_arrows && comparing.subjects_in_view()[1] == Subject::Result => Content::Arrows,
                _ if is_plain => Content::Side(1),
                View::Wipe => Content::Wipe(drag_wipe(ui, placement.visible(), &mut comparing.wipe)),
                View::Flicker => Content::Side(flicker(ui)),
                View::Difference => Content::Difference,
                View::Result | View::SideBySide => Content::Side(1),
            };
            let layer =
                |side: &Side| side.preview.as_ref().map(|preview| (preview.result.clone(), preview.shows_values()));
            let difference = comparing.sides.as_ref().and_then(|sides| sides.difference.as_ref());
            let layers = match content {
                Content::Side(index) => [0, 1].map(|side| layer(&sides[side]).filter(|_| side == index)),
                Content::Wipe(_) => sides.each_ref().map(layer),
                Content::Difference => [None, difference.map(|(layer, _)| (layer.clone(), true))],
                Content::Arrows => [Subject::Original.at_hand(live).map(|original| (original.result, false)), None],
            };
            self.draw(ui, live, layers, &placement, content, &source.first().colour)?;
            if let (Content::Arrows, Some(flow)) =
                (content, sides[1].preview.as_ref().and_then(|preview| preview.values.as_ref()))
            {
                arrows::draw(&ui.painter_at(placement.visible()), &live.reader, flow, &placement)?;
            }
            annotate(ui, &sides, &placement, content, comparing);
            self.marked.into_iter().for_each(|pixel| overlays::pixel(&ui.painter_at(pane.rect), pixel, &placement));
            match (tool, &mut comparing.profile) {
                (None, Some(profile)) => profile.draw(ui, pane, &placement, size),
                _ if index + 1 < panes.len() => {}
                (Some(tool), _) => tool.work(ui, pane, &placement, live, document),
                (None, None) => self.selection.show(ui, pane, &placement, live, size),
            }
        }
        if let (Some(loupe), Some((pixel, pointer))) =
            (&mut comparing.loupe, self.hovered_pixel.zip(ui.pointer_hover_pos()))
        {
            loupe.show(ui, pointer, pixel, &sides, &source, &live.reader)?;
        }
        Ok(())
    }

    fn pane(&mut self, ui: &Ui, index: usize, area: Rect, size: Size, takes_drags: bool) -> Response {
        let pane = ui.interact(area, ui.scope_id().with(index), Sense::click_and_drag());
        pane.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture"));
        let placement = self.viewport.place(area, size, ui.pixels_per_point());
        self.viewport = match pane.hover_pos().filter(|_| pane.double_clicked() && !takes_drags) {
            Some(pointer) if self.viewport == Viewport::Fit => placement.zoomed(1.0, pointer),
            Some(_) => Viewport::Fit,
            None => navigate(ui, &pane, &placement, takes_drags).unwrap_or(self.viewport),
        };
        self.marked.take_if(|_| pane.clicked() || self.viewport == Viewport::Fit);
        let is_on_picture = |pointer: &egui::Pos2| pane.contains_pointer() && placement.visible().contains(*pointer);
        if let Some(at) = ui.pointer_hover_pos().filter(is_on_picture).map(|pointer| placement.source_at(pointer)) {
            self.hovered_pixel = Some((at.x as usize, at.y as usize));
        }
        pane
    }

    /// Each of `layers` comes with whether it is in sRGB already.
    fn draw(
        &mut self,
        ui: &Ui,
        live: &Live,
        layers: [Option<(Arc<Layer>, bool)>; 2],
        placement: &Placement,
        content: Content,
        colour: &Colour,
    ) -> display::Result<()> {
        let Some((screen, shader)) = &mut self.gl else { return Ok(()) };
        let ((origin, step, size), visible) = (placement.view(), placement.visible());
        let mut textures = [None; 2];
        for (slot, (layer, is_srgb)) in
            layers.iter().enumerate().filter_map(|(slot, layer)| Some((slot, layer.as_ref()?)))
        {
            textures[slot] = Some((screen.show(&live.reader, slot, layer, origin, step, size)?, *is_srgb));
        }
        let (Some(first), Some(second)) = (textures[0].or(textures[1]), textures[1].or(textures[0])) else {
            return Ok(());
        };
        let look = Look {
            sides: [first, second],
            colour_table: screen.colour_table(colour)?,
            size,
            split: if let Content::Wipe(x) = content { (x - visible.left()) * ui.pixels_per_point() } else { 0.0 },
            square: (CHEQUER_SQUARE * ui.pixels_per_point()).round(),
        };
        // A side that is still being made stays empty, and does not pass for the other.
        let drawn = match (content, textures) {
            (Content::Wipe(x), [None, _]) => visible.with_min_x(x),
            (Content::Wipe(x), [_, None]) => visible.with_max_x(x),
            _ => visible,
        };
        let shader = *shader;
        let callback = eframe::egui_glow::CallbackFn::new(move |_, painter| shader.draw(painter.gl(), look));
        ui.painter_at(drawn).add(egui::PaintCallback { rect: visible, callback: Arc::new(callback) });
        Ok(())
    }
}

/// The second side's is the last.
fn panes(area: Rect, view: View) -> Vec<Rect> {
    let (left, right) = area.split_left_right_at_fraction(0.5);
    match view {
        View::SideBySide => vec![left.with_max_x(left.max.x - 1.0), right.with_min_x(right.min.x + 1.0)],
        _ => vec![area],
    }
}

/// The side whose turn it is.
fn flicker(ui: &Ui) -> usize {
    let (rate, time) = (f64::from(FLICKERS_PER_SECOND), ui.input(|input| input.time));
    ui.request_repaint_after(Duration::from_secs_f64((1.0 - (time * rate).fract()) / rate));
    (time * rate) as usize % 2
}

/// Where the wipe is, after any dragging of its line.
fn drag_wipe(ui: &Ui, visible: Rect, wipe: &mut f32) -> f32 {
    let line = |wipe| egui::lerp(visible.x_range(), wipe);
    let grip = Rect::from_center_size(pos2(line(*wipe), visible.center().y), vec2(28.0, visible.height()));
    let response = ui
        .interact(grip, ui.scope_id().with("wipe"), Sense::drag())
        .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    if let Some(pointer) = controls::held_at(ui, &response) {
        *wipe = egui::remap_clamp(pointer.x, visible.x_range(), 0.0..=1.0);
    }
    *wipe = (*wipe + controls::arrow_presses(ui, &response) as f32 / 100.0).clamp(0.0, 1.0);
    response.widget_info(|| WidgetInfo::slider(true, (*wipe).into(), "Wipe position"));
    line(*wipe)
}

fn annotate(ui: &Ui, sides: &[Side; 2], placement: &Placement, content: Content, comparing: &Comparing) {
    let (visible, inner) = (placement.visible(), placement.visible().shrink(INSET));
    let name = |at, anchor, text: &str| widgets::named_badge(ui, at, anchor, text);
    let mark = |side: &Side, area: Rect| {
        let Some(preview) = &side.preview else { return };
        overlays::points(&ui.painter_at(area), preview.points.iter().flatten(), placement, 1.0);
        preview.legend.iter().for_each(|legend| overlays::legend(ui, legend, area.shrink(INSET).right_bottom()));
    };
    match content {
        Content::Side(index) => {
            mark(&sides[index], visible);
            if comparing.view != View::Result || sides[index].label != View::Result.label() {
                name(inner.left_top(), Align2::LEFT_TOP, &sides[index].label);
            }
        }
        Content::Arrows => name(inner.left_top(), Align2::LEFT_TOP, &sides[1].label),
        Content::Difference => {
            name(
                inner.left_top(),
                Align2::LEFT_TOP,
                &Contest::difference_label(comparing.difference, sides.each_ref().map(|side| &*side.label)),
            );
            let made = comparing.sides.iter().flat_map(|sides| &sides.difference);
            made.for_each(|(_, legend)| overlays::legend(ui, legend, inner.right_bottom()));
        }
        Content::Wipe(x) => {
            mark(&sides[0], visible.with_max_x(x));
            mark(&sides[1], visible.with_min_x(x));
            overlays::wipe_line(ui.painter(), x, visible);
            name(pos2(x - INSET, inner.top()), Align2::RIGHT_TOP, &sides[0].label);
            name(pos2(x + INSET, inner.top()), Align2::LEFT_TOP, &sides[1].label);
        }
    }
    if sides.iter().flat_map(|side| &side.preview).any(|preview| preview.draft_of.is_some()) {
        name(inner.right_top(), Align2::RIGHT_TOP, "Draft");
    }
}
