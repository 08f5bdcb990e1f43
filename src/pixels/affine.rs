//! Maps between places in pictures. A pixel's centre is half a unit from its corner.

use super::{Region, Size};

/// For each coordinate of the result, the factors of x and y and the offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine(pub [[f64; 3]; 2]);

impl Affine {
    pub const IDENTITY: Self = Self::scale(1.0);

    pub const fn shift([x, y]: [f64; 2]) -> Self {
        Self([[1.0, 0.0, x], [0.0, 1.0, y]])
    }

    /// From places in `region` to those in the picture that it is part of.
    pub const fn to_corner(region: Region) -> Self {
        Self::shift([region.x as f64, region.y as f64])
    }

    pub const fn scale(factor: f64) -> Self {
        Self([[factor, 0.0, 0.0], [0.0, factor, 0.0]])
    }

    pub fn then(self, next: Self) -> Self {
        let [x, y] = self.0;
        Self(next.0.map(|[a, b, offset]| [a * x[0] + b * y[0], a * x[1] + b * y[1], a * x[2] + b * y[2] + offset]))
    }

    pub fn inverse(self) -> Self {
        let [[a, b, x], [c, d, y]] = self.0;
        Self::shift([-x, -y]).then(Self([[d, -b, 0.0], [-c, a, 0.0]])).then(Self::scale((a * d - b * c).recip()))
    }

    pub fn is_tilted(self) -> bool {
        self.0[0][0] * self.0[0][1] != 0.0
    }

    pub fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        self.0.map(|row| row[0] * x + row[1] * y + row[2])
    }

    /// The pixels within `bounds` that `region` lands on. There is always one.
    pub fn cover(self, region: Region, bounds: Size) -> Region {
        let (xs, ys) = ([region.x, region.columns().end], [region.y, region.rows().end]);
        let corners = [0, 1, 2, 3].map(|corner| self.apply([xs[corner % 2] as f64, ys[corner / 2] as f64]));
        let span = |axis: usize, length: usize| {
            let along = corners.map(|corner| corner[axis]).into_iter();
            let first = (along.clone().fold(f64::MAX, f64::min) as usize).min(length - 1);
            first..(along.fold(0.0, f64::max).ceil() as usize).clamp(first + 1, length)
        };
        Region::new(span(0, bounds.width), span(1, bounds.height))
    }
}

/// A picture that is cut from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    pub size: Size,
    /// From its places to the other's.
    pub source_of: Affine,
}

impl Framing {
    pub fn whole(size: Size) -> Self {
        Self { size, source_of: Affine::IDENTITY }
    }

    /// With `inner` cut from this in turn.
    pub fn then(self, inner: Self) -> Self {
        Self { size: inner.size, source_of: inner.source_of.then(self.source_of) }
    }

    /// The same, between copies of both pictures that are `reduction` times smaller.
    pub fn reduced(self, reduction: usize) -> Self {
        let source_of = Affine(self.source_of.0.map(|[x, y, offset]| [x, y, offset / reduction as f64]));
        Self { size: self.size.reduced(reduction), source_of }
    }
}
