//! The plain kernels that the primitives are timed against. Each works on the whole of two buffers of one size.

use crate::Gpu;
use crate::gpu::{Job, Kernel, Shader};
use crate::parallel::WORKGROUP;

/// A large buffer needs more workgroups than one dimension of a dispatch may have.
const ROW_THREADS: u32 = 1024 * WORKGROUP;

pub(super) struct Baselines {
    gpu: Gpu,
    copy: Kernel,
    scan_step: Kernel,
}

impl Baselines {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let [copy, scan_step] = ["baseline/copy", "baseline/log_step_scan"].map(|name| {
            let shader = Shader::new(name).constant("WORKGROUP", WORKGROUP).constant("ROW_THREADS", ROW_THREADS);
            Kernel::new(gpu, &shader, "main")
        });
        Self { gpu: gpu.clone(), copy, scan_step }
    }

    pub(super) fn copy(&self, input: &wgpu::Buffer, output: &wgpu::Buffer) -> Job {
        self.copy.job(&Kernel::bind([("input", input), ("output", output)]), workgroups((input.size() / 16) as u32))
    }

    /// An exclusive scan in place, with a dispatch for each step.
    pub(super) fn log_step_scan(&self, values: &wgpu::Buffer, scratch: &wgpu::Buffer) -> Job {
        let len = (values.size() / 4) as u32;
        // An even number of steps ends in `values`.
        let steps = (0..len.next_power_of_two().ilog2().next_multiple_of(2)).map(|step| {
            let (input, output) = if step % 2 == 0 { (values, scratch) } else { (scratch, values) };
            let distance = self.gpu.uniform("distance", &[1u32 << step; 4]);
            let bindings = Kernel::bind([("input", input), ("output", output), ("distance", &distance)]);
            self.scan_step.job(&bindings, workgroups(len))
        });
        steps.collect()
    }
}

fn workgroups(threads: u32) -> [u32; 2] {
    [threads.min(ROW_THREADS).div_ceil(WORKGROUP), threads.div_ceil(ROW_THREADS)]
}
