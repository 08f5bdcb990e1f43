//! The real program, as scripts use it.

use std::fs::File;

use lightbench::media;
use lightbench::pixels::{Depth, Size};
use serde_json::Value;

use crate::oracle::{self, Image};
use crate::scenes::{Moving, at_depth, photo, relit};
use crate::support::Folder;

const SIZE: Size = Size::new(90, 70);

fn folder() -> Folder {
    let folder = Folder::new();
    folder.save("a.png", &photo(SIZE, 3));
    folder.save("b.png", &relit(SIZE, 3));
    folder.save("small.png", &photo(Size::new(9, 7), 1));
    folder
}

fn npy<T: npyz::Deserialize>(folder: &Folder, name: &str) -> (Vec<u64>, Vec<T>) {
    let file = npyz::NpyFile::new(File::open(folder.path(name)).unwrap()).unwrap();
    (file.shape().to_vec(), file.into_vec().unwrap())
}

#[test]
fn apply_writes_unclipped_values_on_either_device() {
    let (folder, source) = (folder(), Image::of(&photo(SIZE, 3)));
    let smooth = oracle::guided(&source, &Image::of(&relit(SIZE, 3)), 5, 0.02);
    let expected = Image::from_fn(SIZE, 3, |x, y, c| 4.0 * source.at(x, y, c) - 3.0 * smooth.at(x, y, c));
    assert!(expected.values.iter().any(|value| *value < -0.01));
    for device in ["cpu", "opencl"] {
        folder.succeed(&format!(
            "apply a.png -o {device}.npy --device {device} --filter guided:radius=5,eps=0.02,detail=4,guide=b.png"
        ));
        let (shape, values) = npy::<f32>(&folder, &format!("{device}.npy"));
        assert_eq!(shape, [70, 90, 3]);
        assert!(
            Image { values: values.into_iter().map(f64::from).collect(), ..expected.clone() }.largest_error(&expected)
                < 1e-4
        );
    }
}

#[test]
fn stages_and_points_have_their_documented_forms() {
    let folder = folder();
    folder.succeed("apply small.png -o i.npy --filter statistics:bits=8 --stage integral");
    let table = oracle::integral(&Image::of(&folder.open("small.png")), 255.0);
    assert_eq!(npy::<u64>(&folder, "i.npy"), (vec![8, 10, 2], table.into_flattened()));
    folder.succeed("apply a.png -o r.npy --filter corners --stage response");
    assert_eq!(npy::<f32>(&folder, "r.npy").0, [70, 90]);

    folder.succeed("apply a.png -o c.csv --filter corners:limit=1");
    let table = String::from_utf8(folder.read("c.csv")).unwrap();
    let [header, row] = table.lines().collect::<Vec<_>>()[..] else { panic!("{table}") };
    assert_eq!(header, "x,y,response");
    let [x, y, _] = row.split(',').map(|cell| cell.parse::<f64>().unwrap()).collect::<Vec<_>>()[..] else {
        panic!("{row}")
    };
    folder.succeed("apply a.png -o marked.png --filter corners:limit=1");
    let errors = Image::of(&folder.open("marked.png")).errors(&Image::of(&folder.open("a.png")));
    let distances: Vec<_> = (0..SIZE.area())
        .filter(|i| errors[3 * i] > 0.0)
        .map(|i| ((i % 90) as f64 - x).hypot((i / 90) as f64 - y))
        .collect();
    assert!(
        distances.len() > 20 && distances.iter().all(|distance| (2.0..7.0).contains(distance)),
        "a ring: {distances:?}"
    );
}

#[test]
fn a_recipe_runs_before_further_filters() {
    let folder = folder();
    folder.write("r.toml", "[[filter]]\nname = 'guided'\nradius = 3\n[[filter]]\nname = 'threshold'\nenabled = false");
    folder.succeed("apply a.png -o recipe.png --recipe r.toml --filter bilateral");
    folder.succeed("apply a.png -o spec.png --filter guided:radius=3 --filter bilateral");
    assert_eq!(folder.read("recipe.png"), folder.read("spec.png"));
}

