//! What is drawn on top of the picture: points, legends and the wipe's line.

use egui::accesskit::Role;
use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use lucide_icons::Icon;

use super::viewport::Placement;
use super::{plot, theme};
use crate::export::Marker;
use crate::pixels::Point;
use crate::render::Legend;

const LEGEND_BAR: Vec2 = vec2(170.0, 8.0);

/// `size` is a share of the usual one.
pub fn points<'a>(painter: &Painter, points: impl IntoIterator<Item = &'a Point>, placement: &Placement, size: f32) {
    let (outline, area) =
        (Color32::BLACK.gamma_multiply(Marker::OUTLINE_OPACITY), painter.clip_rect().expand(2.0 * Marker::RADIUS));
    let centres = points.into_iter().map(|point| placement.point_of(pos2(point.x + 0.5, point.y + 0.5)));
    let centres: Vec<Pos2> = centres.filter(|centre| area.contains(*centre)).collect();
    for (width, colour) in [(Marker::OUTLINE_WIDTH, outline), (Marker::WIDTH, theme::ACCENT)] {
        // egui strokes a circle outside its radius.
        let ring = |centre: &Pos2| {
            egui::Shape::circle_stroke(
                *centre,
                size * (Marker::RADIUS - width / 2.0),
                Stroke::new(size * width, colour),
            )
        };
        painter.extend(centres.iter().map(ring));
    }
}

pub fn pixel(painter: &Painter, (x, y): (usize, usize), placement: &Placement) {
    let corner = |offset: f32| placement.point_of(pos2(x as f32 + offset, y as f32 + offset));
    let area = Rect::from_min_max(corner(0.0), corner(1.0)).expand(2.0);
    for (width, colour) in [(4.0, Color32::BLACK), (2.0, theme::ACCENT)] {
        painter.rect_stroke(area, 1, Stroke::new(width, colour), StrokeKind::Middle);
    }
}

/// `corner` is its lower right.
pub fn legend(ui: &Ui, legend: &Legend, corner: Pos2) {
    let (painter, area) = (ui.painter(), Align2::RIGHT_BOTTOM.anchor_size(corner, LEGEND_BAR + vec2(20.0, 32.0)));
    let bar = Rect::from_min_size(area.min + vec2(10.0, 9.0), LEGEND_BAR);
    painter.rect_filled(area, theme::RADIUS, theme::SCRIM);
    let (mut mesh, width) = (Mesh::default(), bar.width() / legend.colours.len() as f32);
    for (&[red, green, blue], index) in legend.colours.iter().zip(0u8..) {
        let part = Rect::from_min_size(bar.min + vec2(f32::from(index) * width, 0.0), vec2(width, bar.height()));
        mesh.add_colored_rect(part, Color32::from_rgb(red, green, blue));
    }
    painter.add(mesh);
    painter.rect_stroke(bar, 0, Stroke::new(1.0, theme::RAIL), StrokeKind::Outside);
    let figure = |share: f32| plot::number(egui::lerp(legend.span[0]..=legend.span[1], share).into());
    for (share, anchor) in [(0.0, Align2::LEFT_TOP), (0.5, Align2::CENTER_TOP), (1.0, Align2::RIGHT_TOP)] {
        painter.text(
            bar.lerp_inside([share, 1.0]) + vec2(0.0, 4.0),
            anchor,
            figure(share),
            FontId::proportional(10.5),
            theme::TEXT,
        );
    }
    let name = format!("Legend from {} to {}", figure(0.0), figure(1.0));
    ui.interact(area, ui.scope_id().with(("legend", corner.x as i32)), Sense::hover())
        .widget_info(|| WidgetInfo::labeled(Role::Figure, true, &name));
}

pub fn wipe_line(painter: &Painter, x: f32, visible: Rect) {
    let grip = pos2(x, visible.center().y);
    painter.vline(x, visible.y_range(), Stroke::new(1.5, Color32::WHITE));
    painter.circle(grip, 13.0, theme::PANEL, Stroke::new(1.5, Color32::WHITE));
    painter.text(
        grip,
        Align2::CENTER_CENTER,
        Icon::ChevronsLeftRight.unicode(),
        FontId::proportional(15.0),
        Color32::WHITE,
    );
}
