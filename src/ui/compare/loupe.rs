//! The pixels around the pointer on both sides, enlarged, with the values of the middle one.

use egui::{Color32, Frame, Pos2, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::Side;
use crate::compute;
use crate::display::Reader;
use crate::pixels::{Colour, Conversion, Depth, Sample, Target};
use crate::recipe::Source;
use crate::render::Preview;
use crate::ui::{status, theme};

const REACH: usize = 5;
const SIDE: usize = 2 * REACH + 1;
/// The side of an enlarged pixel, as a share of the picture area's shorter side and at its least and most.
const PIXEL_SHARE: f32 = 1.0 / 50.0;
const PIXEL: [f32; 2] = [7.0, 12.0];
/// From the pointer.
const DISTANCE: f32 = 22.0;

#[derive(Default)]
pub struct Loupe {
    conversion: Option<(Colour, Conversion)>,
}

impl Loupe {
    /// `at` is the pointer, and `pixel` what it is on.
    pub fn show(
        &mut self,
        ui: &Ui,
        at: Pos2,
        pixel: (usize, usize),
        sides: &[Side; 2],
        source: &Source,
        reader: &Reader,
    ) -> compute::Result<()> {
        let colour = &source.first().colour;
        self.conversion.take_if(|(known, _)| known != colour);
        let (_, conversion) =
            self.conversion.get_or_insert_with(|| (colour.clone(), Conversion::new(colour, Target::Srgb)));
        let towards_centre = (ui.max_rect().center() - at).to_pos2();
        let pivot = egui::Align2(
            [towards_centre.x, towards_centre.y]
                .map(|along| if along > 0.0 { egui::Align::Min } else { egui::Align::Max }),
        );
        let area = egui::Area::new(ui.scope_id().with("loupe"))
            .interactable(false)
            .constrain_to(ui.max_rect())
            .pivot(pivot)
            .fixed_pos(at - pivot.to_sign() * DISTANCE);
        let width = SIDE as f32 * (PIXEL_SHARE * ui.max_rect().size().min_elem()).round().clamp(PIXEL[0], PIXEL[1]);
        let both = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            sides.iter().filter_map(|side| Some((&side.label, side.preview.as_ref()?))).try_for_each(
                |(label, preview)| {
                    let column = |ui: &mut Ui| {
                        ui.set_width(width);
                        ui.add(egui::Label::new(RichText::new(label).small().color(theme::TEXT_SECONDARY)).truncate());
                        patch(ui, preview, pixel, reader, Some(&*conversion).filter(|_| !preview.shows_values()))?;
                        let depth = if preview.shows_values() { Depth::Float } else { source.depth() };
                        for values in reader.pixel(preview.values.as_ref().unwrap_or(&preview.result), pixel)?.iter() {
                            status::channels(values, depth)
                                .for_each(|channel| drop(ui.label(RichText::new(channel).small())));
                        }
                        Ok(())
                    };
                    ui.vertical(column).inner
                },
            )
        };
        area.show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(8).show(ui, |ui| ui.horizontal_top(both).inner).inner
        })
        .inner
    }
}

fn patch(
    ui: &mut Ui,
    preview: &Preview,
    (x, y): (usize, usize),
    reader: &Reader,
    conversion: Option<&Conversion>,
) -> compute::Result<()> {
    let (area, _) = ui.allocate_exact_size(Vec2::splat(ui.available_width()), Sense::hover());
    let place = |cell: usize| Some(((x + cell % SIDE).checked_sub(REACH)?, (y + cell / SIDE).checked_sub(REACH)?));
    let places = (0..SIDE * SIDE).filter_map(|cell| Some((cell, preview.result.locate(place(cell)?)?)));
    let (cells, places): (Vec<_>, Vec<_>) = places.unzip();
    let pixels = reader.pixels(&preview.result, &places)?;
    let mut colours = Vec::from_iter(
        (0..cells.len()).map(|at| [0, 1, 2].map(|channel| pixels.value(at, 0, channel % pixels.layout.colours))),
    );
    conversion.iter().for_each(|conversion| conversion.apply(&mut colours));
    let step = area.width() / SIDE as f32;
    let square = |cell: usize| {
        Rect::from_min_size(area.min + vec2((cell % SIDE) as f32, (cell / SIDE) as f32) * step, Vec2::splat(step))
    };
    let mut mesh = egui::Mesh::default();
    mesh.add_colored_rect(area, theme::CANVAS);
    for (cell, [red, green, blue]) in
        cells.into_iter().zip(colours.into_iter().map(|colour| colour.map(u8::from_value)))
    {
        mesh.add_colored_rect(square(cell), Color32::from_rgb(red, green, blue));
    }
    ui.painter().add(mesh);
    for (colour, kind) in [(Color32::BLACK, StrokeKind::Outside), (Color32::WHITE, StrokeKind::Inside)] {
        ui.painter().rect_stroke(square(SIDE * SIDE / 2), 0, Stroke::new(1.0, colour), kind);
    }
    Ok(())
}
