//! A flow as arrows over the frame that it starts from.

use egui::{Color32, Painter, Stroke, Vec2, pos2, vec2};

use super::theme;
use super::viewport::Placement;
use crate::compute;
use crate::display::Reader;
use crate::pixels::Size;
use crate::render::Layer;

/// Between arrows, in points.
const SPACING: f32 = 26.0;
const HEAD: f32 = 4.5;

/// Each arrow is the mean motion around its foot, at its true length.
pub fn draw(painter: &Painter, reader: &Reader, flow: &Layer, placement: &Placement) -> compute::Result<()> {
    let ((origin, step, _), visible) = (placement.view(), placement.visible());
    let grid = Size::new((visible.width() / SPACING).max(1.0) as usize, (visible.height() / SPACING).max(1.0) as usize);
    let means = reader.means(flow, origin, step * f64::from(SPACING * painter.pixels_per_point()), grid)?;
    let points_per_length = flow.reduction() as f32 * placement.zoom / painter.pixels_per_point();
    for (width, colour) in [(3.0, Color32::from_black_alpha(150)), (1.25, theme::ACCENT)] {
        for (index, mean) in means.chunks(4).enumerate() {
            let cell = pos2((index % grid.width) as f32, (index / grid.width) as f32) + Vec2::splat(0.5);
            let (foot, motion) =
                (visible.min + cell.to_vec2() * SPACING, vec2(mean[0].to_f32(), mean[1].to_f32()) * points_per_length);
            let (tip, back, stroke) =
                (foot + motion, -motion.normalized() * HEAD.min(motion.length() / 2.0), Stroke::new(width, colour));
            if motion.length() < 1.5 {
                painter.circle_filled(foot, width * 0.7, colour);
            } else if motion.is_finite() {
                for from in [foot, tip + back + back.rot90() * 0.6, tip + back - back.rot90() * 0.6] {
                    painter.line_segment([from, tip], stroke);
                }
            }
        }
    }
    Ok(())
}
