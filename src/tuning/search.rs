//! Minimises a costly function of a few sliders, in few runs.
//!
//! Scattered points find a basin. From the best, each round fits a quadratic to probes around it
//! and jumps to that quadratic's lowest point, which follows a slanted valley where one slider at a time
//! would crawl. Whole numbers and choices are then tried one step away, with the rest fitted anew.
//! Distances are shares of a slider's length.

use std::collections::HashMap;

use crate::filters::Range;

const SEEDS_PER_AXIS: usize = 4;
const FIRST_REACH: f64 = 0.15;
/// For fitting the rest anew after one step of a whole number.
const NEAR_REACH: f64 = 0.03;
const LEAST_REACH: f64 = 2e-4;
/// A jump goes at most this many times as far as the probes.
const JUMP: f64 = 2.5;
/// Losses within this share of each other, 0.004 dB, count as level.
const LEVEL: f64 = 1e-3;
const MODEL_SWEEPS: usize = 300;

#[derive(Clone, Copy)]
pub struct Axis {
    pub range: Range,
    /// Its values have no order.
    pub is_choice: bool,
}

pub fn most_runs(axes: &[Axis]) -> usize {
    let options: usize =
        axes.iter().filter(|axis| axis.is_choice).map(|axis| (axis.range.max - axis.range.min) as usize).sum();
    (10 + 15 * axes.len() * (axes.len() + 1)) * (1 + options)
}

/// No point is run twice, and `start` is the first. The caller keeps the best that it has seen.
pub fn minimise<E>(axes: &[Axis], start: Vec<f64>, loss: &mut dyn FnMut(&[f64]) -> Result<f64, E>) -> Result<(), E> {
    match (Search { axes, loss, known: HashMap::new() }).run(start) {
        Ok(()) | Err(Stop::Done) => Ok(()),
        Err(Stop::Failed(error)) => Err(error),
    }
}

enum Stop<E> {
    Done,
    Failed(E),
}

#[derive(Clone)]
struct Point {
    numbers: Vec<f64>,
    loss: f64,
}

impl Point {
    fn or_lower(self, other: Self) -> Self {
        if other.loss < self.loss { other } else { self }
    }

    fn with(&self, changes: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut numbers = self.numbers.clone();
        changes.into_iter().for_each(|(axis, number)| numbers[axis] = number);
        numbers
    }
}

struct Search<'a, E> {
    axes: &'a [Axis],
    loss: &'a mut dyn FnMut(&[f64]) -> Result<f64, E>,
    known: HashMap<Vec<u64>, f64>,
}

