//! Where a sweep's tiles lie, and the words around them.

use egui::{Align2, Color32, FontId, Rect, Ui, Vec2, pos2, vec2};

use crate::export::Grid;
use crate::tuning::{Metric, Sweep};
use crate::ui::theme;

const GAP: f32 = 6.0;
const LINE: f32 = 13.0;
const FONT: FontId = FontId::proportional(10.5);
/// Narrower tiles have no room for their values, which then head the columns and the rows.
const LEAST_CAPTIONED: f32 = 170.0;
const HEADINGS: Vec2 = vec2(46.0, LINE + 2.0);

pub struct Cells {
    /// Of equal whole pixels, so that one window serves them all. Each holds a picture and its caption.
    pub areas: Vec<Rect>,
    pub has_headings: bool,
    caption: f32,
    columns: usize,
    titles: Vec<String>,
}

impl Cells {
    /// A single parameter wraps to suit the picture.
    pub fn new(ui: &Ui, sweep: &Sweep) -> Self {
        let (mut area, count, picture) = (ui.max_rect().shrink(GAP), sweep.settings().len(), sweep.request.size());
        let has_headings = sweep.spans.len() > 1 && area.width() < LEAST_CAPTIONED * sweep.across() as f32;
        let caption = if has_headings { LINE + 1.0 } else { 2.0 * LINE + 4.0 };
        area.min += if has_headings { HEADINGS } else { Vec2::ZERO };
        let pitch = |columns: usize| {
            (area.size() / vec2(columns as f32, count.div_ceil(columns) as f32) * ui.pixels_per_point()).floor()
                / ui.pixels_per_point()
        };
        let zoom = |columns: &usize| {
            ((pitch(*columns) - vec2(GAP, GAP + caption)) / vec2(picture.width as f32, picture.height as f32))
                .min_elem()
        };
        let best = || (1..=count).max_by(|a, b| zoom(a).total_cmp(&zoom(b))).unwrap_or(1);
        let columns = if sweep.spans.len() > 1 { sweep.across() } else { best() };
        let inner = (pitch(columns) - Vec2::splat(GAP)).max(vec2(1.0, caption + 1.0));
        let place = |index: usize| vec2((index % columns) as f32, (index / columns) as f32) * pitch(columns);
        let cell = |index| Rect::from_min_size(area.min + place(index) + Vec2::splat(GAP / 2.0), inner);
        Self { areas: (0..count).map(cell).collect(), has_headings, caption, columns, titles: sweep.titles() }
    }

    pub fn picture_in(&self, area: Rect) -> Rect {
        area.with_max_y(area.bottom() - self.caption)
    }

    /// For the tile whose picture is at `visible`.
    pub fn label(&self, ui: &Ui, grid: &Grid, index: usize, visible: Rect, metric: Metric, is_best: bool) {
        let caption = grid.caption(index, metric);
        let of_score = if is_best { theme::ACCENT } else { theme::TEXT_SECONDARY };
        if self.has_headings {
            self.write_with_headings(ui, caption, index, visible, of_score);
        } else {
            let of_value = if grid.slots[index].tile.is_some() { theme::TEXT } else { theme::TEXT_FAINT };
            self.write_caption(ui, caption, visible, of_value, of_score);
        }
    }

    fn write_with_headings(&self, ui: &Ui, caption: [[String; 2]; 2], index: usize, visible: Rect, of_score: Color32) {
        let ([[across, time], [down, score]], width) = (caption, self.areas[index].width());
        let write = |at, anchor, text: &str, colour| ui.painter().text(at, anchor, text, FONT, colour);
        let has_time = score.is_empty() || fits(ui, "00.0 ms  00.00 dB", width - 2.0 * GAP);
        let figures = if has_time { format!("{time}  {score}") } else { score };
        write(visible.center_bottom() + vec2(0.0, 2.0), Align2::CENTER_TOP, figures.trim(), of_score);
        if index < self.columns {
            let heading =
                if fits(ui, &format!("{} 0.000", self.titles[0]), width) { &across } else { value_of(&across) };
            write(visible.center_top() - vec2(0.0, 4.0), Align2::CENTER_BOTTOM, heading, theme::TEXT);
        }
        if index.is_multiple_of(self.columns) {
            let has_title = fits(ui, &self.titles[1], HEADINGS.x) && visible.height() > 2.0 * LINE;
            let at = visible.left_center() + vec2(-GAP, if has_title { LINE / 2.0 } else { 0.0 });
            let value = write(at, Align2::RIGHT_CENTER, value_of(&down), theme::TEXT);
            if has_title {
                write(value.right_top(), Align2::RIGHT_BOTTOM, &self.titles[1], theme::TEXT);
            }
        }
    }

    fn write_caption(&self, ui: &Ui, caption: [[String; 2]; 2], visible: Rect, of_value: Color32, of_score: Color32) {
        // A figure must stand nearer to its own label than to the next tile's.
        let room = visible.width().max(LEAST_CAPTIONED).min(self.areas[0].width() - 3.0 * GAP);
        let has_titles = self.titles.iter().all(|title| fits(ui, &format!("{title} 0.0000   00.00 dB"), room));
        for ([label, figure], (colour, line)) in caption.iter().zip([(theme::TEXT_SECONDARY, 0.0), (of_score, LINE)]) {
            let (middle, y) = (visible.center().x, visible.bottom() + 4.0 + line);
            let label = if has_titles { label } else { value_of(label) };
            ui.painter().text(pos2(middle + room / 2.0, y), Align2::RIGHT_TOP, figure, FONT, colour);
            ui.painter().text(pos2(middle - room / 2.0, y), Align2::LEFT_TOP, label, FONT, of_value);
        }
    }
}

fn fits(ui: &Ui, text: &str, room: f32) -> bool {
    ui.painter().layout_no_wrap(text.into(), FONT, theme::TEXT).size().x <= room
}

/// The drawer names the parameters too, so where room is short a value stands alone.
fn value_of(label: &str) -> &str {
    label.rsplit(' ').next().unwrap_or_default()
}
