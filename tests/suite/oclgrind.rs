//! Every kernel on a simulated device that reports bad addresses, races and uninitialised reads.

use std::collections::BTreeSet;
use std::process::Command;
use std::ptr::null_mut;

use lightbench::compute::Backend;
use lightbench::ops::difference::Difference;
use lightbench::ops::errors::Errors;
use lightbench::ops::pick::pick;
use lightbench::ops::samples::unpack;
use lightbench::ops::view::View;
use lightbench::ops::yuv::{Halving, from_yuv, to_yuv};
use lightbench::pixels::{Depth, Layout, Matrix, Picture, Size, YuvFormat};
use lightbench::render::Form;
use opencl3::memory::{CL_HALF_FLOAT, CL_MEM_OBJECT_IMAGE2D, CL_MEM_WRITE_ONLY, CL_RGBA, Image};
use opencl3::types::{cl_image_desc, cl_image_format};

use crate::scenes::{at_depth, photo, relit};
use crate::support::{DEVICE, Folder, engine_on, finish, pair, provide, still, with_stage};

const DRIVER: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
/// Set in the process that has Oclgrind as its only driver.
const WIDTH: &str = "SIMULATED_WIDTH";

#[test]
fn no_kernel_strays_or_races() {
    // Oclgrind cannot run the markers that inlining leaves for `restrict`.
    simulate(35, "OCLGRIND_DATA_RACES", "-Drestrict=");
}

#[test]
fn no_kernel_reads_what_was_not_written() {
    // This check cannot follow optimised code. Rows have no padding at this width: kernels that work on four
    // pixels at a time pass it along unwritten, and nothing reads the outcome.
    simulate(32, "OCLGRIND_UNINITIALIZED", "-Drestrict= -Dalways_inline=noinline -cl-opt-disable");
}

/// Runs the calling test again in a process of its own, since a process loads its drivers only once.
fn simulate(width: usize, check: &str, options: &str) {
    if let Ok(width) = std::env::var(WIDTH) {
        return launch_every_kernel(Size::new(width.parse().unwrap(), 19));
    }
    assert!(std::path::Path::new(DRIVER).exists(), "tests/run installs oclgrind");
    let folder = Folder::new();
    folder.write("oclgrind.icd", DRIVER);
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]).env(WIDTH, width.to_string());
    command.env("OCL_ICD_VENDORS", folder.path("")).env("XDG_CACHE_HOME", folder.path("cache"));
    let finished =
        finish(command.envs([(check, "1"), ("OCLGRIND_INST_COUNTS", "1"), ("OCLGRIND_BUILD_OPTIONS", options)]));
    let reports = Vec::from_iter(finished.messages.lines().filter(|line| !line.ends_with(" generated.")).take(60));
    assert!(finished.code == Some(0) && reports.is_empty(), "{:?}\n{}", finished.code, reports.join("\n"));

    let launches = finished.output.split("for kernel '").skip(1).filter_map(|rest| Some(rest.split_once('\'')?.0));
    let launched = BTreeSet::from_iter(launches);
    let missed = Vec::from_iter(kernel_names().into_iter().filter(|name| !launched.contains(name.as_str())));
    assert!(missed.is_empty(), "{missed:?} did not run");
}

/// Those written out in `kernels/`, and those that its macros make.
fn kernel_names() -> Vec<String> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels")).unwrap();
    let text = String::from_iter(files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    let names = text.lines().filter_map(|line| match line.split_once('(')? {
        _ if line.starts_with("kernel ") => Some(vec![line.split_once("void ")?.1.split_once('(')?.0.to_owned()]),
        (maker, rest) if maker.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') => {
            let name = rest.split([',', ')']).next()?;
            let endings = if maker == "WINDOW_KERNELS" { &["_plain", "_exact", "_pieces"][..] } else { &[""] };
            Some(endings.iter().map(|ending| format!("{name}{ending}")).collect())
        }
        _ => None,
    });
    names.flatten().collect()
}

/// All on one thread: Oclgrind's check of uninitialised values crashes on an upload from any other.
#[expect(unsafe_code, reason = "stands in for the shared texture")]
fn launch_every_kernel(size: Size) {
    let engine = engine_on(&DEVICE, None);
    // While this is held the pool frees nothing. That check would take a new buffer for a freed one at its address.
    let _ballast = engine.backend().buffer::<u8>(32 << 20).unwrap();
    let (first, second, grey) = (photo(size, 3), relit(size, 3), photo(size, 1));
    let translucent = Picture::from_fn(size, 4, |x, y, c| (x + y + c) as f32 / 60.0);
    let translucent = at_depth(&translucent, Layout { colours: 3, alpha: true }, Depth::Sixteen);
    provide(&engine, "second", &second);
    let requests = [
        still(&first, "guided:radius=2 guided:radius=40 guided:radius=140,eps=1e-5,guide=second tone crop:angle=9"),
        still(&grey, "guided:radius=500 bilateral:patch=5,guide=second bilateral:patch=3,spatial_sigma=2"),
        still(&grey, "bilateral:patch=15,range_sigma=1"),
        still(&first, "bilateral:patch=9,range_sigma=1,edges=luma"),
        still(&translucent, "bilateral:patch=3 sharpen dehaze:radius=9"),
        still(&first, "corners:aperture=3 corners:aperture=5 corners:aperture=7,threshold=1e-5"),
        with_stage(still(&first, "corners"), "response"),
        still(&first, "local_contrast statistics:show=deviation threshold"),
        with_stage(still(&first, "statistics"), "integral"),
        pair(&first, &second, &[]),
        pair(&first, &second, &[("method", "classic")]),
        with_stage(pair(&first, &second, &[("method", "classic")]), "flow"),
    ];
    for (request, depth) in requests.iter().zip([Depth::Eight, Depth::Sixteen, Depth::Float].into_iter().cycle()) {
        // A sibling gets buffers of its own, which nothing has written.
        engine.sibling().unwrap().picture(request, Form::Visible, depth, &|_| ()).unwrap();
    }

    let on = engine.backend();
    let frames = [&translucent, &second].map(|picture| unpack(on, picture, size.whole(), 1).unwrap());
    Errors::between(on, frames.each_ref(), size.whole(), true).unwrap();
    Difference::USUAL.colours(on, frames.each_ref(), true).unwrap();
    pick(on, &frames[0], &[(0, 0), (size.width - 1, size.height - 1)]).unwrap();

    let matrix = Matrix::Luma([0.2126, 0.0722]);
    let format =
        YuvFormat { size, is_halved: [true; 2], is_between: [false, true], bits: 8, matrix, is_full_range: false };
    from_yuv(on, &to_yuv(on, &frames[1].colour, format, Halving::Restoring).unwrap(), size.whole(), 1).unwrap();

    let view = View { origin: [-1.5, 2.0], step: 2.5, size: Size::new(17, 9) };
    view.to_host(on, &frames[0], &mut Vec::new()).unwrap();
    let Backend::OpenCl(cl) = on else { unreachable!() };
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_HALF_FLOAT };
    // SAFETY: zero is the value of every field that a plain 2D image does not use, and no host memory is given.
    let image = unsafe {
        let shape =
            cl_image_desc { image_type: CL_MEM_OBJECT_IMAGE2D, image_width: 17, image_height: 9, ..std::mem::zeroed() };
        Image::create(cl.context(), CL_MEM_WRITE_ONLY, &format, &shape, null_mut()).unwrap()
    };
    view.to_image(cl, &frames[0], &image).unwrap();
    cl.finish().unwrap();
}
