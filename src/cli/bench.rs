//! `bench`: warm runs, from submission to completion, on inputs that are already on the device.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use serde::Serialize;

use super::arguments::{self, Device, Interpolation};
use super::values::parse_size;
use super::{Usage, suite};
use crate::compute::{self, Work, WorkKind};
use crate::export::{Notation, Table, milliseconds};
use crate::filters::StageData;
use crate::media;
use crate::ops::bandwidth::bandwidth;
use crate::ops::integral::Sums;
use crate::pixels::Size;
use crate::recipe::{Asset, Source};
use crate::render::{self, Engine, Form, Pass, Request, Timings};

#[derive(Args)]
pub struct Bench {
    /// The picture to work on [default: the sample]
    pub input: Option<PathBuf>,
    /// A second frame, to time interpolation
    pub second: Option<PathBuf>,
    /// Resize all inputs to this first
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,
    /// Timed runs, after the warm-up
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print the median run's steps and kernels as CSV
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    #[command(flatten)]
    pub interpolation: Interpolation,
    #[command(flatten)]
    pub work: arguments::Work,
}

/// Short work is repeated for this long first, so that the device's clocks have come up.
const WARM_UP: Duration = Duration::from_millis(150);

#[derive(Serialize)]
pub struct Report {
    device: String,
    width: usize,
    height: usize,
    runs: u32,
    pub median_ms: f64,
    min_ms: f64,
    max_ms: f64,
    /// Within the median run, like the next two.
    pub kernel_ms: f64,
    transfer_ms: f64,
    work: Vec<WorkReport>,
    /// To read the inputs and write the output once, at that bandwidth.
    floor_ms: f64,
    /// Of a plain copy on the device, read and written.
    bandwidth_gb_s: f64,
    #[serde(skip)]
    median: Timings,
    /// Bringing the inputs to the device, which is not part of a run.
    upload_ms: f64,
    /// For a pair whose flow is computed: a run with the flow already known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub further_theta_ms: Option<f64>,
}

#[derive(Serialize)]
struct WorkReport {
    name: &'static str,
    kind: WorkKind,
    runs: usize,
    ms: f64,
    bandwidth_share: Option<f64>,
}

pub fn bench(device: &Device, arguments: &Bench) -> Result<()> {
    let (recipe, stage) =
        arguments.work.read(arguments.interpolation.for_second_frame(arguments.second.as_deref())?)?;
    let first = arguments.input.as_deref().map_or_else(|| Ok(Asset::sample()), Asset::open)?;
    let mut engine = device.engine()?;
    let bandwidth = bandwidth(engine.backend())?;
    if arguments.second.is_none() && arguments.work.stack.is_empty() {
        if arguments.csv {
            bail!(Usage("--csv is for one piece of work; give a --filter, or use --json for the suite".into()));
        }
        return suite::run(&mut engine, &first, bandwidth, arguments);
    }
    let sized = |asset: Arc<Asset>| arguments.size.map_or_else(|| asset.clone(), |size| resized(&asset, size));
    let source = match &arguments.second {
        Some(second) => Source::pair(sized(first), sized(Asset::open(second)?))?,
        None => Source::Still(sized(first)),
    };
    for (_, kind, path) in recipe
        .enabled_steps()
        .map(|step| &step.settings)
        .chain([&recipe.interpolation])
        .flat_map(|settings| settings.files())
    {
        engine.library().insert(kind, sized(engine.library().get(path, kind)?));
    }
    let report = measure(&mut engine, &Request { source, recipe, stage }, bandwidth, arguments.runs)?;
    let mut output = std::io::stdout().lock();
    if arguments.csv {
        let table = Table::of_timings(&[(report.device, Some(bandwidth), report.median)]);
        return table.print(Notation::Csv, output).map_err(|error| anyhow::anyhow!(error));
    } else if arguments.json {
        return Ok(writeln!(output, "{}", serde_json::to_string_pretty(&report)?)?);
    }
    writeln!(output, "{}×{} on {}, {} runs", report.width, report.height, report.device, report.runs)?;
    writeln!(output, "{:<24}{:>10.3} ms  ({:.3} to {:.3})", "median", report.median_ms, report.min_ms, report.max_ms)?;
    for work in &report.work {
        let share =
            work.bandwidth_share.map(|share| format!("{:>4.0}% of {:.0} GB/s", 100.0 * share, report.bandwidth_gb_s));
        let line = format!("  {:<22}{:>10.3} ms  ×{:<4}{}", work.name, work.ms, work.runs, share.unwrap_or_default());
        writeln!(output, "{}", line.trim_end())?;
    }
    if let Some(time) = report.further_theta_ms {
        writeln!(output, "{:<24}{time:>10.3} ms", "a further theta")?;
    }
    Ok(writeln!(output, "{:<24}{:>10.3} ms", "upload, not included", report.upload_ms)?)
}

