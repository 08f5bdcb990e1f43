//! Setting a kernel's arguments and starting it.

use opencl3::memory::ClMem;

use super::program::Defines;
use super::{OpenCl, Source};
use crate::compute::{Buffer, Error, Planes, Result, WorkKind};
use crate::pixels::{Region, Size};

/// Few kernels gain from more work-items in a group, and many laptop GPUs stop there.
const LARGEST_GROUP: usize = 256;
/// Neighbouring work-items read neighbouring memory when a group is this wide.
const GROUP_WIDTH: usize = 32;
/// A shorter row of work-items is spread over more groups, so that more units share it.
const LONG_ROW: usize = 1 << 16;
/// Steps for each compute unit in one launch: well under a second on the slowest of GPUs.
const STEPS_PER_LAUNCH: usize = 1 << 28;

/// Pixels for each compute unit in one launch of any other kernel. Units differ too much in size for a
/// small count to tell a slow device.
const PIXELS_PER_LAUNCH: usize = 1 << 20;
const LEAST_UNITS: usize = 50;

/// A buffer's handle and bytes.
pub type Memory = (usize, usize);

/// Something that a kernel can take as an argument.
pub trait Argument {
    fn set(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> opencl3::Result<()>;

    fn memory(&self) -> Option<Memory> {
        None
    }
}

fn set_value<T>(kernel: &opencl3::kernel::Kernel, index: u32, value: &T) -> opencl3::Result<()> {
    // SAFETY: the driver copies the value's bytes, and refuses a size that the kernel does not take.
    unsafe { kernel.set_arg(index, value) }
}

macro_rules! arguments {
    ($($type:ty: $this:ident => $value:expr;)*) => {$(
        impl Argument for $type {
            fn set(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> opencl3::Result<()> {
                let $this = self;
                set_value(kernel, index, &$value)
            }
        }
    )*};
}

arguments! {
    f32: value => *value;
    [f32; 2]: values => *values;
    [f32; 4]: values => *values;
    [usize; 2]: counts => counts.map(|count| count as i32);
    bool: flag => i32::from(*flag);
    usize: count => *count as i32;
    Size: size => [size.width as i32, size.height as i32];
    Region: region => [region.x, region.y, region.size.width, region.size.height].map(|count| count as i32);
    Shape: shape => shape.0;
    opencl3::memory::Image: image => image.get();
}

impl Argument for Buffer {
    fn set(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> opencl3::Result<()> {
        set_value(kernel, index, &self.device().get())
    }

    fn memory(&self) -> Option<Memory> {
        Some((self.device().get() as usize, self.bytes()))
    }
}

impl Argument for Planes {
    fn set(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> opencl3::Result<()> {
        self.buffer().set(kernel, index)
    }

    fn memory(&self) -> Option<Memory> {
        self.buffer().memory()
    }
}

/// A plain struct that the kernel declares with the same fields.
pub struct Struct<T>(pub T);

impl<T: bytemuck::Pod> Argument for Struct<T> {
    fn set(&self, kernel: &opencl3::kernel::Kernel, index: u32) -> opencl3::Result<()> {
        set_value(kernel, index, &self.0)
    }
}

/// The `Shape` of `common.cl`: width, height, and the floats in a row and in a plane.
pub struct Shape([i32; 4]);

impl Planes {
    pub fn shape(&self) -> Shape {
        let Size { width, height } = self.size();
        Shape([width, height, self.stride(), self.stride() * height].map(|count| count as i32))
    }
}

pub(super) struct Prepared {
    name: &'static str,
    defines: Defines,
    revision: u64,
    kernel: opencl3::kernel::Kernel,
    largest_group: usize,
}

/// A kernel that is ready to launch.
pub struct Kernel<'a> {
    cl: &'a OpenCl,
    name: &'static str,
    index: usize,
    largest_group: usize,
    bytes: Option<usize>,
}

impl OpenCl {
    /// The kernel `name` of `source`, compiled with `defines`. Names are unique across sources.
    pub fn kernel(&self, source: Source, name: &'static str, defines: &[(&'static str, usize)]) -> Result<Kernel<'_>> {
        let mut kernels = self.kernels.borrow_mut();
        let index = kernels.iter().position(|known| known.name == name && known.defines == defines);
        let index = index.unwrap_or(kernels.len());
        let revision = self.kernel_revision();
        if kernels.get(index).is_none_or(|known| known.revision != revision) {
            let defines = defines.to_vec();
            self.set_ups.set(self.set_ups.get() + 1);
            let kernel = opencl3::kernel::Kernel::create(&*self.shared.program(source, name, &defines)?, name)?;
            let largest_group = kernel.get_work_group_size(self.context().default_device())?;
            let replaced = index..kernels.len().min(index + 1);
            kernels.splice(replaced, [Prepared { name, defines, revision, kernel, largest_group }]);
        }
        Ok(Kernel { cl: self, name, index, largest_group: kernels[index].largest_group, bytes: None })
    }

