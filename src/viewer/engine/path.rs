//! Edits and plays the camera path.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::Engine;
use crate::analysis::Target;
use crate::camera_path::{CameraPath, Keyframes, Pose};
use crate::document::{Edit, Work};
use crate::error::require;
use crate::view_file::CompareMode;
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::layout::Fit;
use crate::viewer::measurements::Inspected;
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::preferences::Tab;
use crate::viewer::settings::Against;
use crate::viewer::timeline::{PathCommand, PathSetting, Timeline};
use crate::{Result, Scene, io};

/// What a new keyframe adds to the path.
const SECONDS_PER_KEYFRAME: f64 = 3.0;

impl Engine {
    pub(super) fn apply_to_path(&mut self, command: PathCommand) {
        // A key that is pressed while the camera is dragged makes a step of its own.
        self.is_dragging_edit &= matches!(command, PathCommand::Retime(_) | PathCommand::Set(_));
        let result = self.try_on_path(command);
        self.state.notices.report(result);
    }

    fn try_on_path(&mut self, command: PathCommand) -> Result<()> {
        let Some((layout, open)) = self.state.layout().zip(self.state.scene.as_mut()) else { return Ok(()) };
        let (path, up) = (open.document.path().cloned(), open.navigation.up());
        let view = layout.camera.with_size(path.as_ref().map_or(CameraPath::DEFAULT_SIZE, |path| path.size()));
        let Timeline { frame, selected, playing_at, .. } = open.timeline;
        match (command, path) {
            (PathCommand::Orbit, _) => {
                let orbit = CameraPath::orbit(&view, open.navigation.pivot(), up);
                self.replace_path(Some(orbit.edited(|_| {}).into()));
            }
            (PathCommand::Tour, _) => {
                let mut tour = CameraPath::tour(&open.cameras, up)?;
                tour.template = tour.template.with_size([view.width, view.height]);
                self.replace_path(Some(tour.edited(|_| {}).into()));
            }
            (PathCommand::Close, _) => self.replace_path(None),
            (PathCommand::AddKeyframe, None) => {
                let path =
                    CameraPath::through(Keyframes::through([Pose::of(&view)].into_iter(), false, Some(up)), view);
                self.set_path(Some(path.edited(|_| {}).with_timing(Some(SECONDS_PER_KEYFRAME), None)?), 0);
                self.show_tab(Tab::Path);
            }
            (_, None) => {}
            (PathCommand::AddKeyframe, Some(path)) => {
                let (count, limit) = (path.keyframes().list.len(), CameraPath::MAX_KEYFRAMES);
                require!(count < limit, "a path has at most {limit} keyframes");
                let seconds = if count == 1 { path.seconds() } else { path.seconds() + SECONDS_PER_KEYFRAME };
                let added = SECONDS_PER_KEYFRAME / path.seconds();
                let path = path.with_lens_of(&view, open.navigation.pivot_depth());
                let longer = path.edited(|keyframes| keyframes.insert_after(selected, Pose::of(&view), added));
                self.set_path(Some(longer.with_timing(Some(seconds), None)?), selected + 1);
            }
            (PathCommand::Select(index), Some(path)) => {
                let Some(keyframe) = path.keyframes().list.get(index).copied() else { return Ok(()) };
                open.timeline =
                    Timeline { frame: path.frame_at(keyframe.time), selected: index, ..Timeline::default() };
                open.go_onto_path(&path.camera(path.pose(keyframe.time)), Fit::Aspect);
                self.state.settings.end_sort_comparison();
            }
            (PathCommand::Retime(time), Some(path)) => {
                let mut index = selected;
                let retimed = path.edited(|keyframes| index = keyframes.retime(selected, time));
                self.set_path(Some(retimed), index);
            }
            (PathCommand::SwapWith(other), Some(path)) if other < path.keyframes().list.len() => {
                self.set_path(Some(path.edited(|keyframes| keyframes.swap(selected, other))), other);
            }
            (PathCommand::SwapWith(_), _) => {}
            (PathCommand::ReplaceWithView, Some(path)) => {
                self.set_path(Some(path.edited(|keyframes| keyframes.list[selected].pose = Pose::of(&view))), selected);
            }
            (PathCommand::Delete, Some(path)) => {
                let shorter = (path.keyframes().list.len() > 1).then(|| path.edited(|it| _ = it.list.remove(selected)));
                self.set_path(shorter, selected.saturating_sub(1));
            }
            (PathCommand::Set(setting), Some(path)) => self.set_path(Some(with_setting(&path, setting)?), selected),

            (PathCommand::Seek(frame), _) => {
                (open.timeline.playing_at, open.timeline.is_scrubbed) = (None, self.state.pointer.is_down);
                self.seek(frame);
            }
            (PathCommand::Step { forwards }, _) => {
                open.timeline.playing_at = None;
                self.seek(if forwards { frame + 1 } else { frame.saturating_sub(1) });
            }
            (PathCommand::TogglePlaying, _) if playing_at.is_some() => open.timeline.playing_at = None,
            (PathCommand::TogglePlaying, Some(path)) => {
                let start = if frame + 1 < path.len() { frame } else { 0 };
                open.timeline.playing_at = Some(start as f64);
                self.state.settings.end_sort_comparison();
                self.seek(start);
            }
            (PathCommand::Advance(seconds), Some(path)) => {
                let (Some(before), len) = (playing_at, path.len() as f64) else { return Ok(()) };
                let at = before + seconds * path.fps();
                let at = if path.loops() { at % len } else { at };
                open.timeline.playing_at = Some(at).filter(|&at| at < len);
                self.seek(at as usize);
            }
            (PathCommand::ShowPop(frame, order), Some(path)) => {
                open.timeline.playing_at = None;
                let settings = &mut self.state.settings;
                settings.set_order(order);
                settings.compare_with_sort((&path.frame(0)).into());
                settings.comparison.mode = CompareMode::Flicker;
                self.state.requests.inspected = Some(Inspected { camera: view, target: Target::WorstPixel });
                self.seek(frame);
            }
        }
        Ok(())
    }

