//! What DirectX and Metal need that Vulkan does not.

use super::Gpu;
use super::adapter::HAS_STATIC_DXC;

/// Past its budget Windows pages GPU memory out, so frames crawl where an allocation should have failed.
const WINDOWS_BUDGET_PERCENT: u8 = 97;

impl Gpu {
    pub(crate) fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // wgpu would fall back on FXC, which takes minutes over these shaders. This way Vulkan is what is left.
        descriptor.backend_options.dx12.shader_compiler = match HAS_STATIC_DXC {
            true => wgpu::Dx12Compiler::StaticDxc,
            false => wgpu::Dx12Compiler::default_dynamic_dxc(),
        };
        descriptor.memory_budget_thresholds.for_resource_creation = cfg!(windows).then_some(WINDOWS_BUDGET_PERCENT);
        wgpu::Instance::new(descriptor)
    }

    /// Whether the system may silently end work early, as macOS does after less than a second. Results must then
    /// prove that their work ran.
    pub(crate) fn may_drop_work(&self) -> bool {
        cfg!(target_vendor = "apple") || self.shader_checks
    }

    /// Metal allocates past what the GPU can hold, and then pages.
    #[cfg(target_vendor = "apple")]
    #[expect(unsafe_code, reason = "wgpu does not tell Metal's memory budget")]
    pub(super) fn is_past_working_set(&self) -> bool {
        use objc2_metal::MTLDevice;
        // SAFETY: the device is only asked for two numbers, and is not destroyed.
        let Some(device) = (unsafe { self.device.as_hal::<wgpu::hal::api::Metal>() }) else { return false };
        device.raw_device().currentAllocatedSize() as u64 > device.raw_device().recommendedMaxWorkingSetSize()
    }

    #[cfg(not(target_vendor = "apple"))]
    pub(super) fn is_past_working_set(&self) -> bool {
        false
    }

    /// `None` for timestamps that were not taken: Metal then leaves zeros, or all ones.
    pub(crate) fn milliseconds_between(&self, [start, end]: [u64; 2]) -> Option<f64> {
        let ticks = end.checked_sub(start).filter(|_| start != 0 && end != u64::MAX)?;
        Some(ticks as f64 * f64::from(self.queue.get_timestamp_period()) / 1e6)
    }
}
