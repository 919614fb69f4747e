//! Paints egui's output onto a texture: the window's, or a screenshot's.

use egui::epaint::{ClippedShape, ImageDelta, TextureAtlas};
use egui::{TextureId, TexturesDelta};

use crate::Gpu;

pub(super) struct Painter {
    gpu: Gpu,
    renderer: egui_wgpu::Renderer,
    shapes: Vec<ClippedShape>,
    textures: TexturesDelta,
    pixels_per_point: f32,
}

impl Painter {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            gpu: gpu.clone(),
            renderer: egui_wgpu::Renderer::new(gpu.device(), format, options),
            shapes: Vec::new(),
            textures: TexturesDelta::default(),
            pixels_per_point: 1.0,
        }
    }

    /// Gives a new painter the font atlas that egui has already sent to another.
    pub(super) fn catch_up(&mut self, context: &egui::Context) {
        let atlas = ImageDelta::full(context.fonts(|fonts| fonts.image()), TextureAtlas::texture_options());
        self.textures.push(TextureId::default(), atlas);
    }

    /// Keeps what egui drew for the next [`Painter::paint`].
    pub(super) fn keep(&mut self, shapes: Vec<ClippedShape>, textures: TexturesDelta, pixels_per_point: f32) {
        (self.shapes, self.pixels_per_point) = (shapes, pixels_per_point);
        self.textures.append(textures);
    }

    /// `beneath` draws first, in the same pass.
    pub(super) fn paint(
        &mut self,
        context: &egui::Context,
        target: &wgpu::TextureView,
        load: wgpu::LoadOp<wgpu::Color>,
        beneath: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let (device, queue, mut encoder) = (self.gpu.device(), self.gpu.queue(), self.gpu.encoder());
        for (id, changes) in self.textures.set.drain() {
            changes.iter().for_each(|change| self.renderer.update_texture(device, queue, id, change));
        }
        let meshes = context.tessellate(std::mem::take(&mut self.shapes), self.pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: self.pixels_per_point };
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &meshes, &screen);

        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&pass).forget_lifetime();
        beneath(&mut pass);
        self.renderer.render(&mut pass, &meshes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.textures.free.drain().for_each(|id| self.renderer.free_texture(&id));
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // egui asserts that changes to its textures are not dropped by accident.
        self.textures.clear();
    }
}
