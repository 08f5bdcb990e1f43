//! One back end at work for the window: its worker, its latest preview, and the times of both sides.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::tasks::{Message, Tasks};
use crate::compute::opencl::DeviceKind;
use crate::compute::{self, Backend};
use crate::display::{Reader, Route};
use crate::ops::bandwidth::bandwidth;
use crate::recipe::{Library, Recipe};
use crate::render::{self, CpuTime, CpuTimer, Engine, Histogram, Outcome, Preview, Request, Sight, Timings, Worker};

const HISTORY: usize = 120;

/// Something measured or made for the request with this ticket.
pub struct Ticketed<T> {
    pub ticket: u64,
    pub value: T,
}

pub struct Live {
    worker: Worker,
    /// Absent when the back end is the CPU itself.
    cpu_timer: Option<CpuTimer>,
    library: Library,
    /// Tickets are unique across back ends. Earlier ones than this are another's, or another source's.
    first_ticket: u64,
    submitted: Option<(Ticketed<Request>, Sight)>,
    unanswered: VecDeque<Ticketed<Instant>>,
    answered_change: Option<Instant>,
    pub preview: Option<Ticketed<Preview>>,
    /// While there is one, the preview is of the source alone.
    pub problem: Option<Ticketed<String>>,
    /// When the screen fell behind the settings.
    pub waiting_since: Option<Instant>,
    pub histogram: Option<Arc<Histogram>>,
    pub device_times: Option<Ticketed<Timings>>,
    pub cpu_time: Option<Ticketed<CpuTime>>,
    /// The device's total for recent settings, oldest first.
    pub totals: VecDeque<Duration>,
    /// From a change to the drawing of the first frame that shows it.
    pub latencies: VecDeque<Duration>,
    /// In bytes a second, once it has been asked for and then measured.
    pub bandwidth: Option<Option<f64>>,
    kernel_revision: u64,
    /// Why the device can no longer be used.
    pub failure: Option<String>,
    pub reader: Reader,
}

pub fn next_ticket() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn note(history: &mut VecDeque<Duration>, time: Duration) {
    history.drain(..history.len().saturating_sub(HISTORY - 1));
    history.push_back(time);
}

impl Live {
    pub fn on_cpu(memory_limit: Option<usize>, tasks: &Tasks) -> render::Result<Self> {
        Self::new(Backend::cpu(memory_limit)?, Route::Copied("the filters run on the CPU".into()), tasks)
    }

    pub fn new(backend: Backend, route: Route, tasks: &Tasks) -> render::Result<Self> {
        let (library, to_window, from_timer) = (Library::default(), tasks.clone(), tasks.clone());
        let timer =
            || CpuTimer::spawn(library.clone(), move |ticket, time| from_timer.send(Message::CpuTimed(ticket, time)));
        Ok(Self {
            worker: Worker::spawn(Engine::new(backend.sibling()?, library.clone()), move |outcome| {
                to_window.send(Message::Rendered(outcome))
            }),
            cpu_timer: (!backend.is_cpu()).then(timer).transpose()?,
            library,
            first_ticket: next_ticket(),
            submitted: None,
            unanswered: VecDeque::new(),
            answered_change: None,
            preview: None,
            problem: None,
            waiting_since: None,
            histogram: None,
            device_times: None,
            cpu_time: None,
            totals: VecDeque::new(),
            latencies: VecDeque::new(),
            bandwidth: None,
            failure: None,
            kernel_revision: 0,
            reader: Reader::new(backend, route)?,
        })
    }

    /// Keeps the picture of an earlier back end on screen until this one has its own, where it can
    /// be read from here.
    pub fn take_over_from(&mut self, earlier: Self) {
        self.preview = earlier.preview.filter(|preview| preview.value.result.frame().colour.buffer().is_on_host());
        self.submitted = earlier.submitted;
    }

    /// An engine for another thread, on the same device.
    pub fn spare_engine(&self) -> compute::Result<Engine> {
        Ok(Engine::new(self.reader.device.sibling()?, self.library.clone()).may_fall_back(true))
    }

