//! The buffers that pass between the stages. Their need depends on the view, so they start small and grow.

use super::uniforms::{Counters, FrameUniforms};
use super::usage::{Counts, ENTRIES, SPANS, VISIBLE};
use crate::Gpu;
use crate::gpu::{Binding, Kernel};

/// The largest element that each count measures, in bytes.
const ELEMENT_BYTES: [u64; 3] = [32, 8, 4];
const FIRST_CAPACITY: u32 = 256;

#[derive(Debug)]
pub(crate) struct Buffers {
    pub(crate) capacity: Counts,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) counters: wgpu::Buffer,
    /// For each splat of the scene, whether it is visible.
    pub(crate) flags: wgpu::Buffer,
    /// For each visible splat, its index in the scene.
    pub(crate) visible: wgpu::Buffer,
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

    /// Buffers for a scene of `scene_len` splats, with room for at least `wanted` unless that is beyond the limit.
    pub(crate) fn new(gpu: &Gpu, scene_len: usize, wanted: Counts) -> Self {
        let limit = Self::limit(gpu);
        let capacity: Counts =
            std::array::from_fn(|buffer| wanted[buffer].max(FIRST_CAPACITY).min(limit[buffer]).next_multiple_of(4));
        let bytes = |buffer: usize| u64::from(capacity[buffer]) * ELEMENT_BYTES[buffer];
        let word_per_visible = |label| gpu.storage(label, 4 * u64::from(capacity[VISIBLE]));
        Self {
            capacity,
            uniforms: gpu.uniform("frame", &<FrameUniforms as bytemuck::Zeroable>::zeroed()),
            counters: gpu.storage("counters", size_of::<Counters>() as u64),
            flags: gpu.storage("flags", 4 * scene_len as u64),
            visible: word_per_visible("visible"),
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
    pub(crate) fn bindings(&self) -> [Binding<'_>; 10] {
        Kernel::bind([
            ("frame", &self.uniforms),
            ("counters", &self.counters),
            ("flags", &self.flags),
            ("visible", &self.visible),
            ("first_halves", &self.first_halves),
            ("second_halves", &self.second_halves),
            ("keys", &self.keys),
            ("ids", &self.ids),
            ("spans", &self.spans),
            ("entries", &self.entries),
        ])
    }

    pub(crate) fn scene_capacity(&self) -> usize {
        (self.flags.size() / 4) as usize
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        let Self {
            flags, visible, first_halves, second_halves, keys, ids, spare_keys, spare_ids, spans, entries, ..
        } = self;
        [flags, visible, first_halves, second_halves, keys, ids, spare_keys, spare_ids, spans, entries]
            .map(wgpu::Buffer::size)
            .iter()
            .sum()
    }
}
