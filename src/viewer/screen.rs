//! The window's surface, and painting the picture and the interface on it.

use std::sync::Arc;

use anyhow::Context;
use glam::UVec2;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use super::painter::Painter;
use crate::gpu::LostGpu;
use crate::render::Blit;
use crate::{Error, Gpu, GpuOptions, Result};

pub(super) enum Presented {
    Shown,
    /// Nobody can see the window. An event arrives when that changes.
    Hidden,
    /// The surface needs another try.
    NotYet,
}

pub(super) struct Screen {
    window: Arc<Window>,
    instance: wgpu::Instance,
    gpu: Gpu,
    /// `None` from its loss until it is made again.
    surface: Option<wgpu::Surface<'static>>,
    format: TextureFormat,
    /// The size that the surface is known to be good for.
    configured: Option<[u32; 2]>,
    blit: Blit,
    pub painter: Painter,
}

impl Screen {
    pub(super) fn new(window: Arc<Window>, options: &GpuOptions, after: &LostGpu) -> anyhow::Result<Self> {
        let instance = Gpu::instance();
        let surface = create_surface(&instance, &window)?;
        let gpu = Gpu::for_surface(&instance, Some(&surface), options, after)?;
        // Not the sRGB formats, which would convert colours that are already as they should be.
        let format = (surface.get_capabilities(gpu.adapter()).formats.into_iter())
            .find(|format| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm))
            .with_context(|| format!("{} offers no 8-bit format for the window; try another adapter", gpu.name()))?;
        Ok(Self {
            window,
            instance,
            surface: Some(surface),
            format,
            configured: None,
            blit: Blit::new(&gpu, format),
            painter: Painter::new(&gpu, format),
            gpu,
        })
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(super) fn largest_side(&self) -> u32 {
        self.gpu.device().limits().max_texture_dimension_2d
    }

    /// In pixels. `None` for a window with no area, as a minimised one has on some systems.
    pub(super) fn size(&self) -> Option<[u32; 2]> {
        drawable(self.window.inner_size().into(), self.largest_side())
    }

    /// `picture` comes with its origin and its size on the screen.
    pub(super) fn present(
        &mut self,
        context: &egui::Context,
        size: [u32; 2],
        picture: Option<(&wgpu::TextureView, [UVec2; 2])>,
    ) -> Result<Presented> {
        let surface = self.surface.take().map_or_else(|| create_surface(&self.instance, &self.window), Ok)?;
        if self.configured != Some(size) {
            self.configured = self.configure(&surface, size).then_some(size);
        }
        let acquired = self.configured.map(|_| surface.get_current_texture());
        self.surface = Some(surface);
        let texture = match acquired {
            Some(CurrentSurfaceTexture::Success(texture)) => texture,
            Some(CurrentSurfaceTexture::Suboptimal(texture)) => {
                self.configured = None;
                texture
            }
            Some(CurrentSurfaceTexture::Occluded) => return Ok(Presented::Hidden),
            Some(CurrentSurfaceTexture::Timeout) | None => return Ok(Presented::NotYet),
            Some(CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation) => {
                self.configured = None;
                return Ok(Presented::NotYet);
            }
            Some(CurrentSurfaceTexture::Lost) => {
                (self.surface, self.configured) = (None, None);
                return Ok(Presented::NotYet);
            }
        };
        let target = texture.texture.create_view(&Default::default());
        self.painter.paint(context, &target, wgpu::LoadOp::Clear(wgpu::Color::BLACK), |pass| {
            if let Some((picture, [origin, size])) = picture {
                self.blit.record(pass, picture, origin.into(), size.into());
            }
        });
        self.window.pre_present_notify();
        self.gpu.queue().present(texture);
        Ok(Presented::Shown)
    }

    /// Fails harmlessly if another thread submits work meanwhile, or the window has changed size again.
    fn configure(&self, surface: &wgpu::Surface<'_>, [width, height]: [u32; 2]) -> bool {
        let Some(defaults) = surface.get_default_config(self.gpu.adapter(), width, height) else { return false };
        let configuration = wgpu::SurfaceConfiguration {
            format: self.format,
            present_mode: wgpu::PresentMode::AutoVsync,
            desired_maximum_frame_latency: 1,
            ..defaults
        };
        let scope = self.gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        surface.configure(self.gpu.device(), &configuration);
        pollster::block_on(scope.pop()).is_none()
    }
}

fn drawable(size: [u32; 2], largest_side: u32) -> Option<[u32; 2]> {
    (!size.contains(&0)).then(|| size.map(|side| side.min(largest_side)))
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance.create_surface(Arc::clone(window)).map_err(|_| {
        Error::Gpu("no driver can draw in the window; install a Vulkan, Metal or DirectX 12 driver".into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_with_no_area_gets_no_surface() {
        let sizes = [[0, 0], [640, 0], [1, 1], [9000, 20]].map(|size| drawable(size, 8192));
        assert_eq!(sizes, [None, None, Some([1, 1]), Some([8192, 20])]);
    }
}
