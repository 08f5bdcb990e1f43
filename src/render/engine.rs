//! Runs a recipe on one region, reusing what the last run of its kind left.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::framing::FramedOriginal;
use super::pair::Motion;
use super::place::Place;
use super::standby::Standby;
use super::{Request, Result, StepTime, Timings};
use crate::compute::{Backend, Work};
use crate::filters::{Job, Overview, Param, Scale, Settings, Stage, StageData, Step, Survey};
use crate::ops::Frame;
use crate::pixels::{Point, Region, Size};
use crate::recipe::{Asset, Library, Source, SourceError};
use crate::storage::digest;

/// A draft's overlap is a multiple of this, so that dragging a radius seldom changes its region.
const DRAFT_OVERLAP_STEP: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// The whole picture at full size.
    Whole,
    /// A region of a reduced picture, in that picture's pixels.
    Draft(Region, Scale),
    /// A region at full size, of which nothing is kept.
    Tile(Region),
    /// A small copy of the whole, uncropped picture, as far as the last filter that surveys it.
    Overview,
    /// The same, of the frame that stands for a clip's shot.
    Shot,
}

impl Pass {
    /// What it makes of a picture of `size`.
    pub(super) fn extent(self, size: Size) -> (Region, Scale) {
        match self {
            Self::Whole => (size.whole(), Scale::FULL),
            Self::Draft(core, scale) => (core, scale),
            Self::Tile(core) => (core, Scale::FULL),
            Self::Overview | Self::Shot => {
                (size.reduced(Overview::scale(size).reduction).whole(), Overview::scale(size))
            }
        }
    }
}

/// A recipe's result so far.
#[derive(Clone)]
pub struct Rendered {
    /// Where the planes lie in the picture: the region asked for, with its overlap.
    pub region: Region,
    pub frame: Frame,
    /// What the result is compared with. Tiles do not keep it.
    pub original: Option<Frame>,
    pub stage: Option<StageData>,
    /// For each enabled step. A tile's are all its candidates, not yet selected.
    pub points: Vec<Vec<Point>>,
    pub timings: Timings,
    /// For each enabled step, in an overview pass.
    pub(super) overviews: Vec<Option<Overview>>,
}

/// The latest run of one kind of pass.
#[derive(Default)]
pub(super) struct Cache {
    inputs: HashMap<(u64, Region, Scale), (Frame, Vec<Work>)>,
    /// After the source and after each step, with a running hash of all that led there.
    results: Vec<(u64, Rendered)>,
    /// For each step that has been surveyed: a hash of all that its survey read, what it found, and its time.
    pub surveys: HashMap<usize, (u64, Overview, StepTime)>,
    pub framed_original: Option<FramedOriginal>,
}

impl Cache {
    /// A region of an asset on the device. How it got there is added to `log`.
    pub fn load(
        &mut self,
        on: &Backend,
        asset: &Asset,
        region: Region,
        scale: Scale,
        log: &mut Vec<Work>,
    ) -> Result<Frame> {
        let key = (asset.id, region, scale);
        if let Entry::Vacant(slot) = self.inputs.entry(key) {
            let (frame, time) = StepTime::measure(on, "Loading", || Ok(asset.unpack(on, region, scale.reduction)?))?;

            slot.insert((frame, time.work));
        }
        let (frame, work) = &self.inputs[&key];
        work.iter().for_each(|work| work.clone().add_to(log));
        Ok(frame.clone())
    }

    /// The overview for the step at `index`, whose input has the key `input`.
    pub fn survey(&mut self, survey: &Survey, job: &Job, index: usize, input: u64) -> Result<(Overview, StepTime)> {
        let read = Vec::from_iter(survey.params.iter().map(|param| job.settings.get(param)));
        let key = digest((input, job.settings.about.name, read, job.stage));
        if self.surveys.get(&index).is_none_or(|(known, ..)| *known != key) {
            let (overview, time) = StepTime::measure(job.on, "Survey", || Ok((survey.run)(job)?))?;
            self.surveys.insert(index, (key, overview, time));
        }
        let (_, overview, time) = &self.surveys[&index];
        Ok((overview.clone(), time.clone()))
    }
}

