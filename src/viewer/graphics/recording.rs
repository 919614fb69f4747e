//! Draws the window's picture again at any size or along the path, and saves it as a screenshot or a video.

use std::path::Path;

use egui::{Pos2, RawInput, Rect, ViewportId, vec2};
use image::RgbaImage;

use crate::analysis::{Film, Shot};
use crate::io::{Progress, Video};
use crate::render::ResolveSettings;
use crate::viewer::painter::Painter;
use crate::viewer::ui::{self, Caption};
use crate::{Difference, Gpu, Renderer, Result, io};

/// The height, in pixels, up to which the legend has the size that it has in the window.
const LEGEND_HEIGHT: f32 = 800.0;
/// Beyond this, the letters would not fit egui's font texture.
const LARGEST_LEGEND_SCALE: f32 = 12.0;

pub(in crate::viewer) struct Recording {
    pub film: Film,
    pub heatmap_opacity: f32,
    pub caption: Option<Caption>,
}

impl Recording {
    pub(in crate::viewer) fn save_picture(mut self, renderer: &mut Renderer, path: &Path) -> Result<()> {
        if let Some((caption, reference)) = self.caption.as_mut().zip(self.film.reference.as_ref()) {
            self.film.check(renderer)?;
            let (first, second) = (self.film.shot.in_color(), reference.map(Shot::in_color));
            caption.difference = Some(Difference::between(&first.render(renderer)?, &second.render(renderer)?)?);
        }
        let has_alpha = self.film.has_alpha();
        self.draw(renderer, &Progress::default(), |image| io::save_image(path, image, has_alpha))
    }

    pub(in crate::viewer) fn save_video(self, gpu: &Gpu, path: &Path, progress: &Progress) -> Result<()> {
        let mut video = Video::new(path, self.film.path.fps())?;
        self.draw(&mut Renderer::new(gpu), progress, |image| video.write(image.dimensions().into(), image))?;
        video.finish(progress)
    }

    fn draw(
        mut self,
        renderer: &mut Renderer,
        progress: &Progress,
        mut save: impl FnMut(&RgbaImage) -> Result<()> + Send,
    ) -> Result<()> {
        self.film.check(renderer)?;
        self.film.fit_heatmap(renderer, self.heatmap_opacity, progress)?;
        let mut painter = self.caption.map(|caption| CaptionPainter::new(renderer.gpu(), caption));
        let overlay = |picture: &_, look| painter.iter_mut().for_each(|painter| painter.paint(picture, look));
        self.film.draw(renderer, progress, overlay, |_, image| save(image))
    }
}

struct CaptionPainter {
    caption: Caption,
    context: egui::Context,
    painter: Painter,
}

impl CaptionPainter {
    fn new(gpu: &Gpu, caption: Caption) -> Self {
        let context = egui::Context::default();
        ui::install_theme(&context);
        Self { caption, context, painter: Painter::new(gpu, wgpu::TextureFormat::Rgba8Unorm) }
    }

    fn paint(&mut self, picture: &wgpu::TextureView, look: ResolveSettings) {
        let size = vec2(picture.texture().width() as f32, picture.texture().height() as f32);
        let scale = (size.min_elem() / LEGEND_HEIGHT).clamp(1.0, LARGEST_LEGEND_SCALE);
        let mut input =
            RawInput { screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size / scale)), ..RawInput::default() };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale);
        // The first pass only measures the floating areas.
        for _ in 0..2 {
            let output = self.context.run_ui(input.clone(), |ui| self.caption.show(ui, look));
            self.painter.keep(output.shapes, output.textures_delta, output.pixels_per_point);
        }
        self.painter.paint(&self.context, picture, wgpu::LoadOp::Load, |_| {});
    }
}
