//! Loads the scene and the one that it is compared with, and loads them again when their files change.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::Engine;
use crate::analysis::Alignment;
use crate::io::{self, LoadOptions, Progress};
use crate::view_file::ViewFile;
use crate::viewer::commands::Command;
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::graphics::Graphics;
use crate::viewer::launch::Launch;
use crate::viewer::layout::Fit;
use crate::viewer::load_task::{LoadContext, LoadTask};
use crate::viewer::measurements::Requests;
use crate::viewer::messages::{LoadedScene, Message};
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::preferences::Change;
use crate::viewer::settings::Against;
use crate::viewer::state::{FIRST, LoadReason, Loading, SECOND};
use crate::{Result, Scene};

impl Engine {
    pub(super) fn open_first(&mut self, launch: Launch) {
        let Launch { scene, loading: options, first_view, places_camera, keeps_size, hidden, comparison, .. } = launch;
        let task = LoadTask { options, first_view, places_camera, ..LoadTask::new(scene, [1, 1]) };
        self.load(FIRST, LoadReason::Launch { keeps_size, hidden, comparison }, task);
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        self.load(FIRST, LoadReason::Open, LoadTask::new(path, self.state.viewport.size.into()));
    }

    pub(super) fn open_scene_of_view(&mut self, scene: PathBuf, view_file: PathBuf, view: Box<ViewFile>) {
        let (options, camera) = (LoadOptions { level: view.level, ..LoadOptions::default() }, view.camera.clone());
        let first_view = Box::new(move |_: &mut io::Loaded| Ok(camera.clone().into()));
        let task = LoadTask { options, first_view, places_camera: true, ..LoadTask::new(scene, [1, 1]) };
        self.load(FIRST, LoadReason::View(view_file, view), task);
    }

    pub(super) fn open_second(&mut self, path: PathBuf) {
        self.load(SECOND, LoadReason::OpenSecond, LoadTask::new(path, [1, 1]));
    }

    pub(super) fn reload(&mut self, level: Option<u32>) {
        self.load_again(FIRST, LoadReason::Reload(level), level);
    }

    fn load_again(&mut self, index: usize, reason: LoadReason, level: Option<u32>) {
        let Some(open) = [&self.state.scene, &self.state.second_scene][index].as_ref().filter(|open| !open.is_preview)
        else {
            return;
        };
        let options = LoadOptions { level: level.or(open.source.chosen_level()), ..open.source.loading() };
        self.load(
            index,
            reason,
            LoadTask { options, is_watched: true, ..LoadTask::new(open.source.path.clone(), [1, 1]) },
        );
    }

    fn load(&mut self, index: usize, reason: LoadReason, mut task: LoadTask) {
        let is_new = matches!(reason, LoadReason::Launch { .. } | LoadReason::Open | LoadReason::View(..));
        if let LoadReason::Reload(_) | LoadReason::ReloadSecond = reason {
            // It replaces any load that a prompt has started.
            let action = FileAction::Open([OpenKind::Scene, OpenKind::SecondScene][index]);
            self.state.dialogs.submitted.take_if(|prompt| prompt.action == action);
        }
        let (progress, discarded) = (Arc::new(Progress::default()), self.state.unsaved());
        self.state.loading[index] =
            Some(Loading { path: task.path.clone(), progress: Arc::clone(&progress), reason, discarded });
        task.is_second = index == SECOND;
        task.align_with = self.state.scene.as_ref().filter(|_| task.is_second).map(|open| Arc::clone(open.scene()));
        let gpu = self.graphics.as_ref().map(|graphics| graphics.gpu.clone());
        let (preferences, limits) = (self.state.preferences.clone(), self.state.limits.clone());
        let (send, send_preview) = (self.tasks.sender(), self.tasks.sender());
        self.tasks.spawn(move || {
            let show = &|preview| send_preview(Message::Previewed(Arc::clone(&progress), Box::new(preview)));
            let context = LoadContext { gpu, preferences, limits, progress: &progress };
            let loaded = task.run(&context, is_new.then_some(show), move || send(Message::FileChanged(index)));
            Message::Loaded(progress, loaded.map(Box::new))
        });
    }

    /// Unsaved edits stay in view until the scene that discards them has opened.
    pub(super) fn show_preview(&mut self, progress: &Arc<Progress>, LoadedScene { scene, on_gpu, .. }: LoadedScene) {
        let is_current = self.state.loading[FIRST].as_ref().is_some_and(|it| Arc::ptr_eq(&it.progress, progress));
        if !is_current || !self.state.unsaved().is_empty() {
            return;
        }
        self.graphics
            .iter_mut()
            .zip(on_gpu)
            .for_each(|(graphics, on_gpu)| graphics.adopt(FIRST, scene.scene(), on_gpu));
        let replaced = self.state.scene.replace(scene).filter(|open| !open.is_preview);
        self.before_preview = replaced.or(self.before_preview.take());
    }

