//! The buffers that pass between the stages. The size they need depends on the view, so they start small and grow.

use super::macro_tiles::{CHUNK, MAX_MACRO_ENTRIES, merges};
use super::uniforms::{Counters, FrameUniforms};
use super::usage::{Counts, ENTRIES, LONGEST_LIST, MACRO_ENTRIES, Needs, RECORDS};
use super::variant::Variant;
use crate::Gpu;
use crate::gpu::{Binding, Kernel};

/// The usual element that each count measures, in bytes.
const ELEMENT_BYTES: [u64; 4] = [32, 8, 4, 8];
const SHORT_RECORD_BYTES: u64 = 48;
const MIN_CAPACITY: u32 = 256;

#[derive(Debug)]
pub(crate) struct Buffers {
    pub(crate) capacity: Counts,
    pub(crate) uniforms: wgpu::Buffer,
    pub(crate) counters: wgpu::Buffer,
    pub(crate) needs: Needs,
    records: wgpu::Buffer,
    /// Where they are not needed, `records` is bound in their place.
    second_parts: Option<wgpu::Buffer>,
    /// What orders the visible splats, and their file indices, unless the records have it.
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

    /// They have both of their parts in one binding, which holds fewer of them than of other records.
    pub(crate) fn max_short_records(gpu: &Gpu) -> u32 {
        (gpu.max_binding() / SHORT_RECORD_BYTES) as u32
    }

    /// Buffers with capacity for at least `requested`, up to the limit.
    pub(crate) fn new(gpu: &Gpu, needs: Needs, requested: Counts) -> Self {
        let limit = Self::limit(gpu);
        let mut capacity: Counts =
            std::array::from_fn(|buffer| requested[buffer].max(MIN_CAPACITY).min(limit[buffer]).next_multiple_of(4));
        // A longer list takes no memory, only more merges.
        capacity[LONGEST_LIST] = CHUNK << merges(capacity[LONGEST_LIST]);
        let bytes = |buffer: usize| u64::from(capacity[buffer]) * ELEMENT_BYTES[buffer];
        let short_records = if needs.short_records { capacity[RECORDS].min(Self::max_short_records(gpu)) } else { 0 };
        Self {
            capacity,
            uniforms: gpu.uniform("frame", &<FrameUniforms as bytemuck::Zeroable>::zeroed()),
            counters: gpu.storage("counters", size_of::<Counters>() as u64),
            needs,
            records: gpu.storage("records", bytes(RECORDS).max(SHORT_RECORD_BYTES * u64::from(short_records))),
            second_parts: needs.second_parts.then(|| gpu.storage("second parts", bytes(RECORDS))),
            keys: gpu.storage("keys", 4 * needs.keys * u64::from(capacity[RECORDS])),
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
            ("records", &self.records),
            ("second_parts", self.second_parts.as_ref().unwrap_or(&self.records)),
            ("keys", &self.keys),
            ("macro_entries", &self.lists[0]),
            ("spare_entries", &self.lists[1]),
            ("spans", &self.lists[1]),
            ("entries", &self.lists[1]),
        ])
    }

    /// The buffer that has a variant's ordinals, and how many words apart they are.
    pub(crate) fn ordinals(&self, variant: Variant) -> (&wgpu::Buffer, u32) {
        if variant.has_short_records() { (&self.records, SHORT_RECORD_BYTES as u32 / 4) } else { (&self.keys, 1) }
    }

    pub(crate) fn gpu_bytes(&self) -> u64 {
        [&self.records, &self.keys]
            .into_iter()
            .chain(&self.lists)
            .chain(&self.second_parts)
            .map(wgpu::Buffer::size)
            .sum()
    }
}
