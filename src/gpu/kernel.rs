//! A compiled compute entry point, whose resources are bound by their names in the shader.

use std::sync::Arc;

use wgpu::naga;

use super::cache::Compiled;
use super::{Gpu, Job, Shader};

/// A resource, under the name of the WGSL variable that it is for.
pub(crate) type Binding<'a> = (&'static str, wgpu::BindingResource<'a>);

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    device: wgpu::Device,
    compiled: Arc<Compiled>,
}

impl Kernel {
    /// Compiles the entry point, unless the device already has it. A shader whose subgroup operations fail to compile is
    /// compiled without them, and so are all that follow.
    pub(crate) fn new(gpu: &Gpu, shader: &Shader, entry_point: &'static str) -> Self {
        let compiled = gpu.pipelines.get_or_compile((shader.clone(), entry_point), || {
            let compile = |shader: &Shader| Self::compile(gpu, shader, entry_point);
            let with_subgroups = shader.uses_subgroups().then(|| gpu.try_subgroups(|| compile(shader))).flatten();
            with_subgroups.unwrap_or_else(|| compile(&shader.without_subgroups()))
        });
        Self { device: gpu.device.clone(), compiled }
    }

    fn compile(gpu: &Gpu, shader: &Shader, entry_point: &str) -> Compiled {
        #[cfg(test)]
        super::assert_portable(shader);
        let (module, info) = shader.compile(naga::valid::Capabilities::all());
        let entry = module.entry_points.iter().position(|entry| entry.name == entry_point);
        let uses = info.get_entry_point(entry.unwrap_or_else(|| panic!("no {entry_point} in {}", shader.name())));
        let resources = (module.global_variables.iter())
            .filter(|&(handle, _)| !uses[handle].is_empty())
            .filter_map(|(_, variable)| Some((variable.name.clone()?, variable.binding.as_ref()?.binding)))
            .collect();
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(shader.name()),
            layout: None,
            module: &create_module(gpu, shader),
            entry_point: Some(entry_point),
            // Every kernel writes its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Compiled { pipeline, resources }
    }

    /// Whole buffers as bindings.
    pub(crate) fn bind<'a, const N: usize>(buffers: [(&'static str, &'a wgpu::Buffer); N]) -> [Binding<'a>; N] {
        buffers.map(|(name, buffer)| (name, buffer.as_entire_binding()))
    }

    /// One dispatch of the kernel. `bindings` may hold more than it uses.
    pub(crate) fn job(&self, bindings: &[Binding<'_>], workgroups: [u32; 2]) -> Job {
        let entries: Vec<_> = (self.compiled.resources.iter())
            .map(|(name, binding)| {
                let found = bindings.iter().find(|(other, _)| other == name);
                let (_, resource) = found.unwrap_or_else(|| panic!("nothing is bound to {name}"));
                wgpu::BindGroupEntry { binding: *binding, resource: resource.clone() }
            })
            .collect();
        let layout = self.compiled.pipeline.get_bind_group_layout(0);
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries };
        Job::dispatch(self.compiled.pipeline.clone(), self.device.create_bind_group(&descriptor), workgroups)
    }
}

#[expect(unsafe_code, reason = "wgpu's run-time shader checks slow the inner loops and keep them from unrolling")]
pub(crate) fn create_module(gpu: &Gpu, shader: &Shader) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(shader.name()),
        source: wgpu::ShaderSource::Wgsl(shader.source().into()),
    };
    if gpu.shader_checks {
        return gpu.device.create_shader_module(descriptor);
    }
    // SAFETY: a `Shader` is made only of this crate's own files, which index in bounds, end their loops and
    // divide by no zero, whatever the scene, camera and options:
    // - Lengths from the host are checked against buffer sizes when a job is built, and lengths from the GPU are
    //   compared with the buffers' capacities before use.
    // - An index derived from a float is clamped as an integer, so NaN and infinity cannot escape.
    // - Loops run over those lengths. The exact order's passes end because each blends at least one hit.
    // The tests draw with the checks both on and off.
    unsafe { gpu.device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) }
}

#[test]
fn a_device_compiles_each_kernel_once() {
    let gpu = Gpu::shared();
    let kernel = |gpu: &Gpu, row_threads| {
        let shader = Shader::new("baseline/copy").constant("WORKGROUP", 256).constant("ROW_THREADS", row_threads);
        Kernel::new(gpu, &shader, "main")
    };
    assert!(Arc::ptr_eq(&kernel(&gpu, 2).compiled, &kernel(&gpu.clone(), 2).compiled));
    assert!(!Arc::ptr_eq(&kernel(&gpu, 2).compiled, &kernel(&gpu, 4).compiled));
}
