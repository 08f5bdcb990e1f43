//! Many files at once.

use std::os::unix::ffi::OsStrExt;

use lightbench::pixels::Size;

use crate::scenes::photo;
use crate::support::{Folder, finish};

fn with_inputs(count: usize, size: Size) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    (0..count).for_each(|index| {
        folder.save(&format!("in/{index}.png"), &photo(Size::new(size.width + index, size.height), 3))
    });
    folder
}

#[test]
fn one_bad_file_does_not_stop_the_rest_and_a_second_run_resumes() {
    let folder = with_inputs(6, Size::new(20, 10));
    folder.write("in/3.png", &folder.read("in/3.png")[..60]);
    folder.write("in/notes.txt", "not a picture");
    let finished = finish(&mut folder.command("apply in -o out --filter threshold"));
    assert_eq!(finished.code, Some(1));
    assert!(finished.messages.ends_with("5 written, 1 failed: in/3.png\n"), "{}", finished.messages);
    assert!([0, 1, 2, 4, 5].iter().all(|index| folder.open(&format!("out/{index}.png")).size.width == 20 + index));

    folder.save("in/3.png", &photo(Size::new(5, 5), 3));
    let finished = finish(&mut folder.command("apply in -o out --filter threshold --skip-existing"));
    assert_eq!((finished.code, finished.messages.as_str()), (Some(0), "1 written, 5 skipped\n"));
}

#[test]
fn any_name_works_and_the_content_decides_the_format() {
    let folder = with_inputs(1, Size::new(20, 10));
    let names: [&[u8]; 5] =
        [b"-dash.PNG", b"a, b {name}.jpg", "写真 ü.tif".as_bytes(), b"no extension", b"latin\xe9.png"];
    for name in names.map(std::ffi::OsStr::from_bytes) {
        std::fs::copy(folder.path("in/0.png"), folder.path("in").join(name)).unwrap();
    }
    folder.succeed("apply in -o out/{name}.webp");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 6);
    assert!(folder.open("out/a, b {name}.webp") == folder.open("in/0.png"));
    assert_eq!(
        finish(folder.command("apply -o ../dash.png -- -dash.PNG").current_dir(folder.path("in"))).code,
        Some(0)
    );
}

#[test]
fn clashes_are_caught_before_anything_is_written() {
    let folder = with_inputs(2, Size::new(20, 10));
    folder.save("in/1.jpg", &photo(Size::new(9, 9), 3));
    folder.fail("apply in -o out/{name}.tif", 2, &["1.jpg", "1.png", "1.tif"]);
    let before = folder.read("in/0.png");
    std::os::unix::fs::symlink("in", folder.path("link")).unwrap();
    for option in ["--overwrite", "--skip-existing"] {
        folder.fail(&format!("apply in -o link --filter threshold {option}"), 1, &["inputs", "3 failed"]);
    }
    assert_eq!(folder.read("in/0.png"), before);
}

#[test]
fn an_interrupt_leaves_only_whole_files() {
    let folder = with_inputs(40, Size::new(400, 300));
    let mut running = folder
        .command("apply in -o out --filter bilateral:patch=61 --device cpu")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    while !folder.path("out/0.png").exists() {
        assert!(running.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    folder.tool(&format!("kill -INT {}", running.id()));
    assert_eq!(running.wait().unwrap().code(), Some(1));
    let left: Vec<_> = std::fs::read_dir(folder.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(
        left.len() < 40
            && left.iter().all(|name| folder.open(&format!("out/{name}")).size.height == 300 && !name.starts_with('.'))
    );
}
