//! The scene in the window, and the user's place in it.

use std::sync::Arc;

use glam::DVec3;

use super::commands::Output;
use super::hiding::Hiding;
use super::layout::Framing;
use super::navigation::{Navigation, turned};
use super::source::Source;
use crate::analysis::Alignment;
use crate::{Camera, IndexSet, Lens, Result, Scene};

pub(super) struct OpenScene {
    pub name: String,
    pub source: Source,
    pub splats: Arc<Scene>,
    /// The degree of spherical harmonics that the GPU has room for.
    pub held_sh_degree: u32,
    pub hiding: Hiding,
    /// For a second scene, how it was brought into the frame of the first.
    pub alignment: Option<Alignment>,
    pub cameras: Vec<Camera>,
    /// The dataset camera that was last chosen.
    pub camera_index: Option<usize>,
    pub navigation: Navigation,
    /// Left for the engine to save.
    pub newly_chosen_up: Option<DVec3>,
    /// The last up that the user asked for. The navigation's own also follows a camera that lies on its side.
    pub asked_up: Option<DVec3>,
    first_view: Camera,
    /// How the picture is framed for as long as the camera stays where this one is.
    pin: Option<(Framing, Camera)>,
    frozen: Option<Frozen>,
}

/// A camera that the user has stepped out of, and the way back.
struct Frozen {
    camera: Camera,
    navigation: Navigation,
    pin: Option<(Framing, Camera)>,
}

pub(super) fn same_pose(a: &Camera, b: &Camera) -> bool {
    (a.position, a.world_from_camera) == (b.position, b.world_from_camera)
}

impl OpenScene {
    pub(super) fn new(name: String, scene: Scene, cameras: Vec<Camera>, up: DVec3, first_view: Camera) -> Self {
        let mut open = Self {
            name,
            source: Source::default(),
            navigation: Navigation::new(&first_view, up, scene.extent()),
            held_sh_degree: scene.sh_degree(),
            splats: Arc::new(scene),
            hiding: Hiding::default(),
            alignment: None,
            cameras,
            camera_index: None,
            newly_chosen_up: None,
            asked_up: None,
            first_view,
            pin: None,
            frozen: None,
        };
        open.go_home();
        open
    }

    /// Takes the splats of a newer load, and keeps the user's place. Indices mean nothing in another file.
    pub(super) fn renew(&mut self, newer: Self) {
        (self.source, self.splats, self.hiding) = (newer.source, newer.splats, newer.hiding);
        self.held_sh_degree = newer.held_sh_degree;
        if self.cameras.is_empty() {
            self.cameras = newer.cameras;
        }
    }

    pub(super) fn go_home(&mut self) {
        self.go_to(&self.first_view.clone(), Framing::Fill);
    }

    pub(super) fn go_to(&mut self, camera: &Camera, framing: Framing) {
        self.navigation.go_to(camera);
        self.arrive_at(camera, framing);
    }

    fn arrive_at(&mut self, camera: &Camera, framing: Framing) {
        self.camera_index = self.cameras.iter().position(|other| same_pose(other, camera));
        self.pin = Some((framing, self.navigation.camera().clone()));
    }

    /// Like [`Self::go_to`], but with the camera as it is even if the scene has been turned over.
    pub(super) fn take_view(&mut self, camera: &Camera, framing: Framing) {
        self.navigation.stand_as(camera);
        self.arrive_at(camera, framing);
    }

    /// Hides just the splats that a file lists, which so need no saving.
    pub(super) fn hide_as_saved(&mut self, hidden: Option<Arc<IndexSet>>) -> Result<()> {
        let hidden = hidden.unwrap_or_default();
        hidden.check_in(&self.splats)?;
        self.hiding.set(Arc::clone(&hidden));
        self.hiding.mark_saved(hidden);
        Ok(())
    }

    /// The fullest way in which what is hidden can still be saved.
    pub(super) fn hiding_output(&self) -> Output {
        if self.splats.is_mesh() || self.source.has_changed() { Output::Indices } else { Output::Remainder }
    }

