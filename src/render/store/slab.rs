//! The buffers of the store: slots of one size, each of which holds a page.

use std::num::NonZero;

use crate::page::{Bounds, Packing, Page};
use crate::{Gpu, Result};

/// Pages written at a time, which bounds the host memory that an upload takes.
pub(super) const UPLOAD_BATCH: usize = 256;

/// The width of the dispatch that has a workgroup for each page.
pub(crate) const PAGES_PER_ROW: u32 = 1024;

/// The workgroups that take this many pages. They are rounded up, so that they change less often than the pages do.
pub(super) fn workgroups_for(pages: u32) -> [u32; 2] {
    let rounded = pages.max(1).next_multiple_of((pages.next_power_of_two() / 32).max(1));
    [rounded.min(PAGES_PER_ROW), rounded.div_ceil(PAGES_PER_ROW)]
}

/// As `shaders/common/page.wgsl` declares it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct SlabUniforms {
    first_slot: u32,
    slots: u32,
    sh_stride: u32,
    padding: u32,
}

/// As many consecutive slots as fit one binding.
#[derive(Debug)]
pub(crate) struct Slab {
    pub(crate) first_slot: u32,
    pub(crate) slots: u32,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) data: wgpu::Buffer,
}

#[derive(Debug)]
pub(crate) struct Slabs {
    pub(super) gpu: Gpu,
    pub(super) packing: Packing,
    pub(super) capacity: u32,
    /// Never empty. Each but the last is full.
    pub(crate) list: Vec<Slab>,
}

impl Slabs {
    /// Fails unless `reserve` bytes are free beside the slots.
    pub(super) fn allocate(gpu: &Gpu, packing: Packing, capacity: u32, reserve: u64) -> Result<Self> {
        let max_slots = (gpu.max_binding() / packing.page_bytes()) as u32;
        let slab = |first_slot| {
            let slots = max_slots.min(capacity - first_slot);
            let uniforms = SlabUniforms { first_slot, slots, sh_stride: packing.sh_stride() as u32, padding: 0 };
            let data = gpu.storage("scene", u64::from(slots) * packing.page_bytes());
            Slab { first_slot, slots, uniforms: gpu.uniform("slab", &uniforms), data }
        };
        let allocate = || {
            let list = (0..capacity.max(1)).step_by(max_slots as usize).map(slab).collect();
            (list, gpu.storage("reserve", reserve.min(gpu.max_binding())))
        };
        Ok(Self { gpu: gpu.clone(), packing, capacity, list: gpu.allocate("the scene", allocate)?.0 })
    }

    pub(super) fn index_of(&self, slot: u32) -> usize {
        (slot / self.list[0].slots.max(1)) as usize
    }

    /// Queues each page, which has its level with it, for the slot at the same index. Returns their list entries.
    pub(super) fn write(&self, slots: &[u32], pages: &[(Page, u32)]) -> Vec<PageEntry> {
        let (page_bytes, mut pages, mut entries) = (self.packing.page_bytes(), pages.iter(), Vec::new());
        for run in slots.chunk_by(|&slot, &next| slot + 1 == next && self.index_of(slot) == self.index_of(next)) {
            let slab = &self.list[self.index_of(run[0])];
            let (first, size) = (u64::from(run[0] - slab.first_slot), NonZero::new(run.len() as u64 * page_bytes));
            // Without a view the device has an error, which the next check reports.
            let mut view =
                size.and_then(|size| self.gpu.queue().write_buffer_with(&slab.data, first * page_bytes, size));
            for (at, (page, level)) in pages.by_ref().take(run.len()).enumerate() {
                let bytes = at * page_bytes as usize..(at + 1) * page_bytes as usize;
                view.iter_mut()
                    .for_each(|view| view.slice(bytes.clone()).copy_from_slice(bytemuck::cast_slice(&page.quads)));
                let (bounds, len, max_opacity) = (page.bounds(), page.len as u32, page.max_opacity);
                let start = (first as u32 + at as u32) * self.packing.page_quads() as u32;
                entries.push(PageEntry {
                    bounds,
                    len,
                    start,
                    level: *level,
                    max_opacity,
                    slab: self.index_of(run[0]) as u32,
                });
            }
        }
        entries
    }
}

/// As `shaders/common/page.wgsl` declares `Page`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct PageEntry {
    bounds: Bounds,
    pub(super) len: u32,
    /// The page's offset in its slab, in quads.
    start: u32,
    level: u32,
    max_opacity: f32,
    /// The shaders take it for padding.
    pub(super) slab: u32,
}
