//! A thread that always takes the newest job, and drops older ones.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::compute::Cancel;

pub struct Mailbox<T> {
    sender: Option<Sender<(T, Cancel)>>,
    latest: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Mailbox<T> {
    /// `work` gets each job with a flag that is raised when a newer one is posted.
    pub fn spawn(mut work: impl FnMut(T, Cancel, &mut Inbox<T>) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut inbox = Inbox { receiver, waiting: None };
            while let Some(first) = inbox.waiting.take().or_else(|| inbox.receiver.recv().ok()) {
                let (job, cancel) = inbox.receiver.try_iter().last().unwrap_or(first);
                work(job, cancel, &mut inbox);
            }
        });
        Self { sender: Some(sender), latest: Cancel::default(), thread: Some(thread) }
    }

    pub fn post(&mut self, job: T) {
        self.cancel();
        self.latest = Cancel::default();
        if let Some(sender) = &self.sender {
            // It fails only if the thread has panicked, which has been reported already.
            sender.send((job, self.latest.clone())).ok();
        }
    }

    pub fn cancel(&self) {
        self.latest.cancel();
    }
}

impl<T> Drop for Mailbox<T> {
    /// Waits for the thread, so that what it holds is gone before the window's GL context is.
    fn drop(&mut self) {
        self.latest.cancel();
        self.sender = None;
        self.thread.take().map(JoinHandle::join);
    }
}

pub struct Inbox<T> {
    receiver: Receiver<(T, Cancel)>,
    waiting: Option<(T, Cancel)>,
}

impl<T> Inbox<T> {
    /// Waits for `pause`, and says whether no newer job came.
    pub fn stays_quiet_for(&mut self, pause: Duration) -> bool {
        self.waiting.is_none()
            && match self.receiver.recv_timeout(pause) {
                Ok(job) => {
                    self.waiting = Some(job);
                    false
                }
                Err(error) => error == RecvTimeoutError::Timeout,
            }
    }
}