    /// Shows all that a dataset camera sees, and nothing else.
    pub(super) fn choose_camera(&mut self, index: usize) {
        self.go_to(&self.cameras[index].clone(), Framing::Shape);
        self.camera_index = Some(index);
    }

    /// Goes to the next dataset camera, or to the previous one, and round again after the last.
    pub(super) fn step_camera(&mut self, forwards: bool) {
        let count = self.cameras.len();
        let Some(last) = count.checked_sub(1) else { return };
        self.choose_camera(match (self.camera_index, forwards) {
            (Some(index), true) => (index + 1) % count,
            (Some(index), false) => (index + last) % count,
            (None, true) => 0,
            (None, false) => last,
        });
    }

    pub(super) fn framing(&self) -> Framing {
        self.pin.as_ref().map_or(Framing::Fill, |&(framing, _)| framing)
    }

    /// Lets a camera that has moved fill the window again. The picture takes `share` of the window's height now, and
    /// grows without a change of scale.
    pub(super) fn unpin_if_moved(&mut self, share: f64) {
        let camera = self.navigation.camera();
        if self.pin.take_if(|(_, pinned)| !same_pose(pinned, camera)).is_some() && camera.lens != Lens::Equirect {
            self.navigation.heighten(share.recip());
        }
    }

    /// Stands the scene on another axis. A first view that is not the dataset's turns with it.
    pub(super) fn set_up(&mut self, up: DVec3) {
        let before = self.navigation.up();
        let mut at_home = self.navigation.clone();
        at_home.go_to(&self.first_view);
        let (home, pivot) = (at_home.camera().clone(), at_home.pivot());
        if up != before {
            let turn = self.navigation.set_up(up);
            if !self.cameras.iter().any(|camera| same_pose(camera, &self.first_view)) {
                self.first_view = turned(&home, turn, pivot);
            }
        }
        (self.asked_up, self.newly_chosen_up) = (Some(up), Some(up));
    }

    pub(super) fn turn_over(&mut self) {
        self.navigation.turn_over();
        self.asked_up = Some(self.navigation.up());
        self.newly_chosen_up = self.asked_up;
    }

    /// Which way is up, if the user has made it another than the file's.
    pub(super) fn chosen_up(&self) -> Option<DVec3> {
        self.asked_up.filter(|up| !up.abs_diff_eq(self.source.own_up, 1e-9))
    }

    /// Does again what the user did to get this up.
    pub(super) fn restore_up(&mut self, up: DVec3) {
        if up.abs_diff_eq(-self.navigation.up(), 1e-9) {
            self.turn_over()
        } else {
            self.set_up(up)
        }
        self.newly_chosen_up = None;
    }

    pub(super) fn reset_lens(&mut self) {
        self.navigation.set_lens(self.first_view.lens);
        self.navigation.set_distortion(self.first_view.distortion);
        self.navigation.set_fov(self.first_view.fov());
    }

    pub(super) fn frozen(&self) -> Option<&Camera> {
        self.frozen.as_ref().map(|frozen| &frozen.camera)
    }

    /// How far ahead of the frozen camera its subject is.
    pub(super) fn frozen_depth(&self) -> Option<f64> {
        self.frozen.as_ref().map(|frozen| frozen.navigation.pivot().distance(frozen.camera.position))
    }

    /// Leaves `camera`, which is that of the picture on the screen, where it is, and steps outside.
    pub(super) fn freeze(&mut self, camera: Camera) {
        self.frozen = Some(Frozen { camera, navigation: self.navigation.clone(), pin: self.pin.take() });
        self.navigation.step_outside();
    }

    /// Steps back into the frozen camera.
    pub(super) fn thaw(&mut self) {
        if let Some(frozen) = self.frozen.take() {
            (self.navigation, self.pin) = (frozen.navigation, frozen.pin);
        }
    }
}
