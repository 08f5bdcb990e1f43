//! Missing and broken OpenCL drivers.

use std::process::Command;

use lightbench::pixels::Size;

use crate::scenes::photo;
use crate::support::{Finished, Folder, finish};

/// A folder whose OpenCL library is made from `body`, which runs as the library loads.
fn with_driver(body: &str) -> Folder {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(20, 20), 3));
    let source = format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n__attribute__((constructor)) static void load(void) {{ FILE *log = fopen(\"loads\", \"a\"); fputc('x', log); fclose(log); {body} }}"
    );
    folder.write("driver.c", source);
    folder.tool("cc -shared -fPIC driver.c -o driver.so");
    folder
}

fn run(folder: &Folder, arguments: &str) -> Finished {
    finish(
        folder
            .command(arguments)
            .env("OPENCL_DYLIB_PATH", folder.path("driver.so"))
            .env("XDG_CACHE_HOME", folder.path("cache")),
    )
}

#[test]
fn a_driver_that_aborts_or_hangs_is_tried_once_and_the_cpu_takes_over() {
    for (body, cause) in [("abort();", "crashed"), ("pause();", "no answer")] {
        let folder = with_driver(body);
        assert_eq!(run(&folder, "sweep a.png -o b.png --filter guided --vary eps").code, Some(0));
        let refused = run(&folder, "apply a.png -o c.png --device opencl");
        assert!(refused.code == Some(1) && refused.messages.contains(cause), "{}", refused.messages);
        assert_eq!(folder.read("loads"), b"x");
    }
}

#[test]
fn a_changed_driver_is_tried_again() {
    let folder = with_driver("abort();");
    run(&folder, "sweep a.png -o b.png --filter guided --vary eps");
    std::fs::File::open(folder.path("driver.so")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    run(&folder, "sweep a.png -o c.png --filter guided --vary eps");
    assert_eq!(folder.read("loads"), b"xx");
}

#[test]
fn without_a_driver_devices_says_what_to_install() {
    let folder = Folder::new();
    let mut command = folder.command("devices");
    let finished = finish(command.env("OCL_ICD_VENDORS", folder.path("")).env("XDG_CACHE_HOME", folder.path("cache")));
    assert!(
        finished.code == Some(0) && finished.output.contains("auto uses cpu: no OpenCL driver is installed"),
        "{}",
        finished.output
    );
}

#[test]
fn a_damaged_kernel_cache_is_rebuilt() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(20, 20), 3));
    let apply = |output: &str| {
        let mut command =
            folder.command(&format!("apply a.png -o {output} --filter corners --stage response --device opencl"));
        assert_eq!(finish(command.env("XDG_CACHE_HOME", folder.path("cache"))).code, Some(0));
        folder.read(output)
    };
    let before = apply("before.npy");
    let binaries: Vec<_> = std::fs::read_dir(folder.path("cache/lightbench/kernels"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!binaries.is_empty());
    for path in binaries {
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
    }
    assert_eq!(apply("after.npy"), before);
}

/// Makes `command` load a driver that fails as the folder's file `fault` says.
pub fn with_faulty_driver(command: &mut Command, folder: &Folder) {
    if !folder.path("faulty.so").exists() {
        folder.write("faulty.c", include_str!("faulty_driver.c"));
        folder.tool("cc -shared -fPIC -w faulty.c -o faulty.so -Wl,--no-as-needed -l:libOpenCL.so.1");
    }
    command.env("OPENCL_DYLIB_PATH", folder.path("faulty.so")).env("FAULT_FILE", folder.path("fault"));
    // PoCL keeps its own builds, which spares each test the compiler.
    let shared = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache/pocl/kcache");
    command.env("XDG_CACHE_HOME", folder.path("cache")).env("POCL_CACHE_DIR", shared).env("RAYON_NUM_THREADS", "1");
}

fn run_with(folder: &Folder, fault: &str, arguments: &str) -> Finished {
    let mut command = folder.command(arguments);
    with_faulty_driver(&mut command, folder);
    folder.write("fault", fault);
    finish(&mut command)
}

#[test]
fn a_device_that_answers_wrongly_or_cannot_build_is_not_used_and_devices_says_why() {
    let folder = Folder::new();
    for (fault, verdict) in
        [("", "auto uses opencl:0"), ("wrong", "gives wrong results; update its driver"), ("build", "did not build")]
    {
        let listed = run_with(&folder, fault, "devices").output;
        assert!(listed.contains(verdict) && listed.contains("auto uses cpu") != fault.is_empty(), "{listed}");
    }
}

#[test]
fn an_export_goes_on_in_tiles_or_on_the_cpu_unless_its_device_was_named() {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(700, 500), 3));
    // Enough work to be worth a GPU.
    let apply = "apply a.png -f guided -f bilateral:patch=101 -f bilateral:patch=45 --overwrite";
    folder.succeed(&format!("{apply} -o expected.png --device cpu"));
    assert!(run_with(&folder, "", "devices").output.contains("auto uses opencl"));
    for (fault, note) in [("lost", "CL_OUT_OF_RESOURCES"), ("build", "did not build"), ("full", "too little memory")] {
        let finished = run_with(&folder, fault, &format!("{apply} -o out.png"));
        assert!(
            finished.code == Some(0)
                && finished.messages.contains(note)
                && finished.messages.contains("CPU has taken over"),
            "{}",
            finished.messages
        );
        assert!(folder.read("out.png") == folder.read("expected.png"));
        assert_eq!(run_with(&folder, fault, &format!("{apply} -o named.png --device opencl")).code, Some(1));
    }
    let tiled = run_with(&folder, "small", "apply a.png -f guided -o tiled.png --device opencl");
    assert_eq!((tiled.code, tiled.messages.as_str()), (Some(0), ""));
    folder.succeed("apply a.png -f guided -o whole.png --device cpu");
    assert!(folder.json("compare whole.png tiled.png --device cpu")["max_error"].as_f64().unwrap() < 1.5 / 255.0);
}

#[test]
fn a_small_job_does_not_wait_for_any_driver() {
    let folder = with_driver("");
    assert_eq!(run(&folder, "apply a.png -o b.png --filter guided").code, Some(0));
    assert!(!folder.path("loads").exists());
}