    /// Puts back the scene that was open before a preview. Returns the preview.
    pub(super) fn close_preview(&mut self) -> Option<OpenScene> {
        let preview = self.state.scene.take_if(|open| open.is_preview)?;
        self.state.scene = self.before_preview.take();
        Some(preview)
    }

    pub(super) fn finish_load(&mut self, progress: &Arc<Progress>, loaded: Result<Box<LoadedScene>>) {
        // A load that was cancelled or replaced is no longer listed.
        let take =
            |index: usize| Some((index, self.state.loading[index].take_if(|it| Arc::ptr_eq(&it.progress, progress))?));
        let Some((index, loading)) = [FIRST, SECOND].into_iter().find_map(take) else { return };
        let preview = if index == FIRST { self.close_preview() } else { None };
        let loaded = match loaded {
            Ok(loaded) => *loaded,
            Err(error) => return self.report_failed_load(&loading.reason, error),
        };
        // No watch saw what was written while the file was first being read.
        self.changed[index] |= loaded.scene.source.has_changed();
        let unsaved = self.state.unsaved();
        let has_new_edits = !unsaved.is_empty() && unsaved != loading.discarded;
        let has_hidden_more = unsaved.hidden.is_some() && unsaved.hidden != loading.discarded.hidden;
        match loading.reason.clone() {
            // The user is asked again about what they hid while the file was being read.
            LoadReason::Open if has_new_edits => self.apply(Command::Open(OpenKind::Scene, loading.path.clone())),
            LoadReason::Reload(level) if has_hidden_more => self.apply(Command::Reload(level)),
            LoadReason::View(path, _) if has_new_edits => self.apply(Command::Open(OpenKind::Scene, path)),
            LoadReason::Open => self.show_new_scene(loaded),
            LoadReason::View(_, view) => {
                self.show_new_scene(loaded);
                let applied = self.apply_view(*view);
                self.state.notices.report(applied);
            }
            LoadReason::Launch { keeps_size, hidden, comparison } => {
                let sort_from = loaded.sort_from.or(self.first_settings.options.sort_from);
                self.show_new_scene(loaded);
                self.state.settings.options.sort_from = sort_from;
                let Some(open) = &mut self.state.scene else { return };
                // The picture keeps its size, even if the window cannot.
                if keeps_size && !open.is_on_path() {
                    open.go_to(&open.navigation.camera().clone(), Fit::Pixels);
                }
                self.state.notices.report(open.hide_as_saved(hidden));
                let compared = comparison.map_or(Ok(()), |comparison| self.apply_comparison(&comparison));
                self.state.notices.report(compared);
            }
            LoadReason::OpenSecond => {
                let action = FileAction::Open(OpenKind::SecondScene);
                self.finish(action, Ok(()));
                for warning in &loaded.scene.source.warnings {
                    let text = format!("{}: {warning}", loaded.scene.name);
                    self.state.notices.add_about(Topic::File(action), Severity::Warning, text);
                }
                self.install(SECOND, loaded, false);
                self.state.settings.compare_with(Against::Scene);
            }
            LoadReason::Reload(_) | LoadReason::ReloadSecond => {
                self.state.notices.end(Topic::FailedReload);
                self.state.notices.add(Severity::Note, format!("Loaded {} again.", loaded.scene.name));
                self.install(index, loaded, true);
            }
        }
        self.state.scene.iter_mut().zip(preview).for_each(|(open, preview)| open.continue_from(preview));
    }

    fn report_failed_load(&mut self, reason: &LoadReason, error: crate::Error) {
        if let LoadReason::Launch { .. } = reason {
            // Whoever started the program may be watching the terminal.
            writeln!(std::io::stderr(), "error: {}", io::printable(&error.to_string())).ok();
        }
        match reason {
            LoadReason::Reload(_) | LoadReason::ReloadSecond => {
                // The file may only be half written, in which case it will change again.
                let text = format!("{error}. The scene in the window is as it was.");
                self.state.notices.end(Topic::FailedReload);
                self.state.notices.add_about(Topic::FailedReload, Severity::Warning, text);
            }
            LoadReason::OpenSecond => _ = self.finish::<()>(FileAction::Open(OpenKind::SecondScene), Err(error)),
            _ => _ = self.finish::<()>(FileAction::Open(OpenKind::Scene), Err(error)),
        }
    }

