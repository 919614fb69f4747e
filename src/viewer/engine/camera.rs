//! Moves the camera and its pivot, and loads the dataset's cameras.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use glam::{DVec3, Vec2};

use super::Engine;
use crate::scene::Held;
use crate::viewer::commands::CameraCommand;
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::layout::Fit;
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::open_scene::same_pose;
use crate::viewer::preferences::Tab;
use crate::viewer::settings::Against;
use crate::{Camera, Lens, Result, Scene, io, reference};

impl Engine {
    pub(super) fn move_camera(&mut self, command: CameraCommand) {
        let Some((layout, open)) = self.state.layout().zip(self.state.scene.as_mut()) else { return };
        let before = open.navigation.camera().clone();
        let sets_lens = matches!(command, CameraCommand::SetLens(_) | CameraCommand::SetDistortion(_));
        match command {
            CameraCommand::Move { seconds, gesture, thrust } => open.navigation.advance(seconds, gesture, thrust),
            CameraCommand::Home => open.go_home(),
            CameraCommand::Frame => open.frame(&layout.camera),
            CameraCommand::GoTo(camera) => open.go_exactly_to(&camera, Fit::Window),
            CameraCommand::Choose(index) => open.choose_camera(index),
            CameraCommand::Step { forwards } => open.step_camera(forwards),
            CameraCommand::ToggleFreeze if open.frozen().is_some() => open.unfreeze(),
            CameraCommand::ToggleFreeze => open.freeze(layout.camera),
            CameraCommand::SetLens(lens) => open.navigation.set_lens(lens),
            CameraCommand::SetFov(fov) => open.navigation.set_fov(fov),
            CameraCommand::SetSpan(span) => open.navigation.set_span(span),
            CameraCommand::ToggleOrthographic => {
                open.navigation.set_lens(if before.is_orthographic() { Lens::Pinhole } else { Lens::Orthographic });
            }
            CameraCommand::LookAlong(forward) => open.look_along(forward),
            CameraCommand::SetDistortion(distortion) => open.navigation.set_distortion(distortion),
        }
        if !same_pose(&before, open.navigation.camera()) {
            open.timeline.playing_at = None;
            self.state.settings.end_sort_comparison();
        }
        if sets_lens {
            self.give_path_the_lens();
        }
    }

    pub(super) fn unpin_moved_camera(&mut self) {
        // A photo keeps its shape wherever the camera goes.
        let layout = self.state.layout().filter(|_| self.state.against() != Some(Against::Photo));
        layout.zip(self.state.scene.as_mut()).into_iter().for_each(|(it, open)| open.unpin_if_moved(it.height_share));
    }

    /// Looks for the surface at a position from 0 to 1 across and down all the panes, or else in the middle of the view.
    pub(super) fn pick(&mut self, position: Option<Vec2>, answer: fn(Weak<Scene>, Option<DVec3>) -> Message) {
        let Some((layout, open)) = self.state.layout().zip(self.state.scene.as_ref()) else { return };
        let (options, scene) = (self.state.sides()[0].adapted_to(&layout.camera), Arc::clone(open.scene()));
        let levels = open.levels.built.clone().filter(|_| scene.held() != Held::All);
        self.tasks.spawn(move || {
            let pixel = layout.pixel_at(position.unwrap_or(Vec2::new(0.5 / layout.panes as f32, 0.5)));
            let nearby = levels.and_then(|levels| levels.scene_at(&layout.camera, &options, pixel).ok());
            let point = reference::surface_point(nearby.as_ref().unwrap_or(&scene), &layout.camera, &options, pixel);
            answer(Arc::downgrade(&scene), point)
        });
    }

    /// After a flight, an orbit turns about what is then in the middle of the view.
    pub(super) fn update_pivot(&mut self) {
        if !self.is_picking_center && self.state.scene.as_mut().is_some_and(|it| it.navigation.take_need_of_pivot()) {
            self.is_picking_center = true;
            self.pick(None, Message::CenterPicked);
        }
    }

    pub(super) fn open_cameras(&mut self, path: PathBuf) {
        let Some(open) = &self.state.scene else { return };
        let (scene, file) = (Arc::clone(open.scene()), open.source.file.clone());
        self.tasks.spawn(move || {
            let cameras = io::load_cameras(&path, &file, &scene);
            Message::CamerasRead(Arc::downgrade(&scene), path, cameras)
        });
    }

    pub(super) fn use_cameras(
        &mut self,
        scene: &Weak<Scene>,
        file: PathBuf,
        read: Result<(Vec<Camera>, Option<String>)>,
    ) {
        let action = FileAction::Open(OpenKind::Cameras);
        let Some((cameras, warning)) = self.finish(action, read) else { return };
        let Some(open) = self.state.scene.as_mut().filter(|open| open.is(scene)) else { return };
        (open.cameras, open.source.named_cameras) = (cameras, Some(file));
        open.choose_camera(0);
        warning.into_iter().for_each(|text| self.state.notices.add_about(Topic::File(action), Severity::Warning, text));
        self.close_reference(Against::Photo);
        self.show_tab(Tab::Cameras);
    }
}
