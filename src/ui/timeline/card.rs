//! The controls in a clip's card.

use egui::Ui;

use super::{clock, rate};
use crate::filters::Value;
use crate::filters::clip::{FPS, SLOW, SOURCE_FPS};
use crate::filters::interpolation::METHOD;
use crate::recipe::{Clip, Recipe, Retiming};
use crate::ui::controls::control;
use crate::ui::widgets;

const USUAL_FACTORS: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 16.0];

pub fn controls(ui: &mut Ui, clip: &Clip, recipe: &mut Recipe) {
    let slow = recipe.clip.get_mut(&SLOW);
    control(ui, &SLOW, slow);
    widgets::segmented(ui, slow, USUAL_FACTORS.into_iter().map(|factor| (Value::Number(factor), format!("{factor}×"))));
    for param in [&FPS].into_iter().chain(clip.video().is_none().then_some(&SOURCE_FPS)) {
        control(ui, param, recipe.clip.get_mut(param));
    }
    let retiming = Retiming::new(clip, &recipe.clip);
    ui.add_enabled_ui(retiming.makes_frames(), |ui| control(ui, &METHOD, recipe.interpolation.get_mut(&METHOD)));
    let pace = retiming.pace();
    ui.label(widgets::note(match retiming.check() {
        Ok(()) => format!(
            "{}, {}, at {}",
            widgets::counted(pace.frames, "frame"),
            clock(pace.length),
            if pace.is_even() { rate(pace.rate) } else { "their own times".into() }
        ),
        Err(error) => widgets::capitalised(&error.to_string()),
    }));
    ui.add_space(2.0);
}