#[test]
fn exported_flows_give_the_same_frame_when_read_back() {
    let (folder, scene) =
        (Folder::new(), Moving { size: SIZE, background: [2.0, 1.0], disc: [-3.0, 0.0], disc_radius: 15.0 });
    for (name, time) in [("a.png", 0.0), ("b.png", 1.0)] {
        let frame = scene.frame(time);
        folder.save(name, &at_depth(&frame, frame.layout, Depth::Eight));
    }
    let interpolate =
        |rest: &str| folder.succeed(&format!("interpolate a.png b.png --method classic --theta 0.25 {rest}"));
    interpolate("-o f.flo --stage flow");
    interpolate("-o b.flo --stage backward_flow");
    interpolate("-o own.npy");
    interpolate("-o given.npy --flow f.flo --backward-flow b.flo");
    assert_eq!(folder.read("own.npy"), folder.read("given.npy"));
    assert!((media::read_flo(&folder.path("f.flo")).unwrap().value(10, 10, 0) - 2.0).abs() < 0.3);
    folder.write("cut.flo", &folder.read("f.flo")[..100]);
    folder.fail("interpolate a.png b.png -o x.png --flow cut.flo", 1, &["cut.flo", "damaged"]);
    folder.fail("interpolate a.png b.png -o x.png --flow a.png", 1, &["a.png", "not a Middlebury .flo"]);
}

#[test]
fn frames_come_as_numbered_files_or_a_gif() {
    let folder = folder();
    folder.succeed("interpolate a.png b.png --frames 3 -o f.png");
    folder.succeed("interpolate a.png b.png --theta 0.75 -o single.png");
    assert_eq!(folder.read("f-003.png"), folder.read("single.png"));
    folder.succeed("interpolate a.png b.png --frames 1 --ends -o {n}.tif");
    assert!(folder.open("000.tif") == folder.open("a.png") && folder.open("002.tif") == folder.open("b.png"));
    folder.write("g-002.png", "taken");
    folder.fail("interpolate a.png b.png --frames 3 -o g.png", 1, &["g-002.png", "exists"]);
    folder.fail("interpolate a.png b.png -o x.gif", 2, &["--frames"]);

    folder.succeed("interpolate a.png b.png --frames 4 --ends --fps 30 -o x.gif");
    let decoder = gif::DecodeOptions::new().read_info(File::open(folder.path("x.gif")).unwrap()).unwrap();
    assert_eq!(decoder.into_iter().map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), [3, 4, 3, 3, 4, 3]);
    let error = Image::of(&at_depth(&folder.open("x.gif"), folder.open("a.png").layout, Depth::Eight))
        .mean_error(&Image::of(&folder.open("a.png")));
    assert!(error < 0.02, "{error}");
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_to_do() {
    let folder = folder();
    folder.save("long.png", &photo(Size::new(70_000, 1), 1));
    for (arguments, words) in [
        ("apply a.png -o x.png --filter guidde", &["guidde", "did you mean \"guided\""][..]),
        ("apply a.png -o x.png --filter guided:eps=7", &["eps", "1e-6 to 1"]),
        ("apply a.png -o x.npy --filter corners --stage respons", &["did you mean \"response\""]),
        ("apply a.png -o x.png --filter statistics --stage integral", &["x.png", ".npy"]),
        ("apply a.png -o x.csv --filter guided", &["x.csv", "corners"]),
        ("apply long.png -o x.jpg", &["x.jpg", "65535"]),
        ("apply a.png -o x.npy --size 20", &["x.npy", "--size"]),
        ("apply a.png -o x.doc", &["x.doc", ".png"]),
        ("apply a.png -o x.jpg --depth 16", &["JPEG", "16-bit"]),
        ("apply a.png b.png -o x.png", &["several inputs", "{name}"]),
        ("apply a.png ./a.png -o {name}.tif", &["both", "a.tif"]),
        ("apply a.png -o x.png --device gpu", &["opencl:N"]),
        ("interpolate a.png b.png -o x.png --theta -0.1", &["theta", "0 to 1"]),
        ("bench --size 0x4", &["6000x4000"]),
        ("--filter guided apply a.png -o x.png", &["command first"]),
        ("--recipe gone.toml interpolate a.png b.png -o x.png", &["command first"]),
        ("aply a.png -o x.png", &["did you mean \"apply\""]),
        ("apply a.png -o x.png --memory 2G", &["mebibytes"]),
    ] {
        folder.fail(arguments, 2, words);
    }
}

