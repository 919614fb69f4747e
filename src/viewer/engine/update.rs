//! The one place where commands and messages change the state.

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;

use super::Engine;
use crate::document::{Document, Edit};
use crate::reference;
use crate::scene::Held;
use crate::viewer::commands::{CameraCommand, Command, Effect};
use crate::viewer::files::{FileAction, OpenKind, Prompt};
use crate::viewer::layout::Fit;
use crate::viewer::measurements::Results;
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::preferences::Change;
use crate::viewer::settings::Against;
use crate::viewer::state::Confirmation;

impl Engine {
    /// Does what the command says, unless the user has to confirm it first.
    pub(in crate::viewer) fn apply(&mut self, command: Command) {
        match self.warning_before(&command) {
            Some(text) => self.state.dialogs.confirmation = Some(Confirmation { text, command }),
            None => self.apply_confirmed(command),
        }
        self.state.requests.dataset_savings &=
            self.state.scene.as_ref().is_some_and(|it| !it.document.hidden().is_empty());
        self.unpin_moved_camera();
        self.update_recovery_file();
        self.update_levels();
    }

    fn warning_before(&self, command: &Command) -> Option<String> {
        let action = match command {
            Command::Save(_, path) => return self.replacement_warning(path),
            Command::Close => "Closing",
            Command::Open(OpenKind::Scene, _) => "Opening another scene",
            Command::Open(OpenKind::View, _) => "Opening a view",
            Command::Reload(None) => "The scene's file has changed, and loading it again",
            Command::Reload(Some(_)) => "Loading another level",
            _ => return None,
        };
        self.state.unsaved().map(|_| format!("What you have hidden has not been saved. {action} discards it."))
    }

    fn apply_confirmed(&mut self, command: Command) {
        let state = &mut self.state;
        match command {
            Command::SetSettings(settings) => state.settings = *settings,
            Command::ResetSettings => {
                state.settings = self.first_settings.clone();
                state.scene.iter_mut().for_each(|open| open.reset_lens());
            }
            Command::ChangePreferences(change) => self.change_preferences(change),
            Command::SetViewport(viewport) => state.viewport = viewport,
            Command::SetPointer(pointer) => state.pointer = pointer,

            Command::Camera(command) => self.move_camera(command),
            Command::PickPivot(position) => self.pick_pivot(position),

            Command::Edit(edit) => self.edit(edit),
            Command::Undo => self.step_history(Document::undo),
            Command::Redo => self.step_history(Document::redo),

            Command::Inspect(Some(inspected)) => state.requests.inspected = Some(*inspected),
            Command::Inspect(None) => {
                state.requests.inspected = None;
                self.edit(Edit::Select(Arc::default()));
            }
            Command::Sweep(cameras) => state.requests.sweep = cameras,
            Command::MeasureDatasetSavings(on) => state.requests.dataset_savings = on,
            Command::FitHeatmap => {
                state.settings.range.take_if(|range| range.view == state.settings.options.view);
                self.graphics.iter_mut().for_each(|graphics| graphics.canvas.fit_heatmap());
            }

            Command::Open(OpenKind::Scene, path) => self.open(path),
            Command::Open(OpenKind::SecondScene, path) => self.open_second(path),
            Command::Open(OpenKind::Photo, path) => self.open_photo(path),
            Command::Open(OpenKind::View, path) => self.open_view(path),
            Command::Save(kind, path) => {
                let started = self.save(kind, path);
                self.state.notices.report(started);
            }
            Command::Reload(level) => self.reload(level),
            Command::CancelLoad => {
                state.loading = Default::default();
                self.close_preview();
            }
            Command::CancelLevels => state.scene.iter_mut().for_each(|open| open.levels.building = None),
            Command::CloseReference(against) => self.close_reference(against),
            Command::Screenshot => self.save_screenshot(),
            Command::CopyCommandLine => self.copy_command_line(),

            Command::ShowOpener(shown) => state.dialogs.shows_opener = shown,
            Command::AskForPath(action) => {
                let earlier = state.dialogs.last_opening.clone().filter(|prompt| prompt.action == action);
                state.dialogs.prompt =
                    state.scene.as_ref().map(|open| earlier.unwrap_or(Prompt::new(action, &open.name)));
            }
            Command::SetPrompt(prompt) => {
                let opening = prompt.clone().filter(|prompt| matches!(prompt.action, FileAction::Open(_)));
                (state.dialogs.prompt, state.dialogs.last_opening) =
                    (prompt, opening.or(state.dialogs.last_opening.take()));
            }
            Command::Browse(action) => self.effects.push(Effect::Browse(action)),
            Command::Confirm(yes) => {
                if let Some(Confirmation { command, .. }) = state.dialogs.confirmation.take().filter(|_| yes) {
                    self.apply_confirmed(command);
                }
            }
            Command::DismissNotice(id) => state.notices.list.retain(|notice| notice.id != id),

            Command::ToggleFullscreen => self.effects.push(Effect::ToggleFullscreen),
            Command::Close => self.closing = true,
        }
    }

