//! The device, and the plumbing that every compute stage shares.

mod adapter;
mod backends;
mod cache;
mod checks;
#[cfg(test)]
pub(crate) mod compilers;
mod errors;
mod job;
mod kernel;
#[cfg(test)]
mod portability;
mod readback;
mod shader;
mod subgroups;

use std::sync::Arc;

use self::cache::PipelineCache;
use self::errors::DeviceErrors;
pub use self::job::Job;
pub(crate) use self::kernel::create_module;
pub(crate) use self::kernel::{Binding, Kernel};
#[cfg(test)]
pub(crate) use self::portability::assert_portable;
pub(crate) use self::readback::Fetch;
pub(crate) use self::readback::Readback;
pub(crate) use self::shader::Shader;
use crate::{Error, Result};

/// Which GPU to use, and how much of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GpuOptions {
    /// Part of the adapter's name, in any letter case. `None` takes the fastest adapter.
    pub adapter: Option<String>,
    /// Keep to WebGPU's default limits, with no optional feature but timestamps.
    pub portable: bool,
    /// Compile shaders with wgpu's run-time bounds and loop checks, and check that every pass ran to its end. The
    /// pictures are the same, but slower.
    pub shader_checks: bool,
}

/// An open GPU. Clones share one device.
#[derive(Clone, Debug)]
pub struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    shader_checks: bool,
    max_binding: u64,
    errors: Arc<DeviceErrors>,
    pipelines: Arc<PipelineCache>,
    /// How many devices were lost before this one was opened.
    pub(crate) losses: u32,
    #[cfg(test)]
    memory: Option<u64>,
}

/// What a lost GPU passes on to the one that is opened to replace it. It keeps nothing of the device alive.
#[derive(Clone, Debug, Default)]
pub(crate) struct LostGpu {
    /// The only adapter to accept. During a reset, a slower one may be the only one that answers.
    pub(crate) adapter: Option<wgpu::AdapterInfo>,
    losses: u32,
    subgroup_error: Option<String>,
}

impl Gpu {
    /// Shaders address bytes with 32 bits, and some drivers take them as signed.
    pub(crate) const MAX_ADDRESSABLE_BYTES: u64 = 1 << 31;

    /// Opens a GPU for work without a window.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        Self::for_surface(&Self::instance(), None, options, &LostGpu::default())
    }

    /// Opens a GPU that can present to `surface`.
    pub(crate) fn for_surface(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        options: &GpuOptions,
        after: &LostGpu,
    ) -> Result<Self> {
        let adapter = adapter::choose(instance, surface, options.adapter.as_deref(), after.adapter.as_ref())?;
        let limits = if options.portable { wgpu::Limits::default() } else { adapter.limits() };
        let gpu = Self::open(adapter.clone(), limits.clone(), options, after)?;
        gpu.test_subgroups();
        if !gpu.is_lost() {
            return Ok(gpu);
        }
        let after = LostGpu { losses: after.losses, ..gpu.as_lost() };
        drop(gpu);
        Self::open(adapter, limits, options, &after)
    }

    pub(crate) fn as_lost(&self) -> LostGpu {
        let subgroup_error = self.subgroup_error().map(String::from);
        LostGpu { adapter: Some(self.adapter.get_info()), losses: self.losses + 1, subgroup_error }
    }

    /// One device for the tests that do it no harm, so that they share its pipelines.
    #[cfg(test)]
    pub(crate) fn shared() -> Self {
        static SHARED: std::sync::LazyLock<Gpu> =
            std::sync::LazyLock::new(|| Gpu::new(&GpuOptions::default()).unwrap());
        SHARED.clone()
    }

    /// The same adapter opened again with lower limits, which small inputs can then exceed.
    #[cfg(test)]
    pub(crate) fn with_limits(&self, lower: impl FnOnce(&mut wgpu::Limits)) -> Self {
        let mut limits = self.device.limits();
        lower(&mut limits);
        let options = GpuOptions { shader_checks: self.shader_checks, ..GpuOptions::default() };
        Self::open(self.adapter.clone(), limits, &options, &LostGpu::default()).unwrap()
    }

    /// The same device, taking its bindings to be this small wherever a buffer's size depends on the input.
    #[cfg(test)]
    pub(crate) fn with_buffer_limit(self, max_binding: u64) -> Self {
        Self { max_binding, ..self }
    }

    /// The same device, whose memory runs out once `spare` more bytes are allocated.
    #[cfg(test)]
    pub(crate) fn with_spare_memory(self, spare: u64) -> Self {
        Self { memory: Some(self.allocated_bytes() + spare), ..self }
    }

    #[cfg(test)]
    pub(crate) fn allocated_bytes(&self) -> u64 {
        self.device.generate_allocator_report().expect("the backend counts its memory").total_allocated_bytes
    }

    fn open(adapter: wgpu::Adapter, limits: wgpu::Limits, options: &GpuOptions, after: &LostGpu) -> Result<Self> {
        let mut features = wgpu::Features::TIMESTAMP_QUERY;
        features.set(wgpu::Features::SUBGROUP | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES, !options.portable);
        let max_binding =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(Self::MAX_ADDRESSABLE_BYTES) & !15;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Error::Gpu(format!("{} could not be opened: {error}; try another adapter", adapter.get_info().name))
        })?;
        let errors = DeviceErrors::of(&device);
        if let Some(error) = &after.subgroup_error {
            errors.subgroup.get_or_init(|| error.clone());
        }
        Ok(Self {
            errors,
            pipelines: Arc::default(),
            adapter,
            device,
            queue,
            shader_checks: options.shader_checks,
            max_binding,
            losses: after.losses,
            #[cfg(test)]
            memory: None,
        })
    }

    /// Whether the two share a device. wgpu's own comparison can confuse the devices of two instances.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.errors, &other.errors)
    }

    pub(crate) fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name.
    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// The size of the largest storage buffer that a shader can use whole, in bytes.
    pub(crate) fn max_binding(&self) -> u64 {
        self.max_binding
    }

    /// Whether the driver may limit a thread's loop iterations in all, as lavapipe does before Mesa 25.
    pub(crate) fn may_cut_loops(&self) -> bool {
        let info = self.adapter.get_info();
        let mesa = info.driver_info.strip_prefix("Mesa ").and_then(|version| version.split('.').next()?.parse().ok());
        info.device_type == wgpu::DeviceType::Cpu && mesa.is_some_and(|major: u32| major < 25)
    }

    pub(crate) fn max_workgroups(&self) -> u32 {
        self.device.limits().max_compute_workgroups_per_dimension
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A zeroed storage buffer, padded to whole `vec4`s.
    pub(crate) fn storage(&self, label: &str, bytes: u64) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        self.buffer(label, bytes.max(1).next_multiple_of(16), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub(crate) fn uniform(&self, label: &str, value: &impl bytemuck::Pod) -> wgpu::Buffer {
        let bytes = bytemuck::bytes_of(value);
        let buffer = self.buffer(label, bytes.len() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }
}
