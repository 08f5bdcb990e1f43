//! How much memory the machine has.

/// In bytes, and within any limit that a container sets.
pub struct Memory {
    pub total: u64,
    /// With swap.
    pub free: u64,
}

pub fn memory() -> Option<Memory> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(Memory {
        total: system.total_memory().min(limit),
        free: (system.available_memory() + system.free_swap()).min(limit),
    })
}
