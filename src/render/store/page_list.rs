//! The pages that one frame draws.

use super::GpuScene;
use super::slab::PageEntry;
use crate::{Gpu, Result};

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