    fn show_new_scene(&mut self, loaded: LoadedScene) {
        let source = &loaded.scene.source;
        self.finish(FileAction::Open(OpenKind::Scene), Ok(()));
        self.state.notices.list.retain(|notice| notice.topic == Topic::SettingsFile);
        source.warnings.iter().for_each(|warning| self.state.notices.add(Severity::Warning, warning));
        // The path as the user gave it, so that a training run opens at its latest step.
        if let Some(path) = std::path::absolute(&source.path).ok().filter(|_| source.identity.is_some()) {
            self.change_preferences(Change::Opened(path));
        }
        (self.state.requests, self.state.settings.range) = (Requests::default(), self.first_settings.range);
        self.close_reference(Against::Photo);
        self.state.settings.end_sort_comparison();
        self.state.settings.options.sort_from = None;
        self.install(FIRST, loaded, false);
        self.graphics.iter_mut().for_each(|graphics| graphics.canvas.clear_fit());
    }

    /// Stores the scene, its copy on the GPU and the watch on its file.
    fn install(&mut self, index: usize, LoadedScene { scene, on_gpu, watch, .. }: LoadedScene, is_reload: bool) {
        if let Some((graphics, on_gpu)) = self.graphics.as_mut().zip(on_gpu) {
            graphics.adopt(index, scene.scene(), on_gpu);
        }
        if !is_reload {
            self.watches[index] = watch;
        }
        match &mut self.state.scene {
            _ if index == SECOND => self.state.second_scene = Some(scene),
            Some(open) if is_reload => open.replace_splats(scene),
            first => *first = Some(scene),
        }
        if index == FIRST {
            // Their indices are those of the old file.
            self.graphics.iter_mut().for_each(Graphics::clear_measurements);
            self.align_second_scene();
        }
    }

    /// Checks whether the second scene is still in the frame of the first, which has changed.
    fn align_second_scene(&mut self) {
        let Some((first, second)) = self.state.scene.as_ref().zip(self.state.second_scene.as_ref()) else { return };
        let scenes = [first, second].map(|open| Arc::clone(open.scene()));
        self.tasks.spawn(move || {
            Message::Aligned(scenes.each_ref().map(Arc::downgrade), Alignment::between(&scenes[0], &scenes[1]))
        });
    }

    pub(super) fn finish_aligning(&mut self, scenes: &[Weak<Scene>; 2], alignment: &Alignment) {
        let (Some(first), Some(second)) = (&self.state.scene, &mut self.state.second_scene) else { return };
        match (first.is(&scenes[FIRST]) && second.is(&scenes[SECOND]), alignment.rotates()) {
            (false, _) => {}
            (true, true) => self.load_again(SECOND, LoadReason::ReloadSecond, None),
            (true, false) => {
                second.alignment = second.alignment.as_ref().map(|earlier| alignment.clone().after(earlier))
            }
        }
    }

    pub(super) fn close_reference(&mut self, against: Against) {
        let kind = if against == Against::Photo { OpenKind::Photo } else { OpenKind::SecondScene };
        self.state.notices.end(Topic::File(FileAction::Open(kind)));
        self.state.dialogs.submitted.take_if(|prompt| prompt.action == FileAction::Open(kind));
        if against == Against::Photo {
            (self.state.photo, self.photo_folder) = (None, None);
        } else {
            (self.state.second_scene, self.state.loading[SECOND], self.watches[SECOND]) = (None, None, None);
        }
        let comparison = &mut self.state.settings.comparison;
        if comparison.against == against {
            (comparison.enabled, comparison.against) = (false, Against::Order);
        }
    }

    /// Waits for the user to finish a dialog or a save. Returns whether any file had changed.
    pub(super) fn reload_changed_files(&mut self) -> bool {
        if self.state.dialogs.is_modal() || self.state.writing > 0 || self.closing {
            return false;
        }
        let changed = std::mem::take(&mut self.changed);
        for index in [FIRST, SECOND].into_iter().filter(|&index| changed[index]) {
            let Some(open) = [&self.state.scene, &self.state.second_scene][index] else { continue };
            let is_being_replaced =
                open.is_preview || self.state.loading[index].as_ref().is_some_and(|it| it.path != open.source.path);
            match index {
                _ if is_being_replaced || !self.state.preferences.viewer.reload => {}
                FIRST => self.apply(Command::Reload(None)),
                _ => self.load_again(SECOND, LoadReason::ReloadSecond, None),
            }
        }
        changed.contains(&true)
    }
}