    /// How many rows of `steps` steps each one launch may take, if a display's watchdog is to stay
    /// quiet and a cancellation is to take effect soon.
    pub fn rows_per_launch(&self, steps: usize) -> usize {
        (STEPS_PER_LAUNCH * self.device().compute_units / steps).max(1)
    }

    /// The same for kernels whose cost for a pixel is bounded.
    pub fn most_pixels(&self) -> usize {
        self.device().compute_units.max(LEAST_UNITS) * PIXELS_PER_LAUNCH
    }

    /// Finds the largest group, a power of two, for which `prepare` gives a kernel that the device
    /// can run, for kernels whose group size is compiled in. `prepare` may decline a size.
    pub fn fit_group<'a, T>(
        &'a self,
        name: &'static str,
        prepare: impl Fn(usize) -> Result<Option<(Kernel<'a>, T)>>,
    ) -> Result<(Kernel<'a>, T)> {
        let mut group = 1 << self.device().largest_group.min(LARGEST_GROUP).ilog2();
        while group >= GROUP_WIDTH {
            match prepare(group)? {
                Some((kernel, plan)) if kernel.takes_group(group) => return Ok((kernel, plan)),
                _ => group /= 2,
            }
        }
        Err(Error::GroupTooSmall(name))
    }
}

impl Kernel<'_> {
    pub fn takes_group(&self, group: usize) -> bool {
        self.largest_group >= group
    }

    /// For the timings of a kernel that does not read or write all of each buffer that it is given.
    pub fn moving(self, bytes: usize) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// Launches a work-item for every cell of `grid`, and spare ones up to whole groups.
    pub fn run(&self, grid: Size, arguments: &[&dyn Argument]) -> Result<()> {
        let (largest, is_row) = (self.largest_group.min(LARGEST_GROUP), grid.height == 1);
        let width = largest.min(if is_row && grid.width < LONG_ROW {
            2 * GROUP_WIDTH
        } else if is_row {
            largest
        } else {
            GROUP_WIDTH
        });
        let group = Size::new(width, if is_row { 1 } else { (largest / width).min(4) });
        self.enqueue(Size::new(grid.width.div_ceil(group.width), grid.height.div_ceil(group.height)), group, arguments)
    }

    /// Launches `groups` work-groups, each a row of `group` work-items.
    pub fn run_groups(&self, groups: Size, group: usize, arguments: &[&dyn Argument]) -> Result<()> {
        self.enqueue(groups, Size::new(group, 1), arguments)
    }

    fn enqueue(&self, groups: Size, group: Size, arguments: &[&dyn Argument]) -> Result<()> {
        self.cl.cancel.borrow().check()?;
        let kernel = &self.cl.kernels.borrow()[self.index].kernel;
        (0..).zip(arguments).try_for_each(|(index, argument)| argument.set(kernel, index))?;
        let global = [groups.width * group.width, groups.height * group.height];
        let local = [group.width, group.height];
        // SAFETY: the arrays have the two dimensions stated. The kernels are our own, and
        // keep within the shapes that they are given.
        let event = unsafe {
            self.cl.queue.enqueue_nd_range_kernel(
                kernel.get(),
                2,
                std::ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        }?;
        let mut buffers = Vec::from_iter(arguments.iter().filter_map(|argument| argument.memory()));
        buffers.sort_unstable();
        buffers.dedup();
        let (bytes, launch) = (buffers.iter().map(|(_, bytes)| bytes).sum(), (self.name, buffers));
        let is_slice = self.cl.latest_launch.replace(launch.clone()) == launch;
        self.cl.record(self.name, WorkKind::Kernel, if is_slice { 0 } else { self.bytes.unwrap_or(bytes) }, event);
        Ok(())
    }
}
