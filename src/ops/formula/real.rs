//! A value at every pixel, and its arithmetic.

use std::ops::{Add, Div, Mul, Sub};

use super::{Formula, Node, Operation};

#[derive(Clone, Copy)]
pub struct Real<'a> {
    pub(super) formula: &'a Formula,
    pub(super) node: usize,
}

/// Another value, or a number that is the same at every pixel.
pub trait Operand<'a>: Copy {
    fn beside(self, other: Real<'a>) -> Real<'a>;
}

impl<'a> Operand<'a> for Real<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f32 {
    fn beside(self, other: Real<'a>) -> Real<'a> {
        other.formula.constant(self)
    }
}

impl<'a> Real<'a> {
    fn apply(self, operation: Operation, other: impl Operand<'a>) -> Self {
        let (formula, nodes) = (self.formula, [self.node, other.beside(self).node]);
        match nodes.map(|node| formula.constant_at(node)) {
            [Some(a), Some(b)] => formula.constant(operation.of_constants(a, b)),
            _ => formula.push(Node::Apply(operation, nodes[0], nodes[1])),
        }
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.apply(Operation::Min, other)
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.apply(Operation::Max, other)
    }

    pub fn clamp(self, least: f32, greatest: f32) -> Self {
        self.max(least).min(greatest)
    }

    /// 1 where it is, and 0 elsewhere.
    pub fn is_below(self, limit: impl Operand<'a>) -> Self {
        self.apply(Operation::IsBelow, limit)
    }

    pub fn sqrt(self) -> Self {
        self.apply(Operation::Sqrt, self)
    }

    /// Limited to the powers from -100 to 100, so that it stays finite.
    pub fn exp2(self) -> Self {
        self.apply(Operation::Exp2, self)
    }

    /// Of no less than [`Real::TINY`].
    pub fn log2(self) -> Self {
        self.apply(Operation::Log2, self)
    }

    pub const TINY: f32 = 1e-30;

    pub fn pow(self, exponent: f32) -> Self {
        (self.log2() * exponent).exp2()
    }

    /// This at a `share` of 0, and `other` at 1, both exactly.
    pub fn mix(self, other: Self, share: Self) -> Self {
        self * (1.0 - share) + other * share
    }

    /// Rises smoothly from 0 at `start` to 1 at `end`, which may be the smaller.
    pub fn ramp(self, start: f32, end: f32) -> Self {
        let along = ((self - start) * (end - start).recip()).clamp(0.0, 1.0);
        along * along * (3.0 - (along + along))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident;)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Real<'a> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.apply(Operation::$operation, other)
            }
        }

        impl<'a> $trait<Real<'a>> for f32 {
            type Output = Real<'a>;
            fn $method(self, other: Real<'a>) -> Real<'a> {
                self.beside(other).apply(Operation::$operation, other)
            }
        }
    )*};
}

operators! {
    Add add Add;
    Sub sub Subtract;
    Mul mul Multiply;
    Div div Divide;
}
