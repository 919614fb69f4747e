//! The scene in the window, and the user's camera in it.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use glam::{DMat3, DVec3};

use super::files::SaveKind;
use super::layout::Fit;
use super::levels::SceneLevels;
use super::navigation::Navigation;
use super::source::Source;
use super::timeline::Timeline;
use crate::analysis::Alignment;
use crate::document::{Document, Edit, Work};
use crate::scene::Similarity;
use crate::{Camera, Extent, IndexSet, Lens, Result, Scene};

pub(super) struct OpenScene {
    pub name: String,
    pub source: Source,
    pub document: Document,
    pub levels: SceneLevels,
    /// Whether it is only something to look at while the scene is read. Nothing is measured on it.
    pub is_preview: bool,
    /// For a second scene, how it was brought into the frame of the first.
    pub alignment: Option<Alignment>,
    pub cameras: Vec<Camera>,
    /// The dataset camera that was last chosen.
    pub camera_index: Option<usize>,
    /// Its up follows the document's, and also a camera that lies on its side.
    pub navigation: Navigation,
    pub timeline: Timeline,
    /// Where the dialog last saved something of it.
    pub save_folder: Option<PathBuf>,
    /// The last file that was written, in a dialog or not.
    pub last_saved: Option<PathBuf>,
    /// Whether the camera is where the timeline put it.
    is_on_path: bool,
    first_view: Camera,
    /// How the picture fits the window for as long as the camera stays where this one is.
    pin: Option<(Fit, Camera)>,
    frozen: Option<Frozen>,
}

/// A camera that the user has stepped out of, and the state to restore.
struct Frozen {
    camera: Camera,
    navigation: Navigation,
    pin: Option<(Fit, Camera)>,
}

pub(super) fn same_pose(a: &Camera, b: &Camera) -> bool {
    (a.position, a.world_from_camera) == (b.position, b.world_from_camera)
}

impl OpenScene {
    pub(super) fn new(name: String, document: Document, cameras: Vec<Camera>, up: DVec3, first_view: Camera) -> Self {
        let mut open = Self {
            name,
            source: Source::default(),
            navigation: Navigation::new(&first_view, up, document.scene().extent()),
            levels: SceneLevels::default(),
            is_preview: false,
            document,
            alignment: None,
            cameras,
            camera_index: None,
            timeline: Timeline::default(),
            save_folder: None,
            last_saved: None,
            is_on_path: false,
            first_view,
            pin: None,
            frozen: None,
        };
        open.go_home();
        open
    }

    pub(super) fn scene(&self) -> &Arc<Scene> {
        self.document.scene()
    }

    /// Whether a task that worked on `scene` worked on this one.
    pub(super) fn is(&self, scene: &Weak<Scene>) -> bool {
        scene.as_ptr() == Arc::as_ptr(self.scene())
    }

    /// Takes the splats of a newer load, and keeps the camera, the up and the path.
    pub(super) fn replace_splats(&mut self, newer: Self) {
        if let Some(transform) = self.source.saved_transform {
            return self.move_into(newer, transform);
        }
        self.document = self.document.moved_to(Arc::clone(newer.scene()));
        (self.source, self.levels) = (newer.source, newer.levels);
        if self.cameras.is_empty() {
            self.cameras = newer.cameras;
        }
    }

    /// Takes the scene that this one was saved as. That has the transform in it, which the camera and the path follow.
    fn move_into(&mut self, newer: Self, transform: Similarity) {
        let camera = self.navigation.camera().transformed(transform);
        let path = self.document.path().map(|path| Arc::new(path.transformed(transform)));
        *self = Self { save_folder: self.save_folder.take(), last_saved: self.last_saved.take(), ..newer };
        self.go_exactly_to(&camera, Fit::Window);
        self.document.apply(Edit::SetPath(path)).expect("a path names no splats");
    }

    /// Keeps the camera where the user has moved it in the scene's preview.
    pub(super) fn continue_from(&mut self, preview: Self) {
        if !same_pose(preview.navigation.camera(), &preview.first_view) {
            (self.navigation, self.pin, self.camera_index) = (preview.navigation, preview.pin, preview.camera_index);
        }
    }

    /// A first view that is not a dataset camera's follows the chosen up.
    pub(super) fn go_home(&mut self) {
        let camera = self.first_view.clone();
        if self.cameras.iter().any(|other| same_pose(other, &camera)) {
            self.navigation.go_to(&camera);
        } else {
            self.navigation.go_to_rotated(&camera);
        }
        self.arrive_at(&camera, Fit::Window);
    }

    pub(super) fn go_to(&mut self, camera: &Camera, fit: Fit) {
        self.navigation.go_to(camera);
        self.arrive_at(camera, fit);
    }

    fn arrive_at(&mut self, camera: &Camera, fit: Fit) {
        self.camera_index = self.cameras.iter().position(|other| same_pose(other, camera));
        (self.pin, self.is_on_path) = (Some((fit, self.navigation.camera().clone())), false);
    }

    /// Puts the playhead on this frame or on the last, and looks through it.
    pub(super) fn go_to_frame(&mut self, frame: usize, fit: Fit) {
        let Some(path) = self.document.path() else { return };
        self.timeline.frame = frame.min(path.len() - 1);
        self.go_onto_path(&path.frame(self.timeline.frame), fit);
    }

