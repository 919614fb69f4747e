//! Draws the window's picture again at any size, and saves it.

use std::path::Path;

use egui::{Pos2, RawInput, Rect, ViewportId, vec2};
use image::buffer::ConvertBuffer;
use image::{RgbImage, RgbaImage};

use crate::analysis::{Reference, Shot};
use crate::error::require;
use crate::render::{Download, Mix, Resolve, ResolveSettings};
use crate::viewer::painter::Painter;
use crate::viewer::ui::{self, Caption};
use crate::{Gpu, Heatmap, Renderer, Result, View, io};

/// The height, in pixels, up to which the legend has the size that it has in the window.
const LEGEND_HEIGHT: f32 = 800.0;
/// Beyond this, the letters would not fit egui's font texture.
const LARGEST_LEGEND_SCALE: f32 = 12.0;

pub(in crate::viewer) struct Screenshot {
    pub shot: Shot,
    pub reference: Option<Reference>,
    pub look: ResolveSettings,
    pub caption: Option<Caption>,
}

impl Screenshot {
    pub(in crate::viewer) fn save(&self, renderer: &mut Renderer, path: &Path) -> Result<()> {
        let picture = self.draw(renderer)?;
        let size = picture.dimensions().into();
        if self.has_alpha() {
            return io::save_png_with_alpha(path, size, &picture);
        }
        let opaque: RgbImage = picture.convert();
        io::save_png(path, size, &opaque)
    }

    fn has_alpha(&self) -> bool {
        self.shot.options.transparent && self.shot.options.view == View::Color
    }

    fn draw(&self, renderer: &mut Renderer) -> Result<RgbaImage> {
        let gpu = &renderer.gpu().clone();
        let first = self.shot.draw(renderer)?;
        let second = self.reference.as_ref().map(|reference| reference.draw(renderer)).transpose()?;
        let mut look = if second.is_some() { self.look } else { ResolveSettings { mix: Mix::Split(1.0), ..self.look } };
        let second = second.as_ref().unwrap_or(&first);
        let ([width, height], limit) = (second.size(), gpu.device().limits().max_texture_dimension_2d);
        require!(first.size() == second.size(), "a comparison with a photo is saved at its size, {width}x{height}");
        require!(look.mix != Mix::Beside || 2 * width <= limit, "side by side, each picture can be {} wide", limit / 2);
        let Shot { scene, camera, options } = &self.shot;
        if options.view != View::Color && look.heatmap.is_none() {
            // The window has not shown this view yet, so it has no range to give.
            look.heatmap = Some((Heatmap::fitted(options.view, &renderer.render(scene, camera, options)?.values), 1.0));
        }
        let picture = Resolve::new(gpu).keeping_alpha(self.has_alpha()).run([&first, second], look)?;
        if let Some(caption) = &self.caption {
            paint_caption(gpu, &picture, caption, look);
        }
        Download::of(gpu, &picture).wait()
    }
}

fn paint_caption(gpu: &Gpu, picture: &wgpu::TextureView, caption: &Caption, look: ResolveSettings) {
    let (context, texture) = (egui::Context::default(), picture.texture());
    ui::install_theme(&context);
    let size = vec2(texture.width() as f32, texture.height() as f32);
    let scale = (size.min_elem() / LEGEND_HEIGHT).clamp(1.0, LARGEST_LEGEND_SCALE);
    let mut input =
        RawInput { screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size / scale)), ..RawInput::default() };
    input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
    let mut painter = Painter::new(gpu, texture.format());
    // The first pass only measures the floating areas.
    for _ in 0..2 {
        let output = context.run_ui(input.clone(), |ui| caption.show(ui, look));
        painter.keep(output.shapes, output.textures_delta, output.pixels_per_point);
    }
    painter.paint(&context, picture, wgpu::LoadOp::Load, |_| {});
}
