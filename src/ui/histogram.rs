//! The result's histogram, with a mark at each end where it is clipped.

use egui::accesskit::Role;
use egui::{Color32, Mesh, Rect, Sense, Ui, WidgetInfo, pos2, vec2};

use super::theme;
use crate::render::Histogram;

/// They add up to a light grey where all three overlap.
const COLOURS: [[u8; 3]; 3] = [[130, 24, 22], [20, 112, 30], [16, 30, 114]];
/// A smaller share of clipped pixels gets no mark.
const NOTABLE: f32 = 0.001;

pub fn show(ui: &mut Ui, histogram: Option<&Histogram>) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 56.0), Sense::hover());
    ui.painter().rect_filled(area, theme::RADIUS, theme::CANVAS);
    let Some(Histogram { counts, clipped }) = histogram else { return };
    let graph = area.shrink(4.0);
    // A pile of clipped pixels must not flatten the rest.
    let tallest =
        counts.iter().flat_map(|counts| &counts[1..Histogram::BINS - 1]).fold(1, |most, count| most.max(*count));
    let mut bars = Mesh::default();
    for (channel, own) in counts.iter().enumerate() {
        let [red, green, blue] = if counts.len() == 1 { [166; 3] } else { COLOURS[channel] };
        let x = |bin: usize| egui::lerp(graph.x_range(), bin as f32 / Histogram::BINS as f32);
        for (bin, count) in own.iter().enumerate() {
            let top = graph.bottom() - graph.height() * (*count as f32 / tallest as f32).sqrt().min(1.0);
            let bar = Rect::from_min_max(pos2(x(bin), top), pos2(x(bin + 1), graph.bottom()));
            bars.add_colored_rect(bar, Color32::from_rgb_additive(red, green, blue));
        }
    }
    ui.painter().add(bars);
    for (share, corner, inward) in [(clipped[0], graph.left_top(), 9.0), (clipped[1], graph.right_top(), -9.0)] {
        let colour = if share >= NOTABLE { theme::ACCENT } else { theme::CONTROL };
        let corners = vec![corner, corner + vec2(inward, 0.0), corner + vec2(0.0, 9.0)];
        ui.painter().add(egui::Shape::convex_polygon(corners, colour, egui::Stroke::NONE));
    }
    let [black, white] = clipped.map(|share| 100.0 * share);
    let text = format!("{black:.1}% is clipped to black, and {white:.1}% to white.");
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Histogram. {text}")));
    response.on_hover_text(text);
}
