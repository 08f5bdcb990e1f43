//! The window's state, and how a frame is laid out.

mod events;
mod saving;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use egui::{CentralPanel, Key, Margin, Panel, RichText, Ui};
use lucide_icons::Icon;

use super::actions::{Action, Actions};
use super::canvas::Canvas;
use super::compare::{self, Comparing, View};
use super::dialogs::{self, PathPrompt};
use super::document::Document;
use super::entry::Entry;
use super::export::{ExportDialog, Running};
use super::files::{Purpose, Recent};
use super::live::Live;
use super::notices::{Notices, notice};
use super::pair_bar::Player;
use super::snapshots::Snapshots;
use super::tasks::{Message, Tasks};
use super::timeline::{self, Projector};
use super::tune::{AutoTune, Drawer, Sweeping};
use super::{Launch, histogram, pair_bar, sources, stack, status, theme, timing, toolbar, widgets};
use crate::compute::opencl::KernelFolder;
use crate::devices::{Choice, Survey};
use crate::display;
use crate::filters::Value;
use crate::filters::interpolation::{METHOD, Method};
use crate::pixels::Size;
use crate::recipe::{Asset, Source};
use crate::render::{self, Request};

/// What the sample opens with: smoothing that is plain to see.
const SAMPLE_FILTER: &str = "guided:radius=6,eps=0.01";

/// After this, the window says that the picture is out of date.
const LONG_WAIT: Duration = Duration::from_millis(700);

/// Other keys are not waited for: one that goes down as `?` and up as `/` would count as held for ever.
const STEPPING_KEYS: [Key; 6] =
    [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::Comma, Key::Period];
