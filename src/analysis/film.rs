//! Draws the frames of a path as the window shows them: in colour, as a heatmap, or as a comparison.
//!
//! While the GPU draws a frame, another thread reads the one before and hands it to the encoder.

use std::sync::mpsc;

use image::RgbaImage;

use super::shot::{Reference, Shot};
use crate::camera_path::CameraPath;
use crate::error::require;
use crate::io::Progress;
use crate::render::{Download, Mix, Resolve, ResolveSettings};
use crate::{Camera, Error, Frame, Heatmap, Renderer, Result, View};

/// The frames that may wait for the encoder, which bounds the memory.
const QUEUED_FRAMES: usize = 2;
/// A heatmap's range is fitted to this many frames, spread over the path.
const FITTED_FRAMES: usize = 16;

#[derive(Clone)]
pub(crate) struct Film {
    pub path: CameraPath,
    /// Its camera is replaced by each frame's, as is the reference's.
    pub shot: Shot,
    pub reference: Option<Reference>,
    /// Whether the reference is sorted from the frame before.
    pub shows_popping: bool,
    /// A heatmap that has no range gets one for the whole film from [`Film::fit_heatmap`].
    pub look: ResolveSettings,
    /// Whether the two pictures take turns.
    pub flickers: bool,
    /// Each frame is drawn this many times as wide and high, and averaged.
    pub samples: u32,
}

impl Film {
    pub(crate) const MAX_SAMPLES: u32 = 8;
    /// How long a flickering comparison shows each picture.
    pub(crate) const FLICKER_SECONDS: f64 = 0.5;

    /// One picture alone, as it is.
    pub(crate) fn of(path: CameraPath, shot: Shot) -> Self {
        let look = ResolveSettings { mix: Mix::Split(1.0), heatmap: None };
        Self { path, shot, reference: None, shows_popping: false, look, flickers: false, samples: 1 }
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.shot.options.transparent && self.shot.options.view == View::Color
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        let ([width, height], is_doubled) = (self.path.size(), self.look_at(0).mix == Mix::Beside);
        [width.saturating_mul(1 + u32::from(is_doubled)), height]
    }

    pub(crate) fn look_at(&self, frame: usize) -> ResolveSettings {
        let shows_second = (frame as f64 / self.path.fps() / Self::FLICKER_SECONDS) % 2.0 >= 1.0;
        match self.reference {
            None => ResolveSettings { mix: Mix::Split(1.0), ..self.look },
            Some(_) if self.flickers => ResolveSettings { mix: Mix::Split(f32::from(!shows_second)), ..self.look },
            Some(_) => self.look,
        }
    }

    /// Fails if the frames cannot be drawn, before any is.
    pub(crate) fn check(&self, renderer: &Renderer) -> Result<()> {
        let (Camera { width, height, .. }, limit) =
            (self.path.template.supersampled(self.samples), renderer.gpu().device().limits().max_texture_dimension_2d);
        require!(
            width.max(height) <= limit,
            "{width}x{height} is too large to draw at once; this GPU takes {limit} each way"
        );
        require!(self.size()[0] <= limit, "side by side, each picture can be {} wide", limit / 2);
        if let Some(Reference::Photo(photo)) = &self.reference {
            let size @ [wide, high] = photo.size();
            require!(self.path.len() == 1, "a photo belongs to one camera, so a comparison with it cannot be filmed");
            require!(size == [width, height], "a comparison with a photo is saved at its size, {wide}x{high}");
        }
        Ok(())
    }

    pub(crate) fn fit_heatmap(&mut self, renderer: &mut Renderer, opacity: f32, progress: &Progress) -> Result<()> {
        let (view, len) = (self.shot.options.view, self.path.len());
        if view == View::Color || self.look.heatmap.is_some() {
            return Ok(());
        }
        let mut histogram = vec![0; Heatmap::BINS];
        for frame in (0..len).step_by(len.div_ceil(FITTED_FRAMES)) {
            for shot in self.shots(frame) {
                progress.advance(0.0)?;
                Heatmap::count(view, &shot.render(renderer)?.values, &mut histogram);
            }
        }
        self.look.heatmap = Some((Heatmap::of_histogram(view, &histogram), opacity));
        Ok(())
    }

    /// The one or two pictures to draw for a frame.
    fn shots(&self, frame: usize) -> impl Iterator<Item = Shot> {
        let camera = self.path.frame(frame).supersampled(self.samples);
        let second = self.reference.as_ref().and_then(Reference::shot).map(|shot| match self.shows_popping {
            true => shot.under(&camera).sorted_from((&self.path.frame(frame.saturating_sub(1))).into()),
            false => shot.under(&camera),
        });
        std::iter::once(self.shot.under(&camera)).chain(second)
    }

    /// `overlay` may paint on each frame. `encode` gets them in order, on another thread.
    pub(crate) fn draw(
        &self,
        renderer: &mut Renderer,
        progress: &Progress,
        mut overlay: impl FnMut(&wgpu::TextureView, ResolveSettings),
        mut encode: impl FnMut(usize, &RgbaImage) -> Result<()> + Send,
    ) -> Result<()> {
        self.check(renderer)?;
        let (gpu, len) = (renderer.gpu().clone(), self.path.len());
        let ((queue, downloads), (give_back, spares)) =
            (mpsc::sync_channel::<Download>(QUEUED_FRAMES), mpsc::channel());
        std::thread::scope(|scope| {
            let encoder = scope.spawn(move || {
                let mut image = RgbaImage::default();
                downloads.into_iter().enumerate().try_for_each(|(index, download)| {
                    give_back.send(download.read_into(&mut image)?).ok();
                    encode(index, &image)?;
                    progress.advance((index + 1) as f32 / len as f32)
                })
            });
            let mut resolve = Resolve::new(&gpu).keeping_alpha(self.has_alpha()).supersampling(self.samples);
            let (mut frames, mut in_flight) = ([(); 2].map(|()| Frame::new(&gpu)), None);
            // The queue closes only when the encoder has failed, and its error comes first.
            let send = move |download: Option<Download>| {
                download.map_or(Ok(()), |it| queue.send(it).or(Err(Error::Cancelled)))
            };
            let drawn = (0..len).try_for_each(|index| {
                progress.advance(0.0)?;
                for (frame, Shot { scene, camera, options }) in frames.iter_mut().zip(self.shots(index)) {
                    renderer.draw_complete(frame, &scene, &camera, &options)?;
                }
                // It has arrived by now, so its reader need not poll the GPU while this thread submits.
                send(in_flight.take())?;
                let second = match &self.reference {
                    Some(Reference::Photo(photo)) => &***photo,
                    Some(Reference::Shot(_)) => &frames[1],
                    None => &frames[0],
                };
                let picture = resolve.run([&frames[0], second], self.look_at(index))?;
                overlay(&picture, self.look_at(index));
                in_flight = Some(Download::reusing(spares.try_recv().ok(), &gpu, &picture));
                Ok(())
            });
            let drawn = drawn.and_then(|()| send(in_flight));
            drop(send);
            encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(drawn)
        })
    }
}
