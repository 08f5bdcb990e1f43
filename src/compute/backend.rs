//! What the two back ends have in common.

use std::sync::Arc;
use std::time::Duration;

use super::cpu::Cpu;
use super::opencl::{KernelFolder, OpenCl};
use super::{Buffer, Cancel, Error, Planes, Result};
use crate::pixels::Size;

/// One thread's way to a device. Other threads take a [`Backend::sibling`].
pub enum Backend {
    Cpu(Cpu),
    OpenCl(OpenCl),
}

impl Backend {
    pub fn cpu(memory_limit: Option<usize>) -> Result<Self> {
        Cpu::new(memory_limit).map(Self::Cpu)
    }

    /// Another way to the same device, under the same memory limit. It can read this one's planes
    /// once [`Backend::finish`] has returned.
    pub fn sibling(&self) -> Result<Self> {
        match self {
            Self::Cpu(cpu) => Cpu::with_pool(cpu.pool.clone()).map(Self::Cpu),
            Self::OpenCl(cl) => cl.sibling().map(Self::OpenCl),
        }
    }

    /// For what this one cannot hold. Where both draw on all of the machine's memory, they share its limit.
    pub fn host(&self) -> Result<Self> {
        if matches!(self, Self::Cpu(cpu) if cpu.has_usual_limit()) { self.sibling() } else { Self::cpu(None) }
    }

    /// Takes kernels from `folder`, as all its siblings then do. It must come before any work.
    pub fn with_kernels(self, folder: Option<&Arc<KernelFolder>>) -> Self {
        if let (Self::OpenCl(cl), Some(folder)) = (&self, folder) {
            cl.take_kernels_from(folder);
        }
        self
    }

    pub fn name(&self) -> String {
        match self {
            Self::Cpu(cpu) => format!("CPU, {} threads", cpu.threads()),
            Self::OpenCl(cl) => cl.device().name.clone(),
        }
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self, Self::Cpu(_))
    }

    /// Whether this back end can read `planes`.
    pub fn holds(&self, planes: &Planes) -> bool {
        match self {
            Self::Cpu(_) => planes.buffer().is_on_host(),
            Self::OpenCl(cl) => cl.holds(planes.buffer()),
        }
    }

    pub fn buffer<T>(&self, count: usize) -> Result<Buffer> {
        let bytes = count.max(1) * size_of::<T>();
        match self {
            Self::Cpu(cpu) => cpu.buffer(bytes),
            Self::OpenCl(cl) => cl.buffer(bytes),
        }
    }

    /// A picture whose kernels might trip a display's watchdog counts as too large, and so is tiled.
    pub fn planes(&self, size: Size, channels: usize) -> Result<Planes> {
        if matches!(self, Self::OpenCl(cl) if size.area() > cl.most_pixels()) {
            return Err(Error::OutOfMemory);
        }
        Ok(Planes::new(self.buffer::<u8>(Planes::bytes_needed(size, channels))?, size, channels))
    }

    pub fn zeros(&self, size: Size, channels: usize) -> Result<Planes> {
        let mut buffer = self.buffer::<u8>(Planes::bytes_needed(size, channels))?;
        match self {
            Self::Cpu(_) => buffer.host_mut().fill(0f32),
            Self::OpenCl(cl) => cl.clear(&mut buffer)?,
        }
        Ok(Planes::new(buffer, size, channels))
    }

    /// The first `count` values of a buffer.
    pub fn download<T: bytemuck::Pod>(&self, buffer: &Buffer, count: usize) -> Result<Vec<T>> {
        match self {
            Self::Cpu(_) => Ok(buffer.host()[..count].to_vec()),
            Self::OpenCl(cl) => {
                let mut values = bytemuck::zeroed_vec(count);
                cl.read(buffer, &mut values)?;
                Ok(values)
            }
        }
    }

    /// From now on, ops fail with [`super::Error::Cancelled`] soon after `cancel` is raised.
    pub fn obey(&self, cancel: Cancel) {
        match self {
            Self::Cpu(cpu) => cpu.cancel.replace(cancel),
            Self::OpenCl(cl) => cl.cancel.replace(cancel),
        };
    }

    /// The flag that it obeys.
    pub fn cancel(&self) -> Cancel {
        match self {
            Self::Cpu(cpu) => cpu.cancel(),
            Self::OpenCl(cl) => cl.cancel.borrow().clone(),
        }
    }

    /// Waits until all that was submitted is done.
    pub fn finish(&self) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            Self::OpenCl(cl) => cl.finish(),
        }
    }

    /// The finished work since the last call, summed by name.
    pub fn take_log(&self) -> Result<Vec<Work>> {
        match self {
            Self::Cpu(cpu) => Ok(cpu.log.take()),
            Self::OpenCl(cl) => cl.take_log(),
        }
    }

    /// How often memory was allocated or a kernel prepared. A run that leaves this alone was warm.
    pub fn set_ups(&self) -> usize {
        match self {
            Self::Cpu(cpu) => cpu.set_ups.get(),
            Self::OpenCl(cl) => cl.set_ups.get(),
        }
    }

    /// Changes when the kernels do, which makes earlier results void.
    pub fn kernel_revision(&self) -> u64 {
        if let Self::OpenCl(cl) = self { cl.kernel_revision() } else { 0 }
    }

    pub fn release_idle_memory(&self) {
        match self {
            Self::Cpu(cpu) => cpu.pool.release_idle(),
            Self::OpenCl(cl) => cl.release_idle_memory(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkKind {
    Kernel,
    Transfer,
}

/// The time that a kernel, a CPU loop or a transfer took, over all its runs.
#[derive(Clone, Debug)]
pub struct Work {
    pub name: &'static str,
    pub kind: WorkKind,
    pub runs: usize,
    pub time: Duration,
    /// The least that it must read and write, or 0 if that is not known.
    pub bytes: usize,
}

impl Work {
    /// How much of a device's `bandwidth`, in bytes a second, a kernel has used.
    pub fn share_of(&self, bandwidth: f64) -> Option<f64> {
        (self.kind == WorkKind::Kernel && self.bytes > 0 && !self.time.is_zero())
            .then(|| self.bytes as f64 / self.time.as_secs_f64() / bandwidth)
    }

    pub fn add_to(self, log: &mut Vec<Self>) {
        match log.iter_mut().find(|work| work.name == self.name) {
            Some(work) => {
                work.runs += self.runs;
                work.time += self.time;
                work.bytes += self.bytes;
            }
            None => log.push(self),
        }
    }
}
