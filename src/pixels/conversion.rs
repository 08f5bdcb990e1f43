//! From any [`Colour`] to sRGB, for the screen and for files alike.

use std::sync::Arc;

use moxcms::{ColorProfile, DataColorSpace, ToneReprCurve, TransformF32Executor};
use rayon::prelude::*;

use super::colour::SRGB_PRIMARIES;
use super::{Colour, Depth, Light, Picture, Sample};
use crate::with_samples;

/// Steps of a tabulated curve.
const STEPS: usize = 4096;
const PIXELS_PER_TASK: usize = 1 << 14;
/// The brightness of white in HDR video, in candelas a square metre (ITU-R BT.2408).
pub const HDR_WHITE: f32 = 203.0;
/// The constants of ITU-R BT.2100: m1, m2, c1, c2 and c3 for PQ, and a, b and c for HLG.
pub const PQ: [f32; 5] = [1305.0 / 8192.0, 2523.0 / 32.0, 107.0 / 128.0, 2413.0 / 128.0, 2392.0 / 128.0];
pub const HLG: [f32; 3] = [0.178_832_77, 0.284_668_92, 0.559_910_7];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// Within 0..1, with HDR highlights rolled off.
    Srgb,
    /// sRGB's primaries in linear light, with nothing clipped.
    LinearSrgb,
}

/// A function that is looked up within 0..1, and worked out beyond.
struct Curve {
    table: Vec<f32>,
    exact: Box<dyn Fn(f32) -> f32 + Send + Sync>,
}

impl Curve {
    fn new(exact: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Self {
        Self { table: (0..=STEPS).map(|step| exact(step as f32 / STEPS as f32)).collect(), exact: Box::new(exact) }
    }

    fn at(&self, x: f32) -> f32 {
        if !(0.0..1.0).contains(&x) {
            return (self.exact)(x);
        }
        let position = x * STEPS as f32;
        let step = position as usize;
        self.table[step] + (position - step as f32) * (self.table[step + 1] - self.table[step])
    }
}

pub struct Conversion {
    /// For a profile that is made of tables, the way to sRGB that comes first.
    tables: Option<Arc<TransformF32Executor>>,
    /// Absent for values that are linear already.
    to_linear: Option<[Curve; 3]>,
    matrix: Option<[[f32; 3]; 3]>,
    /// Where highlights start to be rolled off.
    knee: f32,
    /// Of the square root, which is nearly straight. Absent for a linear target.
    encode: Option<Curve>,
}

impl Conversion {
    pub fn new(from: &Colour, target: Target) -> Self {
        let (mut profile, srgb) = (from.parsed(), ColorProfile::new_srgb());
        let is_grey = profile.color_space == DataColorSpace::Gray;
        let mut tables = None;
        if !is_grey && profile.red_trc.is_none() {
            tables =
                profile.create_transform_f32(moxcms::Layout::Rgb, &srgb, moxcms::Layout::Rgb, Default::default()).ok();
            profile = srgb.clone();
        }
        let curves = [&profile.red_trc, &profile.green_trc, &profile.blue_trc]
            .map(|curve| if is_grey { &profile.gray_trc } else { curve });
        let to_linear = match from.light {
            Light::Display => Some(curves.map(|curve| profile_curve(curve.as_ref()))),
            Light::Pq => Some([(); 3].map(|()| Curve::new(pq_to_linear))),
            Light::Hlg => Some([(); 3].map(|()| Curve::new(hlg_to_linear))),
            Light::Linear | Light::LinearHdr => None,
        };
        let matrix = (!is_grey).then(|| profile.transform_matrix(&srgb).v.map(|row| row.map(|entry| entry as f32)));
        // Profiles round their primaries, and sRGB's own must not shift by that.
        let is_identity =
            |matrix: &[[f32; 3]; 3]| (0..9).all(|i| (matrix[i / 3][i % 3] - f32::from(i % 4 == 0)).abs() < 1e-3);
        let knee = match from.light {
            Light::Display | Light::Linear => 1.0,
            Light::LinearHdr => 0.8,
            Light::Pq | Light::Hlg => 0.5,
        };
        let encode = (target == Target::Srgb).then(|| Curve::new(|root| linear_to_srgb(root * root)));
        Self { tables, to_linear, matrix: matrix.filter(|matrix| !is_identity(matrix)), knee, encode }
    }

