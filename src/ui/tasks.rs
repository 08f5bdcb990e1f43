//! Work that the window does not wait for, and the messages that come back from it.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::entry::Entry;
use super::files::Purpose;
use super::timeline;
use super::tune::Delivery;
use crate::devices::{self, Choice, Survey};
use crate::recipe::{Asset, Recipe};
use crate::render::{self, Compared, CpuTime, Outcome, Request};
use crate::tuning::{Run, Sweep};

pub enum Message {
    Rendered(Outcome),
    CpuTimed(u64, CpuTime),
    Compared(u64, render::Result<Box<Compared>>),
    Swept(u64, Arc<Sweep>, Delivery),
    /// `None` ends the search.
    Tuned(u64, render::Result<Option<Run>>),
    Thumbnails(Vec<(Request, Option<egui::ColorImage>)>),
    /// Of the device of this name.
    Bandwidth(String, Option<f64>),
    /// For the picture with these assets, and perhaps for one side of its comparison.
    ReferenceRead(Vec<u64>, Option<usize>, Arc<Asset>),
    /// For the clip with this id.
    Projected(u64, timeline::Delivery),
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
    unfinished: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl Tasks {
    pub fn new(context: egui::Context) -> (Self, Receiver<Message>) {
        let (sender, receiver) = mpsc::channel();
        (Self { sender, context, unfinished: Arc::default() }, receiver)
    }

    pub fn send(&self, message: Message) {
        // It fails only once the window has closed.
        self.sender.send(message).ok();
        self.context.request_repaint();
    }

    pub fn spawn(&self, work: impl FnOnce() -> Message + Send + 'static) -> JoinHandle<()> {
        let tasks = self.clone();
        std::thread::spawn(move || tasks.send(work()))
    }

    /// For work that writes a file or uses the device.
    pub fn finish_before_closing(&self, work: impl FnOnce() -> Message + Send + 'static) {
        let mut unfinished = self.unfinished.lock().unwrap_or_else(PoisonError::into_inner);
        unfinished.retain(|thread| !thread.is_finished());
        unfinished.push(self.spawn(work));
    }

    pub fn finish(&self) {
        self.unfinished.lock().unwrap_or_else(PoisonError::into_inner).drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl<E: std::error::Error> From<Result<String, E>> for Message {
    fn from(outcome: Result<String, E>) -> Self {
        outcome.map_or_else(|error| Self::Failed(error.to_string()), Self::Done)
    }
}
