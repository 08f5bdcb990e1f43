//! Running the library and the real program.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use lightbench::compute::Backend;
use lightbench::compute::opencl::{DeviceInfo, DeviceKind, OpenCl, list_devices};
use lightbench::filters::FileKind;
use lightbench::media::{self, Encoding, Metadata, PictureFormat};
use lightbench::pixels::{Depth, Picture};
use lightbench::recipe::{Asset, Library, Recipe, Source};
use lightbench::render::{Engine, Form, Request, cut_at_stage};

use crate::oracle::Image;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_lightbench");

/// A GPU if there is one. Without any device the tests fail: they do not skip.
pub static DEVICE: LazyLock<DeviceInfo> = LazyLock::new(|| {
    let devices = list_devices().expect("the tests need OpenCL; tests/run installs PoCL");
    devices.into_iter().max_by_key(|device| device.kind == DeviceKind::Gpu).expect("an OpenCL device")
});

pub fn engine_on(device: &DeviceInfo, memory_limit: Option<usize>) -> Engine {
    Engine::new(Backend::OpenCl(OpenCl::open(device, memory_limit).unwrap()), Library::default())
}

pub fn engines_within(memory_limit: Option<usize>) -> [Engine; 2] {
    [Engine::new(Backend::cpu(memory_limit).unwrap(), Library::default()), engine_on(&DEVICE, memory_limit)]
}

/// The CPU, then OpenCL.
pub fn engines() -> [Engine; 2] {
    engines_within(None)
}

/// `specs` are separated by spaces.
pub fn still(picture: &Picture, specs: &str) -> Request {
    let steps = specs.split_whitespace().map(|spec| spec.parse().unwrap()).collect();
    Request {
        source: Source::Still(Asset::new("still", picture.clone())),
        recipe: Recipe { steps, ..Recipe::default() },
        stage: None,
    }
}

pub fn pair(first: &Picture, second: &Picture, settings: &[(&str, &str)]) -> Request {
    let source = Source::pair(Asset::new("first", first.clone()), Asset::new("second", second.clone())).unwrap();
    let mut request = Request { source, recipe: Recipe::default(), stage: None };
    for (name, text) in settings {
        request.recipe.interpolation.parse(name, text).unwrap();
    }
    request
}

pub fn with_stage(mut request: Request, name: &str) -> Request {
    request.stage = Some(cut_at_stage(&mut request.recipe, request.source.is_pair(), name).unwrap());
    request
}

/// Lets `name` stand for a picture or, if it has two channels, a flow.
pub fn provide(engine: &Engine, name: &str, picture: &Picture) {
    let kind = if picture.layout.colours == 2 { FileKind::Flow } else { FileKind::Picture };
    engine.library().insert(kind, Asset::new(name, picture.clone()));
}

pub fn render(engine: &mut Engine, request: &Request) -> Image {
    Image::of(&engine.picture(request, Form::Values, Depth::Float, &|_| ()).unwrap().0)
}

#[track_caller]
pub fn assert_within(engine: &Engine, error: f64, tolerance: f64, case: impl std::fmt::Debug) {
    assert!(error <= tolerance, "error {error:e} above {tolerance:e} on {}: {case:?}", engine.backend().name());
}

/// An empty folder to run the program in.
pub struct Folder(tempfile::TempDir);

pub struct Finished {
    pub code: Option<i32>,
    pub output: String,
    pub messages: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, picture: &Picture) {
        let extension = Path::new(name).extension().unwrap().to_str().unwrap();
        let format = PictureFormat::ALL.into_iter().find(|format| format.extensions().contains(&extension)).unwrap();
        let encoding =
            Encoding { format, depth: picture.depth(), quality: (format == PictureFormat::Jpeg).then_some(95) };
        encoding.write(picture, &Metadata::default(), File::create(self.path(name)).unwrap()).unwrap();
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn open(&self, name: &str) -> Picture {
        media::read_picture(&self.path(name)).unwrap().picture
    }

    pub fn names(&self) -> Vec<String> {
        let entries =
            std::fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = entries.collect();
        names.sort();
        names
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Runs another program, as an independent maker or reader of files.
    #[track_caller]
    pub fn tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        let finished = Command::new(words.next().unwrap())
            .args(words)
            .current_dir(&self.0)
            .output()
            .expect("tests/run installs it");
        assert!(finished.status.success(), "{line}: {}", String::from_utf8_lossy(&finished.stderr));
        finished.stdout
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let finished = finish(&mut self.command(arguments));
        assert_eq!(finished.code, Some(0), "{arguments}: {}", finished.messages);
        finished.output
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks the exit code, that the message has all of `words`, and that no file has appeared.
    #[track_caller]
    pub fn fail(&self, arguments: &str, code: i32, words: &[&str]) {
        let (before, Finished { code: actual, output, messages }) =
            (self.names(), finish(&mut self.command(arguments)));
        assert_eq!((actual, output.as_str()), (Some(code), ""), "{arguments}: {messages}");
        assert!(words.iter().all(|word| messages.contains(word)), "{arguments}: {messages}");
        assert_eq!(self.names(), before, "{arguments}");
    }
}

pub fn finish(command: &mut Command) -> Finished {
    let finished = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { code: finished.status.code(), output: text(finished.stdout), messages: text(finished.stderr) }
}