    pub(in crate::viewer) fn receive(&mut self, message: Message) {
        let state = &mut self.state;
        match message {
            Message::Loaded(progress, loaded) => self.finish_load(&progress, loaded),
            Message::Previewed(progress, preview) => self.show_preview(&progress, *preview),
            Message::LevelsBuilt(progress, levels) => self.finish_levels(&progress, levels),
            Message::FileChanged(index) => self.changed[index] = true,
            Message::Aligned(scenes, alignment) => self.finish_aligning(&scenes, &alignment),
            Message::PivotPicked(scene, point) => {
                match state.scene.as_mut().filter(|open| open.is(&scene)).zip(point) {
                    Some((open, point)) => open.navigation.set_pivot(point),
                    None => state.notices.add(Severity::Note, "There is no surface there to orbit around."),
                }
            }
            Message::PhotoOpened(scene, photo) => self.finish_opening_photo(&scene, photo),
            Message::NextPhotoRead(folder, _) if self.photo_folder.as_ref() != Some(&folder) => {}
            Message::NextPhotoRead(_, Ok(photo)) => state.photo = Some(photo),
            Message::NextPhotoRead(_, Err(error)) => state.notices.add(Severity::Note, error),
            Message::ViewRead(view) => {
                let applied = view.and_then(|view| self.apply_view(*view));
                self.state.notices.report(applied);
            }
            Message::Written(written) => self.finish_writing(written),
            Message::FileChosen(action, path) => self.use_chosen_file(action, path),
            Message::SettingsWarning(text) => state.notices.add_about(Topic::SettingsFile, Severity::Warning, text),
            Message::Recovered(scene, _) if !state.scene.as_ref().is_some_and(|open| open.is(&scene)) => {}
            Message::Recovered(_, hidden) => {
                self.edit(Edit::Hide(Arc::new(hidden)));
                if self.state.unsaved().is_some() {
                    let text = "What you hid last time was not saved, so it is hidden again. Undo shows it.";
                    self.state.notices.add(Severity::Warning, text);
                }
            }
            Message::RecoveryFailed(error) => {
                state.notices.add(Severity::Warning, format!("The recovery file failed: {error:#}"));
            }

            Message::Stats(stats) => state.stats = *stats,
            Message::Results(results) => self.show_results(*results),
            Message::InspectionFailed => state.requests.inspected = None,
            Message::GpuFailed(error) => state.notices.add(Severity::Error, error),
        }
    }

    fn move_camera(&mut self, command: CameraCommand) {
        let Some((layout, open)) = self.state.layout().zip(self.state.scene.as_mut()) else { return };
        match command {
            CameraCommand::Move { seconds, gesture, thrust } => open.navigation.advance(seconds, gesture, thrust),
            CameraCommand::Home => open.go_home(),
            CameraCommand::GoTo(camera) => open.go_exactly_to(&camera, Fit::Window),
            CameraCommand::Choose(index) => open.choose_camera(index),
            CameraCommand::Step { forwards } => open.step_camera(forwards),
            CameraCommand::ToggleFreeze if open.frozen().is_some() => open.unfreeze(),
            CameraCommand::ToggleFreeze => open.freeze(layout.camera),
            CameraCommand::SetLens(lens) => open.navigation.set_lens(lens),
            CameraCommand::SetFov(fov) => open.navigation.set_fov(fov),
            CameraCommand::SetDistortion(distortion) => open.navigation.set_distortion(distortion),
        }
    }

