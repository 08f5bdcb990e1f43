//! `sweep` and `tune`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use serde_json::{Value as Json, json};

use super::Usage;
use super::arguments::{Device, Interpolation, Overwrite, Stack, Work, open_all};
use super::progress::Progress;
use super::values::{parse_bounds, parse_region};
use crate::compute::Backend;
use crate::export::{Contest, Export, Format, Grid, Notation, scores, to_json};
use crate::media::Inputs;
use crate::pixels::{Region, Size};
use crate::recipe::{Asset, Owner, Recipe, Source};
use crate::render::{Engine, Request};
use crate::tuning::{Fit, Knob, Metric, Rig, Span, Window};

/// The most pixels in all tiles of a sheet.
const LARGEST_SHEET: usize = 200_000_000;

#[derive(Args)]
struct Subject {
    /// The picture to work on
    input: PathBuf,
    /// A second frame, to vary theta or to filter the frame between the two
    second: Option<PathBuf>,
    #[command(flatten)]
    interpolation: Interpolation,
}

impl Subject {
    fn pair(&self) -> Result<Option<&Interpolation>, Usage> {
        self.interpolation.for_second_frame(self.second.as_deref())
    }

    fn inputs(&self, recipe: &Recipe, reference: Option<&Path>) -> Inputs {
        Inputs::new([&*self.input].into_iter().chain(self.second.as_deref()).chain(reference).chain(recipe.files()))
    }

    fn open(&self, reference: Option<&Path>) -> Result<(Source, Option<Arc<Asset>>)> {
        let source = match &self.second {
            Some(second) => open_all([&self.input, second]).map(|[first, second]| Source::pair(first, second))??,
            None => Source::Still(Asset::open(&self.input)?),
        };
        let reference =
            reference.map(|path| anyhow::Ok(Asset::open(path)?.in_colour_of(source.first())?)).transpose()?;
        source
            .assets()
            .iter()
            .chain(&reference)
            .flat_map(|asset| &asset.note)
            .for_each(|note| eprintln!("note: {note}"));
        Ok((source, reference))
    }

    fn spans(&self, texts: &[String], recipe: &Recipe) -> Result<Vec<Span>, Usage> {
        let mut spans: Vec<Span> = Vec::new();
        for text in texts {
            let span = Span::parse(text, recipe, self.second.is_some()).map_err(Usage)?;
            if spans.iter().any(|earlier| earlier.knob == span.knob) {
                return Err(Usage(format!("{} is varied twice", span.knob.param.name)));
            }
            spans.push(span);
        }
        Ok(spans)
    }
}

#[derive(Args)]
pub struct Sweep {
    #[command(flatten)]
    subject: Subject,
    /// The sheet of tiles, or a .csv or .json file for their table alone
    #[arg(long, short, value_name = "SHEET")]
    output: PathBuf,
    /// A parameter and its ends, or its name alone for its whole range. A second runs down the sheet
    #[arg(long, value_name = "NAME=A..B", required = true)]
    vary: Vec<String>,
    /// Values of each parameter
    #[arg(long, value_name = "N", default_value_t = crate::tuning::Sweep::USUAL_STEPS as u8, value_parser = parse_steps)]
    steps: u8,
    /// Score each tile against this picture
    #[arg(long, value_name = "IMAGE")]
    reference: Option<PathBuf>,
    /// The score that the sheet shows: psnr or ssim
    #[arg(long, default_value = "psnr", value_parser = parse_metric, requires = "reference")]
    metric: Metric,
    /// The part of the picture to work on [default: all of it]
    #[arg(long, value_name = "WxH+X+Y", value_parser = parse_region)]
    region: Option<Region>,
    /// Shrink each tile to fit in WxH, or to a longer side of N
    #[arg(long, value_name = "WxH|N", default_value = "512", value_parser = parse_bounds)]
    size: Size,
    /// Also time each tile on the CPU
    #[arg(long)]
    cpu_times: bool,
    /// Print the table as JSON instead of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    work: Work,
}

#[derive(Args)]
pub struct Tune {
    #[command(flatten)]
    subject: Subject,
    /// The picture that the result should be closest to
    #[arg(long, value_name = "IMAGE")]
    reference: PathBuf,
    /// The recipe to write, with the best settings
    #[arg(long, short, value_name = "RECIPE")]
    output: PathBuf,
    /// A parameter to search, within A..B if that is given [default: each filter's own sliders, and theta]
    #[arg(long, value_name = "NAME[=A..B]")]
    vary: Vec<String>,
    /// What to make highest: psnr or ssim
    #[arg(long, default_value = "psnr", value_parser = parse_metric)]
    metric: Metric,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    stack: Stack,
}

fn parse_steps(text: &str) -> Result<u8, &'static str> {
    text.parse().ok().filter(|steps| (2..=64).contains(steps)).ok_or("give a whole number from 2 to 64")
}

fn parse_metric(text: &str) -> Result<Metric, &'static str> {
    Metric::ALL.into_iter().find(|metric| metric.label().eq_ignore_ascii_case(text)).ok_or("use psnr or ssim")
}

