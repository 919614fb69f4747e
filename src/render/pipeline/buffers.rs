//! The buffers that pass between the stages. The size they need depends on the view, so they start small and grow.

use super::macro_tiles::{CHUNK, MAX_MACRO_ENTRIES, merges};
use super::uniforms::{Counters, FrameUniforms};
use super::usage::{Counts, ENTRIES, LONGEST_LIST, MACRO_ENTRIES, Needs, VISIBLE};
use crate::Gpu;
use crate::gpu::{Binding, Kernel};

/// The largest element that each count measures, in bytes.
const ELEMENT_BYTES: [u64; 4] = [32, 8, 4, 8];
const MIN_CAPACITY: u32 = 256;

#[derive(Debug)]
pub(crate) struct Buffers {
    pub(crate) capacity: Counts,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) counters: wgpu::Buffer,
    pub(crate) needs: Needs,
    /// Of each visible splat's record. The global order often reads only the first.
    first_halves: wgpu::Buffer,
    second_halves: wgpu::Buffer,
    /// What orders the visible splats, and their file indices.
    keys: wgpu::Buffer,
    /// The macro-tiles' lists, and the other buffer of their merges. That holds the spans before the sort, and the tiles'
    /// lists after it.
    pub(crate) lists: [wgpu::Buffer; 2],
}

impl Buffers {
    /// The most that each buffer can ever hold on this GPU.
    pub(crate) fn limit(gpu: &Gpu) -> Counts {
        let mut limit = ELEMENT_BYTES.map(|bytes| (gpu.max_binding() / bytes) as u32 & !3);
        limit[MACRO_ENTRIES] = limit[MACRO_ENTRIES].min(MAX_MACRO_ENTRIES);
        limit
    }

    /// Buffers with capacity for at least `requested`, up to the limit.
    pub(crate) fn new(gpu: &Gpu, needs: Needs, requested: Counts) -> Self {
        let limit = Self::limit(gpu);
        let mut capacity: Counts =
            std::array::from_fn(|buffer| requested[buffer].max(MIN_CAPACITY).min(limit[buffer]).next_multiple_of(4));
        // A longer list takes no memory, only more merges.
        capacity[LONGEST_LIST] = CHUNK << merges(capacity[LONGEST_LIST]);
        let bytes = |buffer: usize| u64::from(capacity[buffer]) * ELEMENT_BYTES[buffer];
        let first_halves = gpu.storage("first halves", bytes(VISIBLE));
        Self {
            capacity,
            uniforms: gpu.uniform("frame", &<FrameUniforms as bytemuck::Zeroable>::zeroed()),
            counters: gpu.storage("counters", size_of::<Counters>() as u64),
            needs,
            second_halves: if needs.second_halves {
                gpu.storage("second halves", bytes(VISIBLE))
            } else {
                first_halves.clone()
            },
            first_halves,
            keys: gpu.storage("keys", 4 * needs.keys_per_splat() * u64::from(capacity[VISIBLE])),
            lists: [
                gpu.storage("macro-tile entries", bytes(MACRO_ENTRIES)),
                gpu.storage("entries", bytes(ENTRIES).max(bytes(MACRO_ENTRIES))),
            ],
        }
    }

    /// The buffers under their names in the shaders.
    pub(crate) fn bindings(&self) -> [Binding<'_>; 9] {
        Kernel::bind([
            ("frame", &self.uniforms),
            ("counters", &self.counters),
            ("first_halves", &self.first_halves),
            ("second_halves", &self.second_halves),
            ("keys", &self.keys),
            ("macro_entries", &self.lists[0]),
            ("spare_entries", &self.lists[1]),
            ("spans", &self.lists[1]),
            ("entries", &self.lists[1]),
        ])
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        let always = [&self.first_halves, &self.keys].into_iter().chain(&self.lists);
        always.chain(self.needs.second_halves.then_some(&self.second_halves)).map(wgpu::Buffer::size).sum()
    }
}