pub fn resized(asset: &Asset, size: Size) -> Arc<Asset> {
    Asset::new(&asset.path, media::resized(asset.picture(), size))
}

pub fn measure(engine: &mut Engine, request: &Request, bandwidth: f64, runs: u32) -> Result<Report> {
    engine.free_caches();
    run_once(engine, request)?;
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        run_once(engine, request)?;
    }
    let mut all = (0..runs).map(|_| run_once(engine, request)).collect::<render::Result<Vec<_>>>()?;
    all.sort_by_key(Timings::total);
    let (median, size) = (&all[all.len() / 2], request.source.size());
    let (work, of_kind) = (median.work(), |work: &[Work], kind| {
        milliseconds(work.iter().filter(|work| work.kind == kind).map(|work| work.time).sum())
    });
    let mut without_flow: Vec<Duration> = all.iter().map(Timings::of_steps).collect();
    without_flow.sort();
    Ok(Report {
        device: engine.backend().name(),
        width: size.width,
        height: size.height,
        runs,
        median_ms: milliseconds(median.total()),
        min_ms: milliseconds(all[0].total()),
        max_ms: milliseconds(all[all.len() - 1].total()),
        kernel_ms: of_kind(&work, WorkKind::Kernel),
        transfer_ms: of_kind(&work, WorkKind::Transfer),
        work: work
            .iter()
            .map(|work| WorkReport {
                name: work.name,
                kind: work.kind,
                runs: work.runs,
                ms: milliseconds(work.time),
                bandwidth_share: work.share_of(bandwidth),
            })
            .collect(),
        floor_ms: milliseconds(Duration::from_secs_f64(least_bytes(engine, request)? as f64 / bandwidth)),
        bandwidth_gb_s: (bandwidth / 1e8).round() / 10.0,
        median: median.clone(),
        upload_ms: milliseconds(median.loading.iter().map(|work| work.time).sum()),
        further_theta_ms: median.flow.as_ref().map(|_| milliseconds(without_flow[all.len() / 2])),
    })
}

/// As `f32` planes.
fn least_bytes(engine: &mut Engine, request: &Request) -> Result<usize> {
    let settings = request.recipe.enabled_steps().map(|step| &step.settings).chain([&request.recipe.interpolation]);
    let files = settings.flat_map(|settings| settings.files()).map(|(_, kind, path)| engine.library().get(path, kind));
    let inputs = [files.collect::<media::Result<Vec<_>>>()?, request.source.assets().to_vec()].concat();
    let pixel = engine.run(request, Pass::Tile(Size::new(1, 1).whole()))?;
    let outputs = match pixel.stage {
        Some(StageData::Integral(_)) => size_of::<Sums>() / size_of::<f32>(),
        _ => pixel.frame_in(engine.backend(), Form::Values)?.colour.channels(),
    };
    let read: usize = inputs.iter().map(|input| input.layout.colours * input.size.area()).sum();
    Ok((read + outputs * request.size().area()) * size_of::<f32>())
}

fn run_once(engine: &mut Engine, request: &Request) -> render::Result<Timings> {
    engine.forget_results();
    match engine.run(request, Pass::Whole) {
        Err(render::Error::Compute(compute::Error::OutOfMemory)) => {
            engine.free_caches();
            Ok(engine.for_each_tile(request, &|_| (), |_, _, _| Ok(()))?.timings)
        }
        outcome => Ok(outcome?.timings),
    }
}