/// Settings, with the files that they name.
pub(super) struct Bound<'a> {
    pub settings: &'a Settings,
    pub files: Vec<(&'static Param, Arc<Asset>)>,
    pub stage: Option<Stage>,
}

impl Bound<'_> {
    fn key_after(&self, before: u64) -> u64 {
        // A crop is made after the filters, so moving it must not rerun those below it.
        let settings = Some(self.settings).filter(|settings| !settings.is_crop());
        digest((before, settings, self.stage, self.files.iter().map(|(_, asset)| asset.id).collect::<Vec<_>>()))
    }
}

pub struct Engine {
    pub(super) on: Backend,
    library: Library,
    pub(super) whole: Cache,
    pub(super) draft: Cache,
    overview: Cache,
    shot: Cache,
    motion: Motion,
    kernel_revision: u64,
    pub(super) standby: Standby,
    /// For what the device cannot hold.
    host: OnceCell<Backend>,
}

impl Engine {
    pub fn new(on: Backend, library: Library) -> Self {
        Self {
            on,
            library,
            whole: Cache::default(),
            draft: Cache::default(),
            overview: Cache::default(),
            shot: Cache::default(),
            motion: Motion::default(),
            kernel_revision: 0,
            standby: Standby::default(),
            host: OnceCell::new(),
        }
    }

    pub fn backend(&self) -> &Backend {
        &self.on
    }

    /// Another engine on the same device, with caches of its own.
    pub fn sibling(&self) -> Result<Self> {
        Ok(Self::new(self.on.sibling()?, self.library.clone()))
    }

