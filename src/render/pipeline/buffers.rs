//! The buffers that pass between the stages. The size they need depends on the view, so they start small and grow.

use super::uniforms::{Counters, FrameUniforms};
use super::usage::{Counts, ENTRIES, SPANS, VISIBLE};
use crate::Gpu;
use crate::gpu::{Binding, Kernel};

/// The largest element that each count measures, in bytes.
const ELEMENT_BYTES: [u64; 3] = [32, 8, 4];
const MIN_CAPACITY: u32 = 256;

#[derive(Debug)]
pub(crate) struct Buffers {
    pub(crate) capacity: Counts,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) counters: wgpu::Buffer,
    /// How many ordinals the next two cover.
    pub(crate) ordinals: u32,
    /// A bit for each ordinal, set if its splat is visible. All are zero between frames.
    pub(crate) flags: wgpu::Buffer,
    /// Each word of the flags, and the number of visible splats before it.
    pub(crate) ranks: wgpu::Buffer,
    /// Of each visible splat.
    pub(crate) file_indices: wgpu::Buffer,
    /// Of each visible splat's record. The global order often reads only the first.
    pub(crate) first_halves: wgpu::Buffer,
    pub(crate) second_halves: wgpu::Buffer,
    pub(crate) keys: wgpu::Buffer,
    pub(crate) ids: wgpu::Buffer,
    pub(crate) spare_keys: wgpu::Buffer,
    pub(crate) spare_ids: wgpu::Buffer,
    pub(crate) spans: wgpu::Buffer,
    pub(crate) entries: wgpu::Buffer,
}

impl Buffers {
    /// The most that each buffer can ever hold on this GPU.
    pub(crate) fn limit(gpu: &Gpu) -> Counts {
        ELEMENT_BYTES.map(|bytes| (gpu.max_binding() / bytes) as u32 & !3)
    }

    /// Buffers for a scene with this many ordinals, with capacity for at least `requested`, up to the limit.
    pub(crate) fn new(gpu: &Gpu, ordinals: u32, requested: Counts) -> Self {
        let limit = Self::limit(gpu);
        let capacity: Counts =
            std::array::from_fn(|buffer| requested[buffer].max(MIN_CAPACITY).min(limit[buffer]).next_multiple_of(4));
        let bytes = |buffer: usize| u64::from(capacity[buffer]) * ELEMENT_BYTES[buffer];
        let word_per_visible = |label| gpu.storage(label, 4 * u64::from(capacity[VISIBLE]));
        let flag_bytes = u64::from(ordinals).div_ceil(8).max(1).next_multiple_of(16);
        Self {
            capacity,
            uniforms: gpu.uniform("frame", &<FrameUniforms as bytemuck::Zeroable>::zeroed()),
            counters: gpu.storage("counters", size_of::<Counters>() as u64),
            ordinals,
            flags: gpu.storage("flags", flag_bytes),
            ranks: gpu.storage("ranks", 2 * flag_bytes),
            file_indices: word_per_visible("file indices"),
            first_halves: gpu.storage("first_halves", bytes(VISIBLE)),
            second_halves: gpu.storage("second_halves", bytes(VISIBLE)),
            keys: word_per_visible("keys"),
            ids: word_per_visible("ids"),
            spare_keys: word_per_visible("spare keys"),
            spare_ids: word_per_visible("spare ids"),
            spans: gpu.storage("spans", bytes(SPANS)),
            entries: gpu.storage("entries", bytes(ENTRIES)),
        }
    }

    /// The buffers under their names in the shaders.
    pub(crate) fn bindings(&self) -> [Binding<'_>; 11] {
        Kernel::bind([
            ("frame", &self.uniforms),
            ("counters", &self.counters),
            ("flags", &self.flags),
            ("ranks", &self.ranks),
            ("file_indices", &self.file_indices),
            ("first_halves", &self.first_halves),
            ("second_halves", &self.second_halves),
            ("keys", &self.keys),
            ("ids", &self.ids),
            ("spans", &self.spans),
            ("entries", &self.entries),
        ])
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        let per_splat = [&self.flags, &self.ranks, &self.file_indices, &self.first_halves, &self.second_halves];
        let lists = [&self.keys, &self.ids, &self.spare_keys, &self.spare_ids, &self.spans, &self.entries];
        per_splat.into_iter().chain(lists).map(wgpu::Buffer::size).sum()
    }
}
