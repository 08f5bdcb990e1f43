//! A rectangle that is dragged with Shift, and the mean and deviation of the result's luma in it.

use std::sync::{Arc, Weak};

use egui::{Align2, PointerButton, Rect, Response, Ui, pos2, vec2};

use super::outline;
use crate::pixels::{Region, Size};
use crate::render::Layer;
use crate::ui::controls::held_at;
use crate::ui::live::Live;
use crate::ui::viewport::Placement;
use crate::ui::widgets;

#[derive(Default)]
pub struct Selection {
    region: Option<Region>,
    /// The figures, and the layer that they are of.
    measured: Option<(Weak<Layer>, String)>,
}

impl Selection {
    pub fn show(&mut self, ui: &Ui, pane: &Response, placement: &Placement, live: &Live, size: Size) {
        let (origin, is_shift, is_down) =
            ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift, input.pointer.any_down()));
        if let Some((from, to)) =
            origin.zip(held_at(ui, pane)).filter(|_| is_shift && pane.dragged_by(PointerButton::Primary))
        {
            let Rect { min, max } = Rect::from_two_pos(placement.source_at(from), placement.source_at(to));
            let span =
                |from: f32, to: f32, length: usize| (from as usize).min(length - 1)..(to as usize + 1).min(length);
            *self = Self {
                region: Some(Region::new(span(min.x, max.x, size.width), span(min.y, max.y, size.height))),
                measured: None,
            };
        }
        self.region.take_if(|region| pane.clicked() || !size.whole().covers(*region));
        let (Some(region), Some(preview)) = (self.region, &live.preview) else { return };
        let layer = &preview.value.result;
        self.measured.take_if(|(of, _)| of.as_ptr() != Arc::as_ptr(layer));
        if self.measured.is_none() && !is_down && preview.value.draft_of.is_none() {
            let text = live.reader.luma_statistics(layer, region).map_or_else(
                |error| error.to_string(),
                |figures| {
                    figures
                        .map(|[mean, deviation]| format!("  ·  mean {mean:.4}  ·  deviation {deviation:.4}"))
                        .unwrap_or_default()
                },
            );
            self.measured = Some((Arc::downgrade(layer), text));
        }
        let corner = |x: usize, y: usize| placement.point_of(pos2(x as f32, y as f32));
        let area = Rect::from_min_max(corner(region.x, region.y), corner(region.columns().end, region.rows().end));
        let painter = ui.painter_at(pane.rect);
        outline(&painter, area);
        let text = format!("{}{}", region.size, self.measured.as_ref().map_or("", |(_, text)| text));
        widgets::badge(
            &painter,
            pane.rect.shrink2(vec2(150.0, 30.0)).clamp(area.center_top()) - vec2(0.0, 6.0),
            Align2::CENTER_BOTTOM,
            &text,
        );
    }
}
