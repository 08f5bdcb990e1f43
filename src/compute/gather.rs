//! Reading planes at positions that differ from lane to lane.

use super::Rows;
use super::simd::*;

/// The values at `indices`. An index past the end reads the last value.
#[inline(always)]
#[allow(unsafe_code)]
fn gather<S: Simd>(simd: S, values: &[f32], indices: S::u32s) -> S::f32s {
    assert!((1..=i32::MAX as usize).contains(&values.len()));
    let indices = indices.min(values.len() as u32 - 1);
    let mut gathered = splat(simd, 0.0);
    for (value, index) in gathered.as_mut_slice().iter_mut().zip(indices.as_slice()) {
        // SAFETY: the indices have just been limited to the slice.
        *value = unsafe { *values.get_unchecked(*index as usize) };
    }
    gathered
}

/// A vector of positions between pixels, at which any channel can be read.
pub struct Bilinear<'a, S: Simd> {
    simd: S,
    rows: Rows<'a>,
    corners: [S::u32s; 4],
    /// Whether the lanes read neighbouring pixels, as they do wherever the offsets are smooth.
    is_contiguous: bool,
    across: S::f32s,
    down: S::f32s,
}

impl<'a, S: Simd> Bilinear<'a, S> {
    /// The positions at `offset` from the pixels that start at (`x`, `y`), with edge pixels repeated.
    #[inline(always)]
    pub fn new(simd: S, rows: Rows<'a>, x: usize, y: usize, offset: [S::f32s; 2]) -> Self {
        let whole = [offset[0].floor(), offset[1].floor()];
        let (column, row) = (columns(simd, x) + whole[0], whole[1] + y as f32);
        let (left, right) =
            (index_within::<S>(column, rows.size.width), index_within::<S>(column + 1.0, rows.size.width));
        let top = index_within::<S>(row, rows.size.height) * rows.stride() as u32;
        let bottom = index_within::<S>(row + 1.0, rows.size.height) * rows.stride() as u32;
        let corners = [top + left, top + right, bottom + left, bottom + right];
        let lanes = columns(simd, 0).to_int::<S::i32s>().cast_unsigned();
        let is_contiguous =
            (corners[0].simd_eq(lanes + corners[0][0]) & corners[3].simd_eq(lanes + corners[3][0])).all_true();
        Self { simd, rows, corners, is_contiguous, across: offset[0] - whole[0], down: offset[1] - whole[1] }
    }

    #[inline(always)]
    pub fn read(&self, channel: usize) -> S::f32s {
        self.read_from(self.rows, channel)
    }

    /// `rows` must be of the same size.
    #[inline(always)]
    pub fn read_from(&self, rows: Rows, channel: usize) -> S::f32s {
        let at = self.corners(rows, channel);
        let (top, bottom) = ((at[1] - at[0]).mul_add(self.across, at[0]), (at[3] - at[2]).mul_add(self.across, at[2]));
        (bottom - top).mul_add(self.down, top)
    }

    /// The four pixels around each position, in reading order.
    #[inline(always)]
    pub fn corners(&self, rows: Rows, channel: usize) -> [S::f32s; 4] {
        let plane = rows.plane(channel);
        let mut at = [self.across; 4];
        for (value, corner) in at.iter_mut().zip(self.corners) {
            *value = if self.is_contiguous {
                load(self.simd, plane, corner[0] as usize)
            } else {
                gather(self.simd, plane, corner)
            };
        }
        at
    }
}

/// A vector of the pixels nearest to some positions, with edge pixels repeated.
pub struct Nearest<'a, S: Simd> {
    simd: S,
    rows: Rows<'a>,
    indices: S::u32s,
    pub is_inside: S::mask32s,
}

