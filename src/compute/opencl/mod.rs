//! The OpenCL back end: a context, and one queue with its timers for each thread that uses it.
#![allow(unsafe_code)]

mod device;
mod folder;
mod launch;
mod program;
mod transfer;

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use device::{DeviceInfo, DeviceKind, list_devices};
pub use folder::KernelFolder;
pub use launch::{Argument, Kernel, Shape, Struct};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::event::Event;
use opencl3::memory::CL_MEM_READ_WRITE;
pub use program::Source;
pub use transfer::HostRows;

use super::pool::{Block, Pool};
use super::{Buffer, Cancel, Error, Result, Work, WorkKind};

/// Kernels index with `int`, so no buffer may hold more floats than that can count.
const LARGEST_BUFFER: u64 = i32::MAX as u64 * 4;

struct Shared {
    device: DeviceInfo,
    pool: Arc<Pool>,
    programs: program::Programs,
    folder: OnceLock<Arc<KernelFolder>>,
    queues: AtomicUsize,
    context: Context,
}

pub struct OpenCl {
    queue: CommandQueue,
    queue_number: usize,
    /// A kernel object holds its arguments, so each queue has its own.
    kernels: RefCell<Vec<launch::Prepared>>,
    events: RefCell<Vec<(Work, Event)>>,
    /// The name and buffers of the latest launch. Another like it is a further slice of the same work.
    latest_launch: RefCell<(&'static str, Vec<launch::Memory>)>,
    pub(super) cancel: RefCell<Cancel>,
    pub(super) set_ups: Cell<usize>,
    shared: Arc<Shared>,
}

impl OpenCl {
    /// Opens a device of [`list_devices`].
    pub fn open(device: &DeviceInfo, memory_limit: Option<usize>) -> Result<Self> {
        // SAFETY: there are no further properties.
        unsafe { Self::open_with(device, memory_limit, &[]) }
    }

    /// Opens a device with further context properties, as pairs of name and value.
    ///
    /// # Safety
    /// Handles among the properties must be valid for as long as the context lives.
    pub unsafe fn open_with(device: &DeviceInfo, memory_limit: Option<usize>, properties: &[isize]) -> Result<Self> {
        let (platform, id) = device.locate()?;
        let properties = [&[cl3::context::CL_CONTEXT_PLATFORM, platform as isize], properties, &[0]].concat();
        let context = Context::from_devices(&[id], &properties, None, std::ptr::null_mut())?;
        // The rest is left to the desktop and to other programs.
        let usable = (device.memory / 4 * 3) as usize;
        Self::with_queue(Arc::new(Shared {
            device: device.clone(),
            pool: Pool::new(memory_limit.map_or(usable, |limit| limit.min(usable))),
            programs: program::Programs::default(),
            folder: OnceLock::new(),
            queues: AtomicUsize::new(0),
            context,
        }))
    }

    pub(super) fn sibling(&self) -> Result<Self> {
        Self::with_queue(self.shared.clone())
    }

    fn with_queue(shared: Arc<Shared>) -> Result<Self> {
        // Its successor needs OpenCL 2.0, which macOS lacks.
        #[allow(deprecated)]
        let queue = CommandQueue::create_default(&shared.context, CL_QUEUE_PROFILING_ENABLE)?;
        Ok(Self {
            queue,
            queue_number: shared.queues.fetch_add(1, Ordering::Relaxed),
            kernels: RefCell::default(),
            events: RefCell::default(),
            latest_launch: RefCell::default(),
            cancel: RefCell::default(),
            set_ups: Cell::new(0),
            shared,
        })
    }

    pub(super) fn take_kernels_from(&self, folder: &Arc<KernelFolder>) {
        self.shared.folder.get_or_init(|| folder.clone());
    }

    pub(super) fn kernel_revision(&self) -> u64 {
        self.shared.folder.get().map_or(0, |folder| folder.revision())
    }

    pub fn device(&self) -> &DeviceInfo {
        &self.shared.device
    }

    pub fn context(&self) -> &Context {
        &self.shared.context
    }

    pub fn queue(&self) -> &CommandQueue {
        &self.queue
    }

    pub fn finish(&self) -> Result<()> {
        Ok(self.queue.finish()?)
    }

    pub(super) fn holds(&self, buffer: &Buffer) -> bool {
        self.shared.pool.owns(buffer)
    }

    pub(super) fn buffer(&self, bytes: usize) -> Result<Buffer> {
        if bytes as u64 > self.device().largest_buffer.min(LARGEST_BUFFER) {
            return Err(Error::OutOfMemory);
        }
        self.shared.pool.take(bytes, self.queue_number, || {
            self.set_ups.set(self.set_ups.get() + 1);
            // SAFETY: no host pointer is passed.
            let memory = unsafe {
                opencl3::memory::Buffer::create(self.context(), CL_MEM_READ_WRITE, bytes, std::ptr::null_mut())
            };
            Ok(Block::Device(memory?))
        })
    }

    pub(super) fn release_idle_memory(&self) {
        self.shared.pool.release_idle();
    }

    fn record(&self, name: &'static str, kind: WorkKind, bytes: usize, event: Event) {
        self.events.borrow_mut().push((Work { name, kind, runs: 1, time: Duration::ZERO, bytes }, event));
    }

    pub(super) fn take_log(&self) -> Result<Vec<Work>> {
        let events = self.events.take();
        self.latest_launch.take();
        self.finish()?;
        let mut log = Vec::new();
        for (work, event) in events {
            // NVIDIA's driver can be late with an event's times, even once its queue has finished.
            let times = || event.profiling_command_start().ok().zip(event.profiling_command_end().ok());
            let times = times().or_else(|| event.wait().ok().and_then(|()| times()));
            let nanoseconds = times.map_or(0, |(start, end)| end.saturating_sub(start));
            Work { time: Duration::from_nanos(nanoseconds), ..work }.add_to(&mut log);
        }
        Ok(log)
    }
}
