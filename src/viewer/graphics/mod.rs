//! All that the viewer keeps on the GPU. It only reads the [`State`], so a new one carries on where an old one ended.

mod canvas;
mod editing;
mod frames;
mod measuring;
mod query;
mod recording;
mod scene_copy;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

use by_address::ByAddress;

pub(super) use self::canvas::Canvas;
use self::measuring::{Inputs, Measuring};
use self::query::Query;
pub(super) use self::recording::Recording;
use self::scene_copy::SceneCopy;
use self::worker::Worker;
use super::background::Wake;
use super::messages::Message;
use super::notices::Topic;
use super::settings::Against;
use super::state::{FIRST, SECOND, State};
use crate::analysis::{Photo, Reference, Shot};
use crate::render::Pace;
use crate::{Camera, Error, Frame, Gpu, GpuScene, Heatmap, Options, Result, Scene};

pub(super) struct Graphics {
    pub gpu: Gpu,
    pub canvas: Canvas,
    /// The GPU's copies of the first and the second scene.
    scenes: [SceneCopy; 2],
    wake: Wake,
    /// The photo, composited over this background.
    photo: Query<(ByAddress<Arc<Photo>>, [f32; 3]), Frame>,
    /// Declared before the workers, so that its work is cancelled before they are joined.
    measuring: Measuring,
    /// For quick work, and for slow.
    workers: [Worker; 2],
    /// Draws the pictures that are saved to files.
    pub exporter: Worker,
    /// Errors in drawing that are not reported yet.
    errors: Vec<Error>,
}

impl Graphics {
    /// `fitted` is the heatmap range to start with.
    pub(super) fn new(gpu: &Gpu, wake: &Wake, fitted: Option<Heatmap>) -> Self {
        Self {
            gpu: gpu.clone(),
            canvas: Canvas::new(gpu, fitted),
            scenes: Default::default(),
            wake: Arc::clone(wake),
            photo: Query::default(),
            measuring: Measuring::default(),
            workers: [(); 2].map(|()| Worker::new(gpu, wake)),
            exporter: Worker::new(gpu, wake),
            errors: Vec::new(),
        }
    }

    /// Takes the first or the second scene from its loader. If it is on a GPU that was lost, it is uploaded again later.
    pub(super) fn adopt(&mut self, index: usize, scene: &Arc<Scene>, on_gpu: GpuScene) {
        if on_gpu.gpu.is(&self.gpu) {
            self.scenes[index] = SceneCopy::uploaded(scene, on_gpu);
            self.canvas.release_scenes();
        }
    }

    /// For work that the user is waiting to see.
    pub(super) fn quick_worker(&self) -> &Worker {
        &self.workers[0]
    }

    pub(super) fn clear_measurements(&mut self) {
        self.measuring = Measuring::default();
    }

    pub(super) fn is_busy(&self) -> bool {
        self.canvas.is_awaiting_gpu() || self.measuring.is_busy() || self.scenes.iter().any(SceneCopy::is_busy)
    }

