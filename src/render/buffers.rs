//! The buffers that pass between the stages. Their need depends on the view, so they start small and grow.

use super::uniforms::{Counters, FrameUniforms};
use crate::Gpu;
use crate::gpu::{Binding, Kernel};

/// A number each of visible splats, column spans and tile entries.
pub(super) type Counts = [u32; 3];
pub(super) const VISIBLE: usize = 0;
pub(super) const SPANS: usize = 1;
pub(super) const ENTRIES: usize = 2;

/// The largest element that each count measures, in bytes.
const ELEMENT_BYTES: [u64; 3] = [32, 8, 4];
const FIRST_CAPACITY: u32 = 256;

#[derive(Debug)]
pub(super) struct Buffers {
    pub(super) capacity: Counts,
    pub(super) uniforms: wgpu::Buffer,
    pub(super) counters: wgpu::Buffer,
    /// For each splat of the scene, whether it is visible.
    pub(super) flags: wgpu::Buffer,
    /// For each visible splat, its index in the scene.
    pub(super) visible: wgpu::Buffer,
    pub(super) splats: wgpu::Buffer,
    pub(super) depths: wgpu::Buffer,
    pub(super) keys: wgpu::Buffer,
    pub(super) ids: wgpu::Buffer,
    pub(super) spare_keys: wgpu::Buffer,
    pub(super) spare_ids: wgpu::Buffer,
    pub(super) spans: wgpu::Buffer,
    pub(super) entries: wgpu::Buffer,
}

impl Buffers {
    /// The most that each buffer can ever hold on this GPU.
    pub(super) fn limit(gpu: &Gpu) -> Counts {
        ELEMENT_BYTES.map(|bytes| (gpu.max_binding() / bytes) as u32 & !3)
    }

    /// Buffers for a scene of `scene_len` splats, with room for at least `wanted` unless that is beyond the limit.
    pub(super) fn new(gpu: &Gpu, scene_len: usize, wanted: Counts) -> Self {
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
            splats: gpu.storage("splats", bytes(VISIBLE)),
            depths: gpu.storage("depths", bytes(VISIBLE)),
            keys: word_per_visible("keys"),
            ids: word_per_visible("ids"),
            spare_keys: word_per_visible("spare keys"),
            spare_ids: word_per_visible("spare ids"),
            spans: gpu.storage("spans", bytes(SPANS)),
            entries: gpu.storage("entries", bytes(ENTRIES)),
        }
    }

    /// The buffers under their names in the shaders.
    pub(super) fn bindings(&self) -> [Binding<'_>; 10] {
        Kernel::bind([
            ("frame", &self.uniforms),
            ("counters", &self.counters),
            ("flags", &self.flags),
            ("visible", &self.visible),
            ("splats", &self.splats),
            ("depths", &self.depths),
            ("keys", &self.keys),
            ("ids", &self.ids),
            ("spans", &self.spans),
            ("entries", &self.entries),
        ])
    }

    pub(super) fn scene_capacity(&self) -> usize {
        (self.flags.size() / 4) as usize
    }

    pub(super) fn gpu_bytes(&self) -> u64 {
        let Self { flags, visible, splats, depths, keys, ids, spare_keys, spare_ids, spans, entries, .. } = self;
        [flags, visible, splats, depths, keys, ids, spare_keys, spare_ids, spans, entries]
            .map(wgpu::Buffer::size)
            .iter()
            .sum()
    }
}
