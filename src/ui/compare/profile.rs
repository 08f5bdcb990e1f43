//! A line on the picture, and the values of both sides along it.

use std::sync::{Arc, Weak};

use egui::{CursorIcon, PointerButton, Pos2, Response, RichText, Ui, pos2};
use egui_plot::Line;
use lucide_icons::Icon;

use super::Side;
use crate::compute;
use crate::display::Reader;
use crate::pixels::{LUMA_WEIGHTS, Picture, Size};
use crate::render::Layer;
use crate::ui::actions::{Action, Actions};
use crate::ui::controls::held_at;
use crate::ui::tools::{OUTLINED, handle};
use crate::ui::viewport::Placement;
use crate::ui::{plot, theme, widgets};

/// A longer line skips pixels.
const MOST_SAMPLES: usize = 4096;

type Ends = [(usize, usize); 2];

#[derive(Default)]
pub struct Profile {
    ends: Option<Ends>,
    /// Luma if there is none.
    channel: Option<usize>,
    read: [Option<Reading>; 2],
}

struct Reading {
    of: (Weak<Layer>, Ends),
    /// From the line's start, in pixels, for each of `pixels`.
    distances: Vec<f64>,
    pixels: Picture,
}

impl Profile {
    /// Draws the line in one pane, where a drag moves an end or makes a new line.
    pub fn draw(&mut self, ui: &Ui, pane: &Response, placement: &Placement, size: Size) {
        let pixel_at = |point: Pos2| {
            let at = placement.source_at(point);
            ((at.x as usize).min(size.width - 1), (at.y as usize).min(size.height - 1))
        };
        self.ends.take_if(|ends| ends.iter().any(|(x, y)| !size.whole().contains(*x, *y)));
        let pane = pane.clone().on_hover_and_drag_cursor(CursorIcon::Crosshair);
        let drawn = ui.input(|input| input.pointer.press_origin()).zip(held_at(ui, &pane));
        if let Some((from, to)) = drawn.filter(|_| pane.dragged_by(PointerButton::Primary)) {
            self.ends = Some([from, to].map(pixel_at));
            ui.request_repaint();
        }
        let Some(ends) = &mut self.ends else { return };
        let points = ends.map(|(x, y)| placement.point_of(pos2(x as f32 + 0.5, y as f32 + 0.5)));
        ui.painter_at(pane.rect).extend(OUTLINED.map(|stroke| egui::Shape::line_segment(points, stroke)));
        for ((end, point), name) in ends.iter_mut().zip(points).zip(["Profile start", "Profile end"]) {
            if let Some(pointer) =
                pane.rect.contains(point).then(|| handle(ui, &pane, name, point, CursorIcon::Move)).flatten()
            {
                *end = pixel_at(pointer);
                ui.request_repaint();
            }
        }
    }

    pub fn panel(
        &mut self,
        ui: &mut Ui,
        sides: &[Side; 2],
        reader: &Reader,
        actions: &mut Actions,
    ) -> compute::Result<()> {
        for (read, side) in self.read.iter_mut().zip(sides) {
            let layer = side.preview.as_ref().map(|preview| preview.values.as_ref().unwrap_or(&preview.result));
            let wanted = layer.zip(self.ends);
            read.take_if(|read| {
                wanted.is_none_or(|(layer, ends)| (Arc::as_ptr(layer), ends) != (read.of.0.as_ptr(), read.of.1))
            });
            if let (None, Some((layer, ends))) = (&read, wanted) {
                *read = Some(Reading::new(reader, layer, ends)?);
            }
        }
        let colours = self.read.iter().flatten().map(|read| read.pixels.layout.colours).max().unwrap_or(1);
        let names: &[&str] = [&[][..], &["u", "v"], &["R", "G", "B"]][colours - 1];
        self.channel = self.channel.filter(|channel| *channel < names.len()).or((colours == 2).then_some(0));
        let title = |ui: &mut Ui| {
            widgets::section_title(ui, "Profile");
            sides.iter().zip(plot::COLOURS).rev().for_each(|(side, colour)| plot::key(ui, &side.label, colour));
        };
        widgets::split_row(ui, title, |ui| {
            actions.push_if(widgets::icon_button(ui, Icon::X, "Close the profile").clicked(), Action::Profile);
            let luma = (colours == 3).then(|| (None, "Luma".into()));
            let choices = Vec::from_iter(
                luma.into_iter()
                    .chain(names.iter().enumerate().map(|(channel, name)| (Some(channel), name.to_string()))),
            );
            if !choices.is_empty() {
                widgets::segmented(ui, &mut self.channel, choices.into_iter());
            }
        });
        let Some([from, to]) = self.ends else {
            let hint = RichText::new("Drag a line across an edge in the picture.").color(theme::TEXT_SECONDARY);
            ui.centered_and_justified(|ui| ui.label(hint));
            return Ok(());
        };
        let name = format!("Profile from {}, {} to {}, {}", from.0, from.1, to.0, to.1);
        let lines = self.read.iter().zip(sides).zip(plot::COLOURS).filter_map(|((read, side), colour)| {
            Some(Line::new(&side.label, read.as_ref()?.curve(self.channel)).color(colour).width(1.3))
        });
        plot::show(
            ui,
            &name,
            [&|distance| format!("{distance:.0} px"), &plot::number],
            |plot| plot,
            |plot| lines.for_each(|line| plot.line(line)),
        );
        Ok(())
    }
}

impl Reading {
    /// Takes the nearest pixels, as any interpolation would add or hide overshoot.
    fn new(reader: &Reader, layer: &Arc<Layer>, ends: Ends) -> compute::Result<Self> {
        let [from, to] = ends.map(|(x, y)| pos2(x as f32, y as f32));
        let steps = ((to - from).abs().max_elem() as usize).clamp(1, MOST_SAMPLES);
        let points = (0..=steps).map(|step| from.lerp(to, step as f32 / steps as f32));
        let place = |point: Pos2| layer.locate((point.x.round() as usize, point.y.round() as usize));
        let (distances, places): (Vec<_>, Vec<_>) =
            points.filter_map(|point| Some((f64::from(point.distance(from)), place(point)?))).unzip();
        Ok(Self { of: (Arc::downgrade(layer), ends), distances, pixels: reader.pixels(layer, &places)? })
    }

    fn curve(&self, channel: Option<usize>) -> Vec<[f64; 2]> {
        let sample = |at: usize, channel: usize| self.pixels.value(at, 0, channel % self.pixels.layout.colours);
        let luma = |at: usize| (0..3).map(|channel| LUMA_WEIGHTS[channel] * sample(at, channel)).sum();
        let value = |at: usize| channel.map_or_else(|| luma(at), |channel| sample(at, channel));
        self.distances.iter().enumerate().map(|(at, distance)| [*distance, value(at).into()]).collect()
    }
}
