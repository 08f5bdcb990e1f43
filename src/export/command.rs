//! The command line that makes an export.

use std::path::Path;

use super::Export;
use crate::filters::Value;
use crate::filters::interpolation::THETA;
use crate::recipe::Clip;
use crate::render::Request;

impl Export {
    /// Quoted for a POSIX shell. There is none for a source that is no file of its own, or a name that is not text.
    pub fn command(&self, request: &Request, clip: Option<&Clip>) -> Option<String> {
        let text = |path: &Path| std::path::absolute(path).ok()?.into_os_string().into_string().ok();
        let is_pair = clip.is_none() && request.source.is_pair();
        let mut words = vec!["lightbench".into(), if is_pair { "interpolate" } else { "apply" }.into()];
        for asset in request.source.assets().iter().filter(|_| clip.is_none()) {
            words.push(
                text(&asset.path).filter(|_| asset.path.is_file() && asset.yuv().is_none() && asset.place.is_none())?,
            );
        }
        if let Some(clip) = clip {
            words.push(text(&clip.path)?);
        }
        let mut option = |name: &str, value: Option<String>| {
            words.extend([format!("--{}", name.replace('_', "-"))].into_iter().chain(value))
        };
        option("output", Some(text(&self.destination.path)?));
        let mut recipe = request.recipe.clone();
        let all = recipe.steps.iter_mut().map(|step| &mut step.settings).chain([&mut recipe.interpolation]);
        for (_, value) in all.flat_map(|settings| settings.iter_mut()) {
            if let Value::File(path) = value {
                *path = text(path)?.into();
            }
        }
        for (param, value) in recipe
            .interpolation
            .iter()
            .chain(recipe.clip.iter().filter(|_| clip.is_some()))
            .filter(|_| is_pair || clip.is_some())
        {
            if *value != param.default_value() && (param.name != THETA.name || is_pair && self.frames.is_none()) {
                option(param.name, Some(value.to_string()));
            }
        }
        recipe.enabled_steps().for_each(|step| option("filter", Some(step.to_string())));
        let values = [
            ("stage", request.stage.map(|stage| stage.name.into())),
            ("depth", self.depth.map(|depth| (8 * depth.bytes()).to_string())),
            ("quality", self.quality.map(|quality| quality.to_string())),
            ("size", self.size.map(|size| format!("{}x{}", size.width, size.height))),
            ("frames", self.frames.map(|frames| frames.count.to_string())),
            ("fps", self.frames.map(|frames| frames.rate.to_string())),
        ];
        values.into_iter().filter(|(_, value)| value.is_some()).for_each(|(name, value)| option(name, value));
        let flags = [
            ("ends", self.frames.is_some_and(|frames| frames.with_ends)),
            ("srgb", self.to_srgb),
            ("keep_location", self.keep_location),
            ("overwrite", self.destination.overwrite),
        ];
        flags.into_iter().filter(|(_, is_set)| *is_set).for_each(|(name, _)| option(name, None));
        shlex::try_join(words.iter().map(String::as_str)).ok()
    }
}
