//! `devices` and `filters`.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::compute::Backend;
use crate::compute::opencl::DeviceKind;
use crate::devices::{Choice, Survey};
use crate::filters::clip::CLIP;
use crate::filters::interpolation::INTERPOLATION;
use crate::filters::{Declaration, FILTERS, Value, mask};

static MASK: Declaration = Declaration {
    name: "mask",
    label: "Mask",
    help: "These limit a filter to part of the picture. Every filter but crop and corners takes them.",
    params: mask::PARAMS,
    stages: mask::STAGES,
    takes_mask: false,
};

pub fn devices(as_json: bool) -> Result<()> {
    let mut survey = Survey::fresh(&std::env::current_exe()?);
    let problems: Vec<_> = (0..survey.devices.len()).map(|number| survey.test(number).err()).collect();
    let auto = survey.resolve(Choice::Auto)?.map_or(Choice::Cpu, |number| Choice::OpenCl(Some(number)));
    let cpu = Backend::cpu(None)?.name();
    let found = || {
        survey
            .devices
            .iter()
            .zip(&problems)
            .zip(0..)
            .map(|((device, problem), number)| (Choice::OpenCl(Some(number)), &device.info, problem))
    };

    let mut output = std::io::stdout().lock();
    if as_json {
        let mut list = vec![json!({ "id": "cpu", "name": cpu, "kind": "cpu", "works": true })];
        list.extend(found().map(|(id, info, problem)| {
            json!({
                "id": id.to_string(), "name": info.name, "kind": info.kind, "platform": info.platform, "driver": info.driver,
                "memory_mib": info.memory >> 20, "works": problem.is_none(), "problem": problem,
            })
        }));
        let all = json!({ "auto": auto.to_string(), "devices": list, "opencl_problem": survey.problem });
        return Ok(writeln!(output, "{all:#}")?);
    }
    writeln!(output, "cpu       {cpu}")?;
    for (id, info, problem) in found() {
        let kind = match info.kind {
            DeviceKind::Gpu => "GPU",
            DeviceKind::Cpu => "OpenCL on the CPU",
            DeviceKind::Other => "accelerator",
        };
        writeln!(
            output,
            "{:<10}{} ({kind}, {} MiB, {} {})",
            id.to_string(),
            info.name,
            info.memory >> 20,
            info.platform,
            info.driver
        )?;
        if let Some(problem) = problem {
            writeln!(output, "          does not work: {problem}")?;
        }
    }
    let reason = if auto == Choice::Cpu { format!(": {}", survey.why_no_gpu()) } else { String::new() };
    Ok(writeln!(output, "\nauto uses {auto}{reason}")?)
}

pub fn filters(as_json: bool) -> Result<()> {
    let filters: Vec<&Declaration> = FILTERS.iter().map(|filter| &filter.about).collect();
    let mut output = std::io::stdout().lock();
    if as_json {
        return Ok(writeln!(
            output,
            "{:#}",
            json!({ "filters": filters, "interpolation": INTERPOLATION, "clip": CLIP, "mask": MASK })
        )?);
    }
    for about in filters.into_iter().chain([&INTERPOLATION, &CLIP, &MASK]) {
        writeln!(output, "{}: {}", about.name, about.help)?;
        for param in about.params {
            let default = match param.default_value() {
                Value::Unset => String::new(),
                value => format!(" [default: {}]", value.brief()),
            };
            writeln!(output, "  {:<15}{}{default}\n  {:<15}{}", param.name, param.accepts(), "", param.help)?;
        }
        if !about.stages.is_empty() {
            writeln!(
                output,
                "  stages: {}",
                about.stages.iter().map(|stage| stage.name).collect::<Vec<_>>().join(", ")
            )?;
        }
        writeln!(output)?;
    }
    Ok(())
}
