//! Times the CPU on the work that an OpenCL device has just done, without delaying the picture.

use std::time::Duration;

use super::mailbox::Mailbox;
use super::{Engine, Pass, Request, Result, Timings};
use crate::compute::{Backend, Cancel};
use crate::recipe::{Library, Recipe, Source};

pub enum CpuTime {
    Measured(Timings),
    /// Stopped at [`CpuTimer::PATIENCE`].
    TooLong,
    Failed(super::Error),
}

pub struct CpuTimer {
    mailbox: Mailbox<(u64, Request, bool)>,
}

impl CpuTimer {
    /// How long the settings must rest first.
    pub const REST: Duration = Duration::from_millis(250);
    pub const PATIENCE: Duration = Duration::from_secs(1);

    pub fn spawn(library: Library, deliver: impl Fn(u64, CpuTime) + Send + 'static) -> Result<Self> {
        let mut engine = Engine::new(Backend::cpu(None)?, library);
        let mailbox = Mailbox::spawn(move |(ticket, request, is_patient), cancel: Cancel, inbox| {
            if !inbox.stays_quiet_for(Self::REST) || cancel.is_cancelled() {
                return;
            }
            match measure(&mut engine, &request, &cancel, is_patient) {
                Ok(timings) => deliver(ticket, CpuTime::Measured(timings)),
                Err(_) if cancel.is_cancelled() => {}
                Err(error) if error.is_cancellation() => deliver(ticket, CpuTime::TooLong),
                Err(error) => deliver(ticket, CpuTime::Failed(error)),
            }
        });
        Ok(Self { mailbox })
    }

    /// A patient measurement runs for however long it takes.
    pub fn submit(&mut self, ticket: u64, request: Request, is_patient: bool) {
        self.mailbox.post((ticket, request, is_patient));
    }

    pub fn cancel(&self) {
        self.mailbox.cancel();
    }
}

fn measure(engine: &mut Engine, request: &Request, cancel: &Cancel, is_patient: bool) -> Result<Timings> {
    // Loading a still is not part of the time, so it does not count against the patience.
    if let Source::Still(_) = request.source
        && engine.backend().set_ups() == 0
    {
        engine.backend().obey(cancel.clone());
        engine.run(&Request { source: request.source.clone(), recipe: Recipe::default(), stage: None }, Pass::Whole)?;
    }
    let run = |engine: &mut Engine| -> Result<Timings> {
        engine.backend().obey(if is_patient { cancel.clone() } else { cancel.or_after(CpuTimer::PATIENCE) });
        Ok(engine.run(request, Pass::Whole)?.timings)
    };
    let set_ups = engine.backend().set_ups();
    let timings = run(engine)?;
    if engine.backend().set_ups() == set_ups || timings.total() > CpuTimer::PATIENCE {
        return Ok(timings);
    }
    // The first use of new memory is slow, and the device's figure does not include that either.
    engine.forget_results();
    run(engine)
}
