//! Copies the resolved picture to its viewport on the swapchain.

use wgpu::BindingResource::{Sampler, TextureView};

use crate::gpu::{Gpu, Shader, create_module};

pub(crate) struct Blit {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    exact: wgpu::Sampler,
    scaling: wgpu::Sampler,
}

impl Blit {
    /// `format` must not be an sRGB one: the picture's bytes are already what the screen should get.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = gpu.device().clone();
        let module = &create_module(gpu, &Shader::new("stage/blit"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("blit"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let [exact, scaling] = [wgpu::FilterMode::Nearest, wgpu::FilterMode::Linear].map(|filter| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: filter,
                min_filter: filter,
                ..Default::default()
            })
        });
        Self { device, pipeline, exact, scaling }
    }

    /// Fills the pixels from `origin` that `size` spans with `picture`, one for one if that is its size.
    pub(crate) fn record(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        picture: &wgpu::TextureView,
        [x, y]: [u32; 2],
        size @ [width, height]: [u32; 2],
    ) {
        let is_exact = [picture.texture().width(), picture.texture().height()] == size;
        let sampler = if is_exact { &self.exact } else { &self.scaling };
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("blit"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: TextureView(picture) },
                wgpu::BindGroupEntry { binding: 1, resource: Sampler(sampler) },
            ],
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        pass.draw(0..3, 0..1);
    }
}
