//! The buffers of the store.

use super::packing::Packing;
use super::pages::Bounds;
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
        let max_slots = (gpu.max_binding() / packing.page_bytes()) as u32;
        let slab = |first_slot| {
            let slots = max_slots.min(capacity - first_slot);
            let uniforms = SlabUniforms { first_slot, slots, sh_stride: packing.sh_stride() as u32, padding: 0 };
            let data = gpu.storage("scene", u64::from(slots) * packing.page_bytes());
            Self { slots, uniforms: gpu.uniform("slab", &uniforms), data }
        };
        (0..capacity.max(1)).step_by(max_slots as usize).map(slab).collect()
    }
}

/// As `shaders/common/page.wgsl` declares `Page`.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct PageEntry {
    center: [f32; 3],
    largest_scale: f32,
    half_size: [f32; 3],
    /// Zero for a slot that is not drawn.
    pub(super) len: u32,
    start: u32,
    padding: [u32; 3],
}

impl PageEntry {
    /// `start` is the page's offset in its slab, in quads.
    pub(super) fn new(Bounds { center, half_size, largest_scale }: Bounds, start: u32, len: u32) -> Self {
        Self { center: center.into(), largest_scale, half_size: half_size.into(), len, start, padding: [0; 3] }
    }
}
