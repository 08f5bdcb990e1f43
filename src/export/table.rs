//! Figures for other programs, as CSV or JSON.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Error, Unsuitable};
use crate::compute::Work;
use crate::filters::Value as Setting;
use crate::media::{Destination, WriteResult};
use crate::ops::errors::Errors;
use crate::render::Timings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Csv,
    Json,
}

impl Notation {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

pub fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e7).round() / 1e4
}

/// A whole number has no point.
pub fn to_json(value: &Setting) -> Value {
    match value {
        Setting::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => json!(*number as i64),
        Setting::Number(number) => json!(number),
        other => json!(other.to_string()),
    }
}

pub(super) const SCORES: [&str; 4] = ["psnr", "ssim", "mae", "max_error"];

/// JSON has no infinity, so the PSNR of equal pictures is null.
pub fn scores(errors: Errors) -> Vec<(&'static str, Value)> {
    SCORES
        .into_iter()
        .zip([json!(errors.psnr()), json!(errors.ssim()), json!(errors.mean()), json!(f64::from(errors.largest()))])
        .collect()
}

impl Table {
    /// A row for each step and for each of its kernels and transfers, on each device. A device comes
    /// with its name and, if that is known, its bandwidth.
    pub fn of_timings(devices: &[(String, Option<f64>, Timings)]) -> Self {
        let mut rows = Vec::new();
        for (device, bandwidth, timings) in devices {
            let of_work = |step: &str, work: &Work| {
                let (bytes, share) =
                    ((work.bytes > 0).then_some(work.bytes), bandwidth.and_then(|rate| work.share_of(rate)));
                json!([
                    device,
                    step,
                    work.name,
                    work.kind,
                    work.runs,
                    milliseconds(work.time),
                    bytes,
                    share,
                    bandwidth.map(|rate| rate / 1e9)
                ])
            };
            rows.extend(timings.loading.iter().map(|work| of_work("Loading", work)));
            for step in timings.all() {
                rows.push(json!([device, step.label, null, "step", 1, milliseconds(step.wall), null, null, null]));
                rows.extend(step.work.iter().map(|work| of_work(step.label, work)));
            }
        }
        let columns = ["device", "step", "name", "kind", "runs", "ms", "bytes", "bandwidth_share", "device_gb_s"];
        Self {
            columns: columns.map(String::from).into(),
            rows: rows.iter().flat_map(Value::as_array).cloned().collect(),
        }
    }

    /// JSON is a list with an object for each row. A figure that is missing is null there, and empty in CSV.
    pub fn print(&self, notation: Notation, mut output: impl Write) -> WriteResult {
        if notation == Notation::Json {
            let object = |row: &Vec<Value>| Value::from_iter(self.columns.iter().cloned().zip(row.iter().cloned()));
            return Ok(writeln!(output, "{:#}", Value::from_iter(self.rows.iter().map(object)))?);
        }
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record(&self.columns)?;
        for row in &self.rows {
            writer.write_record(row.iter().map(|cell| match cell {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                other => other.to_string(),
            }))?;
        }
        Ok(writer.flush()?)
    }

    pub fn write(&self, destination: &Destination) -> Result<(), Error> {
        let unsuitable =
            || Unsuitable { path: destination.path.clone(), reason: "a table is a .csv or a .json file".into() };
        let notation = Notation::of(&destination.path).ok_or_else(unsuitable)?;
        Ok(destination.write(|output| self.print(notation, output))?)
    }
}
