//! A sweep's tiles in the place of the picture. They zoom and pan together.

use egui::accesskit::Role;
use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

use super::Sweeping;
use super::cells::Cells;
use crate::export::{Grid, Marker};
use crate::render;
use crate::tuning::{Sweep, Window};
use crate::ui::canvas::Canvas;
use crate::ui::document::Document;
use crate::ui::live::Live;
use crate::ui::navigation::navigate;
use crate::ui::tasks::Tasks;
use crate::ui::viewport::Placement;
use crate::ui::{overlays, sources, theme, widgets};

impl Sweeping {
    /// Returns whether there is anything to sweep.
    pub fn tiles(
        &mut self,
        ui: &mut Ui,
        canvas: &mut Canvas,
        document: &mut Document,
        live: &Live,
        tasks: &Tasks,
    ) -> render::Result<bool> {
        self.follow(document);
        let Some(sweep) = self.plan(document) else { return Ok(false) };
        let (size, layout) = (sweep.request.size(), Cells::new(ui, &sweep));
        let cells = &layout.areas;
        let place =
            |canvas: &Canvas, cell: Rect| canvas.viewport.fill(layout.picture_in(cell), size, ui.pixels_per_point());
        let responses = Vec::from_iter(
            cells
                .iter()
                .enumerate()
                .map(|(index, cell)| ui.interact(*cell, ui.scope_id().with(("tile", index)), Sense::click_and_drag())),
        );
        for response in responses.iter().filter(|response| response.hovered() || response.dragged()) {
            canvas.viewport = navigate(ui, response, &place(canvas, response.rect), false).unwrap_or(canvas.viewport);
        }
        let placement = place(canvas, cells[0]);
        (canvas.placement, canvas.hovered_pixel) = (Some(placement), None);
        let (origin, step, pixels) = placement.view();
        let sweep = Sweep { window: Window { region: placement.sight().region, origin, step, size: pixels }, ..sweep };
        // A slow result that is being made beside them would spoil the tiles' times.
        if !live.is_busy() {
            self.want(sweep.clone(), live, tasks)?;
        }
        let Some(grid) =
            self.grid.clone().filter(|grid| (&grid.sweep.spans, grid.sweep.steps) == (&sweep.spans, sweep.steps))
        else {
            return Ok(true);
        };

        let best = grid.best(self.metric).filter(|_| grid.is_complete());
        let placements = Vec::from_iter(cells.iter().map(|cell| place(canvas, *cell)));
        for (index, (response, placement)) in responses.into_iter().zip(placements).enumerate() {
            let (numbers, recipe) = (&grid.slots[index].numbers, &mut document.history.current);
            let is_adopted =
                sweep.spans.iter().zip(numbers).all(|(span, number)| span.knob.get(recipe) == Some(*number));
            let name = sweep.labels(numbers).join(", ");
            response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_adopted, format!("Adopt {name}")));
            let outline = [
                (is_adopted, theme::ACCENT),
                (response.contains_pointer() || response.has_focus(), theme::TEXT_SECONDARY),
            ];
            self.paint(
                ui,
                &grid,
                index,
                &placement,
                outline.iter().find(|(is_so, _)| *is_so).map(|(_, colour)| *colour),
            );
            layout.label(ui, &grid, index, placement.visible(), self.metric, best == Some(index));
            if response.clicked() {
                sweep.spans.iter().zip(numbers).for_each(|(span, number)| span.knob.set(recipe, *number));
            }
            let corner =
                Align2::RIGHT_TOP.anchor_size(placement.visible().right_top() + vec2(-3.0, 3.0), Vec2::splat(22.0));
            let offers_more = response.contains_pointer() || is_adopted;
            if response.secondary_clicked() || offers_more && narrow_button(ui, corner, &name) {
                self.wider.push(self.spans.clone());
                self.spans
                    .iter_mut()
                    .zip(numbers)
                    .for_each(|(span, number)| *span = span.narrowed(*number, sweep.steps));
            }
            if let Some(Err(problem)) = &grid.slots[index].tile {
                response.on_hover_text(problem);
            } else if layout.has_headings && response.hovered() {
                response.on_hover_text(grid.caption(index, self.metric).map(|line| line.join("    ")).join("\n"));
            }
        }
        Ok(true)
    }

    fn paint(&self, ui: &Ui, grid: &Grid, index: usize, placement: &Placement, outline: Option<Color32>) {
        let visible = placement.visible();
        ui.painter().rect_filled(visible, 0, theme::PANEL);
        match &self.pictures[index] {
            Some((texture, tile))
                if grid.sweep.request_for(&grid.slots[index].numbers).size() == grid.sweep.request.size() =>
            {
                let (Window { origin, step, size, .. }, painter) = (tile.window, ui.painter_at(visible));
                let corner = |share: f64| {
                    pos2(
                        (origin[0] + share * step * size.width as f64) as f32,
                        (origin[1] + share * step * size.height as f64) as f32,
                    )
                };
                let area = Rect::from_min_max(placement.point_of(corner(0.0)), placement.point_of(corner(1.0)));
                painter.image(texture.id(), area, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
                overlays::points(&painter, &tile.points, placement, Marker::size_in_tile(step));
            }
            Some((texture, _)) => sources::thumbnail(ui, texture, visible),
            None => {}
        }
        if let Some(colour) = outline {
            ui.painter().rect_stroke(visible, 1, Stroke::new(2.0, colour), StrokeKind::Outside);
        }
    }
}

fn narrow_button(ui: &Ui, area: Rect, name: &str) -> bool {
    let name = format!("Narrow around {name}");
    let response = ui.interact(area, ui.scope_id().with(&name), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
    let colour = if response.hovered() || response.has_focus() { theme::ACCENT } else { theme::TEXT };
    ui.painter().rect_filled(area, theme::RADIUS, theme::SCRIM);
    ui.painter().text(area.center(), Align2::CENTER_CENTER, Icon::Focus.unicode(), FontId::proportional(13.0), colour);
    response.on_hover_text(widgets::capitalised(&name)).clicked()
}
