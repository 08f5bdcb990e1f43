//! Any moment of a clip as a source, with the frames that were read last kept at hand.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Clip, Footage, Moment, Shots};
use crate::media::video::{Decoder, IsCancelled, Video};
use crate::media::{self, Cause};
use crate::recipe::{Asset, Place, Source, SourceError};

/// Two frames with the most repeats between them.
const LEAST_KEPT: usize = 6;
/// A step back past those that are kept reads this many before it too, for the steps that will follow.
const READ_BEHIND: usize = 24;

pub struct Reader {
    pub clip: Arc<Clip>,
    decoder: Option<Decoder>,
    /// Oldest first.
    kept: VecDeque<(usize, Arc<Asset>)>,
    most_bytes: usize,
    /// The middle frame of the latest shot.
    middle: Option<(usize, Arc<Asset>)>,
}

impl Reader {
    /// It keeps as many frames as fit in `most_bytes`, and always a few.
    pub fn new(clip: Arc<Clip>, most_bytes: usize) -> Self {
        Self { clip, decoder: None, kept: VecDeque::new(), most_bytes, middle: None }
    }

    /// With `shots`, the source also holds the frame that stands for its shot.
    pub fn source(
        &mut self,
        moment: Moment,
        shots: Option<&Shots>,
        is_cancelled: IsCancelled,
    ) -> Result<Source, SourceError> {
        let middle = shots.map(|shots| shots.middle_of(moment.frame));
        self.middle.take_if(|(known, _)| Some(*known) != middle);
        if let (None, Some(middle)) = (&self.middle, middle) {
            self.middle = Some((middle, Self::new(self.clip.clone(), 0).frame(middle, is_cancelled)?));
        }
        let first = self.frame(moment.frame, is_cancelled)?;
        let second = moment.towards.map(|(frame, _)| self.frame(frame, is_cancelled)).transpose()?;
        let in_shot = |asset: &Arc<Asset>| {
            asset.placed(Place { clip: self.clip.id, shot: self.middle.clone().map(|(_, middle)| middle) })
        };
        match second.filter(|second| !second.is_same_frame_as(&first)) {
            Some(second) => Source::pair(in_shot(&first), in_shot(&second)),
            None => Ok(Source::Still(in_shot(&first))),
        }
    }

    pub fn frame(&mut self, frame: usize, is_cancelled: IsCancelled) -> Result<Arc<Asset>, SourceError> {
        if let Some((_, asset)) = self.kept.iter().find(|(known, _)| *known == frame) {
            return Ok(asset.clone());
        }
        match &self.clip.clone().footage {
            Footage::Video(video) => Ok(self.decode(video, frame, is_cancelled).inspect_err(|error| {
                self.decoder.take_if(|_| !matches!(error.cause, Cause::Cancelled));
            })?),
            Footage::Pictures(files, _) => {
                let asset = Asset::open(&files[frame])?;
                self.kept.back().map(|(_, other)| asset.check_size("the frames of a sequence", other)).transpose()?;
                Ok(self.keep(frame, asset))
            }
        }
    }

    fn decode(&mut self, video: &Arc<Video>, frame: usize, is_cancelled: IsCancelled) -> media::Result<Arc<Asset>> {
        let room = self.most_bytes / (video.format.samples() * video.format.depth().bytes());
        let is_step_back = self.kept.iter().any(|(known, _)| (frame..=frame + LEAST_KEPT).contains(known));
        let first = frame.saturating_sub(if is_step_back { READ_BEHIND.min(room / 2) } else { 0 });
        self.decoder.take_if(|decoder| !decoder.leads_to(frame));
        loop {
            let decoder = self.decoder.get_or_insert_with(|| Decoder::new(video, video.format, first));
            let (position, yuv) = (decoder.position(), decoder.next(is_cancelled)?);
            let asset = self.keep(position, Asset::of_video(video, position, yuv));
            if position == frame {
                return Ok(asset);
            } else if is_cancelled() {
                return Err(Cause::Cancelled.at(&video.path));
            }
        }
    }

    fn keep(&mut self, frame: usize, asset: Arc<Asset>) -> Arc<Asset> {
        let most = (self.most_bytes / asset.bytes()).max(LEAST_KEPT);
        self.kept.retain(|(known, _)| *known != frame);
        self.kept.drain(..self.kept.len().saturating_sub(most - 1));
        self.kept.push_back((frame, asset.clone()));
        asset
    }
}
