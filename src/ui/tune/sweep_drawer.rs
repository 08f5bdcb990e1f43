//! A sweep's controls, and its plot of time against the first parameter.

use std::time::Duration;

use egui::Ui;
use egui_plot::{GridMark, Line, Points};

use super::{Drawer, Sweeping, columns, knob_menu, label_of, reference_row, row};
use crate::export::Grid;
use crate::filters::{Kind, Param, Range};
use crate::render::figure_of;
use crate::tuning::{Span, Sweep};
use crate::ui::actions::{Action, Actions};
use crate::ui::document::Document;
use crate::ui::files::{Purpose, Saved};
use crate::ui::live::Live;
use crate::ui::{controls, plot, widgets};

const STEP_RANGE: Range = Range::linear(2.0, 9.0, Sweep::USUAL_STEPS as f64).in_steps_of(1.0);
const STEPS: Param = Param {
    name: "steps",
    label: "Steps",
    unit: "",
    help: "How many values each parameter takes.",
    kind: Kind::Number(STEP_RANGE),
};

impl Sweeping {
    pub fn drawer(&mut self, ui: &mut Ui, document: &Document, live: &Live, actions: &mut Actions) {
        self.follow(document);
        let count = self.grid.as_ref().map_or(0, |grid| grid.slots.len());
        let status = match self.took {
            _ if self.spans.is_empty() => "Add a filter to sweep its parameters.".into(),
            Some(took) => format!("{count} tiles in {}", figure_of(took)),
            None => "Working…".into(),
        };
        Drawer::Sweep.header(ui, &status, actions, |ui, actions| {
            ui.add_enabled_ui(self.took.is_some(), |ui| {
                widgets::menu(ui, "Export the sweep", "Export", 0.0, |ui| {
                    [Saved::Sheet, Saved::SweepTable]
                        .into_iter()
                        .for_each(|saved| actions.menu_item(ui, Action::Pick(Purpose::Save(saved)), true));
                });
            });
            let widen = ui.add_enabled(!self.wider.is_empty(), egui::Button::new("Widen"));
            if widen.on_hover_text("Go back to the ranges before the last narrowing.").clicked() {
                self.spans = self.wider.pop().unwrap_or_default();
            }
        });
        if self.spans.is_empty() {
            return;
        }
        let controls = |ui: &mut Ui, this: &mut Self| {
            for (axis, label) in ["Across", "Down"].into_iter().enumerate() {
                row(ui, label, |ui| this.span_controls(ui, axis, label, document));
            }
            row(ui, STEPS.label, |ui| {
                let mut steps = this.steps as f64;
                controls::slider(ui, &STEPS, STEP_RANGE, &mut steps, 120.0);
                controls::number_field(ui, &STEPS, Some(STEP_RANGE), &mut steps);
                this.steps = steps as usize;
            });
            reference_row(ui, document, &mut this.metric, actions);
        };
        columns(ui, self, controls, |ui, this| this.grid.iter().for_each(|grid| time_plot(ui, grid, live)));
    }

    fn span_controls(&mut self, ui: &mut Ui, axis: usize, name: &str, document: &Document) {
        let before = self.spans.get(axis).map(|span| span.knob);
        let mut chosen = before;
        widgets::menu(
            ui,
            &format!("Parameter {}", name.to_lowercase()),
            &before.map_or("None".into(), |knob| label_of(knob, document)),
            120.0,
            |ui| {
                if axis > 0 {
                    ui.selectable_value(&mut chosen, None, "None");
                }
                knob_menu(ui, document, |ui, knob| {
                    drop(ui.selectable_value(&mut chosen, Some(knob), knob.param.label))
                });
            },
        );
        if chosen != before {
            self.wider.clear();
            match (chosen, self.spans.iter().position(|span| Some(span.knob) == chosen)) {
                (Some(_), Some(other)) if before.is_some() => self.spans.swap(axis, other),
                (Some(_), Some(_)) => {}
                (chosen, _) => drop(self.spans.splice(axis..self.spans.len().min(axis + 1), chosen.map(Span::whole))),
            }
        }
        if let Some(span) = self.spans.get_mut(axis).filter(|span| !span.knob.is_choice()) {
            let (param, range) = (
                span.knob.param,
                Some(span.knob.range()).filter(|_| !matches!(span.knob.param.kind, Kind::Bound { .. })),
            );
            controls::named_field(ui, &format!("{name} from"), "", range, &mut span.from).on_hover_text(param.help);
            ui.weak("to");
            controls::named_field(ui, &format!("{name} to"), "", range, &mut span.to).on_hover_text(param.help);
        }
    }
}

/// Times are on a logarithmic scale, as the CPU's may be a hundred times the device's.
fn time_plot(ui: &mut Ui, grid: &Grid, live: &Live) {
    let (slots, knob) = (&grid.slots[grid.sweep.middle_row()], grid.sweep.spans[0].knob);
    let curve = |time: fn(&crate::export::Slot) -> Option<Duration>| {
        Vec::from_iter(
            slots
                .iter()
                .zip(0u8..)
                .filter_map(|(slot, x)| Some([x.into(), time(slot)?.as_secs_f64().max(1e-7).log10()])),
        )
    };
    let curves = [("CPU", curve(|slot| slot.cpu_time)), (live.side_name(), curve(|slot| Some(slot.made()?.time)))];
    let curves = Vec::from_iter(curves.into_iter().zip(plot::COLOURS).filter(|((_, points), _)| !points.is_empty()));
    let (labels, names) =
        (grid.sweep.labels(&slots[0].numbers), Vec::from_iter(curves.iter().rev().map(|((name, _), _)| *name)));
    let title = format!(
        "Time {}",
        labels.get(1).map_or_else(|| format!("by {}", grid.sweep.titles()[0]), |fixed| format!("at {fixed}"))
    );
    ui.spacing_mut().interact_size.y = 14.0;
    widgets::split_row(
        ui,
        |ui| drop(ui.label(widgets::note(&title))),
        |ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                curves.iter().for_each(|((name, _), colour)| plot::key(ui, name, *colour))
            });
        },
    );
    let value =
        |x: f64| slots.get(x.round() as usize).map(|slot| knob.value(slot.numbers[0]).brief()).unwrap_or_default();
    let time = |y: f64| figure_of(Duration::from_secs_f64(10f64.powf(y.min(6.0))));
    let whole = |_| Vec::from_iter((0..slots.len()).map(|x| GridMark { value: x as f64, step_size: 1.0 }));
    plot::show(
        ui,
        &format!("{title}: {}", names.join(" and ")),
        [&value, &time],
        |plot| plot.x_grid_spacer(whole).y_grid_spacer(round_times),
        |plot| {
            for ((name, points), colour) in curves {
                plot.line(Line::new(name, points.clone()).color(colour).width(1.5));
                plot.points(Points::new(name, points).color(colour).radius(2.5));
            }
        },
    );
}

/// Three or so round times between two logarithms.
fn round_times(input: egui_plot::GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let factors: &[f64] = match high - low {
        1.8.. => &[1.0],
        0.7.. => &[1.0, 3.0],
        0.25.. => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
        _ => {
            return [0.2, 0.5, 0.8]
                .map(|share| GridMark { value: low + share * (high - low), step_size: (high - low) / 3.0 })
                .into();
        }
    };
    let times = (low.floor() as i32..=high.ceil() as i32)
        .flat_map(|decade| factors.iter().map(move |factor| f64::from(decade) + factor.log10()));
    times
        .filter(|value| (low..=high).contains(value))
        .map(|value| GridMark { value, step_size: (high - low) / 3.0 })
        .collect()
}
