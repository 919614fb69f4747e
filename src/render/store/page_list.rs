//! The pages that one frame draws.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::GpuScene;
use super::slab::PageEntry;
use crate::{Gpu, IndexSet, Result};

/// A buffer with an entry for each slot of a scene.
#[derive(Debug)]
pub(crate) struct PageList {
    pub(crate) buffer: wgpu::Buffer,
    /// The scene's revision and the choice of pages that the buffer holds.
    written: Option<(u64, Option<Arc<IndexSet>>)>,
}

impl PageList {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { buffer: gpu.storage("page list", size_of::<PageEntry>() as u64), written: None }
    }

    /// Lists the resident pages of `scene`, or those of them that are `chosen`. An unchanged list is not written again.
    pub(crate) fn update(&mut self, scene: &GpuScene, chosen: Option<&Arc<IndexSet>>) -> Result<()> {
        let key = Some((scene.revision, chosen.cloned()));
        if self.written == key {
            return Ok(());
        }
        let is_listed = |(page, _): &(u32, PageEntry)| chosen.is_none_or(|chosen| chosen.contains(*page));
        let listed =
            scene.slots.iter().map(|slot| slot.filter(is_listed).map_or(PageEntry::zeroed(), |(_, entry)| entry));
        let entries: Vec<PageEntry> = listed.collect();
        let (gpu, bytes) = (&scene.gpu, size_of_val(&entries[..]) as u64);
        if bytes > self.buffer.size() {
            self.buffer = gpu.allocate("the list of pages", || gpu.storage("page list", bytes))?;
        }
        gpu.queue().write_buffer(&self.buffer, 0, bytemuck::cast_slice(&entries));
        self.written = key;
        Ok(())
    }
}
