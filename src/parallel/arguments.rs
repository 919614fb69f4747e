//! How buffers are named to the primitives, and the checks that keep the shaders within them.

use crate::error::require;
use crate::{Gpu, Result};

/// One `u32` in a buffer, such as a count.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub(super) buffer: &'a wgpu::Buffer,
    pub(super) index: u32,
}

impl<'a> Word<'a> {
    /// The `u32` at byte 4 × `index` of `buffer`.
    pub fn new(buffer: &'a wgpu::Buffer, index: u32) -> Self {
        Self { buffer, index }
    }

    pub(super) fn operand(self, role: &'static str) -> Operand<'a> {
        (role, self.buffer, self.index.saturating_add(1))
    }
}

/// Keys, and the values that go with them.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a> {
    pub(super) keys: &'a wgpu::Buffer,
    pub(super) values: &'a wgpu::Buffer,
}

impl<'a> Pairs<'a> {
    /// Pairs each element of `keys` with the same element of `values`.
    pub fn new(keys: &'a wgpu::Buffer, values: &'a wgpu::Buffer) -> Self {
        Self { keys, values }
    }

    pub(super) fn capacity(self) -> u32 {
        capacity(self.keys).min(capacity(self.values))
    }
}

/// How many elements to work on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length<'a> {
    /// A number known now.
    Fixed(u32),
    /// The number that this word holds when the job runs, or as many as the buffers hold if that is fewer.
    OnGpu(Word<'a>),
}

/// A buffer's role in a job, the buffer, and how many elements it must hold.
pub(super) type Operand<'a> = (&'static str, &'a wgpu::Buffer, u32);

pub(super) fn capacity(buffer: &wgpu::Buffer) -> u32 {
    u32::try_from(buffer.size() / 4).unwrap_or(u32::MAX)
}

pub(super) fn check(gpu: &Gpu, operands: &[Operand<'_>]) -> Result<()> {
    for (position, &(role, buffer, len)) in operands.iter().enumerate() {
        let (size, limit) =
            (buffer.size(), gpu.device().limits().max_storage_buffer_binding_size.min(Gpu::MAX_ADDRESSABLE_BYTES));
        require!(buffer.usage().contains(wgpu::BufferUsages::STORAGE), "the {role} buffer needs the STORAGE usage");
        require!(size > 0 && size % 16 == 0, "the {role} buffer has {size} bytes; pad it to a multiple of 16");
        require!(size <= limit, "the {role} buffer has {size} bytes, and a binding on this GPU holds {limit}");
        require!(len <= capacity(buffer), "the {role} buffer holds {} elements, not {len}", capacity(buffer));
        for (other, earlier, _) in &operands[..position] {
            require!(*earlier != buffer, "the {other} and the {role} need separate buffers");
        }
    }
    Ok(())
}
