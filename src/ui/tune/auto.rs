//! Auto-tune: a search in the background, its drawer and its plot.

use std::thread::JoinHandle;

use egui::{Button, RichText, Ui};
use egui_plot::{Line, Points};

use super::{Drawer, columns, knob_menu, knobs, reference_row, row};
use crate::compute::Cancel;
use crate::recipe::Recipe;
use crate::render;
use crate::tuning::{Fit, Knob, Metric, Rig, Run, Span};
use crate::ui::actions::{Action, Actions};
use crate::ui::document::Document;
use crate::ui::live::{Live, next_ticket};
use crate::ui::tasks::{Message, Tasks};
use crate::ui::{plot, theme, widgets};

#[derive(Default)]
pub struct AutoTune {
    /// The usual ones, until the user picks.
    chosen: Option<Vec<Knob>>,
    metric: Metric,
    search: Option<Search>,
}

/// Dropping it stops it.
struct Search {
    ticket: u64,
    fit: Fit,
    runs: Vec<Run>,
    cancel: Cancel,
    /// Absent once it has ended.
    thread: Option<JoinHandle<()>>,
    problem: Option<String>,
}

impl Drop for Search {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl AutoTune {
    pub fn stop(&mut self) {
        self.search = None;
    }

    /// `None` ends the search.
    pub fn receive(&mut self, ticket: u64, outcome: render::Result<Option<Run>>) {
        let Some(search) = self.search.as_mut().filter(|search| search.ticket == ticket) else { return };
        match outcome {
            Ok(Some(run)) => search.runs.push(run),
            ended => {
                search.thread = None;
                search.problem = ended.err().filter(|error| !error.is_cancellation()).map(|error| error.to_string());
            }
        }
    }

    pub fn drawer(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        live: &Live,
        tasks: &Tasks,
        actions: &mut Actions,
    ) -> render::Result<()> {
        let all =
            Vec::from_iter(knobs(document).into_iter().filter(|knob| !knob.is_of_crop(&document.history.current)));
        self.chosen.take_if(|chosen| chosen.iter().any(|knob| !all.contains(knob)));
        let is_lost = |fit: &Fit| {
            fit.spans.iter().any(|span| !all.contains(&span.knob))
                || document.entry().is_none_or(|entry| entry.source.family() != fit.request.source.family())
        };
        self.search.take_if(|search| is_lost(&search.fit));
        let usual = Knob::usual(&document.history.current, document.is_pair());
        let (mut chosen, mut is_started) = (self.chosen.clone().unwrap_or_else(|| usual.clone()), false);
        let can_start = !chosen.is_empty() && document.reference.is_some();

        let tuned = self.search.as_ref().and_then(|search| search.outcome(&document.history.current));
        actions.push_if(tuned.is_some() && document.tuned.is_none(), Action::ShowTuned);
        document.tuned.clone_from(&tuned);
        Drawer::AutoTune.header(ui, &self.status(all.is_empty(), document.reference.is_some()), actions, |ui, _| {
            let search = self.search.as_ref();
            let accept = if tuned.is_some() { widgets::primary_button("Accept") } else { Button::new("Accept") };
            if let (true, Some(tuned)) = (ui.add_enabled(tuned.is_some(), accept).clicked(), &tuned) {
                document.history.current.clone_from(tuned);
            }
            match search.filter(|search| search.thread.is_some()) {
                Some(running) if ui.button("Cancel").clicked() => running.cancel.cancel(),
                Some(_) => {}
                None => is_started = ui.add_enabled(can_start, Button::new("Start")).clicked(),
            }
        });
        let controls = |ui: &mut Ui, this: &mut Self| {
            reference_row(ui, document, &mut this.metric, actions);
            row(ui, "Vary", |ui| {
                let names = Vec::from_iter(chosen.iter().map(|knob| knob.param.label)).join(", ");
                widgets::sticky_menu(
                    ui,
                    "Parameters to tune",
                    if names.is_empty() { "Nothing" } else { &names },
                    250.0,
                    |ui| {
                        knob_menu(ui, document, |ui, knob| {
                            let mut is_on = chosen.contains(&knob);
                            if ui
                                .add_enabled(all.contains(&knob), egui::Checkbox::new(&mut is_on, knob.param.label))
                                .changed()
                            {
                                chosen = all
                                    .iter()
                                    .copied()
                                    .filter(|other| if *other == knob { is_on } else { chosen.contains(other) })
                                    .collect();
                            }
                        });
                    },
                );
            });
            this.search.iter().for_each(|search| search.summary(ui));
        };
        columns(ui, self, controls, |ui, this| this.search.iter().for_each(|search| search.plot(ui)));

        if let (true, Some(request), Some(reference)) =
            (is_started, document.request_with(&document.history.current), document.reference.clone())
        {
            let fit = Fit {
                request,
                reference,
                spans: chosen.iter().copied().map(Span::whole).collect(),
                metric: self.metric,
            };
            self.search = Some(Search::start(fit, Rig::new(live.spare_engine()?)?, tasks));
        }
        self.chosen = Some(chosen).filter(|chosen| *chosen != usual);
        Ok(())
    }