    /// While a pop is shown, it is that of the new frame, at the size at which it was measured.
    fn seek(&mut self, frame: usize) {
        let (shows_pop, state) = (self.state.against() == Some(Against::Sort), &mut self.state);
        let Some(open) = &mut state.scene else { return };
        open.go_to_frame(frame, if shows_pop { Fit::Pixels } else { Fit::Aspect });
        let Some(path) = open.document.path().filter(|_| shows_pop) else { return };
        state.settings.compare_with_sort((&path.frame(open.timeline.frame.saturating_sub(1))).into());
        let worst = Inspected { camera: path.frame(open.timeline.frame), target: Target::WorstPixel };
        state.requests.inspected = state.requests.inspected.take().map(|_| worst);
    }

    /// An edit, after which this keyframe is selected and has the playhead.
    fn set_path(&mut self, path: Option<CameraPath>, selected: usize) {
        if let Some((open, path)) = self.state.scene.as_mut().zip(path.as_ref()) {
            let keyframe = path.keyframes().list.get(selected).copied();
            open.timeline.frame = keyframe.map_or(0, |keyframe| path.frame_at(keyframe.time));
            open.timeline.selected = selected;
        }
        self.edit(Edit::SetPath(path.map(Arc::new)));
    }

    /// For a path that is not the user's work until they change it.
    fn replace_path(&mut self, path: Option<Arc<CameraPath>>) {
        self.edit(Edit::SetPath(path.clone()));
        let Some((open, path)) = self.state.scene.as_mut().zip(path) else { return };
        open.timeline = Timeline::default();
        open.document.mark_saved(Work { path: Some(path), ..Work::default() });
        self.seek(0);
        self.show_tab(Tab::Path);
    }

    /// Keeps the timeline, and a camera that is on it, within a path that has changed.
    pub(super) fn follow_path(&mut self) {
        let Some(open) = &mut self.state.scene else { return };
        let Some(path) = open.document.path() else {
            open.timeline = Timeline::default();
            self.state.settings.end_sort_comparison();
            return self.measure_popping(false);
        };
        let frame = open.timeline.frame.min(path.len() - 1);
        (open.timeline.frame, open.timeline.selected) =
            (frame, open.timeline.selected.min(path.keyframes().list.len() - 1));
        if open.is_on_path() {
            self.seek(frame);
        }
    }

    /// The path is filmed with the lens that the user flies with.
    pub(super) fn give_path_the_lens(&mut self) {
        let Some((open, path)) = self.state.scene.as_ref().zip(self.state.path()) else { return };
        let changed = path.with_lens_of(open.navigation.camera(), open.navigation.pivot_depth());
        self.edit(Edit::SetPath(Some(changed.into())));
    }

    pub(super) fn measure_popping(&mut self, is_on: bool) {
        let requests = &mut self.state.requests;
        requests.popping = is_on.then(|| self.state.settings.compared_orders());
        requests.popping_number += 1;
        self.state.notices.end(Topic::Measurement);
    }

    pub(super) fn open_path(&mut self, file: PathBuf) {
        let Some(scene) = self.state.scene.as_ref().map(|open| Arc::downgrade(open.scene())) else { return };
        self.tasks.spawn(move || {
            Message::PathRead(scene, io::read_path(&file).map(|(path, warning)| (path.into(), warning)))
        });
    }

    pub(super) fn use_path(&mut self, scene: &Weak<Scene>, read: Result<(Arc<CameraPath>, Option<String>)>) {
        let action = FileAction::Open(OpenKind::Path);
        let Some((path, warning)) = self.finish(action, read) else { return };
        if self.state.scene.as_ref().is_some_and(|open| open.is(scene)) {
            self.replace_path(Some(path));
            warning
                .into_iter()
                .for_each(|text| self.state.notices.add_about(Topic::File(action), Severity::Warning, text));
        }
    }
}

fn with_setting(path: &CameraPath, setting: PathSetting) -> Result<CameraPath> {
    Ok(match setting {
        PathSetting::Seconds(seconds) => path.with_timing(Some(seconds), None)?,
        PathSetting::Fps(fps) => path.with_timing(None, Some(fps))?,
        PathSetting::Size(size) => {
            let mut resized = path.clone();
            resized.template = path.template.with_size(size);
            resized
        }
        PathSetting::Loops(loops) => path.edited(|keyframes| keyframes.set_loops(loops)),
        PathSetting::EvenSpeed(is_even) => path.edited(|keyframes| keyframes.even_speed = is_even),
    })
}
