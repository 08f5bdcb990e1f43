//! The integral image of a grey plane's levels, and of their squares.

use std::sync::Arc;

use crate::compute::cpu::Cpu;
use crate::compute::opencl::{OpenCl, Source};
use crate::compute::simd::{ROUNDER, stream_running_sums};
use crate::compute::{Backend, Buffer, Planes, Result, Rows};
use crate::pixels::Size;
use crate::{kernel_source, vectorised};

const SOURCE: Source = kernel_source!("integral");
/// Rows that one work-group makes.
const BAND: usize = 8;

/// The sum of the levels, and of their squares.
pub type Sums = [u64; 2];

/// For each corner between pixels, the [`Sums`] of all pixels above and left of it.
#[derive(Clone)]
pub struct Integral {
    pub sums: Arc<Buffer>,
    /// Of the picture. The table has one more row and column.
    pub size: Size,
    /// The level that stands for 1.
    pub top_level: f32,
}

impl Integral {
    /// `bits` is at most 16.
    pub fn new(on: &Backend, grey: &Planes, bits: u32) -> Result<Self> {
        let (size, top_level) = (grey.size(), top_level(bits));
        let mut sums = on.buffer::<Sums>(Self::table_size(size).area())?;
        match on {
            Backend::Cpu(cpu) => integrate(cpu, grey.rows(), top_level, sums.host_mut())?,
            Backend::OpenCl(cl) => launch(cl, grey, top_level, &sums)?,
        }
        Ok(Self { sums: Arc::new(sums), size, top_level })
    }

    pub fn table_size(picture: Size) -> Size {
        Size::new(picture.width + 1, picture.height + 1)
    }

    /// Of the whole picture, from 0 to 1.
    pub fn mean_and_deviation(&self, on: &Backend) -> Result<[f64; 2]> {
        let (last, mut totals) = (Self::table_size(self.size).area() - 1, [[0; 2]]);
        match on {
            Backend::Cpu(_) => totals[0] = self.sums.host::<Sums>()[last],
            Backend::OpenCl(cl) => cl.read_from(&self.sums, last, &mut totals)?,
        }
        let [mean, square] = totals[0].map(|total| total as f64 / self.size.area() as f64);
        Ok([mean, (square - mean * mean).max(0.0).sqrt()].map(|level| level / f64::from(self.top_level)))
    }

    pub fn download(&self, on: &Backend) -> Result<Vec<Sums>> {
        on.download(&self.sums, Self::table_size(self.size).area())
    }
}

pub(super) fn top_level(bits: u32) -> f32 {
    ((1 << bits) - 1) as f32
}

#[inline(always)]
pub(super) fn level_of(value: f32, top_level: f32) -> u32 {
    (value.clamp(0.0, 1.0) * top_level + ROUNDER).to_bits() & 0xffff
}

fn launch(cl: &OpenCl, grey: &Planes, top_level: f32, sums: &Buffer) -> Result<()> {
    let defines = |group| [("GROUP", group), ("BAND", BAND)];
    let (rows, group) = cl.fit_group("integral_rows", |group| {
        let fits = BAND * (group + group / 8 + 1) * size_of::<u64>() <= cl.device().local_memory;
        fits.then(|| Ok((cl.kernel(SOURCE, "integral_rows", &defines(group))?, group))).transpose()
    })?;
    let (size, shape) = (grey.size(), grey.shape());
    if size.height >= BAND {
        let bands = cl.kernel(SOURCE, "integral_bands", &defines(group))?;
        bands.run_groups(Size::new(1, size.height / BAND), group, &[grey, &shape, &top_level, sums])?;
        cl.kernel(SOURCE, "integral_down", &defines(group))?.run(Size::new(2 * size.width, 1), &[&shape, sums])?;
    }
    rows.run_groups(Size::new(1, size.height.div_ceil(BAND)), group, &[grey, &shape, &top_level, sums])
}

/// Each thread takes a band, and starts from the column sums of all the bands above.
fn integrate(cpu: &Cpu, grey: Rows, top_level: f32, table: &mut [Sums]) -> Result<()> {
    let Size { width, height } = grey.size;
    let band = height.div_ceil(cpu.threads()).max(32);
    // Halves, so that two threads share even the single band that two bands need summed.
    let above = Size::new(width, (height - 1) / band * band).whole();
    let halves =
        above.tiles(Size::new(width, band)).flat_map(|band| band.tiles(Size::new(width, band.size.height.div_ceil(2))));
    let partial = cpu.map("integral", halves.collect(), |half| {
        let mut columns = vec![[0; 2]; width];
        half.rows().for_each(|y| vectorised!(_ => add_row(grey.row(0, y), top_level, &mut columns)));
        columns
    })?;
    let (first_row, rest) = table.split_at_mut(width + 1);
    first_row.fill([0; 2]);
    cpu.each("integral", rest.chunks_mut(band * (width + 1)).enumerate().collect(), |(index, rows)| {
        let mut columns = vec![[0; 2]; width];
        for half in &partial[..2 * index] {
            columns.as_flattened_mut().iter_mut().zip(half.as_flattened()).for_each(|(sum, part)| *sum += part);
        }
        for (row, y) in rows.chunks_mut(width + 1).zip(index * band..) {
            vectorised!(_ => add_row(grey.row(0, y), top_level, &mut columns));
            row[0] = [0; 2];
            stream_running_sums(&columns, &mut row[1..]);
        }
    })
}

#[inline(always)]
fn add_row(row: &[f32], top_level: f32, columns: &mut [Sums]) {
    for (sums, value) in columns.iter_mut().zip(row) {
        let level = level_of(*value, top_level);
        *sums = [sums[0] + u64::from(level), sums[1] + u64::from(level * level)];
    }
}
