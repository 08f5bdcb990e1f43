//! Finding devices, and the limits that kernels are fitted to.

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::{CL_DEVICE_NOT_FOUND, ClError};
use opencl3::platform::{Platform, get_platforms};
use opencl3::types::{cl_device_id, cl_platform_id};
use serde::{Deserialize, Serialize};

use crate::compute::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Gpu,
    Cpu,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub name: String,
    pub platform: String,
    pub driver: String,
    pub kind: DeviceKind,
    /// Which of its platform's devices this is, to tell two cards of one model apart.
    pub position: usize,
    pub shares_host_memory: bool,
    pub compute_units: usize,
    /// In bytes, like the next two.
    pub memory: u64,
    pub largest_buffer: u64,
    pub local_memory: usize,
    pub largest_group: usize,
}

impl DeviceInfo {
    fn read(platform: &Platform, position: usize, id: cl_device_id) -> Result<Self> {
        let device = Device::new(id);
        let kind = match device.dev_type()? {
            bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            _ => DeviceKind::Other,
        };
        Ok(Self {
            name: device.name()?.trim().to_owned(),
            platform: platform.name()?,
            driver: device.driver_version()?,
            kind,
            position,
            shares_host_memory: device.host_unified_memory()?,
            compute_units: device.max_compute_units()? as usize,
            memory: device.global_mem_size()?,
            largest_buffer: device.max_mem_alloc_size()?,
            local_memory: device.local_mem_size()? as usize,
            largest_group: device.max_work_group_size()?,
        })
    }

    /// Whether both describe one device under one driver. Memory sizes can change between runs.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.name, &self.platform, &self.driver, self.position)
            == (&other.name, &other.platform, &other.driver, other.position)
    }

    pub(super) fn locate(&self) -> Result<(cl_platform_id, cl_device_id)> {
        let found = enumerate()?.into_iter().find(|(info, ..)| info.is_same_as(self));
        Ok(found.map(|(_, platform, id)| (platform, id)).ok_or(ClError(CL_DEVICE_NOT_FOUND))?)
    }
}

/// Every device, once. This loads the drivers into the calling process.
pub fn list_devices() -> Result<Vec<DeviceInfo>> {
    Ok(enumerate()?.into_iter().map(|(info, ..)| info).collect())
}

fn enumerate() -> Result<Vec<(DeviceInfo, cl_platform_id, cl_device_id)>> {
    let mut found: Vec<(DeviceInfo, _, _)> = Vec::new();
    for platform in get_platforms()? {
        // A driver whose hardware is absent answers with an error, and must not hide the others.
        for (position, id) in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default().into_iter().enumerate() {
            let info = DeviceInfo::read(&platform, position, id)?;
            if !found.iter().any(|(known, ..)| known.is_same_as(&info)) {
                found.push((info, platform.id(), id));
            }
        }
    }
    Ok(found)
}
