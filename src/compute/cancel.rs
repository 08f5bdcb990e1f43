//! Stopping work that nobody waits for any more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Error, Result};

/// A flag shared between whoever does some work and whoever may call it off.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
    grace_until: Option<Instant>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// The same flag, which also counts as raised once `limit` has passed.
    pub fn or_after(&self, limit: Duration) -> Self {
        Self { deadline: Some(Instant::now() + limit), ..self.clone() }
    }

    /// The same flag, which is not heeded until `grace` has passed.
    pub fn after_grace(&self, grace: Duration) -> Self {
        Self { grace_until: Some(Instant::now() + grace), ..self.clone() }
    }

    pub fn is_cancelled(&self) -> bool {
        let has_passed = |moment: Instant| Instant::now() > moment;
        self.flag.load(Ordering::Relaxed) && self.grace_until.is_none_or(has_passed)
            || self.deadline.is_some_and(has_passed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
