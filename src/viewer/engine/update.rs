//! The one place where commands and messages change the state.

use std::sync::Arc;

use super::Engine;
use crate::document::{Document, Edit, Work};
use crate::view_file::ViewFile;
use crate::viewer::commands::{Command, Effect};
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::measurements::Results;
use crate::viewer::messages::Message;
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::preferences::Change;
use crate::viewer::settings::Settings;
use crate::viewer::state::Confirmation;
use crate::viewer::timeline::PathCommand;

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
        self.start_due_tasks();
    }

    fn warning_before(&self, command: &Command) -> Option<String> {
        let Work { hidden, transform, path } = self.state.unsaved();
        // What it is called, and whether it discards the hidden splats and the path.
        let (action, of_splats, of_path) = match command {
            Command::Save(kind, path) => return self.replacement_warning(*kind, path),
            Command::Close => ("Closing", true, true),
            Command::Open(OpenKind::Scene, path) if ViewFile::is_at(path) => ("Opening a view", true, true),
            Command::Open(OpenKind::Scene, _) => ("Opening another scene", true, true),
            Command::Open(OpenKind::View, _) => ("Opening a view", true, false),
            Command::Reload(None) => ("The scene's file has changed, and loading it again", true, false),
            Command::Reload(Some(_)) => ("Loading another level", true, false),
            Command::Open(OpenKind::Path, _) | Command::Path(PathCommand::Orbit | PathCommand::Tour) => {
                ("Another path", false, true)
            }
            Command::Path(PathCommand::Close) => ("Closing the path", false, true),
            _ => return None,
        };
        let lost = match (of_splats && hidden.is_some(), of_path && path.is_some()) {
            (true, true) => {
                Some(format!("What you have hidden and your camera path have not been saved. {action} discards them."))
            }
            (true, false) => Some(format!("What you have hidden has not been saved. {action} discards it.")),
            (false, true) => Some(format!("Your camera path has not been saved. {action} discards it.")),
            (false, false) => None,
        };
        // A transform lasts for as long as its scene is open.
        let moved = (of_splats && of_path && transform.is_some())
            .then(|| format!("The scene's new scale, level or origin has not been saved. {action} discards it."));
        let video = (*command == Command::Close && self.state.video.is_some())
            .then(|| "The video is not finished, and closing discards it.".into());
        [lost, moved, video].into_iter().flatten().reduce(|all, more| all + " " + &more)
    }

    fn apply_confirmed(&mut self, command: Command) {
        let state = &mut self.state;
        match command {
            Command::SetSettings(settings) => {
                if settings.options.budget != state.settings.options.budget {
                    state.scene.iter_mut().for_each(|open| open.levels.retry());
                }
                let compared = |it: &Settings| (it.against(), it.comparison.mode);
                if compared(&settings) != compared(&state.settings) {
                    state.notices.end_warnings_of_saving();
                }
                state.settings = *settings;
            }
            Command::ResetSettings => {
                state.settings = self.first_settings.clone();
                state.scene.iter_mut().for_each(|open| open.reset_lens());
            }
            Command::ChangePreferences(change) => self.change_preferences(change),
            Command::SetViewport(viewport) => state.viewport = viewport,
            Command::SetPointer(pointer) => {
                state.pointer = pointer;
                self.is_dragging_edit &= pointer.is_down;
                state.scene.iter_mut().for_each(|open| open.timeline.is_scrubbed &= pointer.is_down);
            }

            Command::Camera(command) => self.move_camera(command),
            Command::PickPivot(position) => self.pick(Some(position), Message::PivotPicked),

            Command::Path(command) => self.apply_to_path(command),

            Command::Tool(command) => self.apply_to_tools(command),
            Command::Edit(edit) => self.edit(edit),
            Command::Undo => self.step_history(Document::undo),
            Command::Redo => self.step_history(Document::redo),

            Command::Inspect(Some(inspected)) => {
                state.requests.inspected = Some(*inspected);
                state.notices.end(Topic::Measurement);
            }
            Command::Inspect(None) => {
                state.requests.inspected = None;
                self.edit(Edit::Select(Arc::default()));
            }
            Command::Sweep(cameras) => {
                (state.requests.sweep, state.requests.sweep_number) = (cameras, state.requests.sweep_number + 1);
                state.notices.end(Topic::Measurement);
            }
            Command::MeasurePopping(is_on) => self.measure_popping(is_on),
            Command::MeasureDatasetSavings(on) => state.requests.dataset_savings = on,
            Command::FitHeatmap => {
                state.settings.range.take_if(|range| range.view == state.settings.options.view);
                self.graphics.iter_mut().for_each(|graphics| graphics.canvas.fit_heatmap());
            }

            Command::Open(kind, path) => {
                self.begin(FileAction::Open(kind), &path);
                match kind {
                    OpenKind::Scene if !ViewFile::is_at(&path) => self.open(path),
                    OpenKind::Scene | OpenKind::View => self.open_view(kind, path),
                    OpenKind::SecondScene => self.open_second(path),
                    OpenKind::Photo => self.open_photo(path, false),
                    OpenKind::Path => self.open_path(path),
                    OpenKind::Cameras => self.open_cameras(path),
                }
            }
            Command::Save(kind, path) => {
                self.begin(FileAction::Save(kind), &path);
                if let Err(error) = self.save(kind, path) {
                    self.finish::<()>(FileAction::Save(kind), Err(error));
                }
            }
            Command::Reload(level) => self.reload(level),
            Command::CancelLoad => {
                (state.loading, state.dialogs.submitted) = Default::default();
                self.close_preview();
            }
            Command::CancelLevels => state.scene.iter_mut().for_each(|open| open.levels.building = None),
            Command::CancelVideo => state.video.iter().for_each(|video| video.0.cancel()),
            Command::CloseReference(against) => self.close_reference(against),
            Command::Screenshot => self.save_screenshot(),
            Command::CopyCommandLine(subject) => self.copy_command_line(subject),
            Command::CopyTable(kind) => self.copy_table(kind),

            Command::AskForPath(action) => self.ask_for_path(action),
            Command::SetPrompt(prompt) => state.dialogs.prompt = prompt,
            Command::SubmitPrompt => self.submit_prompt(),
            Command::Browse => self.effects.extend(state.dialogs.prompt.clone().map(Effect::Browse)),
            Command::Confirm(yes) => match state.dialogs.confirmation.take() {
                Some(Confirmation { command, .. }) if yes => self.apply_confirmed(command),
                // The user will want another name.
                Some(Confirmation { command: Command::Save(..), .. }) => {
                    state.dialogs.prompt = state.dialogs.submitted.take()
                }
                _ => state.dialogs.submitted = None,
            },
            Command::Explain(text) => state.notices.add(Severity::Note, text),
            Command::DismissNotice(id) => state.notices.list.retain(|notice| notice.id != id),

            Command::ToggleFullscreen => self.effects.push(Effect::ToggleFullscreen),
            Command::Close => (self.closing, state.video) = (true, None),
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
            Message::CenterPicked(scene, point) => {
                self.is_picking_center = false;
                let open = state.scene.as_mut().filter(|open| open.is(&scene) && open.navigation.awaits_center());
                open.into_iter().for_each(|open| open.navigation.center_pivot(point));
            }
            Message::PointPicked(scene, point) => self.use_point(&scene, point),
            Message::AreaSelected(scene, combine, inside) => self.finish_area(&scene, combine, inside),
            Message::CamerasRead(scene, file, cameras) => self.use_cameras(&scene, file, cameras),
            Message::PathRead(scene, path) => self.use_path(&scene, path),
            Message::PhotoOpened(scene, photo) => self.finish_opening_photo(&scene, photo),
            Message::NextPhotoRead(folder, _) if self.photo_folder.as_ref() != Some(&folder) => {}
            Message::NextPhotoRead(_, Ok(photo)) => state.photo = Some(photo),
            Message::NextPhotoRead(_, Err(error)) => state.notices.add(Severity::Note, error),
            Message::ViewRead(kind, path, view) => self.use_view(kind, path, view),
            Message::Written(kind, written) => self.finish_writing(kind, written),
            Message::TableFormatted(text) => {
                state.writing -= 1;
                self.copy(Ok(text), "the table");
            }
            Message::FolderRead(folder, entries) => {
                let listing = state.dialogs.listing.as_mut().filter(|listing| listing.folder == folder);
                listing.into_iter().zip([entries]).for_each(|(listing, entries)| listing.entries = Some(entries));
            }
            Message::FileChosen(action, path) => self.use_chosen_file(action, path),
            Message::SettingsWarning(text) => state.notices.add_about(Topic::SettingsFile, Severity::Warning, text),
            Message::Recovered(scene, _) if !state.scene.as_ref().is_some_and(|open| open.is(&scene)) => {}
            Message::Recovered(_, work) => self.recover(work),
            Message::RecoveryFailed(error) => {
                state.notices.add(Severity::Warning, format!("The recovery file failed: {error:#}"));
            }

            Message::Stats(stats) => state.stats = *stats,
            Message::Results(results) => self.show_results(*results),
            Message::InspectionFailed => state.requests.inspected = None,
            Message::GpuFailed(topic, error) => state.notices.add_about(topic, Severity::Error, error),
            Message::PictureDrawn => state.notices.end(Topic::Picture),
        }
    }

    fn recover(&mut self, work: Work) {
        work.edits().for_each(|edit| self.edit(edit));
        let Work { hidden, transform, path } = self.state.unsaved();
        let texts = [
            hidden.map(|_| "What you hid last time was not saved, so it is hidden again. Undo shows it."),
            transform.map(|_| "The scene's new scale, level or origin was not saved, so it is back. Undo removes it."),
            path.map(|_| "Your camera path was not saved last time, so it is back. Undo removes it."),
        ];
        texts.into_iter().flatten().for_each(|text| self.state.notices.add(Severity::Warning, text));
    }

    pub(super) fn edit(&mut self, mut edit: Edit) {
        let Some(open) = &mut self.state.scene else { return };
        if let Edit::SetUp(up) = &mut edit {
            up.take_if(|up| up.abs_diff_eq(open.source.own_up, 1e-9));
        }
        let (sets_up, sets_path) = (matches!(edit, Edit::SetUp(_) | Edit::Level(_)), matches!(edit, Edit::SetPath(_)));
        let can_be_dragged = sets_path || matches!(edit, Edit::SetTransform(_));
        let had_splats = open.document.hidden().len() < open.scene().total_len();
        let is_dragged = std::mem::replace(&mut self.is_dragging_edit, self.state.pointer.is_down);
        let applied =
            if can_be_dragged { open.document.apply_or_continue(edit, is_dragged) } else { open.document.apply(edit) };
        if had_splats && open.document.hidden().len() >= open.scene().total_len() {
            self.state.notices.add(Severity::Note, "Nothing is left of the scene. Undo brings it back.");
        }
        if self.state.notices.report(applied).is_some() && sets_up {
            self.follow_up_direction();
        } else if sets_path {
            self.follow_path();
        }
    }

    fn step_history(&mut self, step: fn(&mut Document)) {
        let Some(open) = &mut self.state.scene else { return };
        let (up, path) = (open.document.up(), open.document.path().cloned());
        step(&mut open.document);
        if open.document.up() != up {
            self.follow_up_direction();
        } else if open.document.path() != path.as_ref() {
            self.follow_path();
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
}
