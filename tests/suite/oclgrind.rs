//! Every kernel on a simulated device that reports bad addresses, races and uninitialised reads.

use std::collections::BTreeSet;

use lightbench::pixels::{Depth, Layout, Picture, Size};

use crate::scenes::{at_depth, photo, relit};
use crate::support::{Folder, finish};

const DRIVER: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
const SIZE: Size = Size::new(35, 19);
const COMMANDS: [&str; 13] = [
    "apply a.png -f guided:radius=2 -f guided:radius=70,eps=1e-5,guide=b.png -f tone -f crop:angle=9 -o 1.png",
    "apply grey.png -f bilateral:patch=7,guide=b.png -f bilateral:patch=9,spatial_sigma=2 -o 2.png",
    "apply alpha.png -f bilateral:patch=3 -f sharpen -f dehaze:radius=9 -o 3.tif --depth 32",
    "apply a.png -f corners:aperture=3 -f corners:aperture=5 -f corners:aperture=7,threshold=1e-5 -o 4.png",
    "apply a.png -f corners --stage response -o 5.png",
    "apply a.png -f local_contrast -f statistics:show=deviation -f threshold -o 6.png",
    "interpolate a.png b.png -o 7.png",
    "interpolate a.png b.png --method classic -o 8.png",
    "compare alpha.png b.png --view difference -o 9.png",
    "sweep a.png -f tone --vary exposure --steps 2 -o 10.png",
    "apply clip.y4m -f tone -o 11.y4m",
    "apply a.png -f statistics --stage integral -o 12.npy",
    "probe answer.json 0",
];

#[test]
fn every_kernel_is_clean() {
    let folder = Folder::new();
    folder.save("a.png", &photo(SIZE, 3));
    folder.save("b.png", &relit(SIZE, 3));
    folder.save("grey.png", &photo(SIZE, 1));
    let translucent = Picture::from_fn(SIZE, 4, |x, y, c| (x + y + c) as f32 / 60.0);
    folder.save("alpha.png", &at_depth(&translucent, Layout { colours: 3, alpha: true }, Depth::Sixteen));
    folder.ffmpeg("-i a.png -pix_fmt yuv420p clip.y4m");
    folder.write("oclgrind.icd", DRIVER);
    assert!(std::path::Path::new(DRIVER).exists(), "tests/run installs oclgrind");

    let mut launched = BTreeSet::new();
    for arguments in COMMANDS {
        let mut command = folder.command(&format!("{arguments} --device opencl"));
        command.env("OCL_ICD_VENDORS", folder.path("")).env("XDG_CACHE_HOME", folder.path("cache"));
        // It cannot run the markers that inlining leaves for `restrict`.
        command.env("OCLGRIND_BUILD_OPTIONS", "-Drestrict=");
        command.envs(["DATA_RACES", "UNINITIALIZED", "INST_COUNTS"].map(|check| (format!("OCLGRIND_{check}"), "1")));
        let finished = finish(&mut command);
        assert_eq!(
            (finished.code, finished.messages.chars().take(3000).collect::<String>()),
            (Some(0), String::new()),
            "{arguments}"
        );
        launched.extend(
            finished.output.split("for kernel '").skip(1).filter_map(|rest| Some(rest.split_once('\'')?.0.to_owned())),
        );
    }
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels")).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let names = text
            .split("kernel ")
            .skip(1)
            .filter_map(|rest| rest.split_once("void ")?.1.split_once('('))
            .map(|(name, _)| name);
        let missed = Vec::from_iter(names.filter(|name| *name != "name" && !launched.contains(*name)));
        assert!(missed.is_empty(), "{missed:?} did not run");
    }
}
