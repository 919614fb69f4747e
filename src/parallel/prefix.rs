//! Scan and compaction, which are both prefix sums.

use super::arguments::{capacity, check};
use super::{Job, Pairs, Primitives, WORKGROUP, Word};
use crate::gpu::{Binding, Kernel, Shader};
use crate::{Gpu, Result};

/// Elements that a workgroup takes at a time.
pub(super) const BLOCK: u32 = 4 * WORKGROUP;
/// Enough workgroups to fill a large GPU, few enough that each can add up the sums of those before it.
pub(super) const MAX_PARTS: u32 = 1024;

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Prefix {
    len: u32,
    quads_per_part: u32,
    parts: u32,
    total_index: u32,
    capacity: u32,
    invalid: u32,
}

#[derive(Debug)]
pub(super) struct PrefixKernels {
    reduce: Kernel,
    sweep: Kernel,
}

impl PrefixKernels {
    fn new(gpu: &Gpu, shader: &Shader) -> Self {
        let [reduce, sweep] = ["reduce", "sweep"].map(|step| Kernel::new(gpu, &shader.clone().running(step), "main"));
        Self { reduce, sweep }
    }

    fn job(&self, gpu: &Gpu, prefix: Prefix, total: Word<'_>, buffers: &[Binding<'_>]) -> Job {
        let blocks = prefix.len.div_ceil(BLOCK).max(1);
        let blocks_per_part = blocks.div_ceil(MAX_PARTS.min(gpu.max_workgroups()));
        let parts = blocks.div_ceil(blocks_per_part);
        let prefix = Prefix { quads_per_part: blocks_per_part * WORKGROUP, parts, total_index: total.index, ..prefix };
        let (prefix, part_sums) = (gpu.uniform("prefix", &prefix), gpu.storage("part sums", 4 * u64::from(parts)));
        let own = [("prefix", &prefix), ("part_sums", &part_sums), ("totals", total.buffer)];
        let bindings = [&Kernel::bind(own), buffers].concat();
        // No part needs the sum of the last.
        let reduce = (parts > 1).then(|| self.reduce.job(&bindings, [parts - 1, 1]));
        reduce.into_iter().chain([self.sweep.job(&bindings, [parts, 1])]).collect()
    }
}

impl Primitives {
    /// Replaces each of the first `len` values by the sum of those before it, and writes the sum of all to `total`.
    /// Sums wrap at 2³².
    pub fn scan(&self, values: &wgpu::Buffer, len: u32, total: Word<'_>) -> Result<Job> {
        check(&self.gpu, &[("values", values, len), total.operand("total")])?;
        let prefix = Prefix { len, ..Prefix::default() };
        Ok(self.scan_kernels().job(&self.gpu, prefix, total, &Kernel::bind([("input", values)])))
    }

    /// Lists in ascending order the indices of the first `len` flags that are not zero, and writes how many to `count`.
    ///
    /// If `indices` is too short it takes the first ones, and `count` still counts them all.
    pub fn compact_flags(
        &self,
        flags: &wgpu::Buffer,
        len: u32,
        indices: &wgpu::Buffer,
        count: Word<'_>,
    ) -> Result<Job> {
        check(&self.gpu, &[("flags", flags, len), ("indices", indices, 0), count.operand("count")])?;
        let prefix = Prefix { len, capacity: capacity(indices), ..Prefix::default() };
        // The shader names `kept_keys` even where it never writes them.
        let unused = self.gpu.storage("unused keys", 0);
        let buffers = Kernel::bind([("input", flags), ("kept_indices", indices), ("kept_keys", &unused)]);
        Ok(self.compact_kernels(false).job(&self.gpu, prefix, count, &buffers))
    }

    /// Lists in their order the first `len` keys that are not `invalid`, each with its index as its value, and
    /// writes how many to `count`.
    ///
    /// If `kept` is too short it takes the first ones, and `count` still counts them all.
    pub fn compact_keys(
        &self,
        keys: &wgpu::Buffer,
        len: u32,
        invalid: u32,
        kept: Pairs<'_>,
        count: Word<'_>,
    ) -> Result<Job> {
        let outputs = [("kept keys", kept.keys, 0), ("kept indices", kept.values, 0), count.operand("count")];
        check(&self.gpu, &[&[("keys", keys, len)], &outputs[..]].concat())?;
        let prefix = Prefix { len, capacity: kept.capacity(), invalid, ..Prefix::default() };
        let buffers = Kernel::bind([("input", keys), ("kept_indices", kept.values), ("kept_keys", kept.keys)]);
        Ok(self.compact_kernels(true).job(&self.gpu, prefix, count, &buffers))
    }

    pub(super) fn scan_kernels(&self) -> PrefixKernels {
        PrefixKernels::new(&self.gpu, &self.tier.shader("parallel/scan"))
    }

    fn compact_kernels(&self, with_keys: bool) -> PrefixKernels {
        PrefixKernels::new(&self.gpu, &self.tier.shader("parallel/compact").constant("WITH_KEYS", with_keys))
    }
}
