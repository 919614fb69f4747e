//! All that the viewer keeps on the GPU. It only reads the [`State`], so a new one carries on where an old one ended.

mod canvas;
mod frames;
mod measuring;
mod query;
mod screenshot;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

use by_address::ByAddress;

pub(super) use self::canvas::Canvas;
use self::measuring::{Inputs, Measuring};
use self::query::Query;
pub(super) use self::screenshot::Screenshot;
use self::worker::Worker;
use super::background::Wake;
use super::messages::Message;
use super::resolution::Resolution;
use super::settings::Against;
use super::state::{FIRST, SECOND, State};
use crate::analysis::{Photo, Reference, Shot};
use crate::{Camera, Error, Frame, Gpu, GpuScene, Heatmap, Scene};

pub(super) struct Graphics {
    pub gpu: Gpu,
    pub canvas: Canvas,
    /// The GPU's copies of the first and the second scene.
    scenes: [Query<ByAddress<Arc<Scene>>, GpuScene>; 2],
    /// The photo, composited over this background.
    photo: Query<(ByAddress<Arc<Photo>>, [f32; 3]), Frame>,
    /// Declared before the workers, so that its work is cancelled before they are joined.
    measuring: Measuring,
    /// For quick work, and for slow.
    workers: [Worker; 2],
    /// Draws the pictures that are saved to files.
    pub exporter: Worker,
    /// Errors not reported yet.
    errors: Vec<Error>,
}

impl Graphics {
    /// `fitted` is the heatmap range to start with.
    pub(super) fn new(gpu: &Gpu, wake: &Wake, fitted: Option<Heatmap>) -> Self {
        Self {
            gpu: gpu.clone(),
            canvas: Canvas::new(gpu, fitted),
            scenes: Default::default(),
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
            self.scenes[index] = Query::finished(ByAddress(Arc::clone(scene)), on_gpu);
            self.canvas.release_scenes();
        }
    }

    pub(super) fn clear_measurements(&mut self) {
        self.measuring = Measuring::default();
    }

    pub(super) fn is_busy(&self) -> bool {
        self.canvas.is_awaiting_gpu() || self.measuring.is_busy()
    }

    /// Reports what the GPU and the workers have finished, and whatever else the state does not have yet.
    pub(super) fn poll(&mut self, state: &State) -> Vec<Message> {
        let (errors, mut messages) = (&mut self.errors, Vec::new());
        for (index, scene) in self.scenes.iter_mut().enumerate() {
            if scene.poll(errors) {
                messages.extend(scene.get().map(|scene| Message::Uploaded(index, scene.properties.sh_degree)));
            }
        }
        let needs_redraw = self.canvas.poll().map_err(|error| errors.push(error)) != Ok(false);
        self.canvas.stats.awaits_first_picture &= errors.is_empty();
        if needs_redraw | self.photo.poll(errors) || self.canvas.stats != state.stats {
            messages.push(Message::Stats(self.canvas.stats.clone().into()));
        }
        messages.extend(self.measuring.poll_inspection(errors).then_some(Message::InspectionFailed));
        let results = self.measuring.poll(errors);
        messages.extend((results != state.results).then(|| Message::Results(results.into())));
        // A lost device is reported once it has been replaced. A repeated error would cause a redraw, and so itself.
        let is_new = |error: &Error| !matches!(error, Error::DeviceLost(_)) && !state.notices.shows(error);
        messages.extend(errors.drain(..).filter(is_new).map(Message::GpuFailed));
        messages
    }

    /// Starts the next picture if it would differ, or else the measurements.
    pub(super) fn draw(&mut self, state: &State) {
        self.upload(state);
        let resolution = if state.may_lower_resolution() { self.canvas.adaptive } else { Resolution::FULL };
        let drawn = match state.layout().and_then(|layout| self.shot(state, &layout.camera_at(resolution))) {
            Some((shot, reference)) => {
                self.canvas.draw(shot, reference, state.against().unwrap_or_default(), resolution)
            }
            None => self.canvas.compile_ahead(&state.sides()),
        };
        self.errors.extend(drawn.err());
        let inputs = Inputs::of(state, |camera| self.shot(state, camera));
        self.measuring.update(state, inputs, &mut self.canvas, &self.workers);
    }

    /// Brings the picture up to date with the frames and the state.
    pub(super) fn resolve(&mut self, state: &State) {
        self.errors.extend(self.canvas.resolve(state).err());
    }

    /// Starts uploading new scenes and photos, and frees those that were closed.
    fn upload(&mut self, state: &State) {
        let [worker, _] = &self.workers;
        for (copy, open) in self.scenes.iter_mut().zip([&state.scene, &state.second_scene]) {
            let scene = open.as_ref().map(|open| ByAddress(Arc::clone(open.scene())));
            if copy.update(scene, |scene| Some(worker.start(move |it, _| GpuScene::upload_what_fits(it.gpu(), &scene))))
            {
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

    /// What the window would show under this camera, and what it would be compared with.
    pub(super) fn shot(&self, state: &State, camera: &Camera) -> Option<(Shot, Option<Reference>)> {
        let (scene, sides) = (self.scenes[FIRST].get()?, state.sides());
        let shot = Shot::new(scene, camera, &sides[0]);
        let reference = state.against().and_then(|against| match against {
            Against::Order => Some(shot.in_order(sides.get(1)?.order).into()),
            Against::Scene => Some(shot.of_scene(self.scenes[SECOND].get()?).into()),
            Against::Photo => Some(Reference::Photo(ByAddress(Arc::clone(self.photo.get()?)))),
        });
        Some((shot, reference))
    }
}