    pub(super) fn host(&self) -> Result<&Backend> {
        if let Some(host) = self.host.get() {
            return Ok(host);
        }
        let host = self.on.host()?;
        Ok(self.host.get_or_init(|| host))
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Makes the next run compute everything again, from inputs that stay on the device.
    pub fn forget_results(&mut self) {
        self.motion = Motion::default();
        self.whole.results.clear();
        self.draft.results.clear();
        self.overview.results.clear();
        self.overview.surveys.clear();
    }

    /// Lets go of everything but a pair's flow.
    pub fn free_caches(&mut self) {
        (self.whole, self.draft, self.overview, self.shot) = Default::default();
        self.on.release_idle_memory();
    }

    /// How far around a region the whole recipe looks.
    pub fn overlap(&mut self, request: &Request, scale: Scale) -> Result<usize> {
        let of_steps: usize = request.recipe.enabled_steps().map(|step| step.overlap(scale)).sum();
        let Source::Pair(frames) = &request.source else { return Ok(of_steps) };
        let bound =
            self.bind(request, &request.recipe.interpolation, request.recipe.enabled_steps().next().is_none())?;
        self.motion.find(&self.on, &mut Cache::default(), frames, &bound)?;
        Ok(of_steps + self.motion.overlap(&self.on, &bound, scale)?)
    }

    /// The regions of `pass` are the result's, after any crop.
    pub fn run(&mut self, request: &Request, pass: Pass) -> Result<Rendered> {
        let revision = self.on.kernel_revision();
        if std::mem::replace(&mut self.kernel_revision, revision) != revision {
            self.forget_results();
            self.free_caches();
        }
        let is_surveyed = request.recipe.enabled_steps().any(|step| step.filter.survey.is_some());
        let shot = request.source.shot().map(|shot| Request { source: Source::Still(shot.clone()), ..request.clone() });
        let of_shot = shot.map(|shot| self.run_stack(&shot, Pass::Shot, &[])).transpose()?.map(|shot| shot.overviews);
        let survey =
            is_surveyed.then(|| self.run_stack(request, Pass::Overview, &of_shot.unwrap_or_default())).transpose()?;
        let overviews = survey.as_ref().map_or(&[][..], |survey| &survey.overviews);
        let mut rendered = match request.framing() {
            Some(framing) => self.run_framed(request, pass, framing, overviews)?,
            None => self.run_stack(request, pass, overviews)?,
        };
        if let Some(survey) = survey.filter(|_| !matches!(pass, Pass::Tile(_))) {
            rendered.timings.survey = survey.timings.of_steps();
            rendered.timings.steps.iter_mut().zip(&survey.timings.steps).for_each(|(step, more)| step.add(more));
        }
        Ok(rendered)
    }

    /// Runs the filters, on regions of the source.
    pub(super) fn run_stack(
        &mut self,
        request: &Request,
        pass: Pass,
        overviews: &[Option<Overview>],
    ) -> Result<Rendered> {
        let (core, scale) = pass.extent(request.source.size());
        let (bounds, is_tile) = (request.source.size().reduced(scale.reduction), matches!(pass, Pass::Tile(_)));
        let overlap = if core == bounds.whole() { 0 } else { self.overlap(request, scale)? };
        let region = core.grown(if is_tile { overlap } else { overlap.next_multiple_of(DRAFT_OVERLAP_STEP) }, bounds);

        // The source comes first, and then each step.
        let steps: Vec<&Step> = request.recipe.enabled_steps().collect();
        let settings = [&request.recipe.interpolation].into_iter().chain(steps.iter().map(|step| &step.settings));
        let bound = settings.enumerate().map(|(index, settings)| self.bind(request, settings, index == steps.len()));
        let mut bound = bound.collect::<Result<Vec<_>>>()?;
        let is_survey = matches!(pass, Pass::Overview | Pass::Shot);
        if is_survey {
            bound.truncate(steps.iter().rposition(|step| step.filter.survey.is_some()).map_or(1, |last| last + 2));
        }
        let selects_points = !is_tile && request.framing().is_none();
        let mut key = digest((request.source.ids(), region, core, scale, selects_points));
        let keys: Vec<u64> = bound
            .iter()
            .map(|bound| {
                key = bound.key_after(key);
                key
            })
            .collect();

        let mut unkept = Cache::default();
        let cache = match pass {
            Pass::Whole => &mut self.whole,
            Pass::Draft(..) => &mut self.draft,
            Pass::Overview => &mut self.overview,
            Pass::Shot => &mut self.shot,
            Pass::Tile(_) => &mut unkept,
        };
        let files = bound.iter().flat_map(|bound| &bound.files).map(|(_, asset)| asset.id);
        let assets: Vec<u64> = request.source.ids().into_iter().chain(files).collect();
        // The whole pass always has the same region, but also keeps the frames that flow is found from.
        cache
            .inputs
            .retain(|(id, of, at), _| assets.contains(id) && (pass == Pass::Whole || (*of, *at) == (region, scale)));
        cache.results.truncate(cache.results.iter().zip(&keys).take_while(|((kept, _), key)| kept == *key).count());

        let place = Place {
            on: &self.on,
            source: request.source.first(),
            region,
            core,
            scale,
            is_tile,
            is_survey,
            selects_points,
        };
        for index in cache.results.len()..bound.len() {
            let before = if is_tile { cache.results.pop() } else { cache.results.last().cloned() };
            let rendered = match (before, &request.source) {
                (Some(before), _) => place.run_step(
                    cache,
                    steps[index - 1],
                    &bound[index],
                    overviews.get(index - 1).and_then(Option::as_ref),
                    before,
                )?,
                (None, Source::Still(asset)) => place.load_still(cache, asset)?,
                (None, Source::Pair(frames)) => self.motion.render(&place, cache, frames, &bound[0])?,
            };
            cache.results.push((keys[index], rendered));
            if is_tile {
                cache.inputs.clear();
            }
        }
        let mut rendered = cache.results[cache.results.len() - 1].1.clone();
        if !is_tile && !steps.is_empty() {
            rendered.original = Some(cache.results[0].1.frame.clone());
        }
        Ok(rendered)
    }

    fn bind<'a>(&self, request: &Request, settings: &'a Settings, is_last: bool) -> Result<Bound<'a>> {
        settings.check()?;
        let is_unused = *settings == request.recipe.interpolation && !request.source.is_pair();
        let files = settings.files().filter(|_| !is_unused).map(|(param, kind, path)| {
            let asset = self.library.get(path, kind).map_err(SourceError::from)?;
            asset.check_size(&format!("a picture and its {}", param.label.to_lowercase()), request.source.first())?;
            Ok((param, asset))
        });
        Ok(Bound { settings, files: files.collect::<Result<_>>()?, stage: request.stage.filter(|_| is_last) })
    }
}
