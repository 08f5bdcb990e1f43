//! Auto-tune: a search in the background, its drawer and its plot.

use std::thread::JoinHandle;

use egui::{Button, RichText, Ui};
use egui_plot::{Line, Points};

use super::{Drawer, columns, knob_menu, knobs, label_of, reference_row, row};
use crate::compute::Cancel;
use crate::recipe::Recipe;
use crate::render;
use crate::tuning::{Fit, Knob, Metric, Rig, Run, Span};
use crate::ui::actions::{Action, Actions};
use crate::ui::compare::Subject;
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
    /// The settings that it started from.
    recipe: Recipe,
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

    /// Offers the best settings to the document, for as long as their score holds.
    pub fn follow(&mut self, document: &mut Document) {
        self.search.take_if(|search| {
            let all = knobs(document);
            document.entry().is_none_or(|entry| entry.source.family() != search.fit.request.source.family())
                || search.fit.spans.iter().any(|span| !all.contains(&span.knob))
        });
        document.tuned = self.search.as_ref().and_then(|search| search.outcome(document));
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
        let usual = Knob::usual(&document.history.current, document.is_pair());
        let (mut chosen, mut is_started) = (self.chosen.clone().unwrap_or_else(|| usual.clone()), false);
        let can_start = !chosen.is_empty() && document.reference.is_some();

        let tuned = document.tuned.clone();
        let was_tuned = widgets::before(ui, "tuned", tuned.is_some()) == Some(true);
        actions.push_if(tuned.is_some() && !was_tuned, Action::ShowTuned);
        Drawer::AutoTune.header(ui, &self.status(all.is_empty(), document), actions, |ui, actions| {
            let search = self.search.as_ref();
            let accept = if tuned.is_some() { widgets::primary_button("Accept") } else { Button::new("Accept") };
            if let (true, Some(tuned)) = (ui.add_enabled(tuned.is_some(), accept).clicked(), &tuned) {
                document.history.current.clone_from(tuned);
                actions.0.push(Action::CompareWith(Subject::File));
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
                let names = Vec::from_iter(chosen.iter().map(|knob| label_of(*knob, document))).join(", ");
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
            this.search.iter().for_each(|search| search.summary(ui, document));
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
            self.search =
                Some(Search::start(fit, document.history.current.clone(), Rig::new(live.spare_engine()?)?, tasks));
        }
        self.chosen = Some(chosen).filter(|chosen| *chosen != usual);
        Ok(())
    }

    fn status(&self, has_no_knobs: bool, document: &Document) -> String {
        match &self.search {
            Some(search) if !search.holds_for(document) => "Out of date, as other settings have changed".into(),
            Some(search) if search.thread.is_some() => {
                format!("Run {} of at most {}", search.runs.len() + 1, search.fit.most_runs())
            }
            Some(search) => format!(
                "{} after {} runs",
                if search.cancel.is_cancelled() { "Cancelled" } else { "Settled" },
                search.runs.len()
            ),
            None if has_no_knobs => "Add a filter to tune its parameters.".into(),
            None if document.reference.is_none() => "Choose the picture that the result should match.".into(),
            None => String::new(),
        }
    }
}

impl Search {
    fn start(fit: Fit, recipe: Recipe, mut rig: Rig, tasks: &Tasks) -> Self {
        let (ticket, cancel, job, to_window) = (next_ticket(), Cancel::default(), fit.clone(), tasks.clone());
        rig.obey(&cancel);
        let thread = tasks.spawn(move || {
            let ended = job.search(&mut rig, &mut |run| to_window.send(Message::Tuned(ticket, Ok(Some(run)))));
            Message::Tuned(ticket, ended.map(|()| None))
        });
        Self { ticket, fit, recipe, runs: Vec::new(), cancel, thread: Some(thread), problem: None }
    }

    /// Whether nothing but the varied parameters has changed since it started.
    fn holds_for(&self, document: &Document) -> bool {
        let numbers = Vec::from_iter(self.fit.spans.iter().map(|span| span.from));
        let [mut now, mut then] = [&document.history.current, &self.recipe].map(Recipe::clone);
        [&mut now, &mut then].into_iter().for_each(|recipe| self.fit.apply(&numbers, recipe));
        now == then && document.reference.as_ref().is_none_or(|reference| *reference == self.fit.reference)
    }

    /// The document's recipe with the best settings, once the search has ended and unless it has them already.
    fn outcome(&self, document: &Document) -> Option<Recipe> {
        let best = self.fit.best(&self.runs).filter(|_| self.thread.is_none() && self.holds_for(document))?;
        let mut tuned = document.history.current.clone();
        self.fit.apply(&best.numbers, &mut tuned);
        (tuned != document.history.current).then_some(tuned)
    }

    fn summary(&self, ui: &mut Ui, document: &Document) {
        ui.multiply_opacity(if self.holds_for(document) { 1.0 } else { 0.4 });
        ui.spacing_mut().item_spacing.y = 2.0;
        let Self { fit, runs, .. } = self;
        if let Some(problem) = &self.problem {
            ui.label(RichText::new(problem).small().color(theme::ERROR));
        } else if let Some(best) = fit.best(runs) {
            row(ui, "Best", |ui| {
                ui.label(RichText::new(fit.metric.figure(best.errors)).color(theme::ACCENT));
                ui.label(widgets::note(format!("from {}", fit.metric.figure(runs[0].errors))));
            });
            let values = fit.spans.iter().zip(&best.numbers).map(|(span, number)| {
                format!("{} {}", label_of(span.knob, document), span.knob.value(*number).brief()).replace(' ', "\u{a0}")
            });
            let values = Vec::from_iter(values).join(",  ");
            egui::ScrollArea::vertical()
                .min_scrolled_height(0.0)
                .max_height(30.0)
                .show(ui, |ui| ui.label(widgets::note(values)));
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