/// In a lower window, the profile and a drawer together would leave no room for the picture.
const ROOM_FOR_TWO_PLOTS: f32 = 800.0;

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

    fn panels(&mut self, ui: &mut Ui, live: &Live, actions: &mut Actions) {
        let padded = |vertical| theme::panel(Margin::symmetric(theme::MARGIN, vertical));
        Panel::top("toolbar").exact_size(42.0).frame(padded(0)).show(ui, |ui| {
            toolbar::show(ui, &self.document, &self.canvas, (self.comparing.view, self.drawer), &self.recent, actions);
        });
        Panel::bottom("status").frame(padded(3)).show(ui, |ui| {
            status::show(ui, &self.document, live, self.canvas.hovered_pixel, self.survey.as_ref(), actions);
        });
        Panel::left("sources").exact_size(132.0).resizable(false).frame(padded(theme::MARGIN)).show(ui, |ui| {
            if let Some(count) = self.document.entry().map(|entry| entry.snapshots.len()) {
                let height = (38.0 + (count as f32 * 102.0).max(46.0)).min(ui.available_height() * 0.6);
                let panel = Panel::bottom("snapshots")
                    .exact_size(height)
                    .frame(theme::panel(Margin { top: 6, ..Margin::ZERO }));
                panel.show(ui, |ui| self.snapshots.show(ui, &mut self.document, actions));
            }
            sources::show(ui, &mut self.document, actions);
        });
        Panel::right("filters").exact_size(316.0).resizable(false).frame(theme::panel(Margin::ZERO)).show(ui, |ui| {
            let why_alone = self.why_cpu_alone();
            Panel::bottom("timing").frame(padded(8)).show(ui, |ui| {
                timing::show(ui, live, &mut self.shows_timing_details, &why_alone, actions);
            });
            Panel::top("histogram").frame(padded(8)).show(ui, |ui| histogram::show(ui, live.histogram.as_deref()));
            let found: Vec<usize> =
                live.preview.iter().flat_map(|preview| &preview.value.points).map(Vec::len).collect();
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                padded(theme::MARGIN).show(ui, |ui| {
                    widgets::section_title(ui, "Filters");
                    ui.add_space(2.0);
                    stack::show(ui, &mut self.document, &found, actions);
                });
            });
        });
        if self.document.is_pair() {
            Panel::bottom("pair")
                .exact_size(64.0)
                .frame(padded(0))
                .show(ui, |ui| pair_bar::show(ui, &mut self.document, &mut self.player, actions));
        } else {
            self.player.stop();
        }
        let clip = self.document.clip().cloned();
        self.projector.take_if(|projector| clip.as_ref().is_none_or(|clip| !projector.is_for(clip.id)));
        if let Some(clip) = clip {
            let projector = self.projector.get_or_insert_with(|| Projector::new(&clip, &self.tasks));
            Panel::bottom("timeline")
                .exact_size(86.0)
                .frame(padded(6))
                .show(ui, |ui| timeline::show(ui, &mut self.document, projector, actions));
            projector.follow(ui, &mut self.document);
        }
        if let Err(error) = self.comparing_panels(ui, live, actions) {
            self.notices.error(error);
        }
    }

    fn comparing_panels(&mut self, ui: &mut Ui, live: &Live, actions: &mut Actions) -> render::Result<()> {
        let frame = theme::panel(Margin::symmetric(theme::MARGIN, 6));
        self.comparing.drop_lost_subjects(&self.document, live);
        self.drawer.take_if(|_| self.document.entry().is_none());
        let had_drawer = widgets::before(ui, "drawer", self.drawer) == Some(self.drawer);
        let drawer = Panel::bottom("drawer").exact_size(164.0).frame(frame);
        match self.drawer {
            Some(Drawer::Sweep) => {
                drawer.show(ui, |ui| self.sweeping.drawer(ui, &self.document, live, actions));
                return Ok(());
            }
            Some(Drawer::AutoTune) => {
                drawer.show(ui, |ui| self.auto_tune.drawer(ui, &mut self.document, live, &self.tasks, actions)).inner?
            }
            None => self.document.tuned = None,
        }
        self.sweeping.stop();
        if self.document.entry().is_none() {
            return Ok(());
        }
        if self.comparing.view != View::Result {
            Panel::top("comparison")
                .frame(frame)
                .show(ui, |ui| compare::bar::show(ui, &mut self.comparing, &self.document, live, actions));
        }
        if self.drawer.is_some() && ui.content_rect().height() < ROOM_FOR_TWO_PLOTS && self.comparing.profile.is_some()
        {
            (self.drawer, self.comparing.profile) =
                if had_drawer { (None, self.comparing.profile.take()) } else { (self.drawer, None) };
        }
        let sides = self.comparing.shown(&self.document, live);
        if let Some(profile) = &mut self.comparing.profile {
            let panel = Panel::bottom("profile").exact_size(150.0).frame(frame);
            panel.show(ui, |ui| profile.panel(ui, &sides, &live.reader, actions)).inner?;
        }
        Ok(())
    }

    /// The picture, a comparison or a sweep's tiles.
    fn result(&mut self, ui: &mut Ui, size: Size, live: &Live) -> Result<(), Box<dyn std::error::Error>> {
        self.snapshots.want(&self.document, live, &self.tasks);
        let is_swept = self.drawer == Some(Drawer::Sweep) && self.document.focus.tool.is_none();
        if is_swept && self.sweeping.tiles(ui, &mut self.canvas, &mut self.document, live, &self.tasks)? {
            self.comparing.sides = None;
            return Ok(());
        }
        self.comparing.drop_lost_subjects(&self.document, live);
        self.comparing.want(&self.document, live, &self.tasks)?;
        Ok(self.canvas.show(ui, size, live, &mut self.document, &mut self.comparing)?)
    }

    /// Stops all that works on the device, but for exports.
    fn let_go_of_device(&mut self) {
        self.canvas.release_textures();
        self.comparing.sides = None;
        self.sweeping.stop();
        self.auto_tune.stop();
    }

    fn picture(&mut self, ui: &mut Ui, live: &mut Live, actions: &mut Actions) {
        let area = ui.max_rect();
        self.document.drop_lost_focus();
        let mut request = self.document.shown();
        let is_hurried = self.projector.as_ref().is_some_and(Projector::is_playing) && live.reader.device.is_cpu();
        if let Some(request) =
            request.as_mut().filter(|request| is_hurried && Method::of(&request.recipe.interpolation) == Method::Best)
        {
            request.recipe.interpolation.set(&METHOD, Value::Choice("fast"));
        }
        let wanted_size = request.as_ref().map(Request::size);
        // Asked for before anything is drawn, so that the worker runs beside this frame.
        live.want(request, wanted_size.map(|size| self.canvas.sight(ui, size, self.comparing.view)));
        if let Some(wanted_size) = wanted_size {
            // A crop may be changing, and the picture at hand is placed by its own size.
            let size = live.preview.as_ref().map_or(wanted_size, |preview| preview.value.size);
            match self.result(ui, size, live).map_err(|error| error.downcast::<display::Error>().map(|error| *error)) {
                Err(Ok(display::Error::Compute(error))) => {
                    let error = error.into();
                    if !live.has_failed_with(&error) {
                        self.notices.error(error);
                    }
                }
                Err(Ok(error)) => self.notices.error(error),
                Err(Err(error)) => self.notices.error(error),
                Ok(()) => {}
            }
            live.note_drawn();
        } else if self.files_opening == 0 {
            self.canvas.placement = None;
            ui.vertical_centered(|ui| {
                ui.add_space(area.height() / 2.0 - 70.0);
                ui.label(widgets::icon(Icon::ImagePlus).size(36.0).color(theme::TEXT_FAINT));
                ui.label(
                    RichText::new("Drop a photo or a video here, or two frames to interpolate.")
                        .color(theme::TEXT_SECONDARY),
                );
                actions.push_if(ui.add(widgets::primary_button("Open…")).clicked(), Action::Pick(Purpose::Open));
            });
        }
        self.shows_welcome &=
            self.document.focus.tool.is_none() && self.document.entry().is_some_and(|entry| entry.is_sample);
        self.exports.retain(|export| !export.is_finished());
        self.notices.show(ui, area, |ui| {
            if self.shows_welcome {
                let keys = Action::Pick(Purpose::Open).shortcut_text(ui);
                let text = format!("This is a sample. Drop your own photo here, or press {keys}.");
                self.shows_welcome = !notice(ui, Icon::Info, theme::ACCENT, &text, |ui| {
                    widgets::icon_button(ui, Icon::X, "Dismiss").clicked()
                });
            }
            if let Some(tool) = self.document.focus.tool
                && notice(ui, Icon::MousePointer2, theme::ACCENT, &tool.hint(), |ui| ui.button("Done").clicked())
            {
                self.document.focus.put_down_tool();
            }
            if self.is_closing {
                let text = "The window closes once the export is finished or cancelled.";
                self.is_closing = !notice(ui, Icon::Hourglass, theme::ACCENT, text, |ui| ui.button("Stay").clicked());
            }
            if let Some((_, snapshot)) = &self.document.deleted_snapshot {
                let buttons = |ui: &mut Ui| {
                    [ui.button("Bring it back").clicked(), widgets::icon_button(ui, Icon::X, "Dismiss").clicked()]
                };
                match notice(ui, Icon::Trash, theme::ACCENT, &format!("{} is deleted.", snapshot.name), buttons) {
                    [true, _] => self.document.bring_back_snapshot(),
                    [_, true] => self.document.deleted_snapshot = None,
                    _ => {}
                }
            }
            if self.files_opening > 0 {
                notice(ui, Icon::FolderOpen, theme::ACCENT, "Opening…", |_| ());
            }
            self.exports.iter().for_each(|export| export.show(ui));
            let of_kernels = self.kernels.as_ref().and_then(|(folder, _)| folder.problem());
            let of_kernels = of_kernels.map(|problem| format!("{problem}\nThe last good kernel stays in use."));
            let of_sides = self.comparing.sides.as_ref().and_then(|sides| sides.problem.as_ref());
            let of_result =
                live.problem.as_ref().map(|problem| &problem.value).or(of_sides).or(self.sweeping.problem.as_ref());
            for problem in
                of_kernels.iter().chain(of_result).chain(self.projector.iter().flat_map(|projector| &projector.problem))
            {
                notice(ui, Icon::CircleAlert, theme::ERROR, problem, |_| ());
            }
            match live.waiting_since.map(|since| LONG_WAIT.checked_sub(since.elapsed())) {
                Some(Some(left)) => ui.request_repaint_after(left),
                Some(None) if live.device_times.is_none() && !live.reader.device.is_cpu() => {
                    notice(ui, Icon::Hourglass, theme::ACCENT, "Building the kernels for this device…", |_| ())
                }
                Some(None) => notice(ui, Icon::Hourglass, theme::ACCENT, "Working…", |_| ()),
                None => {}
            }
        });
    }

    fn dialogs(&mut self, ui: &Ui, live: &Live, actions: &mut Actions) {
        self.shows_keys = self.shows_keys && dialogs::keys(ui);
        if let (Some(dialog), Some(projector), Some(request)) =
            (&mut self.export_dialog, &self.projector, self.document.request())
        {
            let lacks_shot = request.recipe.needs_shots() && request.source.shot().is_none();
            dialog.follow(request, projector.has_caught_up && !lacks_shot);
        }
        if let Some(answer) = self.export_dialog.as_mut().and_then(|dialog| dialog.show(ui, actions)) {
            self.export_dialog = None;
            match answer.map(|order| live.spare_engine().map(|engine| Running::start(order, engine, &self.tasks))) {
                Some(Ok(running)) => self.exports.push(running),
                Some(Err(error)) => self.notices.error(error),
                None => {}
            }
        }
        if let Some(prompt) = &mut self.prompt
            && let Some(paths) = prompt.show(ui)
        {
            self.tasks.send(Message::Picked(prompt.purpose, paths));
            self.prompt = None;
        }
    }

    /// Why there is no device to compare the CPU with.
    fn why_cpu_alone(&self) -> String {
        match (&self.survey, self.device) {
            (_, (Choice::Cpu, _)) => "Choose a device below to compare the CPU with.".into(),
            (None, _) | (_, (_, true)) => "Looking for an OpenCL device…".into(),
            (Some(survey), _) => format!("{}.", widgets::capitalised(&survey.why_no_gpu())),
        }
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
