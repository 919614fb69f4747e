//! Choosing an adapter.

use crate::{Error, Result};

/// The fastest adapter that has `name` in its name and can present to `surface`.
pub(super) fn choose(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
    name: Option<&str>,
) -> Result<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    if adapters.is_empty() {
        return Err(Error::Gpu(
            "no GPU was found; install the Vulkan, Metal or DirectX 12 driver of your card. On Debian and Ubuntu, \
             `apt install libvulkan1 mesa-vulkan-drivers` gives those for AMD and Intel, and one that needs no GPU"
                .into(),
        ));
    }
    let name = name.unwrap_or_default();
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|other| other.to_lowercase().contains(&name.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(Error::Gpu(format!("no adapter has {name:?} in its name; choose from: {}", names.join("; ")))),
    }
}
