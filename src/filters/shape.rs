//! Parameters that are several numbers, which the window sets by pointing.

use super::parse_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Red, green and blue in the picture's own values, or one grey.
    Colour,
    /// Pairs of a tone and what it becomes.
    Curve,
    /// The x and y of two points.
    Line,
    /// Left, top, right and bottom.
    Box,
    /// For each dab its x, its y, its radius as a share of the longer side, and its pen: 1 starts
    /// to paint, -1 starts to erase, and 0 goes on from the dab before.
    Strokes,
}

impl Shape {
    pub const MOST_CURVE_POINTS: usize = 16;
    /// Between the tones of a curve's points.
    pub const LEAST_CURVE_STEP: f64 = 1e-3;

    /// How many numbers belong together, for those that hold several such rows.
    pub fn row_length(self) -> Option<usize> {
        match self {
            Self::Curve => Some(2),
            Self::Strokes => Some(4),
            Self::Colour | Self::Line | Self::Box => None,
        }
    }

    /// Brackets, commas and semicolons count as spaces, so a TOML array will do too.
    pub(super) fn parse(self, text: &str) -> Option<Vec<f64>> {
        let words = text.split(|letter: char| letter.is_whitespace() || "[],;".contains(letter));
        let numbers: Vec<f64> = words.filter(|word| !word.is_empty()).map(parse_number).collect::<Option<_>>()?;
        let within = |least, greatest| numbers.iter().all(|number| (least..=greatest).contains(number));
        let is_valid = match (self, &numbers[..]) {
            (_, []) => true,
            (Self::Colour, [_] | [_, _, _]) => within(0.0, 1.0),
            (Self::Line, [_, _, _, _]) => within(-10.0, 10.0),
            (Self::Box, [left, top, right, bottom]) => within(0.0, 1.0) && left < right && top < bottom,
            (Self::Curve, _) => {
                let (points, rest) = numbers.as_chunks::<2>();
                let rises =
                    points.array_windows().all(|[before, after]| after[0] - before[0] > Self::LEAST_CURVE_STEP / 2.0);
                rest.is_empty() && (2..=Self::MOST_CURVE_POINTS).contains(&points.len()) && within(0.0, 1.0) && rises
            }
            (Self::Strokes, _) => {
                let (dabs, rest) = numbers.as_chunks::<4>();
                rest.is_empty()
                    && within(-10.0, 10.0)
                    && dabs.iter().all(|dab| dab[2] > 0.0 && [-1.0, 0.0, 1.0].contains(&dab[3]))
            }
            _ => false,
        };
        is_valid.then_some(numbers)
    }

    pub(super) fn accepts(self) -> &'static str {
        match self {
            Self::Colour => "red, green and blue, or one grey, from 0 to 1",
            Self::Curve => "2 to 16 pairs of input and output from 0 to 1, with rising inputs",
            Self::Line => "x and y of two points, as shares of the width and height",
            Self::Box => "left, top, right and bottom, from 0 to 1",
            Self::Strokes => "x, y, radius and pen (1 paints, -1 erases, 0 goes on) for each dab",
        }
    }
}
