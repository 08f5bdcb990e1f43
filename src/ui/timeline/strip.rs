//! The strip of thumbnails, with the cuts, the trim marks and the playhead.

use egui::{Color32, CursorIcon, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::{Reel, trim};
use crate::filters::Settings;
use crate::media::video::{Rational, as_float};
use crate::pixels::Size;
use crate::recipe::Retiming;
use crate::ui::controls::{arrow_presses, held_at};
use crate::ui::theme;

const HEIGHT: f32 = 42.0;
/// The width of a trim mark, which lies outside the part that is kept.
const MARK: f32 = 7.0;

/// Returns whether the user has moved the playhead.
pub fn show(ui: &mut Ui, reel: &mut Reel, retiming: &Retiming, settings: &mut Settings, picture: Size) -> bool {
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    let (area, timeline, before) = (whole.shrink2(vec2(MARK, 0.0)), &retiming.timeline, reel.position);
    let x_of = |time: Rational| egui::lerp(area.x_range(), as_float(time / timeline.length()) as f32);
    let time_at =
        |x: f32| timeline.length() * Rational::new(egui::remap_clamp(x, area.x_range(), 0.0..=1e6) as i128, 1_000_000);
    if let Some(pointer) = held_at(ui, &response) {
        reel.go_to(time_at(pointer.x), retiming);
        response.request_focus();
    }
    match arrow_presses(ui, &response) as i8 {
        0 => {}
        steps => reel.step(steps, settings),
    }
    response.widget_info(|| WidgetInfo::slider(true, as_float(reel.time(retiming)), "Timeline"));

    let painter = ui.painter_at(area);
    painter.rect_filled(area, 0, theme::CANVAS);
    let width = (HEIGHT * picture.width as f32 / picture.height as f32).clamp(20.0, 120.0);
    for left in (0..(area.width() / width).ceil() as u16).map(|slot| area.left() + f32::from(slot) * width) {
        let frame = timeline.frame_at(time_at(left + width / 2.0));
        let has_come = |latest: usize| reel.clip.shots().is_some() || frame <= latest;
        let nearest = reel.thumbnails.iter().min_by_key(|(own, _)| own.abs_diff(frame));
        if let Some((_, texture)) =
            nearest.filter(|_| reel.thumbnails.last().is_some_and(|(latest, _)| has_come(*latest)))
        {
            let slot = Rect::from_min_size(pos2(left, area.top()), vec2(width - 1.0, HEIGHT));
            painter.image(texture.id(), slot, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
    }
    let mut cuts = Vec::from_iter(
        reel.clip.shots().iter().flat_map(|shots| shots.cuts()).map(|cut| x_of(timeline.start(*cut)).round()),
    );
    cuts.dedup();
    for x in cuts {
        painter.vline(x, area.y_range(), Stroke::new(3.0, theme::BORDER));
        painter.add(Shape::convex_polygon(
            vec![pos2(x - 4.5, area.top()), pos2(x + 4.5, area.top()), pos2(x, area.top() + 7.0)],
            theme::TEXT,
            Stroke::new(1.0, theme::BORDER),
        ));
    }

    let (part, frames) = (&retiming.part, &retiming.frames);
    for (is_end, time, frame) in [(false, part.start, frames.start), (true, part.end, frames.end)] {
        let x = x_of(time);
        let (outside, mark) =
            if is_end { (area.with_min_x(x), x..=x + MARK) } else { (area.with_max_x(x), x - MARK..=x) };
        let (mark, name) =
            (Rect::from_x_y_ranges(mark, area.y_range()), if is_end { "Trim end" } else { "Trim start" });
        let handle = ui
            .interact(mark.expand2(vec2(2.0, 0.0)), response.id.with(name), Sense::drag())
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        let held = held_at(ui, &handle).filter(|_| handle.dragged());
        let held = held.map(|pointer| Retiming::mark_on(timeline, time_at(pointer.x)));
        let steps = Some(arrow_presses(ui, &handle) as isize).filter(|steps| *steps != 0);
        let stepped = steps.map(|steps| timeline.start(frame.saturating_add_signed(steps).min(timeline.frames())));
        if let Some(wanted) = held.or(stepped).filter(|wanted| *wanted != time) {
            // At least a frame is kept.
            let moved = match is_end {
                true if wanted <= part.start => timeline.start((frames.start + 1).min(timeline.frames())),
                false if wanted >= part.end => timeline.start(frames.end.saturating_sub(1)),
                _ => wanted,
            };
            trim(retiming, is_end, moved, settings);
            let shown = if is_end { timeline.start(timeline.frames_before(moved).saturating_sub(1)) } else { moved };
            reel.go_to(shown, &Retiming::new(&reel.clip, settings));
        }
        handle.widget_info(|| WidgetInfo::slider(true, as_float(time), name));
        painter.rect_filled(outside, 0, theme::SCRIM);
        let is_lit = outside.width() > 0.0 || handle.hovered() || handle.has_focus();
        ui.painter().rect_filled(mark, 2, if is_lit { theme::ACCENT } else { theme::RAIL });
        ui.painter().vline(mark.center().x, mark.y_range().shrink(14.0), Stroke::new(1.0, theme::BORDER));
    }

    let x = x_of(reel.time(retiming));
    for (width, colour) in
        [(4.0, theme::BORDER), (2.0, if response.has_focus() { theme::ACCENT } else { Color32::WHITE })]
    {
        ui.painter().vline(x, area.y_range().expand(3.0), Stroke::new(width, colour));
    }
    reel.position != before
}
