//! Scan, compaction and sort of `u32`s on the GPU. They need nothing else from this crate but a [`Gpu`].
//!
//! Each primitive binds its buffers into a [`Job`], which can be recorded into any compute pass, any number of
//! times. Counts stay on the GPU. No workgroup ever waits on another, so no GPU can hang on them.
//!
//! Every buffer needs the `STORAGE` usage and a size that is a multiple of 16 bytes, and no buffer may be given to
//! one job twice. A job owns a little scratch memory of its own.
//!
//! ```
//! use splatscope::parallel::{Length, Pairs, Primitives, Tier, Word};
//! use splatscope::wgpu::{self, util::DeviceExt};
//! use splatscope::{Gpu, GpuOptions};
//!
//! let gpu = Gpu::new(&GpuOptions::default())?;
//! let (device, queue) = (gpu.device(), gpu.queue());
//! let buffer = |words: [u32; 4]| {
//!     let (contents, usage) = (bytemuck::bytes_of(&words), wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
//!     device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
//! };
//! let [sizes, depths] = [[3, 1, 4, 1], [30, u32::MAX, 10, 20]].map(buffer);
//! let [keys, indices, spare_keys, spare_indices, counts] = [[0; 4]; 5].map(buffer);
//! let (kept, spare) = (Pairs::new(&keys, &indices), Pairs::new(&spare_keys, &spare_indices));
//!
//! let primitives = Primitives::new(&gpu, Tier::best(&gpu))?;
//! let jobs = [
//!     // Turn the sizes into offsets.
//!     primitives.scan(&sizes, 4, Word::new(&counts, 0))?,
//!     // Leave out u32::MAX, and sort as many depths as are left.
//!     primitives.compact_keys(&depths, 4, u32::MAX, kept, Word::new(&counts, 1))?,
//!     primitives.sort(kept, spare, Length::OnGpu(Word::new(&counts, 1)))?,
//! ];
//! let mut encoder = device.create_command_encoder(&Default::default());
//! for job in &jobs {
//!     job.record(&mut encoder.begin_compute_pass(&Default::default()));
//! }
//! queue.submit([encoder.finish()]);
//! gpu.check()?;
//!
//! # let read = |buffer: &wgpu::Buffer| -> Vec<u32> {
//! #     let (sender, receiver) = std::sync::mpsc::channel();
//! #     wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
//! #         sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
//! #     });
//! #     device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
//! #     receiver.recv().unwrap()
//! # };
//! assert_eq!(read(&sizes), [0, 3, 4, 8]);
//! assert_eq!(read(&indices)[..3], [2, 3, 0]);
//! assert_eq!(read(&counts)[..2], [9, 3]);
//! # Ok::<(), splatscope::Error>(())
//! ```

mod arguments;
mod prefix;
mod sort;
#[cfg(test)]
mod tests;

pub use self::arguments::{Length, Pairs, Word};
pub use crate::gpu::Job;
use crate::gpu::Shader;
use crate::{Error, Gpu, Result};

/// Threads in a workgroup, as in the tiers' shaders.
pub(crate) const WORKGROUP: u32 = 256;

/// How threads work together within a workgroup. The tiers give identical results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// Subgroup operations, of any width.
    Subgroup,
    /// A log-step scan in workgroup memory, which every GPU can run.
    Workgroup,
}

impl Tier {
    /// The fastest tier that `gpu` can run.
    pub fn best(gpu: &Gpu) -> Self {
        if gpu.has_subgroups() { Self::Subgroup } else { Self::Workgroup }
    }

    pub(crate) fn best_for_votes(gpu: &Gpu) -> Self {
        if gpu.has_wide_subgroups() { Self::Subgroup } else { Self::Workgroup }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Subgroup => "subgroup",
            Self::Workgroup => "workgroup",
        }
    }

    /// The shader `name`, for workgroups of 32 threads that vote.
    pub(crate) fn voting_shader(self, name: &'static str) -> Shader {
        Shader::new(name).with(match self {
            Self::Subgroup => "parallel/vote_subgroup",
            Self::Workgroup => "parallel/vote_workgroup",
        })
    }

    /// The shader `name`, for workgroups of [`WORKGROUP`] threads that scan.
    pub(crate) fn shader(self, name: &'static str) -> Shader {
        Shader::new(name).with(match self {
            Self::Subgroup => "parallel/scan_subgroup",
            Self::Workgroup => "parallel/scan_workgroup",
        })
    }
}

/// The primitives of one tier on one GPU. Each is compiled when it is first used.
#[derive(Debug)]
pub struct Primitives {
    gpu: Gpu,
    tier: Tier,
}

impl Primitives {
    /// Fails if `gpu` cannot run `tier`.
    pub fn new(gpu: &Gpu, tier: Tier) -> Result<Self> {
        if tier == Tier::Subgroup && Tier::best(gpu) != tier {
            return Err(Error::Gpu(format!("{} has no working subgroups; use the workgroup tier", gpu.name())));
        }
        Ok(Self::supported(gpu, tier))
    }

    /// The primitives of a tier that `gpu` is known to run.
    pub(crate) fn supported(gpu: &Gpu, tier: Tier) -> Self {
        Self { gpu: gpu.clone(), tier }
    }

    /// Compiles now the primitives that a frame needs.
    pub(crate) fn compile_for_frames(&self) {
        self.scan_kernels();
    }
}