impl<'a, S: Simd> Nearest<'a, S> {
    /// The pixels at `offset` from those that start at (`x`, `y`).
    #[inline(always)]
    pub fn new(simd: S, rows: Rows<'a>, x: usize, y: usize, offset: [S::f32s; 2]) -> Self {
        let (column, row) = (columns(simd, x) + (offset[0] + 0.5).floor(), (offset[1] + 0.5).floor() + y as f32);
        let indices = index_within::<S>(row, rows.size.height) * rows.stride() as u32
            + index_within::<S>(column, rows.size.width);
        let is_inside = column.min(row).simd_ge(0.0)
            & column.simd_lt(rows.size.width as f32)
            & row.simd_lt(rows.size.height as f32);
        Self { simd, rows, indices, is_inside }
    }

    #[inline(always)]
    pub fn read(&self, channel: usize) -> S::f32s {
        gather(self.simd, self.rows.plane(channel), self.indices)
    }
}

/// A vector of blocks of four by four pixels, with edge pixels repeated.
pub struct Patch<'a, S: Simd> {
    simd: S,
    rows: Rows<'a>,
    columns: [S::u32s; 4],
    starts: [S::u32s; 4],
    /// Where the lanes read neighbouring pixels in at most two neighbouring rows, as a slight turn makes
    /// them do: the first lane's corner in the upper of those rows, and which lanes are in the lower.
    in_step: Option<(usize, S::mask32s)>,
}

impl<'a, S: Simd> Patch<'a, S> {
    /// The blocks whose corners are at these whole columns and rows.
    #[inline(always)]
    pub fn new(simd: S, rows: Rows<'a>, [column, row]: [S::f32s; 2]) -> Self {
        let (mut all_columns, mut starts) = ([column.to_bits(); 4], [column.to_bits(); 4]);
        for at in 0..4 {
            all_columns[at] = index_within::<S>(column + at as f32, rows.size.width);
            starts[at] = index_within::<S>(row + at as f32, rows.size.height) * rows.stride() as u32;
        }
        let (left, top) = (column[0], row[0].min(row[S::f32s::LEN - 1]));
        let is_inside = left.min(top) >= 0.0
            && left + (S::f32s::LEN + 3) as f32 <= rows.size.width as f32
            && top + 5.0 <= rows.size.height as f32;
        let is_in_step = is_inside && (column.simd_eq(columns(simd, 0) + left) & row.simd_le(top + 1.0)).all_true();
        let in_step = is_in_step.then_some((top as usize * rows.stride() + left as usize, row.simd_gt(top)));
        Self { simd, rows, columns: all_columns, starts, in_step }
    }

    #[inline(always)]
    pub fn row(&self, channel: usize, down: usize) -> [S::f32s; 4] {
        let (plane, stride, mut values) = (self.rows.plane(channel), self.rows.stride(), [splat(self.simd, 0.0); 4]);
        for (across, value) in values.iter_mut().enumerate() {
            *value = match self.in_step {
                Some((corner, is_lower)) => {
                    let at = corner + down * stride + across;
                    is_lower.select(load(self.simd, plane, at + stride), load(self.simd, plane, at))
                }
                None => gather(self.simd, plane, self.starts[down] + self.columns[across]),
            };
        }
        values
    }
}

/// Whole positions as indices below `length`. Padding lanes may hold anything, even NaN.
#[inline(always)]
fn index_within<S: Simd>(position: S::f32s, length: usize) -> S::u32s {
    position.max_precise(0.0).min((length - 1) as f32).to_int::<S::i32s>().cast_unsigned()
}

/// The weighted sum of eight rows of eight values, which start at `first` and lie `pitch` apart.
#[inline(always)]
#[allow(unsafe_code)]
pub fn weigh_rows<S: Simd>(simd: S, values: &[f32], first: usize, pitch: u32, weights: &[f32; 8]) -> f32x8<S> {
    let block = &values[first..][..7 * pitch as usize + 8];
    let mut sums = [f32x8::splat(simd, 0.0); 2];
    for (row, weight) in weights.iter().enumerate() {
        let start = row * pitch as usize;
        // SAFETY: `block` reaches to the end of the last row.
        let values = f32x8::from_slice(simd, unsafe { block.get_unchecked(start..start + 8) });
        sums[row % 2] = values.mul_add(*weight, sums[row % 2]);
    }
    sums[0] + sums[1]
}
