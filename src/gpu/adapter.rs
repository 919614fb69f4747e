//! Choosing an adapter.

use crate::{Error, Result};

/// wgpu has DXC built in only for this target, and elsewhere panics if asked for it.
pub(super) const HAS_STATIC_DXC: bool =
    cfg!(all(feature = "static-dxc", target_env = "msvc", not(target_arch = "aarch64")));

const DRIVER_ADVICE: &str = if cfg!(target_vendor = "apple") {
    "this Mac needs Metal"
} else if HAS_STATIC_DXC {
    "install the latest driver of your card"
} else if cfg!(windows) {
    "install the latest driver of your card, for Vulkan. DirectX 12 needs the release archive, or dxcompiler.dll from \
     Microsoft's DirectX Shader Compiler beside this program"
} else {
    "install the Vulkan driver of your card. On Debian and Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers` gives \
     those for AMD and Intel, and one that needs no GPU"
};

/// The fastest adapter that has `name` in its name, is the `same_as` an earlier one, and can present to `surface`.
pub(super) fn choose(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
    name: Option<&str>,
    same_as: Option<&wgpu::AdapterInfo>,
) -> Result<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    // Not the driver's version: an update is one cause of a reset.
    let identity = |info: &wgpu::AdapterInfo| (info.backend, info.vendor, info.device, info.name.clone());
    adapters.retain(|adapter| same_as.is_none_or(|earlier| identity(earlier) == identity(&adapter.get_info())));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    if adapters.is_empty() {
        return Err(Error::Gpu(format!("no GPU was found; {DRIVER_ADVICE}")));
    }
    let name = name.unwrap_or_default();
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|other| other.to_lowercase().contains(&name.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(Error::Gpu(format!("no adapter has {name:?} in its name; choose from: {}", names.join("; ")))),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Gpu, GpuOptions};

    #[test]
    fn a_lost_gpu_reopens_only_on_the_same_adapter() {
        let mut lost = Gpu::new(&GpuOptions::default()).unwrap().as_lost();
        let reopen = |lost: &_| Gpu::for_surface(&Gpu::instance(), None, &GpuOptions::default(), lost);
        assert_eq!(reopen(&lost).unwrap().losses, 1);
        lost.adapter.as_mut().unwrap().name = "a card that is still being reset".into();
        assert!(reopen(&lost).is_err());
    }
}
