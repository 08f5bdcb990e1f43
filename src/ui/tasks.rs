//! Work that the window does not wait for, and the messages that come back from it.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use super::entry::Entry;
use super::files::Purpose;
use crate::devices::{self, Choice, Survey};
use crate::recipe::Recipe;
use crate::render::{CpuTime, Outcome};

pub enum Message {
    Rendered(Outcome),
    CpuTimed(u64, CpuTime),
    Surveyed(Survey, Choice, Result<Option<usize>, devices::Error>),
    Opened(Vec<Entry>, Vec<String>),
    /// The files of a batch.
    Listed(Vec<PathBuf>),
    RecipeRead(Recipe),
    PresetRead(Recipe),
    Picked(Purpose, Vec<PathBuf>),
    /// The system has no file dialog to show.
    NoDialog(Purpose),
    Done(String),
    Failed(String),
}

#[derive(Clone)]
pub struct Tasks {
    sender: mpsc::Sender<Message>,
    pub context: egui::Context,
}

impl Tasks {
    pub fn new(context: egui::Context) -> (Self, Receiver<Message>) {
        let (sender, receiver) = mpsc::channel();
        (Self { sender, context }, receiver)
    }

    pub fn send(&self, message: Message) {
        // It fails only once the window has closed.
        self.sender.send(message).ok();
        self.context.request_repaint();
    }

    pub fn spawn(&self, work: impl FnOnce() -> Message + Send + 'static) -> std::thread::JoinHandle<()> {
        let tasks = self.clone();
        std::thread::spawn(move || tasks.send(work()))
    }
}

impl<E: std::error::Error> From<Result<String, E>> for Message {
    fn from(outcome: Result<String, E>) -> Self {
        outcome.map_or_else(|error| Self::Failed(error.to_string()), Self::Done)
    }
}
