//! The thread that keeps the preview up to date: a draft first where the exact result is slow.

use std::time::{Duration, Instant};

use super::mailbox::{Inbox, Mailbox};
use super::{Engine, Pass, Preview, Request, Result};
use crate::compute::{Backend, Cancel};
use crate::filters::Scale;
use crate::ops::pick::pick;
use crate::ops::samples::unpack;
use crate::ops::view::View;
use crate::pixels::{Picture, Region, Size};

/// An exact result that is expected within this time needs no draft.
pub const NO_DRAFT_WITHIN: Duration = Duration::from_millis(35);
/// A run this quick is left to finish, or a steady drag would never show anything.
pub const GRACE: Duration = Duration::from_millis(140);
/// Drafts are made coarser until they take about this long.
const DRAFT_BUDGET: Duration = Duration::from_millis(20);
/// How long a slider must rest before a slow exact result is started.
const REST: Duration = Duration::from_millis(100);
/// A run that included one-off costs is repeated for its timing, unless it took longer than this.
const LONGEST_RETIMED: Duration = Duration::from_secs(20);
/// Until a run has been timed, a picture of more pixels than this gets a draft.
const UNTIMED_DRAFT_ABOVE: usize = 1 << 21;
const MOST_COARSENING: u32 = 3;

/// What of the source is on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub region: Region,
    /// Source pixels to a screen pixel.
    pub step: f64,
}

pub struct Outcome {
    /// The one that the request was submitted with.
    pub ticket: u64,
    pub preview: Result<Preview>,
    /// Whether nothing more will come for this request.
    pub is_final: bool,
}

pub struct Worker {
    mailbox: Mailbox<(u64, Request, Sight)>,
}

impl Worker {
    pub fn spawn(engine: Engine, deliver: impl Fn(Outcome) + Send + 'static) -> Self {
        let mut state = State { engine, source: Vec::new(), exact: None, draft: None, exact_time: None, coarsening: 0 };
        let mailbox = Mailbox::spawn(move |(ticket, request, sight), cancel, inbox| {
            let deliver = |preview, is_final| deliver(Outcome { ticket, preview, is_final });
            match state.serve(&request, sight, &cancel, inbox, &|preview, is_final| deliver(Ok(preview), is_final)) {
                Err(error) if !error.is_cancellation() => deliver(Err(error), true),
                _ => {}
            }
        });
        Self { mailbox }
    }

    pub fn submit(&mut self, ticket: u64, request: Request, sight: Sight) {
        self.mailbox.post((ticket, request, sight));
    }
}

struct State {
    engine: Engine,
    source: Vec<u64>,
    exact: Option<Preview>,
    draft: Option<Preview>,
    exact_time: Option<Duration>,
    /// How many more times drafts are halved than the screen alone allows.
    coarsening: u32,
}

impl State {
    fn serve<T>(
        &mut self,
        request: &Request,
        sight: Sight,
        cancel: &Cancel,
        inbox: &mut Inbox<T>,
        deliver: &dyn Fn(Preview, bool),
    ) -> Result<()> {
        self.engine.backend().obey(Cancel::default());
        self.engine.library().retain(|path| request.recipe.files().any(|wanted| wanted == path));
        if self.source != request.source.family() {
            (self.source, self.exact, self.draft, self.exact_time) = (request.source.family(), None, None, None);
            self.engine.free_caches();
            prepare_display_kernels(self.engine.backend())?;
        }
        let is_slow =
            self.exact_time.map_or(request.size().area() > UNTIMED_DRAFT_ABOVE, |time| time > NO_DRAFT_WITHIN);
        if is_slow {
            match self.make_draft(request, sight) {
                Ok(draft) => deliver(draft, false),
                // The exact result can still be made in tiles.
                Err(error) if error.is_out_of_memory() => {}
                Err(error) => return Err(error),
            }
            if !inbox.stays_quiet_for(REST) {
                return Ok(());
            }
        }
        self.engine.backend().obey(if is_slow { cancel.clone() } else { cancel.after_grace(GRACE) });
        let set_ups = self.engine.backend().set_ups();
        let exact = self.make_exact(request)?;
        let is_cold =
            self.engine.backend().set_ups() != set_ups && !exact.is_tiled && exact.timings.total() < LONGEST_RETIMED;
        deliver(exact, !is_cold);

        // This also leaves the pool with the spare buffers that a drag needs.
        if is_cold && inbox.stays_quiet_for(Duration::ZERO) {
            self.engine.forget_results();
            deliver(self.make_exact(request)?, true);
        }
        Ok(())
    }

    fn make_exact(&mut self, request: &Request) -> Result<Preview> {
        let start = Instant::now();
        let outcome = self.engine.preview(request, Pass::Whole, Vec::from_iter(self.exact.take()));
        self.exact_time = Some(match &outcome {
            Ok(exact) => exact.timings.of_steps(),
            Err(_) => start.elapsed().max(self.exact_time.unwrap_or_default()),
        });
        Ok(self.exact.insert(outcome?).clone())
    }

    fn make_draft(&mut self, request: &Request, sight: Sight) -> Result<Preview> {
        let halvings = (sight.step.max(1.0).log2() + 0.25) as u32 + self.coarsening;
        let reduction = 1 << halvings.max((sight.region == request.size().whole()).into());
        let pass = Pass::Draft(sight.region.reduced(reduction), Scale { reduction });
        let set_ups = self.engine.backend().set_ups();
        let draft = self.engine.preview(request, pass, Vec::from_iter(self.draft.take()))?;
        let time = draft.timings.of_steps() - draft.timings.survey;
        if self.engine.backend().set_ups() == set_ups {
            if time > DRAFT_BUDGET {
                self.coarsening = (self.coarsening + 1).min(MOST_COARSENING);
            } else if time < DRAFT_BUDGET / 5 {
                self.coarsening = self.coarsening.saturating_sub(1);
            }
        }
        Ok(self.draft.insert(draft).clone())
    }
}

/// Compiles the kernels that the window's own thread runs, so that it never waits for a compiler.
fn prepare_display_kernels(on: &Backend) -> Result<()> {
    let size = Size::new(2, 2);
    let frame = unpack(on, &Picture::from_fn(size, 1, |_, _, _| 0.0), size.whole(), 1)?;
    View { origin: [0.0; 2], step: 1.0, size }.to_host(on, &frame, &mut Vec::new())?;
    pick(on, &frame, &[(0, 0)])?;
    Ok(())
}
