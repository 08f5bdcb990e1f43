//! `apply` and `interpolate`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::arguments::{Apply, Device, Interpolate, Output};
use super::{Usage, report};
use crate::export::Export;
use crate::filters::Stage;
use crate::recipe::{Asset, Recipe, Source};
use crate::render::{Engine, Request};

const NAME: &str = "{name}";
/// Positions of the progress bar for each file.
const TICKS: u64 = 100;

/// One output, and the one or two inputs that it is made from.
struct Task<'a> {
    inputs: Vec<&'a Path>,
    export: Export,
}

pub fn apply(device: &Device, arguments: &Apply) -> Result<()> {
    let (recipe, stage) = arguments.work.read(None)?;
    let task = |input: &'_ PathBuf| output_for(input, &arguments.output.path, arguments.inputs.len());
    let mut tasks = Vec::new();
    for input in &arguments.inputs {
        tasks.push(Task { inputs: vec![input], export: arguments.output.export_to(task(input)?, None) });
    }
    run(device, &arguments.output, tasks, &recipe, stage)
}

pub fn interpolate(device: &Device, arguments: &Interpolate) -> Result<()> {
    let (recipe, stage) = arguments.work.read(Some(&arguments.interpolation))?;
    let export = arguments.output.export_to(arguments.output.path.clone(), arguments.frames());
    run(
        device,
        &arguments.output,
        vec![Task { inputs: vec![&arguments.first, &arguments.second], export }],
        &recipe,
        stage,
    )
}

/// Where the result for one of `count` inputs goes.
fn output_for(input: &Path, output: &Path, count: usize) -> Result<PathBuf, Usage> {
    if let Some(template) = output.to_str().filter(|template| template.contains(NAME)) {
        let parts: Vec<OsString> = template.split(NAME).map(OsString::from).collect();
        Ok(parts.join(input.file_stem().unwrap_or_default()).into())
    } else if output.is_dir()
        || output.to_string_lossy().ends_with(std::path::is_separator)
        || count > 1 && output.extension().is_none()
    {
        let path = output.join(input.file_name().unwrap_or_default());
        let is_written = matches!(crate::export::Format::of(&path), Some(crate::export::Format::Picture(_)));
        Ok(if is_written { path } else { path.with_extension("png") })
    } else if count == 1 {
        Ok(output.to_owned())
    } else {
        Err(Usage(format!(
            "{} is one file, but there are {count} inputs; give a folder, or a name with {NAME} in it",
            output.display()
        )))
    }
}

fn run(device: &Device, output: &Output, mut tasks: Vec<Task>, recipe: &Recipe, stage: Option<Stage>) -> Result<()> {
    let mut claimed = HashMap::new();
    for task in &tasks {
        task.export.format(recipe, stage)?;
        let (input, path) = (task.inputs[0], &task.export.destination.path);
        if let Some(other) = claimed.insert(path, input) {
            bail!(Usage(format!(
                "{} and {} would both be written to {}",
                other.display(),
                input.display(),
                path.display()
            )));
        }
    }
    let inputs: Vec<&Path> = tasks.iter().flat_map(|task| task.inputs.clone()).collect();
    tasks.retain(|task| {
        !(output.skip_existing && task.export.destinations().iter().all(|destination| destination.path.exists()))
    });
    let is_batch = inputs.len() > tasks.first().map_or(0, |task| task.inputs.len());
    if tasks.is_empty() {
        return Ok(());
    }

    let mut engine = device.engine()?;
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {msg}")?;
    let bar = ProgressBar::new(tasks.len() as u64 * TICKS).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut failures = 0;
    for (task, done) in tasks.iter().zip(0..) {
        bar.set_message(task.inputs[0].display().to_string());
        let progress = |share: f32| bar.set_position(done * TICKS + (share * TICKS as f32) as u64);
        let is_named_by_input = task.export.destination.path != output.path;
        match task.run(&mut engine, recipe, stage, &inputs, is_named_by_input, &progress) {
            Err(error) if is_batch => {
                bar.suspend(|| report(&error));
                failures += 1;
            }
            outcome => outcome?,
        }
    }
    if failures > 0 {
        bail!("{failures} of {} files were not written", tasks.len());
    }
    Ok(())
}

impl Task<'_> {
    fn run(
        &self,
        engine: &mut Engine,
        recipe: &Recipe,
        stage: Option<Stage>,
        all_inputs: &[&Path],
        create_folder: bool,
        progress: &dyn Fn(f32),
    ) -> Result<()> {
        let destination = &self.export.destination;
        if let Some(folder) = destination.path.parent().filter(|_| create_folder) {
            // If this fails, the check below says that the folder is missing.
            std::fs::create_dir_all(folder).ok();
        }
        self.export.destinations().iter().try_for_each(|destination| destination.check(all_inputs))?;
        let source = match self.inputs[..] {
            [first, second] => {
                let (first, second) = rayon::join(|| Asset::open(first), || Asset::open(second));
                Source::pair(first?, second?)?
            }
            _ => Source::Still(Asset::open(self.inputs[0])?),
        };
        Ok(self.export.run(engine, &Request { source, recipe: recipe.clone(), stage }, progress)?)
    }
}
