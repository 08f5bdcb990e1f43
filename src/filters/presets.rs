//! Stacks that show what the filters are for.

use super::Step;

pub struct Preset {
    pub label: &'static str,
    pub help: &'static str,
    specs: &'static [&'static str],
}

pub const PRESETS: &[Preset] = &[
    Preset {
        label: "Smooth skin",
        help: "Evens out blemishes and keeps some pores. Give it a brush mask to spare the rest.",
        specs: &["guided:radius=12,eps=0.003,detail=0.3"],
    },
    Preset { label: "Clarity", help: "Brings out texture.", specs: &["local_contrast:amount=0.8,radius=50"] },
    Preset {
        label: "Denoise",
        help: "Removes grain, and restores the edges' bite.",
        specs: &["bilateral:patch=9,range_sigma=0.05,spatial_sigma=2.5", "sharpen:amount=0.5,threshold=0.01"],
    },
    Preset {
        label: "Flash and no-flash",
        help: "Cleans a noisy photo in its own light. Choose the same view with flash as its guide.",
        specs: &["guided:radius=8,eps=4e-4"],
    },
    Preset {
        label: "Clean a scanned page",
        help: "Gives black text on white, however the page was lit.",
        specs: &["bilateral:patch=3,range_sigma=0.05", "threshold"],
    },
    Preset { label: "Find corners", help: "Marks corners, and ignores noise.", specs: &["corners:aperture=5"] },
];

impl Preset {
    pub fn steps(&self) -> Vec<Step> {
        self.specs.iter().map(|spec| spec.parse().expect("a preset's specs are valid")).collect()
    }
}
