//! Stable radix sort of keys and values.

use super::arguments::check;
use super::{Job, Length, Pairs, Primitives, WORKGROUP, Word};
use crate::Result;
use crate::gpu::Kernel;

/// Keys that a workgroup takes at a time.
pub(super) const BLOCK: u32 = 8 * WORKGROUP;
pub(super) const PARTS_PER_GROUP: u32 = 32;
const GROUPS: u32 = 32;
const PASSES: u32 = 4;
/// The size of one count for each digit.
const HISTOGRAM_BYTES: u64 = 4 * WORKGROUP as u64;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct SortPass {
    index: u32,
    parts: u32,
    capacity: u32,
    len_index: u32,
}

impl Primitives {
    /// Sorts the first `len` pairs by ascending key, in place. Equal keys keep their order.
    ///
    /// `scratch` is overwritten, and must hold as many pairs as may be sorted.
    pub fn sort(&self, pairs: Pairs<'_>, scratch: Pairs<'_>, len: Length<'_>) -> Result<Job> {
        let gpu = &self.gpu;
        let fixed;
        let (capacity, len) = match len {
            Length::OnGpu(word) => (pairs.capacity(), word),
            Length::Fixed(len) => {
                fixed = gpu.storage("sort length", 4);
                gpu.queue().write_buffer(&fixed, 0, bytemuck::bytes_of(&len));
                (len, Word::new(&fixed, 0))
            }
        };
        let operands = [
            ("keys", pairs.keys, capacity),
            ("values", pairs.values, capacity),
            ("scratch keys", scratch.keys, capacity),
            ("scratch values", scratch.values, capacity),
            len.operand("length"),
        ];
        check(gpu, &operands)?;

        let parts = capacity.div_ceil(BLOCK).clamp(1, (GROUPS * PARTS_PER_GROUP).min(gpu.max_workgroups()));
        let part_counts = gpu.storage("part counts", u64::from(parts) * HISTOGRAM_BYTES);
        let group_counts = gpu.storage("group counts", u64::from(PASSES * GROUPS) * HISTOGRAM_BYTES);
        let kernels = self.sort_kernels();
        let passes = (0..PASSES).flat_map(|index| {
            let (from, to) = if index % 2 == 0 { (pairs, scratch) } else { (scratch, pairs) };
            let sort_pass = gpu.uniform("sort pass", &SortPass { index, parts, capacity, len_index: len.index });
            let bindings = Kernel::bind([
                ("sort_pass", &sort_pass),
                ("lengths", len.buffer),
                ("keys", from.keys),
                ("values", from.values),
                ("sorted_keys", to.keys),
                ("sorted_values", to.values),
                ("part_counts", &part_counts),
                ("group_counts", &group_counts),
                ("group_totals", &group_counts),
            ]);
            kernels.each_ref().map(|kernel| kernel.job(&bindings, [parts, 1]))
        });
        Ok(passes.collect())
    }

    fn sort_kernels(&self) -> [Kernel; 2] {
        ["count", "scatter"]
            .map(|step| Kernel::new(&self.gpu, &self.tier.shader("parallel/sort").running(step), "main"))
    }
}
