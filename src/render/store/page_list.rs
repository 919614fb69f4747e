//! The pages that one frame draws.

use super::GpuScene;
use super::slab::PageEntry;
use crate::{Gpu, Result};

/// The width of the dispatch that has a workgroup for each page.
pub(crate) const PAGES_PER_ROW: u32 = 1024;

/// The workgroups that take this many pages. They are rounded up, so that they change less often than the pages do.
pub(super) fn workgroups_for(pages: u32) -> [u32; 2] {
    let rounded = pages.max(1).next_multiple_of((pages.next_power_of_two() / 32).max(1));
    [rounded.min(PAGES_PER_ROW), rounded.div_ceil(PAGES_PER_ROW)]
}

/// A buffer in which each slab's pages are listed from the number of its first slot.
#[derive(Debug)]
pub(crate) struct PageList {
    pub(crate) buffer: wgpu::Buffer,
    /// The revision of the scene whose pages it holds.
    written: Option<u64>,
}

impl PageList {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { buffer: gpu.storage("page list", size_of::<PageEntry>() as u64), written: None }
    }

    /// An unchanged list is not written again.
    pub(crate) fn update(&mut self, gpu: &Gpu, scene: &GpuScene) -> Result<()> {
        if self.written == Some(scene.revision) {
            return Ok(());
        }
        let bytes_of = |entries: u32| u64::from(entries) * size_of::<PageEntry>() as u64;
        if bytes_of(scene.slabs.capacity) > self.buffer.size() {
            self.buffer =
                gpu.allocate("the list of pages", || gpu.storage("page list", bytes_of(scene.slabs.capacity)))?;
        }
        for (slab, entries) in scene.slabs.list.iter().zip(&scene.listed) {
            gpu.queue().write_buffer(&self.buffer, bytes_of(slab.first_slot), bytemuck::cast_slice(entries));
        }
        self.written = Some(scene.revision);
        Ok(())
    }
}