#[test]
fn other_failures_exit_with_1_and_leave_nothing() {
    let folder = folder();
    folder.write("notes.png", "not a picture");
    for (arguments, words) in [
        ("apply gone.png -o x.png", &["gone.png", "no such file"][..]),
        ("apply notes.png -o x.png", &["notes.png", "not a picture"]),
        ("apply a.png -o x.png --filter guided:guide=small.png", &["small.png", "9×7", "90×70"]),
        ("apply a.png -o x.png --recipe gone.toml", &["gone.toml"]),
        ("interpolate a.png small.png -o x.png", &["small.png", "same size"]),
        ("apply a.png -o nowhere/x.png", &["folder does not exist"]),
        ("apply a.png -o x.png --device opencl:99", &["opencl:99", "lightbench devices"]),
    ] {
        folder.fail(arguments, 1, words);
    }
}

#[test]
fn nothing_is_replaced_unasked_and_inputs_never_are() {
    let folder = folder();
    let before = ["a.png", "b.png"].map(|name| folder.read(name));
    std::fs::hard_link(folder.path("a.png"), folder.path("link.png")).unwrap();
    folder.write("r.toml", "");
    folder.fail("apply a.png -o b.png", 1, &["b.png", "--overwrite"]);
    folder.fail("apply a.png -o link.png --overwrite", 1, &["link.png", "inputs"]);
    folder.fail("apply a.png -o ./b.png --overwrite --filter guided:guide=b.png", 1, &["inputs"]);
    folder.succeed("apply a.png -o b.png --skip-existing");
    assert_eq!(["a.png", "b.png"].map(|name| folder.read(name)), before);
    folder.succeed("apply a.png -o b.png --overwrite");
    assert!(folder.open("b.png") == folder.open("a.png"));
}

#[test]
fn listings_and_bench_print_json() {
    let folder = folder();
    let json =
        |arguments: &str| serde_json::from_str::<Value>(&folder.succeed(&format!("{arguments} --json"))).unwrap();
    let listing = json("filters");
    let guided = listing["filters"].as_array().unwrap().iter().find(|filter| filter["name"] == "guided");
    let radius = &guided.unwrap()["parameters"][0];
    assert_eq!((&radius["name"], &radius["max"]), (&Value::from("radius"), &Value::from(512.0)));
    let devices = json("devices");
    assert!(
        devices["devices"].as_array().unwrap().iter().any(|device| device["id"] != "cpu" && device["works"] == true)
    );

    let report = json("bench a.png --size 64x48 --filter guided:guide=b.png --device opencl --runs 3");
    assert_eq!((&report["width"], &report["work"][0]["name"]), (&Value::from(64), &Value::from("guided_fit_plain")));
    assert!(report["kernel_ms"].as_f64().unwrap() > 0.0 && report["median_ms"].as_f64().unwrap() > 0.0);
    assert!(json("bench a.png b.png --runs 1 --device cpu")["further_theta_ms"].is_f64());
    assert!(json("bench --size 48x32 --runs 1 --device cpu").as_array().unwrap().len() > 10);
}