    /// What the device's times are headed with. An OpenCL device that is no GPU is not called one.
    pub fn side_name(&self) -> &'static str {
        match &self.reader.device {
            Backend::Cpu(_) => "CPU",
            Backend::OpenCl(cl) if cl.device().kind == DeviceKind::Gpu => "GPU",
            Backend::OpenCl(_) => "OpenCL",
        }
    }

    pub fn is_current<T>(&self, ticketed: &Ticketed<T>) -> bool {
        self.submitted.as_ref().is_some_and(|(request, _)| request.ticket == ticketed.ticket)
    }

    /// Whether a result that takes a while is still being made.
    pub fn is_busy(&self) -> bool {
        let is_quick_or_done =
            |times: &Ticketed<Timings>| self.is_current(times) || times.value.of_steps() < render::NO_DRAFT_WITHIN;
        self.problem.is_none() && !self.device_times.as_ref().is_some_and(is_quick_or_done)
    }

    pub fn measure_bandwidth(&mut self, tasks: &Tasks) {
        if let (None, Ok(on)) = (self.bandwidth.replace(None), self.reader.device.sibling()) {
            tasks.finish_before_closing(move || Message::Bandwidth(on.name(), bandwidth(&on).ok()));
        }
    }

    /// Has `request` rendered, unless that is already done or under way.
    pub fn want(&mut self, request: Option<Request>, sight: Option<Sight>) {
        if self.submitted.as_ref().map(|(last, _)| last.value.source.family())
            != request.as_ref().map(|request| request.source.family())
        {
            (self.preview, self.problem, self.device_times, self.cpu_time) = (None, None, None, None);
            (self.totals, self.latencies, self.unanswered, self.waiting_since, self.histogram) = Default::default();
            (self.first_ticket, self.submitted) = (next_ticket(), None);
        }
        let (Some(request), Some(sight)) = (request, sight) else { return };
        let revision = self.reader.device.kernel_revision();
        let has_new_kernels = std::mem::replace(&mut self.kernel_revision, revision) != revision;
        let ticket = match &self.submitted {
            Some((last, drafted)) if last.value == request && last.ticket > self.first_ticket && !has_new_kernels => {
                let shows_draft = self.preview.as_ref().is_some_and(|preview| preview.value.draft_of.is_some());
                if !shows_draft || drafted.region.covers(sight.region) {
                    return;
                }
                last.ticket
            }
            _ => {
                let ticket = next_ticket();
                self.unanswered.extend(self.device_times.is_some().then(|| Ticketed { ticket, value: Instant::now() }));
                self.waiting_since.get_or_insert_with(Instant::now);
                self.cpu_timer.iter().for_each(CpuTimer::cancel);
                ticket
            }
        };
        self.worker.submit(ticket, request.clone(), sight);
        self.submitted = Some((Ticketed { ticket, value: request }, sight));
    }

    pub fn receive(&mut self, Outcome { ticket, preview, is_final }: Outcome) {
        if ticket < self.first_ticket {
            return;
        }
        while let Some(change) = self.unanswered.pop_front_if(|change| change.ticket <= ticket) {
            self.answered_change = Some(change.value);
        }
        let is_latest = self.submitted.as_ref().is_some_and(|(request, _)| request.ticket == ticket);
        self.waiting_since = (!is_latest).then(Instant::now);
        self.problem.take_if(|problem| problem.ticket != ticket);
        let preview = match preview {
            Ok(preview) => preview,
            Err(error) if self.has_failed_with(&error) => return,
            Err(error) => return self.fall_back(Ticketed { ticket, value: error.to_string() }),
        };
        if is_final && self.problem.is_none() {
            note(&mut self.totals, preview.timings.total());
            let times = Ticketed { ticket, value: preview.timings.clone() };
            if self.is_current(&times) {
                self.measure_cpu(false);
            }
            self.device_times = Some(times);
        }
        self.histogram = preview.histogram.clone().or(self.histogram.take());
        self.preview = Some(Ticketed { ticket, value: preview });
    }

    /// Notes an error that the CPU might not have. Edited kernels are expected to go wrong.
    pub fn has_failed_with(&mut self, error: &render::Error) -> bool {
        let device = &self.reader.device;
        let is_fatal = error.is_of_device() && !device.is_cpu() && device.kernel_revision() == 0;
        self.failure = self.failure.take().or_else(|| is_fatal.then(|| error.fallback_note(&device.name())));
        is_fatal
    }

    /// Asks for the source without its filters, once, so that a problem does not leave the screen empty.
    fn fall_back(&mut self, problem: Ticketed<String>) {
        if let (None, Some((request, sight))) = (&self.problem, &self.submitted)
            && request.ticket == problem.ticket
        {
            let source = request.value.source.clone();
            let steps = request.value.recipe.steps.iter().filter(|step| step.is_crop()).cloned().collect();
            let bare = Request { source, recipe: Recipe { steps, ..Recipe::default() }, stage: None };
            let region = if bare.size().whole().covers(sight.region) { sight.region } else { bare.size().whole() };
            self.worker.submit(request.ticket, bare, Sight { region, ..*sight });
        }
        self.problem.get_or_insert(problem);
    }

    pub fn receive_cpu_time(&mut self, ticket: u64, time: CpuTime) {
        if ticket >= self.first_ticket {
            self.cpu_time = Some(Ticketed { ticket, value: time });
        }
    }

    pub fn measure_cpu(&mut self, is_patient: bool) {
        if let (Some(timer), Some((request, _))) = (&mut self.cpu_timer, &self.submitted) {
            self.cpu_time.take_if(|_| is_patient);
            timer.submit(request.ticket, request.value.clone(), is_patient);
        }
    }

    /// To be called once the preview is on its way to the screen.
    pub fn note_drawn(&mut self) {
        if let Some(change) = self.answered_change.take() {
            note(&mut self.latencies, change.elapsed());
        }
    }
}
