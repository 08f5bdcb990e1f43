//! Missing and broken OpenCL drivers.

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
        assert_eq!(run(&folder, "apply a.png -o b.png --filter guided").code, Some(0));
        let refused = run(&folder, "apply a.png -o c.png --device opencl");
        assert!(refused.code == Some(1) && refused.messages.contains(cause), "{}", refused.messages);
        assert_eq!(folder.read("loads"), b"x");
    }
}

#[test]
fn a_changed_driver_is_tried_again() {
    let folder = with_driver("abort();");
    run(&folder, "apply a.png -o b.png");
    std::fs::File::open(folder.path("driver.so")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    run(&folder, "apply a.png -o c.png");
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
