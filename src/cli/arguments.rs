//! What can be typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, Parser, Subcommand, value_parser};

use super::Usage;
use crate::compute::Backend;
use crate::compute::opencl::KernelFolder;
use crate::devices::{self, Choice};
use crate::export::{Export, Frames};
use crate::filters::clip::{FPS, FROM, SLOW, SOURCE_FPS, TO};
use crate::filters::interpolation::{BACKWARD_FLOW, FLOW, METHOD, THETA};
use crate::filters::{Param, Settings, Stage, Step, Value, parse_number};
use crate::media::video::{Rational, rate_near};
use crate::media::{Destination, LARGEST_PICTURE};
use crate::pixels::{Depth, Region, Size};
use crate::recipe::{Asset, Library, Recipe};
use crate::render::{Engine, cut_at_stage};

/// Edge-aware filters and frame interpolation, live on OpenCL. Without a command it opens the window.
#[derive(Parser)]
#[command(
    name = "lightbench",
    version,
    override_usage = "lightbench [OPTIONS] [FILES]...\n       lightbench <COMMAND>"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Pictures and videos to open. Two of the same size open as a pair of frames
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub stack: Stack,
    #[command(flatten)]
    pub device: Device,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run filters on pictures or videos, slow videos down, and write the results
    Apply(Apply),
    /// Make a frame between two others
    Interpolate(Interpolate),
    /// Measure how far two pictures are apart: psnr, ssim, mae and max_error
    Compare(super::compare::Compare),
    /// Make a sheet of results for one or two parameters
    Sweep(super::tuning::Sweep),
    /// Search for the settings that come closest to a reference picture
    Tune(super::tuning::Tune),
    /// Time filters or interpolation, or with neither the whole suite
    Bench(Bench),
    /// Test the OpenCL devices and list them
    Devices {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the filters with their parameters and stages
    Filters {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write the man pages and shell completions into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },
    /// The child process that tries the drivers
    #[command(hide = true)]
    Probe { answer: PathBuf, number: Option<usize> },
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Device {
    /// auto (the best GPU, or else cpu), cpu, opencl or opencl:N
    #[arg(long = "device", value_name = "DEVICE", global = true, default_value_t)]
    choice: Choice,
    /// The most device memory to use; larger pictures are done in tiles
    #[arg(long, value_name = "MIB", global = true, value_parser = parse_memory)]
    memory: Option<u32>,
    /// Take kernels from the .cl files in this folder. The window reloads them when they are saved
    #[arg(long, value_name = "FOLDER", global = true)]
    kernels: Option<PathBuf>,
}

impl Device {
    pub fn memory_limit(&self) -> Option<usize> {
        self.memory.map(|mebibytes| (mebibytes as usize) << 20)
    }

    pub fn choice(&self) -> Result<Choice, Usage> {
        match (self.choice, &self.kernels) {
            (Choice::Cpu, Some(_)) => Err(Usage("--kernels needs an OpenCL device; leave out --device cpu".into())),
            (Choice::Auto, Some(_)) => Ok(Choice::OpenCl(None)),
            (choice, _) => Ok(choice),
        }
    }

    pub fn kernels(&self) -> Result<Option<Arc<KernelFolder>>> {
        Ok(self.kernels.as_deref().map(KernelFolder::open).transpose()?)
    }

    pub fn engine(&self) -> Result<Engine> {
        let (choice, kernels) = (self.choice()?, self.kernels()?);
        let backend = devices::open(&std::env::current_exe()?, choice, self.memory_limit())?;
        Ok(Engine::new(backend.with_kernels(kernels.as_ref()), Library::default()))
    }

    /// With `auto`, it starts on the CPU, takes a GPU if there is enough to do, and comes back if that fails.
    pub fn thrifty_engine(&self) -> Result<Engine> {
        if self.choice()? != Choice::Auto {
            return self.engine();
        }
        let (program, limit) = (std::env::current_exe()?, self.memory_limit());
        let engine = Engine::new(Backend::cpu(limit)?, Library::default()).may_fall_back(true);
        Ok(engine.with_faster(move || devices::open(&program, Choice::Auto, limit).ok()))
    }
}

#[derive(Args)]
pub struct Stack {
    /// A filter to run, as name or name:key=value,key=value. Repeat it to stack filters
    #[arg(long = "filter", short, value_name = "SPEC")]
    pub filters: Vec<Step>,
    /// A TOML recipe, whose filters run before any --filter
    #[arg(long, value_name = "FILE")]
    pub recipe: Option<PathBuf>,
}

impl Stack {
    pub fn is_empty(&self) -> bool {
        self.filters.is_empty() && self.recipe.is_none()
    }

    pub fn read(&self) -> Result<Recipe> {
        let mut recipe = self.recipe.as_deref().map(Recipe::read).transpose()?.unwrap_or_default();
        recipe.steps.extend_from_slice(&self.filters);
        Ok(recipe)
    }

    /// `pair` is given when there are two frames.
    pub fn read_for(&self, pair: Option<&Interpolation>) -> Result<Recipe> {
        let mut recipe = self.read()?;
        pair.map(|pair| pair.apply_to(&mut recipe)).transpose()?;
        Ok(recipe)
    }
}

#[derive(Args)]
pub struct Work {
    #[command(flatten)]
    pub stack: Stack,
    /// A stage of the last filter or of the interpolation, instead of the result
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
}

impl Work {
    /// `pair` is given when there are two frames.
    pub fn read(&self, pair: Option<&Interpolation>) -> Result<(Recipe, Option<Stage>)> {
        let mut recipe = self.stack.read_for(pair)?;
        let stage = self.stage.as_deref().map(|name| cut_at_stage(&mut recipe, pair.is_some(), name));
        let stage = stage.transpose().map_err(Usage)?;
        Ok((recipe, stage))
    }
}

#[derive(Args, Default, PartialEq)]
pub struct Interpolation {
    /// The moment to make, from 0 (the first frame) to 1 (the second) [default: 0.5]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    theta: Option<String>,
    /// best, fast or classic [default: best]
    #[arg(long)]
    method: Option<String>,
    /// The flow from the first frame to the second, instead of computing it
    #[arg(long, value_name = "F.flo")]
    flow: Option<PathBuf>,
    /// The flow from the second frame to the first, instead of computing it
    #[arg(long, value_name = "B.flo")]
    backward_flow: Option<PathBuf>,
}

impl Interpolation {
    pub fn for_second_frame(&self, second: Option<&Path>) -> Result<Option<&Self>, Usage> {
        match second {
            None if *self != Self::default() => {
                Err(Usage("--theta, --method and the flows need a second frame".into()))
            }
            second => Ok(second.map(|_| self)),
        }
    }

    fn apply_to(&self, recipe: &mut Recipe) -> Result<(), Usage> {
        set_typed(&mut recipe.interpolation, [(&THETA, &self.theta), (&METHOD, &self.method)])?;
        for (param, path) in [(&FLOW, &self.flow), (&BACKWARD_FLOW, &self.backward_flow)] {
            if let Some(path) = path {
                recipe.interpolation.set(param, Value::File(path.clone()));
            }
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Overwrite {
    /// Replace an output that exists
    #[arg(long)]
    overwrite: bool,
}

impl Overwrite {
    pub fn destination(&self, path: &Path) -> Destination {
        Destination { path: path.to_owned(), overwrite: self.overwrite }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// A .png, .jpg, .tif, .webp, .exr, .mp4, .mov, .mkv, .webm, .y4m, .gif, .npy, .csv or .flo file; for several inputs a folder, or a name with {name} in it
    #[arg(long = "output", short = 'o', value_name = "OUTPUT")]
    path: PathBuf,
    /// From 1 to 100, for JPEG and video [default: 92] and WebP [default: lossless]
    #[arg(long, value_parser = value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// Shrink to fit in WxH, or to a longer side of N
    #[arg(long, value_name = "WxH|N", value_parser = parse_bounds)]
    size: Option<Size>,
    /// Convert to sRGB, instead of keeping the input's profile
    #[arg(long)]
    srgb: bool,
    /// Keep where the picture was taken, which is otherwise left out
    #[arg(long)]
    keep_location: bool,
    /// Bits for each sample: 8, 16 or 32 (float) [default: the input's]
    #[arg(long, value_parser = parse_depth)]
    depth: Option<Depth>,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Leave an output that exists as it is, and carry on
    #[arg(long, conflicts_with = "overwrite")]
    pub skip_existing: bool,
}

impl Output {
    pub fn export(&self, frames: Option<Frames>) -> Export {
        let Self { depth, quality, size, srgb: to_srgb, keep_location, .. } = *self;
        Export {
            destination: self.overwrite.destination(&self.path),
            depth,
            quality,
            size,
            to_srgb,
            keep_location,
            frames,
            is_of_clip: false,
        }
    }
}

#[derive(Args)]
pub struct Apply {
    /// Pictures, folders of them, videos, or a sequence such as frame%04d.png
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub work: Work,
    #[command(flatten)]
    pub timing: Timing,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Video")]
pub struct Timing {
    /// Make it last this many times as long, with new frames between its own
    #[arg(long, value_name = "TIMES")]
    slow: Option<String>,
    /// Frames a second, such as 60 or 30000/1001 [default: the input's]
    #[arg(long, value_name = "RATE")]
    fps: Option<String>,
    /// The rate of an image sequence [default: --fps, or else 24]
    #[arg(long, value_name = "RATE")]
    source_fps: Option<String>,
    /// How new frames are made: best, fast or classic [default: best]
    #[arg(long)]
    method: Option<String>,
    /// Start at this time of the input, in seconds or as M:SS
    #[arg(long, value_name = "S", value_parser = parse_time)]
    from: Option<f64>,
    /// Stop before this time of the input
    #[arg(long, value_name = "S", value_parser = parse_time)]
    to: Option<f64>,
}

impl Timing {
    pub fn apply_to(&self, recipe: &mut Recipe) -> Result<(), Usage> {
        let [from, to] = [self.from, self.to].map(|time| time.map(|time| time.to_string()));
        set_typed(&mut recipe.interpolation, [(&METHOD, &self.method)])?;
        set_typed(
            &mut recipe.clip,
            [(&SLOW, &self.slow), (&FPS, &self.fps), (&SOURCE_FPS, &self.source_fps), (&FROM, &from), (&TO, &to)],
        )?;
        recipe.clip.check().map_err(|error| Usage(error.to_string()))
    }
}

fn set_typed<const N: usize>(settings: &mut Settings, typed: [(&Param, &Option<String>); N]) -> Result<(), Usage> {
    let mut given = typed.into_iter().filter_map(|(param, text)| Some((param, text.as_ref()?)));
    given
        .try_for_each(|(param, text)| settings.parse(param.name, text).map(drop))
        .map_err(|error| Usage(error.to_string()))
}

#[derive(Args)]
pub struct Interpolate {
    /// The frame at theta 0
    pub first: PathBuf,
    /// The frame at theta 1
    pub second: PathBuf,
    /// Make this many evenly spaced frames, as a video, a .gif, or files numbered at %04d or before the extension
    #[arg(long, value_name = "N", conflicts_with = "theta", value_parser = value_parser!(u32).range(1..=Frames::MOST as i64))]
    frames: Option<u32>,
    /// Also write the two frames themselves, before and after those
    #[arg(long, requires = "frames")]
    ends: bool,
    /// Frames a second in a video or a GIF
    #[arg(long, value_name = "RATE", requires = "frames", default_value_t = Frames::DEFAULT_RATE.into(), value_parser = parse_rate)]
    fps: Rational,
    #[command(flatten)]
    pub interpolation: Interpolation,
    #[command(flatten)]
    pub work: Work,
    #[command(flatten)]
    pub output: Output,
}

impl Interpolate {
    pub fn frames(&self) -> Option<Frames> {
        self.frames.map(|count| Frames { count: count as usize, with_ends: self.ends, rate: self.fps })
    }
}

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
    pub work: Work,
}

/// Both at once.
pub fn open_all([first, second]: [&PathBuf; 2]) -> Result<[Arc<Asset>; 2]> {
    let (first, second) = rayon::join(|| Asset::open(first), || Asset::open(second));
    Ok([first?, second?])
}

pub fn parse_region(text: &str) -> Result<Region, &'static str> {
    let corner = |text: &str| text.parse::<u32>().ok().map(|at| at as usize);
    let region = match Vec::from_iter(text.split('+'))[..] {
        [size, x, y] => parse_size(size).ok().zip(corner(x).zip(corner(y))),
        _ => None,
    };
    region.map(|(size, (x, y))| Region { x, y, size }).ok_or("write it like 640x480+100+50")
}

fn parse_rate(text: &str) -> Result<Rational, String> {
    if let Some(Value::Number(rate)) = FPS.parse(text) {
        Ok(rate_near(rate))
    } else {
        Err("give a number from 1 to 1000".into())
    }
}

fn parse_time(text: &str) -> Result<f64, &'static str> {
    let add = |so_far: f64, part: &str| Some(60.0 * so_far + parse_number(part).filter(|part| *part >= 0.0)?);
    text.trim_end_matches('s').splitn(3, ':').try_fold(0.0, add).ok_or("write seconds like 90.5, or like 1:30.5")
}

fn parse_memory(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|mebibytes| *mebibytes > 0).ok_or("give a whole number of mebibytes, such as 2048")
}

fn parse_depth(text: &str) -> Result<Depth, &'static str> {
    match text {
        "8" => Ok(Depth::Eight),
        "16" => Ok(Depth::Sixteen),
        "32" | "float" => Ok(Depth::Float),
        _ => Err("use 8, 16 or 32"),
    }
}

pub fn parse_bounds(text: &str) -> Result<Size, String> {
    let square = text.parse().ok().filter(|side| *side > 0).map(|side| Size::new(side, side));
    square.or_else(|| parse_size(text).ok()).ok_or("write it like 1920x1080, or like 2048 for the longer side".into())
}

fn parse_size(text: &str) -> Result<Size, String> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some((width.parse().ok()?, height.parse().ok()?)));
    match sides {
        Some((width, height)) if (1..=LARGEST_PICTURE).contains(&usize::saturating_mul(width, height)) => {
            Ok(Size::new(width, height))
        }
        _ => Err(format!("write it like 6000x4000, with at most {} megapixels", LARGEST_PICTURE / 1_000_000)),
    }
}
