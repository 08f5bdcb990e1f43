//! When each frame is shown. Times are exact fractions of a second, so nothing drifts.

use std::sync::Arc;

pub type Rational = num_rational::Ratio<i128>;

pub fn as_float(number: Rational) -> f64 {
    *number.numer() as f64 / *number.denom() as f64
}

/// The simple fraction that `number` was typed as, or else its thousandths.
pub fn rational(number: f64) -> Rational {
    let over = |denominator: u16| Rational::new((number * f64::from(denominator)).round() as i128, denominator.into());
    (1..=1001).map(over).find(|simple| (as_float(*simple) - number).abs() < 1e-9).unwrap_or_else(|| over(1000))
}

/// 23.976, 29.97 and their like are short for television's rates, which are 1000/1001 of a whole number.
pub fn rate_near(rate: f64) -> Rational {
    let television = Rational::new(1000 * (rate * 1.001).round() as i128, 1001);
    if rate > 11.0 && (as_float(television) - rate).abs() < 0.005 { television } else { rational(rate) }
}

#[derive(Clone)]
pub struct Timeline {
    pub tick: Rational,
    /// In ticks: each frame's start, from 0, and the last one's end.
    starts: Arc<[i64]>,
    /// Frames a second, or the most usual rate if that varies.
    pub rate: Rational,
    pub is_even: bool,
}

impl Timeline {
    pub fn even(frames: usize, rate: Rational) -> Self {
        Self { tick: rate.recip(), starts: (0..=frames as i64).collect(), rate, is_even: true }
    }

    /// `stamps` rise, and `last_length` is the last frame's if it is known. One of `stated` is the rate, if
    /// it explains the stamps up to their rounding, which may be as much as `rounding` ticks.
    pub(super) fn of_stamps(
        stamps: &[i64],
        last_length: i64,
        tick: Rational,
        rounding: f64,
        stated: &[Rational],
    ) -> Self {
        let starts = Vec::from_iter(stamps.iter().map(|stamp| stamp - stamps[0]));
        let (last, per_second) = (starts[starts.len() - 1], as_float(tick.recip()));
        let explains = |rate: &Rational| {
            let step = per_second / as_float(*rate);
            let is_on_time =
                |(frame, start): (usize, &i64)| (*start as f64 - frame as f64 * step).abs() <= rounding.min(step / 5.0);
            starts.iter().enumerate().all(is_on_time) && (last_length as f64) < 2.5 * step
        };
        let mean = (last > 0).then(|| rate_near(per_second * (starts.len() - 1) as f64 / last as f64));
        if let Some(rate) = stated.iter().copied().chain(mean).filter(|rate| *rate.numer() > 0).find(explains) {
            return Self::even(starts.len(), rate);
        }
        let mut steps = Vec::from_iter(
            starts.array_windows().map(|[start, next]| next - start).chain([last_length]).filter(|step| *step > 0),
        );
        steps.sort_unstable();
        let step = steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(1);
        let usual = per_second / step as f64;
        let rate = stated.iter().copied().find(|rate| (as_float(*rate) / usual - 1.0).abs() < 0.02);
        let rate = rate.unwrap_or_else(|| rational(usual.round().max(1.0)));
        let end = last + if last_length > 0 { last_length } else { step };
        Self { tick, starts: starts.into_iter().chain([end]).collect(), rate, is_even: false }
    }

    /// For an even one.
    pub fn at_rate(&self, rate: Rational) -> Self {
        Self { tick: rate.recip(), rate, ..self.clone() }
    }

    /// With the last frame shown until so many seconds.
    pub(super) fn held_until(self, seconds: f64) -> Self {
        let end = (seconds / as_float(self.tick)).round() as i64;
        Self { starts: self.starts[..self.frames()].iter().copied().chain([end]).collect(), ..self }
    }

    pub fn frames(&self) -> usize {
        self.starts.len() - 1
    }

    /// One past the last frame gives the end.
    pub fn start(&self, frame: usize) -> Rational {
        self.tick * i128::from(self.starts[frame])
    }

    pub fn length(&self) -> Rational {
        self.start(self.frames())
    }

    /// The frame that is shown then.
    pub fn frame_at(&self, time: Rational) -> usize {
        let tick = (time / self.tick).floor().to_integer();
        self.starts.partition_point(|start| i128::from(*start) <= tick).clamp(1, self.frames()) - 1
    }

    /// How many frames start before `time`.
    pub fn frames_before(&self, time: Rational) -> usize {
        let tick = (time / self.tick).ceil().to_integer();
        self.starts.partition_point(|start| i128::from(*start) < tick).min(self.frames())
    }
}
