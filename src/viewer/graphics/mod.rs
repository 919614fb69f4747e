//! All that the viewer keeps on the GPU. It follows the [`State`], so a new one takes up where an old one left off.

mod canvas;
mod inquiries;
mod inquiry;
mod screenshot;
mod sides;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

pub(super) use self::canvas::Canvas;
use self::inquiries::Inquiries;
use self::inquiry::Resident;
pub(super) use self::screenshot::Screenshot;
use self::worker::Worker;
use super::Wake;
use super::pace::Resolution;
use super::settings::Against;
use super::shot::{Rival, Same, Second, Shot};
use super::state::{Severity, State};
use crate::analysis::Photo;
use crate::{Camera, Error, Frame, Gpu, GpuScene, Options, Scene};

pub(super) struct Graphics {
    pub gpu: Gpu,
    pub canvas: Canvas,
    /// The scene in the window, and the one that it is compared with.
    scenes: [Resident<Same<Scene>, GpuScene>; 2],
    /// Over this background.
    photo: Resident<(Same<Photo>, [f32; 3]), Frame>,
    /// Ahead of the workers, so that dropping cancels what they would otherwise finish.
    inquiries: Inquiries,
    /// For what the user is waiting to see.
    quick: Worker,
    /// For measurements over many frames.
    slow: Worker,
    /// For pictures on their way to a file.
    pub exporter: Worker,
}

impl Graphics {
    pub(super) fn new(gpu: &Gpu, wake: &Wake, state: &mut State) -> Self {
        (state.adapter, state.room.largest_side) = (gpu.name(), gpu.device().limits().max_texture_dimension_2d);
        Self {
            gpu: gpu.clone(),
            canvas: Canvas::new(gpu),
            scenes: Default::default(),
            photo: Resident::default(),
            inquiries: Inquiries::default(),
            quick: Worker::new(gpu, wake),
            slow: Worker::new(gpu, wake),
            exporter: Worker::new(gpu, wake),
        }
    }

    /// Takes a scene that its loader has already copied to `gpu`, for the first place or the second. If that GPU has
    /// been lost since, the scene is copied again in due course.
    pub(super) fn adopt(&mut self, place: usize, scene: &Arc<Scene>, gpu: &Gpu, on_gpu: GpuScene) {
        if !gpu.is_lost() {
            self.scenes[place].adopt(Same(Arc::clone(scene)), on_gpu);
            self.canvas.release_scenes();
        }
    }

    /// Takes in whatever the GPU and the workers have finished. Returns whether the window should be redrawn.
    pub(super) fn poll(&mut self, state: &mut State) -> bool {
        let mut errors = Vec::new();
        let mut news = self.canvas.poll(state).map_err(|error| errors.push(error)) != Ok(false);
        self.scenes.iter_mut().for_each(|scene| news |= scene.collect(&mut errors));
        news |= self.photo.collect(&mut errors) | self.inquiries.collect(&mut state.studies, &mut errors);
        errors.iter().for_each(|error| tell(state, error));
        let lacks_subgroups = self.gpu.subgroup_fault().is_some();
        news |= std::mem::replace(&mut state.subgroups_failed, lacks_subgroups) != lacks_subgroups;
        news
    }

    /// Starts on the next picture if it would differ, and else on what is asked about this one. Returns whether the
    /// interface has something new to show.
    pub(super) fn draw(&mut self, state: &mut State) -> bool {
        self.upload(state);
        self.note_sh_degrees(state);
        let scene = self.scenes[0].get();
        if let Some(scene) = scene {
            self.canvas.set_scene(scene, &mut state.figures);
        }
        self.canvas.set_rival(self.rival(state));
        let resolution = if state.may_be_coarse() { self.canvas.affordable } else { Resolution::FULL };
        let camera = scene.and(state.layout()).map(|layout| layout.camera_at(resolution));
        let drawn = self.canvas.draw(camera.as_ref(), resolution, self.sides(state));
        drawn.map_err(|error| tell(state, &error)).is_err() | self.pursue_questions(state)
    }

    /// Brings the picture up to date with the frames and the state.
    pub(super) fn resolve(&mut self, state: &mut State) {
        self.canvas.resolve(state).unwrap_or_else(|error| tell(state, &error));
    }

    /// Starts copying to the GPU what the state has and it lacks, and lets go of the rest.
    fn upload(&mut self, state: &State) {
        let scenes = [&state.scene, &state.second_scene].map(|open| Some(Same(Arc::clone(&open.as_ref()?.splats))));
        for (resident, scene) in self.scenes.iter_mut().zip(scenes) {
            if resident.follow(scene, &mut self.quick, |gpu, Same(scene)| GpuScene::upload_what_fits(gpu, &scene)) {
                self.canvas.release_scenes();
            }
        }
        let background = state.scene.as_ref().map(|open| state.settings.options.background_for(open.splats.traits()));
        let photo = state.photo.as_ref().map(|open| Same(Arc::clone(&open.photo))).zip(background);
        self.photo.follow(photo, &mut self.quick, |gpu, (Same(photo), background)| {
            Frame::of_rgb8(gpu, photo.size(), &photo.over(background))
        });
    }

    /// Tells the state, and the user, of each scene that the GPU holds only in part.
    fn note_sh_degrees(&self, state: &mut State) {
        for (place, resident) in self.scenes.iter().enumerate() {
            let open = if place == 0 { &mut state.scene } else { &mut state.second_scene };
            let Some((open, held)) = open.as_mut().zip(resident.get().map(|it| it.traits.sh_degree)) else { continue };
            let whole = open.splats.sh_degree();
            if std::mem::replace(&mut open.held_sh_degree, held) != held && held < whole {
                let text = format!(
                    "The GPU has too little free memory for SH degree {whole}, so {} is drawn at degree {held}.",
                    open.name
                );
                state.say(Severity::Warning, text);
            }
        }
    }

    fn rival(&self, state: &State) -> Option<Rival> {
        match state.against()? {
            Against::Order => None,
            Against::Scene => self.scenes[1].get().cloned().map(Same).map(Rival::Scene),
            Against::Photo => self.photo.get().cloned().map(Same).map(Rival::Photo),
        }
    }

    /// The options of each picture that is drawn. A second scene has the first's, with nothing hidden.
    fn sides(&self, state: &State) -> Vec<Options> {
        let mut sides = state.sides();
        if let Some(Rival::Scene(_)) = self.rival(state) {
            sides.push(Options { hidden: None, ..sides[0].clone() });
        }
        sides
    }

    /// What the window would show under this camera.
    pub(super) fn shots(&self, state: &State, camera: &Camera) -> Option<(Shot, Option<Second>)> {
        let (scene, sides) = (self.scenes[0].get()?, self.sides(state));
        let second_of = |scene| Some(Second::Shot(Box::new(Shot::new(scene, camera, sides.get(1)?))));
        let second = match self.rival(state) {
            None => second_of(scene),
            Some(Rival::Scene(second)) => second_of(&second),
            Some(Rival::Photo(photo)) => Some(Second::Photo(photo)),
        };
        Some((Shot::new(scene, camera, &sides[0]), second))
    }
}

/// A lost device is told of once it has been replaced.
fn tell(state: &mut State, error: &Error) {
    if !matches!(error, Error::DeviceLost(_)) {
        state.say(Severity::Error, error);
    }
}
