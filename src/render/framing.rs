//! The crop, which is made of the filters' result.

use super::assemble::select_points;
use super::{Engine, Pass, Rendered, Request, Result, StepTime};
use crate::compute::Planes;
use crate::filters::{Overview, StageData, crop};
use crate::ops::transform::{REACH, transform};
use crate::ops::{Frame, subpixel};
use crate::pixels::{Affine, Framing, Point, Region};

/// The cropped original, and what it was made from. A slider leaves it as it is.
pub(super) struct FramedOriginal {
    from: Planes,
    framing: Framing,
    frame: Frame,
}

impl Engine {
    pub(super) fn run_framed(
        &mut self,
        request: &Request,
        pass: Pass,
        framing: Framing,
        overviews: &[Option<Overview>],
    ) -> Result<Rendered> {
        let (core, scale) = pass.extent(framing.size);
        let (source_of, bounds) =
            (framing.reduced(scale.reduction).source_of, request.source.size().reduced(scale.reduction));
        // A corner may move into view from a peak outside it.
        let needed = source_of.cover(core, bounds).grown(REACH.max(subpixel::OVERLAP), bounds);
        let of_source = match pass {
            // The whole is soon made, and then serves however the crop is moved.
            Pass::Draft(..) if 4 * needed.size.area() > bounds.area() => Pass::Draft(bounds.whole(), scale),
            Pass::Draft(..) => Pass::Draft(needed, scale),
            Pass::Tile(_) => Pass::Tile(needed),
            Pass::Whole | Pass::Overview | Pass::Shot => pass,
        };
        let mut rendered = self.run_stack(request, of_source, overviews)?;

        let part = Framing {
            size: core.size,
            source_of: Affine::to_corner(core).then(source_of).then(Affine::to_corner(rendered.region).inverse()),
        };
        let (on, label) = (&self.on, crop::FILTER.about.label);
        let cut = |planes: &Planes| match part == Framing::whole(planes.size()) {
            true => Ok(planes.clone()),
            false => transform(on, planes, part.source_of, part.size),
        };
        let ((), time) = StepTime::measure(on, label, || {
            rendered.frame = rendered.frame.map(cut)?;
            if let Some(StageData::Field { planes, .. } | StageData::Mask(planes)) = &mut rendered.stage {
                *planes = cut(planes)?;
            }
            Ok(())
        })?;
        rendered.timings.steps.iter_mut().filter(|step| step.label == label).take(1).for_each(|step| step.add(&time));

        if let Some(original) = &mut rendered.original {
            let kept = &mut if pass == Pass::Whole { &mut self.whole } else { &mut self.draft }.framed_original;
            let framed = match kept.take().filter(|kept| kept.from.is_same_as(&original.colour) && kept.framing == part)
            {
                Some(framed) => framed,
                None => FramedOriginal { from: original.colour.clone(), framing: part, frame: original.map(cut)? },
            };
            *original = kept.insert(framed).frame.clone();
        }
        move_points(&mut rendered.points, framing.source_of.inverse(), core.enlarged(scale.reduction, framing.size));
        if !matches!(pass, Pass::Tile(_)) {
            select_points(request, &mut rendered.points);
        }
        rendered.region = core;
        Ok(rendered)
    }
}

/// Keeps those that land in `region`.
fn move_points(points: &mut [Vec<Point>], to_result: Affine, region: Region) {
    let lands = |point: &mut Point| {
        let [x, y] = to_result.apply([f64::from(point.x) + 0.5, f64::from(point.y) + 0.5]);
        (point.x, point.y) = ((x - 0.5) as f32, (y - 0.5) as f32);
        x.min(y) >= 0.0 && region.contains(x as usize, y as usize)
    };
    points.iter_mut().for_each(|points| points.retain_mut(lands));
}
