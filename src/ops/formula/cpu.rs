//! A formula on the CPU: each operation in turn, on a block of one row.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::{Node, Operation, Real, Record};
use crate::compute::cpu::Cpu;
use crate::compute::simd::*;
use crate::compute::{Planes, Result, Rows, RowsMut};
use crate::vectorised;

/// Long enough to hide the cost of choosing an operation, and short enough for the first-level cache.
const BLOCK: usize = 256;

pub(super) fn run(
    cpu: &Cpu,
    name: &'static str,
    record: &Record,
    outputs: &[usize],
    planes: &mut Planes,
) -> Result<()> {
    let (lines, inputs) =
        (assign_lines(&record.nodes, outputs), Vec::from_iter(record.inputs.iter().map(Planes::rows)));
    let program =
        Program { nodes: &record.nodes, constants: &record.constants, lines: &lines, inputs: &inputs, outputs };
    cpu.fill(name, planes, |mut tile| vectorised!(simd => program.fill(simd, &mut tile)))
}

/// The scratch line of each node. A line is used again once its value has been read for the last time.
fn assign_lines(nodes: &[Node], outputs: &[usize]) -> Vec<usize> {
    let mut last_read = Vec::from_iter(0..nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        if let Node::Apply(_, a, b) = *node {
            (last_read[a], last_read[b]) = (index, index);
        }
    }
    outputs.iter().for_each(|output| last_read[*output] = usize::MAX);
    let mut busy_until = Vec::new();
    let mut assign = |index: usize| {
        let line = busy_until.iter().position(|until| *until < index).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(line + 1), 0);
        busy_until[line] = last_read[index];
        line
    };
    (0..nodes.len()).map(&mut assign).collect()
}

struct Program<'a> {
    nodes: &'a [Node],
    constants: &'a [f32],
    lines: &'a [usize],
    inputs: &'a [Rows<'a>],
    outputs: &'a [usize],
}

impl Program<'_> {
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, tile: &mut RowsMut) {
        let mut scratch = Lines::new(self.lines.iter().max().map_or(0, |last| last + 1), BLOCK);
        let width = padded(tile.region.size.width);
        for y in tile.region.rows() {
            for x in (0..width).step_by(BLOCK) {
                let length = BLOCK.min(width - x);
                for (node, &line) in self.nodes.iter().zip(self.lines) {
                    let block = &mut scratch.line_mut(line)[..BLOCK];
                    match *node {
                        Node::Input { planes, channel } => {
                            block[..length].copy_from_slice(&self.inputs[planes].row(channel, y)[x..x + length]);
                        }
                        // It is read from where it is.
                        Node::Constant(_) => {}
                        Node::Column => block.iter_mut().zip(x as u32..).for_each(|(value, x)| *value = x as f32),
                        Node::Row => block.fill(y as f32),
                        Node::Apply(operation, a, b) => self.apply(simd, &mut scratch, operation, [a, b], line),
                    }
                }
                for (channel, &node) in self.outputs.iter().enumerate() {
                    let output = &mut tile.row(channel, y)[x..x + length];
                    match self.nodes[node] {
                        Node::Constant(index) => output.fill(self.constants[index]),
                        _ => output.copy_from_slice(&scratch.line(self.lines[node])[..length]),
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, scratch: &mut Lines, operation: Operation, operands: [usize; 2], line: usize) {
        let length = scratch.length();
        let (before, rest) = scratch.all_mut().split_at_mut(line * length);
        let (result, after) = rest.split_at_mut(length);
        let block = |node: usize| match self.lines[node].checked_sub(line + 1) {
            Some(later) => &after[later * length..][..BLOCK],
            None => &before[self.lines[node] * length..][..BLOCK],
        };
        let (first, second, result) = (block(operands[0]), block(operands[1]), &mut result[..BLOCK]);
        let constant =
            |node: usize| if let Node::Constant(index) = self.nodes[node] { Some(self.constants[index]) } else { None };
        let constants = (constant(operands[0]), constant(operands[1]));
        macro_rules! each {
            (|$a:ident, $b:pat_param| $value:expr) => {
                match constants {
                    (None, None) => each!(at, $a = load(simd, first, at), $b = load(simd, second, at), $value),
                    (None, Some(b)) => each!(at, $a = load(simd, first, at), $b = splat(simd, b), $value),
                    (Some(a), None) => each!(at, $a = splat(simd, a), $b = load(simd, second, at), $value),
                    (Some(a), Some(b)) => each!(at, $a = splat(simd, a), $b = splat(simd, b), $value),
                }
            };
            ($at:ident, $a:ident = $first:expr, $b:pat_param = $second:expr, $value:expr) => {
                for $at in vectors::<S>(BLOCK) {
                    let ($a, $b) = ($first, $second);
                    store::<S>($value, result, $at);
                }
            };
        }
        match operation {
            Operation::Add => each!(|a, b| a + b),
            Operation::Subtract => each!(|a, b| a - b),
            Operation::Multiply => each!(|a, b| a * b),
            Operation::Divide => each!(|a, b| a / b),
            Operation::Min => each!(|a, b| a.min(b)),
            Operation::Max => each!(|a, b| a.max(b)),
            Operation::IsBelow => each!(|a, b| a.simd_lt(b).select(splat(simd, 1.0), splat(simd, 0.0))),
            Operation::Sqrt => each!(|a, _| a.sqrt()),
            Operation::Exp2 => each!(|a, _| exp2(simd, a)),
            Operation::Log2 => each!(|a, _| log2(simd, a)),
        }
    }
}

/// Taylor's series around the nearest whole power, to within 2e-7.
#[inline(always)]
fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let x = x.max(-100.0).min(100.0);
    let rounded = x + ROUNDER;
    let (rest, mut power) = ((x - (rounded - ROUNDER)) * LN_2, splat(simd, 1.0 / 720.0));
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        power = power.mul_add(rest, term);
    }
    S::f32s::from_bits(power.to_bits() + (rounded.to_bits() << 23))
}

/// The exponent, and the series of 2 atanh for a mantissa within a factor of √2 from 1.
#[inline(always)]
fn log2<S: Simd>(_: S, x: S::f32s) -> S::f32s {
    const ONE: u32 = 1f32.to_bits();
    let bits = x.max(Real::TINY).to_bits();
    let biased = (bits + (ONE - FRAC_1_SQRT_2.to_bits())) >> 23;
    let mantissa = S::f32s::from_bits(bits + ONE - (biased << 23));
    let exponent = S::f32s::from_bits(biased + ROUNDER.to_bits()) - (ROUNDER + 127.0);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = square.mul_add(1.0 / 7.0, 0.2).mul_add(square, 1.0 / 3.0).mul_add(square, 1.0);
    (series * ratio).mul_add(2.0 * LOG2_E, exponent)
}