    pub fn apply(&self, pixels: &mut [[f32; 3]]) {
        if let Some(tables) = &self.tables {
            let source = pixels.to_vec();
            tables.transform(source.as_flattened(), pixels.as_flattened_mut()).expect("both hold whole RGB pixels");
        }
        for pixel in pixels {
            if let Some(curves) = &self.to_linear {
                *pixel = [0, 1, 2].map(|channel| curves[channel].at(pixel[channel]));
            }
            if let Some(matrix) = &self.matrix {
                *pixel = matrix.map(|row| row[0] * pixel[0] + row[1] * pixel[1] + row[2] * pixel[2]);
            }
            if let Some(encode) = &self.encode {
                *pixel = pixel.map(|light| encode.at(self.roll_off(light.max(0.0)).sqrt()));
            }
        }
    }

    /// Straight up to the knee, then ever closer to 1.
    fn roll_off(&self, light: f32) -> f32 {
        let (excess, room) = (light - self.knee, 1.0 - self.knee);
        if excess > 0.0 { 1.0 - room * room / (room + excess) } else { light }
    }
}

fn profile_curve(curve: Option<&ToneReprCurve>) -> Curve {
    match curve.and_then(|curve| curve.make_linear_evaluator().ok()) {
        Some(curve) => Curve::new(move |value| curve.evaluate_value(value.abs()).copysign(value)),
        None => Curve::new(|value| value),
    }
}

fn linear_to_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.0 + 1.055 * (light.powf(1.0 / 2.4) - 1.0) }
}

fn pq_to_linear(value: f32) -> f32 {
    let power = value.clamp(0.0, 1.0).powf(PQ[1].recip());
    let ratio = (power - PQ[2]).max(0.0) / (PQ[3] - PQ[4] * power);
    ratio.powf(PQ[0].recip()) * 10_000.0 / HDR_WHITE
}

/// As a display of 1000 candelas a square metre shows it, with its gamma taken per channel.
fn hlg_to_linear(value: f32) -> f32 {
    let value = value.clamp(0.0, 1.0);
    let scene = if value <= 0.5 { value * value / 3.0 } else { (((value - HLG[2]) / HLG[0]).exp() + HLG[1]) / 12.0 };
    scene.powf(1.2) * 1000.0 / HDR_WHITE
}

impl Colour {
    /// Whether equal values stand for the same light in both, however their profiles put it.
    pub fn matches(&self, other: &Self) -> bool {
        const SIDE: usize = 6;
        let lights = |colour: &Self| {
            let node =
                |index: usize| [1, SIDE, SIDE * SIDE].map(|unit| (index / unit % SIDE) as f32 / (SIDE - 1) as f32);
            let mut nodes = Vec::from_iter((0..SIDE.pow(3)).map(node));
            Conversion::new(colour, Target::LinearSrgb).apply(&mut nodes);
            nodes.into_flattened()
        };
        self == other || lights(self).into_iter().zip(lights(other)).all(|(own, other)| (own - other).abs() < 2e-3)
    }
}

impl Picture {
    /// The same picture in other values. Grey stays grey, and alpha is left alone.
    pub fn converted(&self, target: Target, depth: Depth) -> Self {
        let (conversion, layout) = (Conversion::new(&self.colour, target), self.layout);
        let mut converted = Self::blank(self.size, layout, depth);
        let length = PIXELS_PER_TASK * layout.channels();
        with_samples!(&mut converted.samples, output => output.par_chunks_mut(length).enumerate().for_each(|(task, output)| {
            let values: Vec<f32> = with_samples!(&self.samples, all => all[task * length..][..output.len()].iter().map(|sample| sample.to_value()).collect());
            let mut pixels: Vec<_> = values.chunks(layout.channels()).map(|pixel| [0, 1, 2].map(|channel| pixel[channel.min(layout.colours - 1)])).collect();
            conversion.apply(&mut pixels);
            for ((output, before), after) in output.chunks_mut(layout.channels()).zip(values.chunks(layout.channels())).zip(pixels) {
                let values = after.iter().take(layout.colours).chain(&before[layout.colours..]);
                output.iter_mut().zip(values).for_each(|(sample, value)| *sample = Sample::from_value(*value));
            }
        }));
        if target == Target::LinearSrgb {
            converted.colour = Colour::linear(SRGB_PRIMARIES, layout.colours == 1);
        }
        converted
    }
}
