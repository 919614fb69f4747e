//! Copies the resolved picture to the swapchain.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use crate::gpu::Gpu;

pub(crate) struct Blit {
    device: wgpu::Device,
    exact: TextureBlitter,
    scaling: TextureBlitter,
}

impl Blit {
    /// `format` must not be an sRGB one: the picture's bytes are already what the screen should get.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let blitter = |filter| TextureBlitterBuilder::new(gpu.device(), format).sample_type(filter).build();
        Self {
            device: gpu.device().clone(),
            exact: blitter(wgpu::FilterMode::Nearest),
            scaling: blitter(wgpu::FilterMode::Linear),
        }
    }

    /// Fills `target` with `picture`, pixel for pixel if they are of one size.
    pub(crate) fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        target: &wgpu::TextureView,
    ) {
        let blitter = if picture.texture().size() == target.texture().size() { &self.exact } else { &self.scaling };
        blitter.copy(&self.device, encoder, picture, target);
    }
}