    fn unpin_moved_camera(&mut self) {
        // A photo, and pictures side by side, keep their shape wherever the camera goes.
        let layout = self.state.layout().filter(|it| it.panes == 1 && self.state.against() != Some(Against::Photo));
        if let Some((layout, open)) = layout.zip(self.state.scene.as_mut()) {
            open.unpin_if_moved(f64::from(layout.pane.y) / f64::from(self.state.viewport.size.y));
        }
    }

    fn pick_pivot(&mut self, position: Vec2) {
        let Some((layout, open)) = self.state.layout().zip(self.state.scene.as_ref()) else { return };
        let (options, scene) = (self.state.sides()[0].adapted_to(&layout.camera), Arc::clone(open.scene()));
        let levels = open.levels.built.clone().filter(|_| scene.held() != Held::All);
        self.tasks.spawn(move || {
            let pixel = layout.pixel_at(position);
            let nearby = levels.and_then(|levels| levels.scene_at(&layout.camera, &options, pixel).ok());
            let point = reference::surface_point(nearby.as_ref().unwrap_or(&scene), &layout.camera, &options, pixel);
            Message::PivotPicked(Arc::downgrade(&scene), point)
        });
    }

    fn edit(&mut self, mut edit: Edit) {
        let Some(open) = &mut self.state.scene else { return };
        if let Edit::SetUp(up) = &mut edit {
            up.take_if(|up| up.abs_diff_eq(open.source.own_up, 1e-9));
        }
        let sets_up = matches!(edit, Edit::SetUp(_));
        if self.state.notices.report(open.document.apply(edit)).is_some() && sets_up {
            self.follow_up_direction();
        }
    }

    fn step_history(&mut self, step: fn(&mut Document)) {
        let Some(open) = &mut self.state.scene else { return };
        let up = open.document.up();
        step(&mut open.document);
        if open.document.up() != up {
            self.follow_up_direction();
        }
    }

    /// Rotates the camera to the document's up, and remembers that for the file.
    fn follow_up_direction(&mut self) {
        let Some(open) = &mut self.state.scene else { return };
        let up = open.document.up();
        open.navigation.set_up(up.unwrap_or(open.source.own_up));
        if let Some(file) = open.source.identity.clone() {
            self.change_preferences(Change::Up(file, up));
        }
    }

    fn show_results(&mut self, results: Results) {
        // The worst pixel stays the one that was found, so that the user can watch it improve.
        if let Some((inspected, (asked, inspection))) =
            self.state.requests.inspected.as_mut().zip(results.inspection.fresh())
            && inspected == asked
        {
            inspected.target = inspection.target();
        }
        self.state.results = results;
    }

    fn use_chosen_file(&mut self, action: FileAction, path: Option<PathBuf>) {
        let dialogs = &mut self.state.dialogs;
        dialogs.browse_was_empty = path.is_none();
        match (path, action) {
            // The name goes to the prompt, since the dialog may not have asked before replacing a file.
            (Some(path), FileAction::Save(_)) => {
                dialogs.prompt.iter_mut().for_each(|prompt| prompt.path = path.display().to_string());
            }
            (Some(path), FileAction::Open(kind)) => {
                dialogs.prompt = None;
                self.apply(Command::Open(kind, path));
            }
            (None, FileAction::Open(OpenKind::Scene)) => {
                dialogs.shows_opener = true;
                self.change_preferences(Change::Panel(self.state.preferences.panel.with_hidden(false)));
            }
            (None, _) => {}
        }
    }
}
