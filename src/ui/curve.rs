//! The editor of a tone curve.

use egui::accesskit::Role;
use egui::{Pos2, Rect, Sense, Stroke, Ui, Vec2, WidgetInfo, emath::RectTransform, pos2, vec2};

use super::controls::held_at;
use super::{theme, widgets};
use crate::filters::curve::{STRAIGHT, pieces};
use crate::filters::{Param, Shape, Value};

const GRAB: f32 = 12.0;
const LINES_PER_PIECE: u8 = 24;

/// A press adds a point or takes the nearest, and a right click removes it.
pub fn editor(ui: &mut Ui, param: &Param, value: &mut Value) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 190.0), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, ui.is_enabled(), param.label));
    let to_screen = RectTransform::from_to(Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)), area.shrink(6.0));
    let place = |[x, y]: [f64; 2]| to_screen * pos2(x as f32, y as f32);
    let before = if value.numbers().is_empty() { &STRAIGHT } else { value.numbers() }.as_chunks::<2>().0;
    let mut points = before.to_vec();
    let near =
        |points: &[[f64; 2]], pointer: Pos2| points.iter().position(|point| place(*point).distance(pointer) < GRAB);

    let (mut held, is_down) =
        (ui.data(|data| data.get_temp::<usize>(response.id)), ui.input(|input| input.pointer.primary_down()));
    if let Some(pointer) = held_at(ui, &response) {
        let at = to_screen.inverse().transform_pos_clamped(pointer);
        let at = [at.x, at.y].map(|share| widgets::rounded(share.into(), 3));
        if response.secondary_clicked() {
            near(&points, pointer).filter(|_| points.len() > 2).map(|index| points.remove(index));
        } else if is_down || response.clicked() || held.is_some() {
            held = held.or_else(|| near(&points, pointer)).or_else(|| add(&mut points, at));
            held.into_iter().for_each(|index| move_between_neighbours(&mut points, index, at));
        }
    }
    ui.data_mut(|data| match held.filter(|_| is_down) {
        Some(index) => drop(data.insert_temp(response.id, index)),
        None => data.remove::<usize>(response.id),
    });

    let (painter, graph) = (ui.painter(), *to_screen.to());
    painter.rect_filled(area, theme::RADIUS, theme::CANVAS);
    for quarter in [0.25, 0.5, 0.75] {
        painter.vline(egui::lerp(graph.x_range(), quarter), graph.y_range(), Stroke::new(1.0, theme::CARD));
        painter.hline(graph.x_range(), egui::lerp(graph.y_range(), quarter), Stroke::new(1.0, theme::CARD));
    }
    let along = pieces(points.as_flattened()).into_iter().flat_map(|piece| {
        let ([a, b, c], shares) =
            (piece.factors, (0..LINES_PER_PIECE).map(|line| f32::from(line) / f32::from(LINES_PER_PIECE)));
        shares.map(move |t| to_screen * (Pos2::from(piece.start) + Vec2::new(t * piece.run, t * (a + t * (b + t * c)))))
    });
    let last = points[points.len() - 1];
    let line = [place([0.0, points[0][1]])].into_iter().chain(along).chain([place(last), place([1.0, last[1]])]);
    let mut line: Vec<_> = line.collect();
    line.dedup();
    painter.line(line, Stroke::new(1.5, theme::ACCENT));
    for point in &points {
        painter.circle(place(*point), 4.5, theme::TEXT, Stroke::new(1.0, theme::BORDER));
    }
    response.on_hover_text("Drag to bend the curve. Right-click a point to remove it.");
    if points != before {
        *value = Value::of_numbers(points.concat());
    }
}

/// Returns its index, if there is room for it.
fn add(points: &mut Vec<[f64; 2]>, point: [f64; 2]) -> Option<usize> {
    let has_room = points.iter().all(|other| (other[0] - point[0]).abs() > Shape::LEAST_CURVE_STEP);
    let index = points.partition_point(|other| other[0] < point[0]);
    (has_room && points.len() < Shape::MOST_CURVE_POINTS).then(|| points.insert(index, point)).map(|()| index)
}

fn move_between_neighbours(points: &mut [[f64; 2]], index: usize, [x, y]: [f64; 2]) {
    let least = index
        .checked_sub(1)
        .and_then(|before| points.get(before))
        .map_or(0.0, |before| before[0] + Shape::LEAST_CURVE_STEP);
    let greatest = points.get(index + 1).map_or(1.0, |after| after[0] - Shape::LEAST_CURVE_STEP);
    if let Some(point) = points.get_mut(index) {
        *point = [if least <= greatest { widgets::rounded(x.clamp(least, greatest), 6) } else { point[0] }, y];
    }
}
