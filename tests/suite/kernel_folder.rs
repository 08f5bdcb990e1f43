//! `--kernels`: kernel files on disk instead of the embedded ones.

use lightbench::compute::opencl::KernelFolder;
use lightbench::devices::Choice;
use lightbench::pixels::Size;

use crate::controls::Window;
use crate::scenes::photo;
use crate::support::Folder;

const LUMA: &str = include_str!("../../kernels/luma.cl");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.save("a.png", &photo(Size::new(120, 80), 3));
    std::fs::create_dir(folder.path("kernels")).unwrap();
    folder.write("kernels/luma.cl", LUMA);
    folder
}

/// It compiles, and gives half of what it should.
fn halved() -> String {
    let (before, after) = LUMA.rsplit_once("] =").unwrap();
    format!("{before}] = 0.5f * ({}", after.replacen(';', ");", 1))
}

#[test]
fn commands_run_the_folder_s_kernels_or_fail() {
    let folder = folder();
    folder.succeed("apply a.png -o cpu.png --filter statistics --device cpu");
    folder.write("kernels/luma.cl", format!("\u{feff}{}", halved().replace('\n', "\r\n")));
    folder.succeed("apply a.png -o edited.png --filter statistics --kernels kernels");
    assert!((folder.open("edited.png").value(9, 9, 0) - folder.open("cpu.png").value(9, 9, 0) / 2.0).abs() < 0.005);

    folder.write("kernels/luma.cl", format!("\n\nnonsense;\n{LUMA}"));
    folder.fail("apply a.png -o b.png --filter statistics --kernels kernels", 1, &["luma.cl:3:"]);
    folder.fail("apply a.png -o b.png --kernels .", 1, &["no .cl files"]);
    folder.fail("apply a.png -o b.png --kernels kernels --device cpu", 2, &["OpenCL"]);
}

#[test]
fn the_window_reloads_on_save_and_keeps_the_last_good_kernel() {
    let folder = folder();
    let kernels = Some(KernelFolder::open(&folder.path("kernels")).unwrap());
    let mut window = Window::open_with(folder, &["a.png"], "statistics", |launch| {
        (launch.device, launch.kernels) = (Choice::OpenCl(None), kernels)
    });
    window.wait_for("as fast");
    for name in ["Difference", "First side", "CPU result"] {
        window.click(name);
    }
    window.wait_for("result − CPU result");
    let is_right = |window: &Window| window.figure("PSNR").is_some_and(|psnr| psnr > 90.0);
    let is_wrong = |window: &Window| window.figure("PSNR").is_some_and(|psnr| psnr < 30.0);
    window.wait_until("agreement", is_right);
    window.folder.write("kernels/luma.cl", halved());
    window.wait_until("disagreement", is_wrong);

    window.folder.write("kernels/luma.cl", format!("\nnonsense;\n{LUMA}"));
    window.wait_for("luma.cl:2:");
    window.wait_until("the last good kernel", is_wrong);
    window.folder.write("kernels/luma.cl", LUMA);
    window.wait_until("agreement", is_right);
    assert!(!window.shows("luma.cl"));
}
