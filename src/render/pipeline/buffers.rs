//! The buffers that pass between the stages. The size they need depends on the view, so they start small and grow.

use super::uniforms::{Counters, FrameUniforms};
use super::usage::{Counts, ENTRIES, SPANS, VISIBLE};
use crate::Gpu;
use crate::gpu::{Binding, Kernel};

/// The largest element that each count measures, in bytes.
const ELEMENT_BYTES: [u64; 3] = [32, 8, 4];
const MIN_CAPACITY: u32 = 256;

/// What the buffers must hold, whatever the view. In place of one that is not needed, another of its size is bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub(crate) ordinals: u32,
    pub(crate) second_halves: bool,
    pub(crate) file_indices: bool,
}

impl Needs {
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            ordinals: self.ordinals.max(other.ordinals),
            second_halves: self.second_halves | other.second_halves,
            file_indices: self.file_indices | other.file_indices,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Buffers {
    pub(crate) capacity: Counts,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) counters: wgpu::Buffer,
    pub(crate) needs: Needs,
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
    pub(crate) spans: wgpu::Buffer,
    pub(crate) entries: wgpu::Buffer,
}

impl Buffers {
    /// The most that each buffer can ever hold on this GPU.
    pub(crate) fn limit(gpu: &Gpu) -> Counts {
        ELEMENT_BYTES.map(|bytes| (gpu.max_binding() / bytes) as u32 & !3)
    }

    /// Buffers with capacity for at least `requested`, up to the limit.
    pub(crate) fn new(gpu: &Gpu, needs: Needs, requested: Counts) -> Self {
        let limit = Self::limit(gpu);
        let capacity: Counts =
            std::array::from_fn(|buffer| requested[buffer].max(MIN_CAPACITY).min(limit[buffer]).next_multiple_of(4));
        let bytes = |buffer: usize| u64::from(capacity[buffer]) * ELEMENT_BYTES[buffer];
        let word_per_visible = |label| gpu.storage(label, 4 * u64::from(capacity[VISIBLE]));
        let flag_bytes = u64::from(needs.ordinals).div_ceil(8).max(1).next_multiple_of(16);
        let (first_halves, ids) = (gpu.storage("first_halves", bytes(VISIBLE)), word_per_visible("ids"));
        // The sort takes them for its scratch space.
        let list = |label, buffer| gpu.storage(label, bytes(buffer).max(ids.size()));
        Self {
            capacity,
            spans: list("spans", SPANS),
            entries: list("entries", ENTRIES),
            uniforms: gpu.uniform("frame", &<FrameUniforms as bytemuck::Zeroable>::zeroed()),
            counters: gpu.storage("counters", size_of::<Counters>() as u64),
            needs,
            flags: gpu.storage("flags", flag_bytes),
            ranks: gpu.storage("ranks", 2 * flag_bytes),
            file_indices: if needs.file_indices { word_per_visible("file indices") } else { ids.clone() },
            second_halves: if needs.second_halves {
                gpu.storage("second_halves", bytes(VISIBLE))
            } else {
                first_halves.clone()
            },
            first_halves,
            keys: word_per_visible("keys"),
            ids,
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
        let always = [&self.flags, &self.ranks, &self.first_halves, &self.keys, &self.ids, &self.spans, &self.entries];
        let optional = [
            self.needs.second_halves.then_some(&self.second_halves),
            self.needs.file_indices.then_some(&self.file_indices),
        ];
        always.into_iter().chain(optional.into_iter().flatten()).map(wgpu::Buffer::size).sum()
    }
}
