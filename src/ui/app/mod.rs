//! The window's state, and the order of work in a frame.

mod device;
mod input;
mod layout;
mod messages;
mod news;
mod opening;
mod saving;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use egui::{CentralPanel, Key, Ui};

use super::actions::{Action, Actions};
use super::canvas::Canvas;
use super::compare::{Comparing, View};
use super::dialogs::PathPrompt;
use super::document::Document;
use super::entry::Entry;
use super::export::{ExportDialog, Running};
use super::files::{Purpose, Recent};
use super::live::Live;
use super::notices::Notices;
use super::pair_bar::Player;
use super::snapshots::Snapshots;
use super::tasks::{Message, Tasks};
use super::timeline::Projector;
use super::tune::{AutoTune, Drawer, Sweeping};
use super::{Launch, theme};
use crate::compute::opencl::KernelFolder;
use crate::devices::{Choice, Survey};
use crate::recipe::{Asset, Source};
use crate::render::Request;

/// What the sample opens with: smoothing that is plain to see.
const SAMPLE_FILTER: &str = "guided:radius=6,eps=0.01";

/// Other keys are not waited for: one that goes down as `?` and up as `/` would count as held for ever.
const STEPPING_KEYS: [Key; 6] =
    [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::Comma, Key::Period];

pub struct App {
    document: Document,
    canvas: Canvas,
    comparing: Comparing,
    snapshots: Snapshots,
    drawer: Option<Drawer>,
    sweeping: Sweeping,
    auto_tune: AutoTune,
    player: Player,
    /// While a clip is selected.
    projector: Option<Projector>,
    /// Absent only once the window is closing.
    live: Option<Live>,
    exports: Vec<Running>,
    export_dialog: Option<ExportDialog>,
    prompt: Option<PathPrompt>,
    notices: Notices,
    recent: Recent,
    survey: Option<Survey>,
    /// The latest choice, and whether the drivers are still being asked about it.
    device: (Choice, bool),
    files_opening: usize,
    /// They were opened together with pictures, and wait for those.
    recipes_to_load: Vec<PathBuf>,
    is_picking: bool,
    /// The user has asked to close the window, which waits for exports.
    is_closing: bool,
    /// What was being edited when the file dialog opened.
    picking_for: Option<Request>,
    shows_keys: bool,
    shows_welcome: bool,
    shows_timing_details: bool,
    title: String,
    tasks: Tasks,
    messages: Receiver<Message>,
    gl: Option<Arc<glow::Context>>,
    memory_limit: Option<usize>,
    kernels: Option<(Arc<KernelFolder>, notify::RecommendedWatcher)>,
    program: PathBuf,
}

impl App {
    pub fn new(
        context: &eframe::CreationContext,
        launch: Launch,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        theme::install(&context.egui_ctx);
        let Launch { files, mut recipe, device, kernels, memory_limit, program } = launch;
        let (tasks, messages) = Tasks::new(context.egui_ctx.clone());
        let repainted = context.egui_ctx.clone();
        let watcher = kernels.as_ref().map(|folder| folder.watch(move || repainted.request_repaint())).transpose()?;
        let shows_sample = files.is_empty();
        if shows_sample && recipe.steps.is_empty() {
            recipe.steps.push(SAMPLE_FILTER.parse()?);
        }
        let mut app = Self {
            document: Document::new(recipe),
            canvas: Canvas::new(context.gl.as_ref())?,
            // The CPU shows the first picture while the drivers load.
            live: Some(Live::on_cpu(memory_limit, &tasks)?),
            comparing: Comparing::default(),
            snapshots: Snapshots::default(),
            drawer: None,
            sweeping: Sweeping::default(),
            auto_tune: AutoTune::default(),
            kernels: kernels.zip(watcher),
            player: Player::default(),
            projector: None,
            exports: Vec::new(),
            export_dialog: None,
            prompt: None,
            notices: Notices::default(),
            recent: Recent::load(),
            survey: None,
            device: (device, false),
            files_opening: 0,
            recipes_to_load: Vec::new(),
            is_picking: false,
            is_closing: false,
            picking_for: None,
            shows_keys: false,
            shows_welcome: shows_sample,
            shows_timing_details: false,
            title: String::new(),
            tasks,
            messages,
            gl: context.gl.clone(),
            memory_limit,
            program,
        };
        app.choose_device(device);
        if shows_sample {
            let mut sample = Entry::new(Source::Still(Asset::sample()));
            sample.is_sample = true;
            app.document.add(vec![sample]);
            app.comparing.view = View::Wipe;
        } else {
            app.open(files, Purpose::Open);
        }
        Ok(app)
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        while let Ok(message) = self.messages.try_recv() {
            self.receive(message);
        }
        let mut actions = Actions::default();
        self.read_input(ui, &mut actions);
        let Some(mut live) = self.live.take() else { return };
        self.panels(ui, &live, &mut actions);
        CentralPanel::no_frame()
            .frame(egui::Frame::new().fill(theme::CANVAS))
            .show(ui, |ui| self.picture(ui, &mut live, &mut actions));
        self.dialogs(ui, &live, &mut actions);
        let failure = live.failure.take();
        self.live = Some(live);
        failure.into_iter().for_each(|failure| self.give_up_device(&failure));

        // One drag, one held key or one spell of playing is one step to undo.
        if !self.player.is_playing()
            && ui.input(|input| !input.pointer.any_down() && !STEPPING_KEYS.iter().any(|key| input.key_down(*key)))
        {
            self.document.save(false);
        }
        self.document.problems.drain(..).for_each(|problem| self.notices.error(format!("Edits: {problem}")));
        for action in actions.0 {
            self.perform(action);
            self.document.drop_lost_focus();
            ui.request_repaint();
        }
        if !self.exports.is_empty() && ui.input(|input| input.viewport().close_requested()) {
            ui.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.is_closing = true;
            ui.request_repaint();
        } else if self.is_closing && self.exports.is_empty() {
            // A failure must not go unseen.
            self.is_closing = false;
            (!self.notices.has_errors()).then(|| self.perform(Action::Quit));
        }
        let title = self.document.entry().map_or("Lightbench".into(), |entry| format!("{} – Lightbench", entry.name()));
        if title != self.title {
            ui.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// OpenCL must let go of everything before OpenGL does.
    fn on_exit(&mut self, _: Option<&glow::Context>) {
        self.document.save(true);
        self.exports.clear();
        self.projector = None;
        self.let_go_of_device();
        self.tasks.finish();
        self.live = None;
        self.messages.try_iter().for_each(drop);
    }
}
