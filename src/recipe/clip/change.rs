//! How much one frame differs from the one before, judged on miniatures.

use crate::pixels::Size;

pub const MINIATURE: Size = Size::new(128, 72);
/// Blocks are matched at half the miniature's size, after a search for a pan at a quarter.
const BLOCK: Size = Size::new(8, 6);
const BLOCK_REACH: isize = 3;
/// A pan may move the picture by this share of each side.
const PAN_REACH: f32 = 0.4;
/// Frames this close need no search to tell that there is no cut.
const SURELY_SAME_SHOT: f32 = 4.0;

/// In levels of 8 bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Change {
    /// The largest difference, which even a small thing that moves makes large.
    pub peak: f32,
    /// The mean difference, summed over the channels, that no motion explains.
    pub residue: f32,
}

/// Three planes, with their halvings.
pub struct Miniature([Level; 3]);

struct Level {
    size: Size,
    values: Vec<u8>,
}

impl Level {
    fn halved(&self) -> Self {
        let (size, width) = (self.size.reduced(2), self.size.width);
        let pairs = |rows: &[u8], x: usize| {
            [x, x + 1, width + x, width + x + 1].map(|at| u16::from(rows[at])).iter().sum::<u16>()
        };
        let values = self
            .values
            .chunks(2 * width)
            .flat_map(|rows| (0..size.width).map(move |x| ((pairs(rows, 2 * x) + 2) / 4) as u8));
        Self { size, values: values.collect() }
    }

    /// Between a block here and that at `shift` in `other`, over the pixels that both have, if those are at least a third.
    fn mismatch(&self, other: &Self, corner: [usize; 2], block: Size, shift: [isize; 2]) -> f32 {
        let span = |axis: usize, length: usize, side: usize| {
            let (start, side) = (corner[axis] as isize, side as isize);
            start.max(-shift[axis]) as usize..(start + length as isize).min(side - shift[axis]).max(0) as usize
        };
        let (columns, rows) = (span(0, block.width, self.size.width), span(1, block.height, self.size.height));
        let (count, mut sum) = (columns.len() * rows.len(), 0u32);
        if 3 * count < block.area() {
            return f32::INFINITY;
        }
        for y in (0..3).flat_map(|plane| rows.clone().map(move |y| plane * self.size.height + y)) {
            let at = y * self.size.width + columns.start;
            let there = &other.values[at.wrapping_add_signed(shift[1] * self.size.width as isize + shift[0])..];
            sum += self.values[at..][..columns.len()]
                .iter()
                .zip(there)
                .map(|(a, b)| u32::from(a.abs_diff(*b)))
                .sum::<u32>();
        }
        sum as f32 / count as f32
    }
}

fn shifts(centre: [isize; 2], reach: [isize; 2]) -> impl Iterator<Item = [isize; 2]> {
    (-reach[1]..=reach[1])
        .flat_map(move |down| (-reach[0]..=reach[0]).map(move |across| [centre[0] + across, centre[1] + down]))
}

impl Miniature {
    pub fn new(planes: Vec<u8>) -> Self {
        let full = Level { size: MINIATURE, values: planes };
        let half = full.halved();
        let quarter = half.halved();
        Self([full, half, quarter])
    }

    pub fn change_from(&self, before: &Self) -> Change {
        let ([full, half, quarter], [full_before, half_before, quarter_before]) = (&self.0, &before.0);
        let peak = full.values.iter().zip(&full_before.values).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0).into();
        let plain = half.mismatch(half_before, [0; 2], half.size, [0; 2]);
        if plain < SURELY_SAME_SHOT {
            return Change { peak, residue: plain };
        }
        let reach = [quarter.size.width, quarter.size.height].map(|side| (side as f32 * PAN_REACH) as isize);
        let pans =
            shifts([0; 2], reach).map(|shift| (quarter.mismatch(quarter_before, [0; 2], quarter.size, shift), shift));
        let pan = pans.min_by(|a, b| a.0.total_cmp(&b.0)).map_or([0; 2], |(_, shift)| shift.map(|along| 2 * along));
        // Blocks that the pan has brought into view have no match, and say nothing.
        let of_block = |corner: [usize; 2]| {
            let best = |centre| {
                shifts(centre, [BLOCK_REACH; 2])
                    .map(|shift| half.mismatch(half_before, corner, BLOCK, shift))
                    .fold(f32::INFINITY, f32::min)
            };
            half.mismatch(half_before, corner, BLOCK, pan)
                .is_finite()
                .then(|| if pan == [0; 2] { best(pan) } else { best(pan).min(best([0; 2])) })
        };
        let blocks = Vec::from_iter(half.size.whole().tiles(BLOCK).filter_map(|block| of_block([block.x, block.y])));
        Change { peak, residue: blocks.iter().sum::<f32>() / blocks.len().max(1) as f32 }
    }
}