    /// Reports what the GPU and the workers have finished, and whatever else the state does not have yet.
    pub(super) fn poll(&mut self, state: &State) -> Vec<Message> {
        let (mut of_scenes, mut of_measurements, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        let has_uploaded = self.scenes.iter_mut().fold(false, |any, scene| any | scene.poll(&mut of_scenes));
        let needs_redraw = has_uploaded | (self.canvas.poll().map_err(|error| self.errors.push(error)) != Ok(false));
        messages.extend(self.canvas.take_has_drawn().then_some(Message::PictureDrawn));
        let stats = &mut self.canvas.stats;
        stats.scene_bytes = self.scenes[FIRST].live.gpu_bytes();
        stats.is_streaming = stats.reduced_to.is_some() && self.scenes.iter().any(|scene| scene.live.is_streaming());
        stats.awaits_first_picture &= self.errors.is_empty() && of_scenes.is_empty();
        if needs_redraw | self.photo.poll(&mut of_scenes) || self.canvas.stats != state.stats {
            messages.push(Message::Stats(self.canvas.stats.clone().into()));
        }
        messages.extend(self.measuring.poll_inspection(&mut of_measurements).then_some(Message::InspectionFailed));
        let results = self.measuring.poll(&mut of_measurements);
        messages.extend((results != state.results).then(|| Message::Results(results.into())));
        // A lost device is reported once it has been replaced. A repeated error would cause a redraw, and so itself.
        let is_new = |error: &Error| !matches!(error, Error::DeviceLost(_)) && !state.notices.shows(error);
        let of_picture = std::mem::take(&mut self.errors);
        for (topic, errors) in
            [(Topic::Picture, of_picture), (Topic::Scene, of_scenes), (Topic::Measurement, of_measurements)]
        {
            messages.extend(errors.into_iter().filter(is_new).map(|error| Message::GpuFailed(topic, error)));
        }
        messages
    }

    /// Starts the next picture if it would differ, or else the measurements.
    pub(super) fn draw(&mut self, state: &State) {
        self.upload(state);
        let drawn = self.draw_picture(state);
        self.errors.extend(drawn.err());
        let inputs = Inputs::of(state, |camera| self.shot(state, camera, true));
        self.measuring.update(state, inputs, self.scenes[FIRST].live.full(), &mut self.canvas, &self.workers);
    }

    fn draw_picture(&mut self, state: &State) -> Result<()> {
        let (live, sides) = (&self.scenes[FIRST].live, state.sides());
        let (Some(full), Some(layout)) = (live.full(), state.layout()) else {
            return self.canvas.compile_ahead(&sides);
        };
        let frame_ms = state.stats.frame_times.back().map_or(0.0, |frame| frame.0);
        let pace = Pace { quality: self.canvas.adaptive, is_moving: state.may_lower_quality(), frame_ms };
        let for_frame =
            |index: usize, options: &Options| self.scenes[index].live.for_frame(&layout.camera, options, pace);
        let Some(scene) = for_frame(FIRST, &sides[0])? else { return Ok(()) };
        let whole = Options { budget: None, ..sides[0].clone() };
        let shot = Shot::new(&scene, &pace.current().resolution().apply(&layout.camera), &whole);
        let shot = shot.with(|options| options.tinted = state.tinted());
        let reference = self.reference(state, &shot, for_frame(SECOND, &Options { hidden: None, ..whole })?.as_ref());
        self.canvas.adjustable_len = live.adjustable_len(&sides[0]);
        self.canvas.draw(full, (shot, reference), state.against().unwrap_or_default(), pace.current())
    }

    /// Brings the picture up to date with the frames and the state.
    pub(super) fn resolve(&mut self, state: &State) {
        self.errors.extend(self.canvas.resolve(state).err());
    }

    /// Starts uploading new scenes and photos, and frees those that were closed.
    fn upload(&mut self, state: &State) {
        let [worker, _] = &self.workers;
        for (copy, open) in self.scenes.iter_mut().zip([&state.scene, &state.second_scene]) {
            if copy.update(open.as_ref(), state.limits.gpu_memory, worker, &self.wake) {
                self.canvas.release_scenes();
            }
        }
        let background =
            state.scene.as_ref().map(|open| state.settings.options.background_for(open.scene().properties()));
        let photo = state.photo.as_ref().map(|open| ByAddress(Arc::clone(&open.photo))).zip(background);
        self.photo.update(photo, |(photo, background)| {
            Some(
                worker
                    .start(move |renderer, _| Frame::from_rgb8(renderer.gpu(), photo.size(), &photo.over(background))),
            )
        });
    }

    /// What `render` would draw under this camera, and what it would be compared with. `None` for a preview.
    pub(super) fn shot(
        &self,
        state: &State,
        camera: &Camera,
        at_full_detail: bool,
    ) -> Option<(Shot, Option<Reference>)> {
        state.scene.as_ref().filter(|open| !open.is_preview)?;
        let mut options = state.sides().swap_remove(0);
        options.budget.take_if(|_| at_full_detail);
        let shot = Shot::new(self.scenes[FIRST].live.exact(&options)?, camera, &options);
        let reference = self.reference(state, &shot, self.scenes[SECOND].live.full());
        Some((shot, reference))
    }

    fn reference(&self, state: &State, shot: &Shot, second_scene: Option<&Arc<GpuScene>>) -> Option<Reference> {
        match state.against()? {
            Against::Order => Some(shot.in_order(state.sides().get(1)?.order).into()),
            Against::Sort => Some(shot.sorted_from(state.settings.comparison.sort_from?).into()),
            Against::Scene => Some(shot.of_scene(second_scene?).into()),
            Against::Photo => Some(Reference::Photo(ByAddress(Arc::clone(self.photo.get()?)))),
        }
    }
}
