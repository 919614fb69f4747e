//! The buffers of the store.

use super::packing::Packing;
use crate::Gpu;

/// As `shaders/common/page.wgsl` declares it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct SlabUniforms {
    first_slot: u32,
    slots: u32,
    sh_stride: u32,
    padding: u32,
}

/// As many consecutive slots as fit one binding. A slot holds one page.
#[derive(Debug)]
pub(crate) struct Slab {
    pub(crate) slots: u32,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) data: wgpu::Buffer,
}

impl Slab {
    /// At least one slab, with `capacity` slots in all. Each but the last is full.
    pub(super) fn allocate(gpu: &Gpu, packing: Packing, capacity: u32) -> Vec<Self> {
        let most = (gpu.max_binding() / packing.page_bytes()) as u32;
        let slab = |first_slot| {
            let slots = most.min(capacity - first_slot);
            let uniforms = SlabUniforms { first_slot, slots, sh_stride: packing.sh_stride() as u32, padding: 0 };
            let data = gpu.storage("scene", u64::from(slots) * packing.page_bytes());
            Self { slots, uniforms: gpu.uniform("slab", &uniforms), data }
        };
        (0..capacity.max(1)).step_by(most as usize).map(slab).collect()
    }
}
