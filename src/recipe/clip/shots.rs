//! Where a clip cuts, and which of its frames only repeat the one before.
//!
//! Each frame is judged by its near neighbours alone, so a scan of a part agrees with one of the whole.

use std::ops::Range;
use std::sync::Arc;

use super::change::{Change, MINIATURE, Miniature};
use super::{Clip, Footage};
use crate::media::video::{Decoder, IsCancelled};
use crate::media::{self, Cause};
use crate::pixels::{Matrix, Samples, Yuv, YuvFormat};
use crate::recipe::Asset;

/// Animation is drawn on twos, threes or fours. A longer stillness is the scene's own.
const MOST_REPEATS: usize = 3;
/// Compression changes a repeated frame a little: at most this much, and this share of the real changes around it.
const REPEAT_PEAK: f32 = 24.0;
const REPEAT_SHARE: f32 = 0.2;
const CUT_RESIDUE: f32 = 9.0;
/// Fast motion leaves a residue in several frames running, and a cut in one.
const CUT_TO_NEIGHBOURS: f32 = 2.0;
const NEIGHBOURS: usize = 2 * MOST_REPEATS;
const MARGIN: usize = NEIGHBOURS + 3 * (MOST_REPEATS + 1);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Moves,
    Repeats,
    Cuts,
}

pub struct Shots {
    first: usize,
    /// How each frame follows the one before.
    kinds: Vec<Kind>,
    cuts: Vec<usize>,
}

impl Clip {
    /// Decodes miniatures of `frames`, and hands each to `watch`. What a scan of all finds is kept.
    /// A damaged stretch counts as a shot, so that the rest of the clip can still be used.
    pub fn scan(
        &self,
        frames: Range<usize>,
        is_cancelled: IsCancelled,
        watch: &mut dyn FnMut(usize, &Arc<Yuv>),
    ) -> media::Result<Arc<Shots>> {
        let frames = frames.start.saturating_sub(MARGIN)..(frames.end + MARGIN).min(self.frames());
        let small = |format| YuvFormat { size: MINIATURE, is_halved: [false; 2], bits: 8, ..format };
        let mut decoder = self.video().map(|video| Decoder::new(video, small(video.format), frames.start));
        let (mut changes, mut before, mut breaks) = (Vec::new(), None, Vec::new());
        while let Some(frame) = frames.clone().nth(changes.len()) {
            let yuv = match (&mut decoder, &self.footage) {
                _ if is_cancelled() => return Err(Cause::Cancelled.at(&self.path)),
                (Some(decoder), _) => match decoder.next(is_cancelled) {
                    Err(media::Error { cause: Cause::DamagedFrame { .. }, .. }) => {
                        decoder.skip_to_key();
                        breaks.extend([frame, decoder.position()].map(|frame| frame - frames.start));
                        changes.resize(decoder.position().min(frames.end) - frames.start, None);
                        before = None;
                        continue;
                    }
                    yuv => yuv?,
                },
                (None, Footage::Pictures(files, _)) => miniature_of(&*Asset::open(&files[frame])?),
                (None, Footage::Video(_)) => unreachable!("a video has a decoder"),
            };
            watch(frame, &yuv);
            let own = Miniature::new(yuv.samples.bytes().into());
            changes.push(before.as_ref().map(|before| own.change_from(before)));
            before = Some(own);
        }
        let shots = Arc::new(Shots::new(frames.start, &changes, &breaks));
        Ok(if frames.len() == self.frames() { self.shots.get_or_init(|| shots).clone() } else { shots })
    }
}

fn miniature_of(picture: &Asset) -> Arc<Yuv> {
    let small = media::for_screen(&media::resized(picture.for_filtering(), MINIATURE));
    let planes = [1, 2, 0].into_iter().flat_map(|channel| small.bytes().iter().skip(channel).step_by(4).copied());
    let format = YuvFormat {
        size: MINIATURE,
        is_halved: [false; 2],
        is_between: [false; 2],
        bits: 8,
        matrix: Matrix::Gbr,
        is_full_range: true,
    };
    Arc::new(Yuv { format, samples: Samples::Eight(planes.collect()) })
}

impl Shots {
    /// The first frame has no change. `breaks` are cuts for certain, in order.
    fn new(first: usize, changes: &[Option<Change>], breaks: &[usize]) -> Self {
        let peak = |frame: usize| changes.get(frame).copied().flatten().map(|change| change.peak);
        let mut kinds = vec![Kind::Moves; changes.len()];
        for run in (1..changes.len()).flat_map(|start| (1..=MOST_REPEATS).map(move |length| start..start + length)) {
            let around = [peak(run.start - 1), peak(run.end)].into_iter().flatten().reduce(f32::min);
            let is_slight = |frame| {
                peak(frame).zip(around).is_some_and(|(own, around)| own < (REPEAT_SHARE * around).min(REPEAT_PEAK))
            };
            if run.clone().all(is_slight) {
                kinds[run].fill(Kind::Repeats);
            }
        }
        let residue =
            |frame: usize| Some(changes.get(frame).copied()??.residue).filter(|_| kinds[frame] != Kind::Repeats);
        let is_cut = |frame: &usize| {
            let mut around = Vec::from_iter(
                (frame.saturating_sub(NEIGHBOURS)..=frame + NEIGHBOURS)
                    .filter(|other| other != frame)
                    .filter_map(residue),
            );
            around.sort_by(f32::total_cmp);
            let usual = around.get(around.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
            residue(*frame).is_some_and(|own| own > CUT_RESIDUE.max(CUT_TO_NEIGHBOURS * usual))
        };
        let cuts =
            Vec::from_iter((1..changes.len()).filter(|frame| breaks.binary_search(frame).is_ok() || is_cut(frame)));
        cuts.iter().for_each(|cut| kinds[*cut] = Kind::Cuts);
        Self { first, kinds, cuts: cuts.into_iter().map(|cut| first + cut).collect() }
    }

    /// The first frame of each shot but the first.
    pub fn cuts(&self) -> &[usize] {
        &self.cuts
    }

    pub fn cuts_to(&self, frame: usize) -> bool {
        self.kind(frame) == Kind::Cuts
    }

    pub fn repeats(&self, frame: usize) -> bool {
        self.kind(frame) == Kind::Repeats
    }

    /// The middle frame of the shot that `frame` is in. It needs a scan of the whole clip.
    pub fn middle_of(&self, frame: usize) -> usize {
        let later = self.cuts.partition_point(|cut| *cut <= frame);
        let start = later.checked_sub(1).map_or(0, |cut| self.cuts[cut]);
        start.midpoint(self.cuts.get(later).copied().unwrap_or(self.kinds.len()) - 1)
    }

    fn kind(&self, frame: usize) -> Kind {
        frame.checked_sub(self.first).and_then(|index| self.kinds.get(index)).copied().unwrap_or(Kind::Moves)
    }
}
