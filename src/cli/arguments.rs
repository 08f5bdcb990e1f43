//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, value_parser};

use super::Usage;
use super::values::{parse_bounds, parse_depth, parse_memory};
use crate::compute::Backend;
use crate::compute::opencl::KernelFolder;
use crate::devices::{self, Choice};
use crate::export::{Export, Frames};
use crate::filters::interpolation::{BACKWARD_FLOW, FLOW, METHOD, THETA};
use crate::filters::{Param, Settings, Stage, Step, Value};
use crate::media::Destination;
use crate::pixels::{Depth, Size};
use crate::recipe::{Asset, Library, Recipe};
use crate::render::{Engine, cut_at_stage};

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

pub fn set_typed<const N: usize>(settings: &mut Settings, typed: [(&Param, &Option<String>); N]) -> Result<(), Usage> {
    let mut given = typed.into_iter().filter_map(|(param, text)| Some((param, text.as_ref()?)));
    given
        .try_for_each(|(param, text)| settings.parse(param.name, text).map(drop))
        .map_err(|error| Usage(error.to_string()))
}

/// Both at once.
pub fn open_all([first, second]: [&PathBuf; 2]) -> Result<[Arc<Asset>; 2]> {
    let (first, second) = rayon::join(|| Asset::open(first), || Asset::open(second));
    Ok([first?, second?])
}
