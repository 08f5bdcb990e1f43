//! The local maxima of a plane's magnitude.

use crate::compute::cpu::band_of;
use crate::compute::simd::*;
use crate::compute::{Backend, Planes, Result, Rows};
use crate::pixels::{Region, Size};
use crate::{kernel_source, vectorised};

pub const OVERLAP: usize = 1;
/// Pixels that one work-item looks at.
const RUN: usize = 4;
/// Peaks that are fetched in less time than a search takes.
const FEW: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Peak {
    pub x: u32,
    pub y: u32,
    pub value: f32,
}

/// The `limit` strongest peaks above `threshold` within `part`, in no order.
pub fn peaks(on: &Backend, plane: &Planes, part: Region, mut threshold: f32, limit: usize) -> Result<Vec<Peak>> {
    let mut found = match on {
        Backend::Cpu(cpu) => {
            let search = |band| vectorised!(simd => search(simd, plane.rows(), band, threshold, limit));
            cpu.map("peaks", part.tiles(band_of(part.size)).collect(), search)?.concat()
        }
        Backend::OpenCl(cl) => {
            // No two peaks touch, so there is at most one in each block of two by two.
            let (mut count, found) = (on.buffer::<u32>(1)?, on.buffer::<Peak>(part.size.reduced(2).area())?);
            loop {
                cl.clear(&mut count)?;
                cl.kernel(kernel_source!("peaks"), "peaks", &[("RUN", RUN)])?.moving(plane.buffer().bytes()).run(
                    Size::new(part.size.width, part.size.height.div_ceil(RUN)),
                    &[plane, &plane.shape(), &part, &threshold, &count, &found],
                )?;
                let count = on.download::<u32>(&count, 1)?[0] as usize;
                // Searching again above the strongest of a sample is quicker than fetching a great many.
                let sample = (count * limit).isqrt().max(FEW);
                let raised = (count > 3 * sample).then(|| on.download(&found, sample)).transpose()?;
                match raised.and_then(|mut sample| keep_strongest(&mut sample, limit)) {
                    Some(raised) if raised > threshold => threshold = raised,
                    _ => break on.download(&found, count)?,
                }
            }
        }
    };
    keep_strongest(&mut found, limit);
    Ok(found)
}

/// If any are dropped, gives a threshold that every peak as strong as those kept is above.
fn keep_strongest(found: &mut Vec<Peak>, limit: usize) -> Option<f32> {
    (found.len() > limit).then(|| {
        found.select_nth_unstable_by_key(limit, |peak| (!peak.value.abs().to_bits(), peak.y, peak.x));
        let strongest_dropped = found[limit].value.abs();
        found.truncate(limit);
        strongest_dropped.next_down()
    })
}

#[inline(always)]
fn search<S: Simd>(simd: S, plane: Rows, band: Region, mut threshold: f32, limit: usize) -> Vec<Peak> {
    let mut found = Vec::new();
    for y in band.rows() {
        let row = plane.row(0, y);
        for left in vectors::<S>(band.columns().end) {
            let mut strong = load(simd, row, left).abs().simd_gt(threshold).to_bitmask();
            while strong != 0 {
                let x = left + strong.trailing_zeros() as usize;
                strong &= strong - 1;
                if band.contains(x, y) && is_peak(plane, x, y) {
                    found.push(Peak { x: x as u32, y: y as u32, value: row[x] });
                }
            }
        }
        if found.len() > 2 * limit {
            threshold = keep_strongest(&mut found, limit).unwrap_or(threshold);
        }
    }
    found
}

/// Of equal neighbours, the first in reading order wins.
#[inline(always)]
fn is_peak(plane: Rows, x: usize, y: usize) -> bool {
    let around = Region::new(x..x + 1, y..y + 1).grown(1, plane.size);
    let strength = plane.row(0, y)[x].abs();
    around.rows().all(|row| {
        around.columns().all(|column| {
            let rival = plane.row(0, row)[column].abs();
            if (row, column) < (y, x) { strength > rival } else { strength >= rival }
        })
    })
}