impl<E> Search<'_, E> {
    fn run(&mut self, start: Vec<f64>) -> Result<(), Stop<E>> {
        let (start, axes) = (self.at(start)?, self.axes);
        let sliders = self.axes_where(|axis| !axis.is_choice);
        let mut seeds = vec![start.clone()];
        for seed in 1..=SEEDS_PER_AXIS * sliders.len() {
            let places = sliders.iter().zip(scattered(seed, sliders.len()));
            seeds.push(self.at(start.with(places.map(|(axis, position)| (*axis, axes[*axis].range.at(position)))))?);
        }
        seeds.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        let mut best = self.descend(seeds[0].clone(), FIRST_REACH, &sliders)?;
        // Several sliders make several basins, and the user's own settings are often in the right one.
        if sliders.len() > 2 {
            let other = if seeds[0].numbers == start.numbers { seeds[1].clone() } else { start };
            best = best.or_lower(self.descend(other, FIRST_REACH, &sliders)?);
        }
        for axis in self.axes_where(|axis| axis.is_choice) {
            let (from, range) = (best.clone(), axes[axis].range);
            for option in
                (range.min as u8..=range.max as u8).map(f64::from).filter(|option| *option != from.numbers[axis])
            {
                let other = self.at(from.with([(axis, option)]))?;
                best = best.or_lower(self.descend(other, FIRST_REACH, &sliders)?);
            }
        }
        self.step_whole_numbers(best)
    }

    fn step_whole_numbers(&mut self, mut best: Point) -> Result<(), Stop<E>> {
        let smooth = self.axes_where(|axis| axis.range.step == 0.0);
        for axis in self.axes_where(|axis| !axis.is_choice && axis.range.step > 0.0) {
            for direction in [-1.0, 1.0] {
                while let next = self.axes[axis].range.stepped(best.numbers[axis], direction)
                    && next != best.numbers[axis]
                {
                    let neighbour = self.at(best.with([(axis, next)]))?;
                    match self.descend(neighbour, NEAR_REACH, &smooth)? {
                        lower if lower.loss < best.loss => best = lower,
                        _ => break,
                    }
                }
            }
        }
        Ok(())
    }

    fn descend(&mut self, mut centre: Point, mut reach: f64, free: &[usize]) -> Result<Point, Stop<E>> {
        while reach > LEAST_REACH {
            let (lowest, highest) = self.round(&centre, reach, free)?;
            if highest - lowest.loss <= LEVEL * lowest.loss {
                return Ok(lowest);
            }
            let moved =
                free.iter().map(|axis| self.offset(&centre, *axis, lowest.numbers[*axis]).abs()).fold(0.0, f64::max);
            let has_gained = centre.loss - lowest.loss > LEVEL * lowest.loss;
            (centre, reach) = (lowest, if has_gained { moved.clamp(reach / 4.0, reach) } else { reach / 4.0 });
        }
        Ok(centre)
    }

    /// The lowest of the centre, its probes and the jump, and the highest loss among the probes.
    fn round(&mut self, centre: &Point, reach: f64, free: &[usize]) -> Result<(Point, f64), Stop<E>> {
        let (mut lowest, mut highest, mut model) = (centre.clone(), centre.loss, Quadratic::default());
        // For each axis that still moves at this reach, the number of its lower probe.
        let mut moving: Vec<(usize, f64)> = Vec::new();
        for &axis in free {
            let range = self.axes[axis].range;
            let at = |reaches: f64| range.at((range.position(centre.numbers[axis]) + reaches * reach).clamp(0.0, 1.0));
            let mut numbers =
                Vec::from_iter([-1.0, 1.0].map(at).into_iter().filter(|number| *number != centre.numbers[axis]));
            if let [only] = numbers[..] {
                numbers
                    .extend(Some(at(2.0f64.copysign(only - centre.numbers[axis]))).filter(|farther| *farther != only));
            }
            let mut slopes = Vec::new();
            for number in numbers {
                let (probe, offset) = (self.at(centre.with([(axis, number)]))?, self.offset(centre, axis, number));
                slopes.push((offset, (probe.loss - centre.loss) / offset, number, probe.loss));
                (highest, lowest) = (highest.max(probe.loss), lowest.or_lower(probe));
            }
            let [a, b] = slopes[..] else { continue };
            let (offset, _, number, _) = if a.3 < b.3 { a } else { b };
            let curvature = 2.0 * (a.1 - b.1) / (a.0 - b.0);
            model.add_axis(a.1 - curvature * a.0 / 2.0, curvature);
            for (index, &(other, other_number)) in moving.iter().enumerate() {
                let probe = self.at(centre.with([(axis, number), (other, other_number)]))?;
                model.fit_pair(
                    [(index, self.offset(centre, other, other_number)), (moving.len(), offset)],
                    probe.loss - centre.loss,
                );
                lowest = lowest.or_lower(probe);
            }
            moving.push((axis, number));
        }
        let moving = Vec::from_iter(moving.into_iter().map(|(axis, _)| axis));
        let jump = self.at(self.jump(centre, &model, &moving, JUMP * reach))?;
        Ok((lowest.or_lower(jump), highest))
    }

    /// The model's lowest point. Whole numbers are rounded first, and the rest makes up for that.
    fn jump(&self, centre: &Point, model: &Quadratic, axes: &[usize], reach: f64) -> Vec<f64> {
        let positions = Vec::from_iter(axes.iter().map(|axis| self.axes[*axis].range.position(centre.numbers[*axis])));
        let number = |index: usize, offset: f64| self.axes[axes[index]].range.at(positions[index] + offset);
        let mut bounds =
            Vec::from_iter(positions.iter().map(|position| [-reach.min(*position), reach.min(1.0 - position)]));
        for (index, offset) in model.lowest(&bounds).into_iter().enumerate() {
            if self.axes[axes[index]].range.step > 0.0 {
                bounds[index] = [self.offset(centre, axes[index], number(index, offset)); 2];
            }
        }
        centre.with(
            model.lowest(&bounds).into_iter().enumerate().map(|(index, offset)| (axes[index], number(index, offset))),
        )
    }

    fn offset(&self, centre: &Point, axis: usize, number: f64) -> f64 {
        self.axes[axis].range.position(number) - self.axes[axis].range.position(centre.numbers[axis])
    }

    fn axes_where(&self, is_wanted: impl Fn(Axis) -> bool) -> Vec<usize> {
        let has_room = |axis: Axis| axis.range.min < axis.range.max;
        (0..self.axes.len()).filter(|index| has_room(self.axes[*index]) && is_wanted(self.axes[*index])).collect()
    }

    fn at(&mut self, numbers: Vec<f64>) -> Result<Point, Stop<E>> {
        let key = Vec::from_iter(numbers.iter().map(|number| (number + 0.0).to_bits()));
        let loss = match self.known.get(&key) {
            Some(loss) => *loss,
            None if self.known.len() == most_runs(self.axes) => return Err(Stop::Done),
            None => (self.loss)(&numbers).map_err(Stop::Failed)?,
        };
        self.known.insert(key, loss);
        if loss == 0.0 { Err(Stop::Done) } else { Ok(Point { numbers, loss }) }
    }
}

