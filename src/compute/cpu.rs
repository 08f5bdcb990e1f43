//! The Rust back end: threads and host memory.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use memmap2::MmapMut;
use rayon::prelude::*;

use super::pool::{Block, Pool};
use super::{Buffer, Cancel, Error, Planes, Result, RowsMut, Work, WorkKind};
use crate::pixels::Size;

/// Tasks of about this many pixels balance the threads and stay within their caches.
const PIXELS_PER_TASK: usize = 1 << 16;

/// Half of the machine's memory. A system would sooner kill the program than refuse it more.
static USUAL_LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let half = crate::machine::memory().and_then(|memory| usize::try_from(memory.total / 2).ok());
    half.filter(|half| *half > 0).unwrap_or(usize::MAX)
});

pub struct Cpu {
    /// Not shared, so that a long filter never holds up the display's own short tasks.
    threads: rayon::ThreadPool,
    pub(super) pool: Arc<Pool>,
    pub(super) cancel: RefCell<Cancel>,
    pub(super) log: RefCell<Vec<Work>>,
    pub(super) set_ups: Cell<usize>,
}

impl Cpu {
    pub fn new(memory_limit: Option<usize>) -> Result<Self> {
        Self::with_pool(Pool::new(memory_limit.unwrap_or_else(|| *USUAL_LIMIT)))
    }

    pub(super) fn with_pool(pool: Arc<Pool>) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().build()?;
        Ok(Self { threads, pool, cancel: RefCell::default(), log: RefCell::default(), set_ups: Cell::new(0) })
    }

    pub(super) fn has_usual_limit(&self) -> bool {
        self.pool.limit == *USUAL_LIMIT
    }

    pub fn threads(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// For ops whose tiles each repeat the work of `extra_rows`: as few tiles as keep all threads busy.
    pub fn tile_for(&self, size: Size, widest: usize, extra_rows: usize) -> Size {
        let across = size.width.div_ceil(widest);
        let time =
            |down: &usize| (across * down).div_ceil(self.threads()) * (size.height.div_ceil(*down) + extra_rows + 8);
        let down = (1..=self.threads()).min_by_key(time).unwrap_or(1);
        Size::new(size.width.div_ceil(across), size.height.div_ceil(down))
    }

    /// For tasks so long that they must look for a cancellation themselves.
    pub fn cancel(&self) -> Cancel {
        self.cancel.borrow().clone()
    }

    /// Runs `work` on every task in parallel, and logs the time under `name`.
    pub fn map<T: Send, R: Send>(
        &self,
        name: &'static str,
        tasks: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Result<Vec<R>> {
        let (start, cancel) = (Instant::now(), self.cancel());
        let attempt = |task| cancel.check().map(|()| work(task));
        let results = if tasks.len() == 1 {
            tasks.into_iter().map(attempt).collect()
        } else {
            self.threads.install(|| tasks.into_par_iter().with_max_len(1).map(attempt).collect())
        };
        Work { name, kind: WorkKind::Kernel, runs: 1, time: start.elapsed(), bytes: 0 }
            .add_to(&mut self.log.borrow_mut());
        cancel.check().and(results)
    }

    pub fn each<T: Send>(&self, name: &'static str, tasks: Vec<T>, work: impl Fn(T) + Sync) -> Result<()> {
        self.map(name, tasks, work).map(drop)
    }

    /// Fills `output` in parallel, in bands of whole rows.
    pub fn fill(&self, name: &'static str, output: &mut Planes, work: impl Fn(RowsMut) + Sync) -> Result<()> {
        let band = band_of(output.size());
        self.each(name, output.tiles_mut(band), work)
    }

    pub(super) fn buffer(&self, bytes: usize) -> Result<Buffer> {
        self.pool.take(bytes, 0, || {
            self.set_ups.set(self.set_ups.get() + 1);
            let memory = MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory)?;
            // Only a hint, which saves most page faults where the kernel takes it.
            #[cfg(target_os = "linux")]
            memory.advise(memmap2::Advice::HugePage).ok();
            Ok(Block::Host(memory))
        })
    }
}

/// The band of whole rows that makes one task on a picture of `size`.
pub fn band_of(size: Size) -> Size {
    Size::new(size.width, (PIXELS_PER_TASK / size.width).max(8))
}
