//! Reuse of memory, so that a slider allocates nothing, and the cap on how much is held.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::{Error, Result};

pub(super) enum Block {
    Host(MmapMut),
    Device(opencl3::memory::Buffer<u8>),
}

struct Entry {
    block: Block,
    bytes: usize,
    /// The queue that used the block. Only there is a later use ordered after earlier ones.
    queue: usize,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    idle: Vec<Entry>,
    in_use: usize,
    most_in_use: usize,
}

pub(super) struct Pool {
    state: Mutex<State>,
    pub limit: usize,
}

impl Pool {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { state: Mutex::default(), limit })
    }

    /// An idle block of about `bytes`, or else a new one from `allocate`.
    pub fn take(
        self: &Arc<Self>,
        bytes: usize,
        queue: usize,
        allocate: impl FnOnce() -> Result<Block>,
    ) -> Result<Buffer> {
        let mut state = self.state();
        let fits = |entry: &Entry| entry.queue == queue && (bytes..=bytes + bytes / 8).contains(&entry.bytes);
        // The block freed last is the likeliest to be in a cache.
        let entry = match state.idle.iter().rposition(fits) {
            Some(index) => state.idle.remove(index),
            None => {
                let room = self.limit.checked_sub(state.in_use + bytes).ok_or(Error::OutOfMemory)?;
                let keep = room.min(state.most_in_use);
                while state.idle.iter().map(|entry| entry.bytes).sum::<usize>() > keep {
                    state.idle.remove(0);
                }
                // Allocating can be slow, and other threads must not wait for it.
                state.in_use += bytes;
                drop(state);
                let block = allocate();
                state = self.state();
                state.in_use -= bytes;
                Entry { block: block?, bytes, queue }
            }
        };
        state.in_use += entry.bytes;
        state.most_in_use = state.most_in_use.max(state.in_use);
        Ok(Buffer { entry: Some(entry), bytes, pool: self.clone() })
    }

    pub fn owns(self: &Arc<Self>, buffer: &Buffer) -> bool {
        Arc::ptr_eq(self, &buffer.pool)
    }

    pub fn release_idle(&self) {
        let mut state = self.state();
        state.idle.clear();
        state.most_in_use = state.in_use;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Memory on one back end, which goes back to its pool when dropped. It starts out holding anything.
pub struct Buffer {
    entry: Option<Entry>,
    bytes: usize,
    pool: Arc<Pool>,
}

impl Buffer {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_on_host(&self) -> bool {
        matches!(self.entry, Some(Entry { block: Block::Host(_), .. }))
    }

    /// # Panics
    /// If the buffer is on an OpenCL device.
    pub fn host<T: Pod>(&self) -> &[T] {
        match &self.entry {
            Some(Entry { block: Block::Host(memory), .. }) => bytemuck::cast_slice(&memory[..self.bytes]),
            _ => panic!("an OpenCL buffer was given to the CPU back end"),
        }
    }

    /// # Panics
    /// If the buffer is on an OpenCL device.
    pub fn host_mut<T: Pod>(&mut self) -> &mut [T] {
        match &mut self.entry {
            Some(Entry { block: Block::Host(memory), .. }) => bytemuck::cast_slice_mut(&mut memory[..self.bytes]),
            _ => panic!("an OpenCL buffer was given to the CPU back end"),
        }
    }

    pub(super) fn device(&self) -> &opencl3::memory::Buffer<u8> {
        match &self.entry {
            Some(Entry { block: Block::Device(memory), .. }) => memory,
            _ => panic!("a host buffer was given to the OpenCL back end"),
        }
    }

    pub(super) fn device_mut(&mut self) -> &mut opencl3::memory::Buffer<u8> {
        match &mut self.entry {
            Some(Entry { block: Block::Device(memory), .. }) => memory,
            _ => panic!("a host buffer was given to the OpenCL back end"),
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(entry) = self.entry.take() {
            let mut state = self.pool.state();
            state.in_use -= entry.bytes;
            state.idle.push(entry);
        }
    }
}