    fn status(&self, has_no_knobs: bool, has_reference: bool) -> String {
        match &self.search {
            Some(search) if search.thread.is_some() => {
                format!("Run {} of at most {}", search.runs.len() + 1, search.fit.most_runs())
            }
            Some(search) => format!(
                "{} after {} runs",
                if search.cancel.is_cancelled() { "Cancelled" } else { "Settled" },
                search.runs.len()
            ),
            None if has_no_knobs => "Add a filter to tune its parameters.".into(),
            None if !has_reference => "Choose the picture that the result should match.".into(),
            None => String::new(),
        }
    }
}

impl Search {
    fn start(fit: Fit, mut rig: Rig, tasks: &Tasks) -> Self {
        let (ticket, cancel, job, to_window) = (next_ticket(), Cancel::default(), fit.clone(), tasks.clone());
        rig.obey(&cancel);
        let thread = tasks.spawn(move || {
            let ended = job.search(&mut rig, &mut |run| to_window.send(Message::Tuned(ticket, Ok(Some(run)))));
            Message::Tuned(ticket, ended.map(|()| None))
        });
        Self { ticket, fit, runs: Vec::new(), cancel, thread: Some(thread), problem: None }
    }

    /// `recipe` with the best settings, once the search has ended and unless it has them already.
    fn outcome(&self, recipe: &Recipe) -> Option<Recipe> {
        let mut tuned = recipe.clone();
        self.fit.apply(&self.fit.best(&self.runs).filter(|_| self.thread.is_none())?.numbers, &mut tuned);
        (tuned != *recipe).then_some(tuned)
    }

    fn summary(&self, ui: &mut Ui) {
        let Self { fit, runs, .. } = self;
        if let Some(problem) = &self.problem {
            ui.label(RichText::new(problem).small().color(theme::ERROR));
        } else if let Some(best) = fit.best(runs) {
            row(ui, "Best", |ui| {
                ui.label(RichText::new(fit.metric.figure(best.errors)).color(theme::ACCENT));
                ui.label(widgets::note(format!("from {}", fit.metric.figure(runs[0].errors))));
            });
            let values = fit
                .spans
                .iter()
                .zip(&best.numbers)
                .map(|(span, number)| format!("{} {}", span.knob.param.label, span.knob.value(*number).brief()));
            row(ui, "", |ui| drop(ui.label(widgets::note(Vec::from_iter(values).join("  ·  ")))));
        }
        if self.thread.is_some() {
            ui.add(
                egui::ProgressBar::new(runs.len() as f32 / fit.most_runs() as f32)
                    .desired_height(4.0)
                    .fill(theme::ACCENT),
            );
        }
    }

    fn plot(&self, ui: &mut Ui) {
        let metric = self.fit.metric;
        let scores = self
            .runs
            .iter()
            .zip(1u32..)
            .filter_map(|(run, x)| Some([x.into(), metric.score(run.errors).filter(|score| score.is_finite())?]));
        let best = scores.clone().scan(f64::MIN, |best, [x, score]| {
            *best = best.max(score);
            Some([x, *best])
        });
        let score = |score: f64| {
            if metric == Metric::Psnr { format!("{} dB", plot::number(score)) } else { plot::number(score) }
        };
        plot::show(
            ui,
            &format!("{} of each run", metric.label()),
            [&|run| format!("{run:.0}"), &score],
            |plot| plot.include_x(10).set_margin_fraction(egui::vec2(0.03, 0.15)),
            |plot| {
                plot.points(Points::new("Run", Vec::from_iter(scores)).color(plot::COLOURS[0]).radius(1.8));
                plot.line(Line::new("Best so far", Vec::from_iter(best)).color(plot::COLOURS[1]).width(1.5));
            },
        );
    }
}