pub fn sweep(device: &Device, arguments: &Sweep) -> Result<()> {
    let Sweep { subject, reference, .. } = arguments;
    let (recipe, stage) = arguments.work.read(subject.pair()?)?;
    let spans = subject.spans(&arguments.vary, &recipe)?;
    if spans.len() > 2 {
        bail!(Usage("a sweep varies one or two parameters; `lightbench tune` searches more".into()));
    }
    let (export, is_table) =
        (Export::to(arguments.overwrite.destination(&arguments.output)), Notation::of(&arguments.output).is_some());
    if !is_table {
        export.still_format().map_err(|error| Usage(format!("{error}, or .csv or .json for the table")))?;
    }
    export.destination.check(&subject.inputs(&recipe, reference.as_deref()))?;
    if subject.second.is_some()
        && reference.is_none()
        && spans.iter().all(|span| span.knob.owner != Owner::Interpolation)
    {
        eprintln!("note: the filters run on the frame between the two pictures; to score against one, use --reference");
    }
    let (source, reference) = subject.open(reference.as_deref())?;
    let request = Request { source, recipe, stage };
    let region = arguments.region.unwrap_or(request.size().whole());
    if !request.size().whole().covers(region) {
        bail!(Usage(format!("--region reaches outside the picture, which is {}", request.size())));
    }
    let window = Window::fitting(region, if is_table { Size::new(1, 1) } else { arguments.size });
    let sweep = crate::tuning::Sweep { request, spans, steps: arguments.steps.into(), window, reference };
    let grid = Mutex::new(Grid::new(sweep.clone()));
    if sweep.settings().len() * window.size.area() > LARGEST_SHEET {
        bail!(Usage(format!(
            "the sheet would have over {} megapixels; lower --size or --steps",
            LARGEST_SHEET / 1_000_000
        )));
    }

    let (mut rig, progress) = (Rig::new(device.engine()?)?, Progress::start()?);
    rig.obey(&progress.cancel);
    sweep.run(&mut rig, &|index, tile| {
        let slots = &mut grid.lock().unwrap_or_else(PoisonError::into_inner).slots;
        slots[index].tile = Some(tile.map(Arc::new));
        progress.set(slots.iter().filter(|slot| slot.tile.is_some()).count() as f32 / slots.len() as f32);
    })?;
    let mut grid = grid.into_inner().unwrap_or_else(PoisonError::into_inner);
    if arguments.cpu_times {
        let mut cpu = Engine::new(Backend::cpu(None)?, rig.results.library().clone());
        cpu.backend().obey(progress.cancel.clone());
        for slot in grid.slots.iter_mut().filter(|slot| slot.made().is_some()) {
            slot.cpu_time = Some(sweep.time(&mut cpu, &slot.numbers)?);
        }
    }
    drop(progress);
    for (slot, problem) in grid.slots.iter().filter_map(|slot| Some((slot, slot.tile.as_ref()?.as_ref().err()?))) {
        eprintln!("note: {} cannot run: {problem}", sweep.labels(&slot.numbers).join(", "));
    }
    match is_table {
        true => grid.table().write(&export.destination)?,
        false => export.write_picture(grid.sheet(arguments.metric, &rig.results.backend().name()))?,
    }
    let notation = if arguments.json { Notation::Json } else { Notation::Csv };
    grid.table().print(notation, std::io::stdout().lock()).map_err(|error| anyhow!(error))
}

pub fn tune(device: &Device, arguments: &Tune) -> Result<()> {
    let Tune { subject, reference, metric, .. } = arguments;
    let (mut recipe, is_pair) = (arguments.stack.read_for(subject.pair()?)?, subject.second.is_some());
    let mut spans = subject.spans(&arguments.vary, &recipe)?;
    if spans.is_empty() {
        spans.extend(Knob::usual(&recipe, is_pair).into_iter().map(Span::whole));
    }
    if spans.is_empty() {
        bail!(Usage(
            "there is nothing to tune; add a --filter that changes pixels, or name a parameter with --vary".into()
        ));
    } else if spans.iter().any(|span| span.knob.is_of_crop(&recipe)) {
        bail!(Usage("a crop cannot be tuned, as the reference is cropped like the picture".into()));
    } else if Format::of(&arguments.output).is_some() {
        bail!(Usage("tune writes a recipe; give -o a name that ends in .toml, and run it with apply --recipe".into()));
    }
    let destination = arguments.overwrite.destination(&arguments.output);
    destination.check(&subject.inputs(&recipe, Some(reference)))?;
    let (source, Some(reference)) = subject.open(Some(reference))? else { unreachable!("one was asked for") };
    let fit =
        Fit { request: Request { source, recipe: recipe.clone(), stage: None }, reference, spans, metric: *metric };

    let (mut rig, progress, mut runs) = (Rig::new(device.engine()?)?, Progress::start()?, Vec::new());
    rig.obey(&progress.cancel);
    fit.search(&mut rig, &mut |run| {
        runs.push(run);
        progress.set(runs.len() as f32 / fit.most_runs() as f32);
    })?;
    drop(progress);
    let best = fit.best(&runs).context("none of the settings that were tried can run; check the ends of --vary")?;
    fit.apply(&best.numbers, &mut recipe);
    recipe.write(&destination)?;

    let values = fit
        .spans
        .iter()
        .zip(&best.numbers)
        .map(|(span, number)| (span.knob.name(&recipe, is_pair), span.knob.value(*number)));
    let mut output = std::io::stdout().lock();
    if arguments.json {
        let values = Json::from_iter(values.map(|(name, value)| (name, to_json(&value))));
        let filters = Vec::from_iter(recipe.enabled_steps().map(ToString::to_string));
        let more = [("values", values), ("filters", json!(filters)), ("runs", json!(runs.len()))];
        return Ok(writeln!(output, "{:#}", Json::from_iter(scores(best.errors).into_iter().chain(more)))?);
    }
    for (name, value) in values {
        writeln!(output, "{name} = {value}")?;
    }
    let (summary, start) = (Contest::summary(best.errors), metric.figure(runs[0].errors));
    Ok(writeln!(output, "{summary}  ·  {} runs, from {} {start}", runs.len(), metric.label())?)
}
