//! Moving bytes between host and device. Every transfer returns only when it is done.

use bytemuck::Pod;
use opencl3::types::CL_BLOCKING;

use super::OpenCl;
use crate::compute::{Buffer, Result, WorkKind};
use crate::kernel_source;
use crate::pixels::{Picture, Region, Size};

/// Where some rows lie in a picture's bytes. On the device they lie end to end.
pub struct HostRows {
    start: usize,
    pitch: usize,
    length: usize,
    count: usize,
}

impl HostRows {
    pub fn of(picture: &Picture, region: Region) -> Self {
        assert!(picture.size.whole().covers(region));
        let pixel = picture.bytes_per_pixel();
        let pitch = picture.size.width * pixel;
        Self {
            start: region.y * pitch + region.x * pixel,
            pitch,
            length: region.size.width * pixel,
            count: region.size.height,
        }
    }

    pub fn bytes(&self) -> usize {
        self.length * self.count
    }

    fn span(&self) -> std::ops::Range<usize> {
        self.start..self.start + (self.count - 1) * self.pitch + self.length
    }
}

impl OpenCl {
    pub fn write<T: Pod>(&self, buffer: &mut Buffer, values: &[T]) -> Result<()> {
        let bytes = bytemuck::cast_slice(values);
        // SAFETY: the call blocks, so `values` outlives it; the driver checks the buffer's bounds.
        let event = unsafe { self.queue.enqueue_write_buffer(buffer.device_mut(), CL_BLOCKING, 0, bytes, &[]) }?;
        self.record("upload", WorkKind::Transfer, size_of_val(values), event);
        Ok(())
    }

    pub fn read<T: Pod>(&self, buffer: &Buffer, values: &mut [T]) -> Result<()> {
        self.read_from(buffer, 0, values)
    }

    pub fn read_from<T: Pod>(&self, buffer: &Buffer, first: usize, values: &mut [T]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let bytes = bytemuck::cast_slice_mut(values);
        // SAFETY: as in `write`.
        let event = unsafe {
            self.queue.enqueue_read_buffer(buffer.device(), CL_BLOCKING, first * size_of::<T>(), bytes, &[])
        }?;
        self.record("download", WorkKind::Transfer, size_of_val(values), event);
        Ok(())
    }

    pub fn write_rows(&self, buffer: &mut Buffer, host: &[u8], rows: &HostRows) -> Result<()> {
        let host = &host[rows.span()];
        if rows.length == rows.pitch {
            return self.write(buffer, host);
        }
        let packed: Vec<&[u8]> = host.chunks(rows.pitch).map(|row| &row[..rows.length]).collect();
        self.write(buffer, &packed.concat())
    }

    pub fn read_rows(&self, buffer: &Buffer, host: &mut [u8], rows: &HostRows) -> Result<()> {
        let host = &mut host[rows.span()];
        if rows.length == rows.pitch {
            return self.read(buffer, host);
        }
        let mut packed = vec![0u8; rows.bytes()];
        self.read(buffer, &mut packed)?;
        for (row, part) in host.chunks_mut(rows.pitch).zip(packed.chunks(rows.length)) {
            row[..rows.length].copy_from_slice(part);
        }
        Ok(())
    }

    /// Sets a buffer of 32-bit values to zero. This one does not wait.
    pub fn clear(&self, buffer: &mut Buffer) -> Result<()> {
        let count = buffer.bytes() / size_of::<u32>();
        self.kernel(kernel_source!("clear"), "clear", &[])?.run(Size::new(count.div_ceil(4), 1), &[&*buffer, &count])
    }
}
