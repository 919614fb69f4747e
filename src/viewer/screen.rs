//! The window's surface, and painting the picture and the interface on it.

use std::sync::Arc;

use anyhow::Context;
use egui::TexturesDelta;
use egui::epaint::ClippedShape;
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use crate::render::Blit;
use crate::{Error, Gpu, GpuOptions, Result};

pub(super) enum Presented {
    Shown,
    /// Nobody can see the window. An event will tell when that changes.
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
    painter: egui_wgpu::Renderer,
    shapes: Vec<ClippedShape>,
    textures: TexturesDelta,
    pixels_per_point: f32,
}

impl Screen {
    pub(super) fn new(window: Arc<Window>, options: &GpuOptions) -> anyhow::Result<Self> {
        let instance = Gpu::instance();
        let surface = create_surface(&instance, &window)?;
        let gpu = Gpu::for_surface(&instance, Some(&surface), options)?;
        // Not the sRGB formats, which would convert colours that are already as they should be.
        let format = (surface.get_capabilities(gpu.adapter()).formats.into_iter())
            .find(|format| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm))
            .with_context(|| format!("{} offers no 8-bit format for the window; try another adapter", gpu.name()))?;
        let painter_options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Ok(Self {
            window,
            instance,
            surface: Some(surface),
            format,
            configured: None,
            blit: Blit::new(&gpu, format),
            painter: egui_wgpu::Renderer::new(gpu.device(), format, painter_options),
            gpu,
            shapes: Vec::new(),
            textures: TexturesDelta::default(),
            pixels_per_point: 1.0,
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
        let size: [u32; 2] = self.window.inner_size().into();
        (!size.contains(&0)).then(|| size.map(|side| side.min(self.largest_side())))
    }

    /// Keeps what the interface drew for the next [`Screen::present`].
    pub(super) fn set_interface(&mut self, shapes: Vec<ClippedShape>, textures: TexturesDelta, pixels_per_point: f32) {
        (self.shapes, self.pixels_per_point) = (shapes, pixels_per_point);
        self.textures.append(textures);
    }

    pub(super) fn present(
        &mut self,
        context: &egui::Context,
        size: [u32; 2],
        picture: Option<&wgpu::TextureView>,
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
        self.paint(context, size, picture, &texture.texture.create_view(&Default::default()));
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

    fn paint(
        &mut self,
        context: &egui::Context,
        size: [u32; 2],
        picture: Option<&wgpu::TextureView>,
        target: &wgpu::TextureView,
    ) {
        let (device, queue, mut encoder) = (self.gpu.device(), self.gpu.queue(), self.gpu.encoder());
        for (id, changes) in self.textures.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let meshes = context.tessellate(std::mem::take(&mut self.shapes), self.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: self.pixels_per_point };
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &meshes, &screen);

        let mut load = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        if let Some(picture) = picture {
            self.blit.record(&mut encoder, picture, target);
            load = wgpu::LoadOp::Load;
        }
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        self.painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.textures.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // egui asserts that changes to its textures are not dropped by accident.
        self.textures.clear();
    }
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance.create_surface(Arc::clone(window)).map_err(|_| {
        Error::Gpu("no driver can draw in the window; install a Vulkan, Metal or DirectX 12 driver".into())
    })
}
