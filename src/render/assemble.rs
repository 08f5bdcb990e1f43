//! Renders a whole picture into host memory, in as many tiles as the device's memory needs.

use super::{Engine, Pass, Rendered, Request, Result, Timings};
use crate::compute::Backend;
use crate::filters::{Scale, StageData};
use crate::ops::Frame;
use crate::ops::colour_map::colour_map;
use crate::ops::integral::{Integral, Sums};
use crate::ops::samples::pack;
use crate::pixels::{Depth, Picture, Point, Region, Size};

/// On the CPU, bands of about this many pixels keep memory small and the cache warm.
const CPU_BAND_PIXELS: usize = 1 << 21;
/// Bands are at least this many overlaps tall, so that little is computed twice.
const BAND_TO_OVERLAP: usize = 24;
/// Below this side, or a fraction of the overlap, a smaller tile saves next to nothing.
const SMALLEST_TILE: usize = 16;

/// How a stage's values become pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As they are.
    Values,
    /// Through a colour map.
    Visible,
}

impl Rendered {
    /// The stage if it has planes, and otherwise the result.
    pub fn frame_in(&self, on: &Backend, form: Form) -> Result<Frame> {
        Ok(match (&self.stage, form) {
            (Some(StageData::Field { planes, .. }), Form::Values) | (Some(StageData::Mask(planes)), _) => {
                Frame::opaque(planes.clone())
            }
            (Some(StageData::Field { planes, half_saturation }), Form::Visible) => {
                Frame::opaque(colour_map(on, planes, *half_saturation)?)
            }
            (Some(StageData::Integral(_)) | None, _) => self.frame.clone(),
        })
    }
}

/// What tiles yield besides pixels.
pub struct Findings {
    /// For each enabled step.
    pub points: Vec<Vec<Point>>,
    pub timings: Timings,
}

impl Engine {
    /// `progress` is told the share that is done.
    pub fn picture(
        &mut self,
        request: &Request,
        form: Form,
        depth: Depth,
        progress: &dyn Fn(f32),
    ) -> Result<(Picture, Findings)> {
        let mut picture = None;
        let findings = self.for_each_tile(request, progress, |on, rendered, core| {
            let frame = rendered.frame_in(on, form)?;
            let picture = picture.get_or_insert_with(|| Picture::blank(request.size(), frame.layout(), depth));
            Ok(pack(on, &frame, core.within(rendered.region), picture, core)?)
        })?;
        Ok((picture.expect("a picture has at least one tile"), findings))
    }

    /// The table of an integral stage. Each tile's sums continue from those above and left of it.
    pub fn integral(&mut self, request: &Request, progress: &dyn Fn(f32)) -> Result<Vec<Sums>> {
        let size = Integral::table_size(request.size());
        let mut table = vec![[0u64; 2]; size.area()];
        self.for_each_tile(request, progress, |on, rendered, core| {
            let Some(StageData::Integral(integral)) = &rendered.stage else {
                panic!("the request has no integral stage")
            };
            let (sums, region) = (integral.download(on)?, rendered.region);
            let own = |x: usize, y: usize| sums[(y - region.y) * (region.size.width + 1) + x - region.x];
            for (y, x) in core.rows().flat_map(|y| core.columns().map(move |x| (y + 1, x + 1))) {
                let known = |x: usize, y: usize, i: usize| table[y * size.width + x][i] - own(x, y)[i];
                let sum = |i| own(x, y)[i] + (known(x, core.y, i) + known(core.x, y, i) - known(core.x, core.y, i));
                table[y * size.width + x] = [sum(0), sum(1)];
            }
            Ok(())
        })?;
        Ok(table)
    }

    /// Hands each tile to `take`, after all those above and left of it. A tile that does not fit is
    /// halved, so no filter has to declare how much memory it needs.
    pub fn for_each_tile(
        &mut self,
        request: &Request,
        progress: &dyn Fn(f32),
        mut take: impl FnMut(&Backend, &Rendered, Region) -> Result<()>,
    ) -> Result<Findings> {
        let (size, overlap) = (request.size(), self.overlap(request, Scale::FULL)?);
        let rows = (CPU_BAND_PIXELS / size.width).max(BAND_TO_OVERLAP * overlap).max(1);
        let bands = if self.on.is_cpu() { (size.height / rows).max(1) } else { 1 };
        let tile = match request.framing() {
            // A tilted band would need far more of the source than it holds.
            Some(framing) if bands > 1 && framing.source_of.is_tilted() => {
                let side = CPU_BAND_PIXELS.isqrt().max(rows);
                Size::new(side, side)
            }
            _ => Size::new(size.width, size.height.div_ceil(bands)),
        };
        let mut pending: Vec<Region> = size.whole().tiles(tile).collect();
        pending.reverse();

        let steps = request.recipe.enabled_steps();
        let mut findings = Findings { points: steps.map(|_| Vec::new()).collect(), timings: Timings::default() };
        let (mut done, mut too_large) = (0, usize::MAX);
        while let Some(core) = pending.pop() {
            let area = core.grown(overlap, size).size.area();
            let can_split = core.size.longer_side() > SMALLEST_TILE.max(overlap / 8);
            if area < too_large || !can_split {
                match self.run(request, Pass::Tile(core)).and_then(|tile| take(&self.on, &tile, core).map(|()| tile)) {
                    Ok(tile) => {
                        findings.timings.add_tile(&tile.timings);
                        findings.points.iter_mut().zip(tile.points).for_each(|(all, found)| all.extend(found));
                        done += core.size.area();
                        progress(done as f32 / size.area() as f32);
                        continue;
                    }
                    Err(error) if error.is_out_of_memory() && can_split => {
                        too_large = area;
                        self.on.release_idle_memory();
                    }
                    Err(error) => return Err(error),
                }
            }
            pending.extend(halves(core).into_iter().rev());
        }
        select_points(request, &mut findings.points);
        Ok(findings)
    }
}

/// Picks each step's final points from its candidates.
pub(super) fn select_points(request: &Request, candidates: &mut [Vec<Point>]) {
    for (step, points) in request.recipe.enabled_steps().zip(candidates) {
        if let Some(select) = step.filter.select_points {
            *points = select(&step.settings, std::mem::take(points));
        }
    }
}

fn halves(region: Region) -> Vec<Region> {
    let Size { width, height } = region.size;
    region
        .tiles(if width > height { Size::new(width.div_ceil(2), height) } else { Size::new(width, height.div_ceil(2)) })
        .collect()
}
