//! `compare`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use serde_json::json;

use super::Usage;
use super::arguments::{Device, Overwrite, open_all};
use crate::export::{Arrangement, Contender, Contest, Export, Format, scores};
use crate::filters::parse_number;
use crate::media::Inputs;
use crate::ops::difference::{ColourMap, Difference};
use crate::pixels::Depth;

#[derive(Args)]
pub struct Compare {
    /// The first picture, such as the reference
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The second, of the same size
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Write |B − A| for each channel, as a picture or a .npy file
    #[arg(long, short, value_name = "OUTPUT")]
    output: Option<PathBuf>,
    /// Write one of the window's views instead, with labels and figures
    #[arg(long, requires = "output")]
    view: Option<View>,
    /// Keep the sign of B − A
    #[arg(long, requires = "output")]
    signed: bool,
    /// Multiply the difference by this [default: 1, or 8 in a view]
    #[arg(long, requires = "output", value_parser = parse_gain)]
    gain: Option<f32>,
    /// The colours of --view difference [default: heat]
    #[arg(long, requires = "view")]
    map: Option<Map>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum View {
    Wipe,
    SideBySide,
    Flicker,
    Difference,
}

#[derive(Clone, Copy, ValueEnum)]
enum Map {
    Heat,
    #[value(alias = "gray")]
    Grey,
    Channels,
}

fn parse_gain(text: &str) -> Result<f32, &'static str> {
    parse_number(text)
        .filter(|gain| (1e-6..=1e9).contains(gain))
        .map(|gain| gain as f32)
        .ok_or("give a number from 1e-6 to 1e9")
}

impl Compare {
    fn difference(&self) -> Difference {
        let map = match self.map {
            None | Some(Map::Heat) => ColourMap::Heat,
            Some(Map::Grey) => ColourMap::Grey,
            Some(Map::Channels) => ColourMap::Channels,
        };
        let gain = self.gain.unwrap_or(if self.view.is_some() { Difference::USUAL.gain } else { 1.0 });
        Difference { is_signed: self.signed, gain, map }
    }

    fn arrangement(&self) -> Option<Arrangement> {
        self.view.map(|view| match view {
            View::Wipe => Arrangement::Wipe(0.5),
            View::SideBySide => Arrangement::SideBySide,
            View::Flicker => Arrangement::Flicker,
            View::Difference => Arrangement::Difference(self.difference()),
        })
    }

    /// With the depth for a plain difference of pictures of `depth`.
    fn export(&self, depth: Depth) -> Result<Option<Export>> {
        let Some(path) = &self.output else { return Ok(None) };
        let mut export = Export::to(self.overwrite.destination(path));
        let flickers = self.view == Some(View::Flicker);
        let shapes_difference = self.signed || self.gain.is_some() || self.map.is_some();
        if shapes_difference && self.view.is_some_and(|view| view != View::Difference) {
            bail!(Usage("--signed, --gain and --map are for a difference, and this view is none".into()));
        } else if flickers && Format::of(path) != Some(Format::Gif) {
            bail!(Usage("a flicker needs a .gif file; for a still picture use --view side-by-side".into()));
        } else if !flickers && let (Format::Picture(format), None) = (export.still_format()?, self.view) {
            export.depth = Some(format.depth_for(if self.signed { Depth::Float } else { depth }));
            if self.signed && export.depth != Some(Depth::Float) {
                bail!(Usage(format!(
                    "{} holds no negative values; use .npy, .tif or --view difference",
                    format.name()
                )));
            }
        }
        export.destination.check(&Inputs::new([&self.first, &self.second]))?;
        Ok(Some(export))
    }
}

pub fn compare(device: &Device, arguments: &Compare) -> Result<()> {
    arguments.export(Depth::Eight)?;
    let [first, second] = open_all([&arguments.first, &arguments.second])?;
    second.check_size("pictures that are compared", &first)?;
    let depth = first.depth.max(second.depth);
    let both = match second.in_colour_of(&first) {
        Ok(second) => [first, second],
        Err(error) => [first.in_colour_of(&second).map_err(|_| error)?, second],
    };
    both.iter().flat_map(|asset| &asset.note).for_each(|note| eprintln!("note: {note}"));
    let (size, contest) = (both[0].size, Contest { sides: both.map(Contender::of_file), clips: false });
    let engine = device.thrifty_engine()?;
    let (on, errors) = (engine.backend(), contest.errors(engine.backend())?);
    match (arguments.export(depth)?, arguments.arrangement()) {
        (Some(export), Some(arrangement)) => contest.write(on, arrangement, &export)?,
        (Some(export), None) => export.write_values(contest.difference(on, arguments.difference())?)?,
        (None, _) => {}
    }

    let (mut output, (x, y)) = (std::io::stdout().lock(), errors.worst_pixel());
    if arguments.json {
        let more = [("identical", json!(errors.largest() == 0.0)), ("worst_x", json!(x)), ("worst_y", json!(y))];
        let all = scores(errors)
            .into_iter()
            .chain(more)
            .chain([("width", json!(size.width)), ("height", json!(size.height))]);
        return Ok(writeln!(output, "{:#}", serde_json::Value::from_iter(all))?);
    }
    writeln!(output, "psnr       {:.4} dB", errors.psnr())?;
    writeln!(
        output,
        "ssim       {}",
        errors.ssim().map_or("none, as it needs 7×7 pixels".into(), |ssim| format!("{ssim:.6}"))
    )?;
    writeln!(output, "mae        {}", errors.mean() as f32)?;
    Ok(writeln!(output, "max_error  {} at {x}, {y}", errors.largest())?)
}