    pub(super) fn go_onto_path(&mut self, camera: &Camera, fit: Fit) {
        self.frozen = None;
        self.go_exactly_to(camera, fit);
        self.is_on_path = true;
    }

    pub(super) fn is_on_path(&self) -> bool {
        self.is_on_path && self.pin.is_some() && self.document.path().is_some()
    }

    pub(super) fn is_moving(&self) -> bool {
        self.navigation.is_moving() || self.timeline.playing_at.is_some() || self.timeline.is_scrubbed
    }

    /// Like [`Self::go_to`], but with the camera as it is even if the scene is flipped.
    pub(super) fn go_exactly_to(&mut self, camera: &Camera, fit: Fit) {
        self.navigation.go_exactly_to(camera);
        self.arrive_at(camera, fit);
    }

    /// Hides just the splats that a file lists, which therefore need no saving.
    pub(super) fn hide_as_saved(&mut self, hidden: Option<Arc<IndexSet>>) -> Result<()> {
        self.document.apply(Edit::SetHidden(hidden.unwrap_or_default()))?;
        self.document.mark_saved(Work { hidden: Some(Arc::clone(self.document.hidden())), ..Work::default() });
        Ok(())
    }

    /// The fullest form in which the edits can still be saved.
    pub(super) fn save_kind(&self) -> SaveKind {
        if self.scene().is_mesh() || self.source.has_changed() { SaveKind::Indices } else { SaveKind::Scene }
    }

    /// Shows all that a dataset camera sees, and nothing else.
    pub(super) fn choose_camera(&mut self, index: usize) {
        self.go_to(&self.cameras[index].clone(), Fit::Aspect);
        self.camera_index = Some(index);
    }

    /// Goes to the next dataset camera, or to the previous one, wrapping around at the ends.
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

    /// The dataset camera that the user is looking through.
    pub(super) fn current_camera(&self) -> Option<(usize, &Camera)> {
        let index = self.camera_index?;
        Some((index, self.cameras.get(index)?)).filter(|(_, it)| it.position == self.navigation.camera().position)
    }

    /// Fills the view of `shown` with the selection, or else with the subject.
    pub(super) fn frame(&mut self, shown: &Camera) {
        let (scene, selected) = (self.scene(), self.document.selected());
        let splats = scene.splats().iter().filter(|splat| selected.contains(splat.file_index));
        let ends =
            splats.flat_map(|it| [-2.0, 2.0].map(|sigmas| it.position + f64::from(sigmas * it.scale.max_element())));
        let corners =
            scene.triangles().iter().filter(|it| selected.contains(it.file_index)).flat_map(|it| it.positions);
        let bounds = ends.chain(corners).map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let extent = bounds.map(|(low, high)| Extent { center: low.midpoint(high), radius: 0.5 * low.distance(high) });
        let extent = extent.filter(|extent| extent.radius > 0.0).unwrap_or(scene.extent());
        self.navigation.frame(extent, (0.5 * shown.size() / shown.focal).min_element().atan());
    }

    pub(super) fn fit(&self) -> Fit {
        self.pin.as_ref().map_or(Fit::Window, |&(fit, _)| fit)
    }

    /// Lets a camera that has moved fill the window again. The picture now takes `fraction` of its height, and
    /// grows without a change of scale.
    pub(super) fn unpin_if_moved(&mut self, fraction: f64) {
        let camera = self.navigation.camera();
        // A path keeps its field of view instead, or each keyframe that is made from the last would be wider.
        let keeps_scale = camera.lens != Lens::Equirect && !self.is_on_path;
        if self.pin.take_if(|(_, pinned)| !same_pose(pinned, camera)).is_some() && keeps_scale {
            self.navigation.scale_height(fraction.recip());
        }
    }

    pub(super) fn reset_lens(&mut self) {
        self.navigation.set_lens(self.first_view.lens);
        self.navigation.set_distortion(self.first_view.distortion);
        self.navigation.set_fov(self.first_view.fov());
        self.navigation.set_span(self.first_view.span());
    }

    /// Right, down and forward in the front view, which is level and faces as near to the saved scene's +Z as it can.
    pub(super) fn axes(&self) -> DMat3 {
        let (up, saved_axes) = (self.navigation.up(), self.document.transform().rotation().transpose());
        let ahead = if saved_axes.z_axis.dot(up).abs() < 0.8 { saved_axes.z_axis } else { saved_axes.y_axis };
        let forward = ahead.reject_from_normalized(up).normalize();
        DMat3::from_cols(forward.cross(up), -up, forward)
    }

    /// Faces the pivot in this direction, through an orthographic lens.
    pub(super) fn look_along(&mut self, forward: DVec3) {
        let (axes, is_vertical) = (self.axes(), forward.dot(self.navigation.up()).abs() > 0.8);
        let right = if is_vertical { axes.x_axis.reject_from_normalized(forward) } else { forward.cross(-axes.y_axis) };
        let right = right.normalize();
        self.navigation.set_lens(Lens::Orthographic);
        self.navigation.face_pivot(DMat3::from_cols(right, forward.cross(right), forward));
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
    pub(super) fn unfreeze(&mut self) {
        if let Some(frozen) = self.frozen.take() {
            (self.navigation, self.pin) = (frozen.navigation, frozen.pin);
        }
    }
}