/// Point `index` of an additive recurrence that covers a cube evenly from its first points on.
fn scattered(index: usize, dimensions: usize) -> impl Iterator<Item = f64> {
    // The root of x^(d + 1) = x + 1, which for one dimension is the golden ratio.
    let root = (0..30).fold(2f64, |x, _| (1.0 + x).powf(1.0 / (dimensions + 1) as f64));
    (1..=dimensions as i32).map(move |power| (0.5 + index as f64 / root.powi(power)).fract())
}

/// The change of the loss with offsets from a centre.
#[derive(Default)]
struct Quadratic {
    slopes: Vec<f64>,
    curvatures: Vec<Vec<f64>>,
}

impl Quadratic {
    fn add_axis(&mut self, slope: f64, curvature: f64) {
        self.curvatures.iter_mut().for_each(|row| row.push(0.0));
        self.curvatures.push([vec![0.0; self.slopes.len()], vec![curvature]].concat());
        self.slopes.push(slope);
    }

    /// From the `change` at an offset along each of two axes.
    fn fit_pair(&mut self, [(i, a), (j, b)]: [(usize, f64); 2], change: f64) {
        let alone =
            |axis: usize, offset: f64| offset * (self.slopes[axis] + self.curvatures[axis][axis] * offset / 2.0);
        let mixed = (change - alone(i, a) - alone(j, b)) / (a * b);
        (self.curvatures[i][j], self.curvatures[j][i]) = (mixed, mixed);
    }

    /// By one axis after another. An axis whose probes could not run stays where it is.
    fn lowest(&self, bounds: &[[f64; 2]]) -> Vec<f64> {
        let mut offsets = vec![0.0; bounds.len()];
        for (axis, &[least, greatest]) in (0..MODEL_SWEEPS).flat_map(|_| bounds.iter().enumerate()) {
            offsets[axis] = 0.0;
            let row = &self.curvatures[axis];
            let slope = self.slopes[axis] + row.iter().zip(&offsets).map(|(mixed, offset)| mixed * offset).sum::<f64>();
            let change = |offset: f64| offset * (slope + row[axis] * offset / 2.0);
            let candidates = [0.0, least, greatest, -slope / row[axis]].map(|offset| offset.clamp(least, greatest));
            offsets[axis] = candidates
                .into_iter()
                .reduce(|best, next| if change(next) < change(best) { next } else { best })
                .unwrap_or(0.0);
        }
        offsets
    }
}
