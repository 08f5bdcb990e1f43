//! Everything that a menu item, a button or a key can ask for, named once.

use std::path::PathBuf;

use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::compare::{Subject, View};
use super::files::Purpose;
use super::tune::Drawer;
use crate::devices::Choice;

#[derive(Clone, PartialEq)]
pub enum Action {
    Pick(Purpose),
    Open(Vec<PathBuf>),
    Export,
    Close,
    Quit,
    Undo,
    Redo,
    Copy,
    Paste,
    CopySettings,
    PasteSettings,
    AddPreset(PathBuf),
    SwapFrames,
    SplitPair,
    Play,
    /// Marks the frame at the playhead as the first to keep, or the last.
    Trim {
        is_end: bool,
    },
    OpenNeighbours,
    /// Moves theta by this many steps, or a clip by this many frames.
    Step(i8),
    Fit,
    ActualPixels,
    ZoomIn,
    ZoomOut,
    Compare(View),
    CompareWith(Subject),
    ShowTuned,
    SwapSides,
    /// Compares with the next snapshot, or the one before.
    StepSnapshot(i8),
    Loupe,
    Profile,
    /// To the pixel in this column and row.
    GoTo(usize, usize),
    TakeSnapshot,
    Restore(usize),
    DeleteSnapshot(usize),
    ClearReference,
    Toggle(Drawer),
    MeasureBandwidth,
    UseDevice(Choice),
    MeasureCpu,
    ShowKeys,
}

/// The actions asked for in this frame. They are carried out once it is drawn.
#[derive(Default)]
pub struct Actions(pub Vec<Action>);

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

/// Redo comes before undo, as a shortcut also matches with Shift added.
pub const SHORTCUTS: &[(Action, KeyboardShortcut)] = &[
    (Action::Pick(Purpose::Open), command(Key::O)),
    (Action::Export, command(Key::E)),
    (Action::Close, command(Key::W)),
    (Action::Quit, command(Key::Q)),
    (Action::Redo, KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z)),
    (Action::Undo, command(Key::Z)),
    (Action::Copy, command(Key::C)),
    (Action::Paste, command(Key::V)),
    (Action::Fit, plain(Key::F)),
    (Action::ActualPixels, plain(Key::Num1)),
    (Action::ZoomIn, plain(Key::Plus)),
    (Action::ZoomOut, plain(Key::Minus)),
    (Action::Compare(View::Result), plain(Key::R)),
    (Action::Compare(View::Wipe), plain(Key::W)),
    (Action::Compare(View::SideBySide), plain(Key::S)),
    (Action::Compare(View::Difference), plain(Key::D)),
    (Action::Compare(View::Flicker), plain(Key::B)),
    (Action::SwapSides, plain(Key::X)),
    (Action::Loupe, plain(Key::L)),
    (Action::Profile, plain(Key::P)),
    (Action::TakeSnapshot, plain(Key::N)),
    (Action::StepSnapshot(-1), plain(Key::OpenBracket)),
    (Action::StepSnapshot(1), plain(Key::CloseBracket)),
    (Action::Restore(0), command(Key::Num1)),
    (Action::Restore(1), command(Key::Num2)),
    (Action::Restore(2), command(Key::Num3)),
    (Action::Restore(3), command(Key::Num4)),
    (Action::Restore(4), command(Key::Num5)),
    (Action::Restore(5), command(Key::Num6)),
    (Action::Restore(6), command(Key::Num7)),
    (Action::Restore(7), command(Key::Num8)),
    (Action::Restore(8), command(Key::Num9)),
    (Action::Toggle(Drawer::Sweep), plain(Key::G)),
    (Action::Toggle(Drawer::AutoTune), plain(Key::T)),
    (Action::Play, plain(Key::Space)),
    (Action::Step(-1), plain(Key::Comma)),
    (Action::Step(1), plain(Key::Period)),
    (Action::Trim { is_end: false }, plain(Key::I)),
    (Action::Trim { is_end: true }, plain(Key::O)),
    (Action::ShowKeys, plain(Key::Questionmark)),
];

impl Action {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Pick(purpose) => purpose.label(),
            Self::Open(_) => "Open",
            Self::Export => "Export…",
            Self::Close => "Close picture",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Copy => "Copy result",
            Self::Paste => "Paste picture",
            Self::CopySettings => "Copy settings",
            Self::PasteSettings => "Paste settings",
            Self::AddPreset(_) => "Add preset",
            Self::SwapFrames => "Swap frames",
            Self::SplitPair => "Split into two pictures",
            Self::Play => "Play or pause",
            Self::Step(..0) => "Step back",
            Self::Step(_) => "Step forward",
            Self::Trim { is_end: false } => "Start the clip here",
            Self::Trim { is_end: true } => "End the clip here",
            Self::OpenNeighbours => "Open this frame and the next as a pair",
            Self::Fit => "Fit",
            Self::ActualPixels => "Actual pixels",
            Self::ZoomIn => "Zoom in",
            Self::ZoomOut => "Zoom out",
            Self::Compare(compare) => compare.label(),
            Self::CompareWith(_) => "Compare with it",
            Self::ShowTuned => "Compare with what was found",
            Self::SwapSides => "Swap the sides",
            Self::StepSnapshot(..0) => "Compare: previous snapshot",
            Self::StepSnapshot(_) => "Compare: next snapshot",
            Self::Loupe => "Loupe",
            Self::Profile => "Profile along a line",
            Self::GoTo(..) => "Go to the worst pixel",
            Self::TakeSnapshot => "Take a snapshot",
            Self::Restore(_) => "Restore",
            Self::DeleteSnapshot(_) => "Delete",
            Self::ClearReference => "Clear the reference",
            Self::Toggle(drawer) => drawer.label(),
            Self::MeasureBandwidth => "Measure the bandwidth",
            Self::UseDevice(_) => "Use device",
            Self::MeasureCpu => "Measure",
            Self::ShowKeys => "Keyboard shortcuts",
        }
    }

    pub fn shortcut_text(&self, ui: &Ui) -> String {
        match SHORTCUTS.iter().find(|(action, _)| action == self) {
            Some((_, shortcut)) if shortcut.modifiers.is_none() => shortcut.logical_key.symbol_or_name().into(),
            Some((_, shortcut)) => shortcut.format(&egui::ModifierNames::NAMES, ui.ctx().os().is_mac()),
            None => String::new(),
        }
    }
}

impl Actions {
    pub fn push_if(&mut self, is_asked: bool, action: Action) {
        self.0.extend(is_asked.then_some(action));
    }

    pub fn menu_item(&mut self, ui: &mut Ui, action: Action, is_enabled: bool) {
        let button = Button::new(action.label()).shortcut_text(action.shortcut_text(ui));
        self.push_if(ui.add_enabled(is_enabled, button).accessible_name(action.label()).clicked(), action);
    }

    /// Takes the shortcuts that were pressed. The platform turns Ctrl+C and Ctrl+V into events.
    pub fn read_keys(&mut self, ui: &Ui) {
        // Space presses the button that has the focus.
        let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
        let is_on_button = focused.is_some_and(|response| !response.sense.senses_drag());
        ui.input_mut(|input| {
            for (action, shortcut) in SHORTCUTS.iter().filter(|(action, _)| !(is_on_button && *action == Action::Play))
            {
                self.push_if(input.consume_shortcut(shortcut), action.clone());
            }
            self.push_if(input.events.contains(&Event::Copy), Action::Copy);
        });
    }
}
