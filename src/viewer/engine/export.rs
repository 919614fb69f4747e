//! Writes pictures, raw values, views, paths, videos, and the edited scene. None of it blocks the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Engine;
use crate::analysis::{Film, Reference, Shot};
use crate::camera_path::CameraPath;
use crate::detail::regions_of;
use crate::document::Work;
use crate::error::require;
use crate::io::{self, Conversion, Converted, Progress};
use crate::view_file::CompareMode;
use crate::viewer::background::Running;
use crate::viewer::files::{FileAction, SaveKind};
use crate::viewer::graphics::Recording;
use crate::viewer::messages::{Message, Written};
use crate::viewer::notices::{Severity, Topic};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::preferences::Change;
use crate::viewer::prompt::check_name;
use crate::viewer::settings::Against;
use crate::viewer::state::FIRST;
use crate::viewer::tables::Table;
use crate::viewer::ui::Caption;
use crate::{Camera, Error, Renderer, Result, View};

impl Engine {
    /// The warning to confirm before overwriting `path`, or the cameras that are saved beside it.
    pub(super) fn replacement_warning(&self, kind: SaveKind, path: &Path) -> Option<String> {
        let cameras = io::own_cameras_file(path);
        let path = if kind == SaveKind::Scene && !path.is_file() { &cameras } else { path };
        let existing = path.canonicalize().ok().filter(|existing| existing.is_file())?;
        let source = self.state.scene.as_ref().and_then(|open| open.source.file.canonicalize().ok());
        let what = if source == Some(existing) { "is the file of the open scene" } else { "exists" };
        Some(format!("{} {what}. Saving replaces it permanently.", io::printable(&path.to_string_lossy())))
    }

    pub(super) fn save(&mut self, kind: SaveKind, path: PathBuf) -> Result<()> {
        check_name(kind, &path)?;
        let open @ OpenScene { source, document, .. } = self.state.scene.as_ref().ok_or_else(nothing_to_save)?;
        let work = Work { hidden: Some(Arc::clone(document.hidden())), ..Work::default() };
        match kind {
            SaveKind::Picture => {
                let screenshot = self.screenshot()?;
                self.draw_and_write(kind, move |renderer| screenshot.save_picture(renderer, &path).map(|()| path));
            }
            SaveKind::Values => {
                let Shot { scene, camera, options } = self.exported_shot(&self.exported_camera()?)?.0;
                self.draw_and_write(kind, move |renderer| {
                    io::save_npy(&path, &renderer.render(&scene, &camera, &options)?, options.transparent)?;
                    Ok(path)
                });
            }
            SaveKind::View => {
                let view = self.view(None)?;
                self.write(kind, move || view.write(&path).map(|()| Written { path, work, ..Written::default() }));
            }
            SaveKind::Scene if source.has_changed() => {
                let cause = "the file has changed since it was opened, so its rows may not be those that you hid; \
                             their indices can still be saved";
                return Err(Error::File { path: source.file.clone(), cause: cause.into() });
            }
            SaveKind::Scene => {
                let file = source.file.clone();
                let conversion = self.state.conversion(open, Conversion::check_target(&path)?);
                let work = Work { transform: Some(document.transform()), ..work };
                self.write(kind, move || {
                    let source = conversion.read(&file, &path, &Progress::default())?;
                    require!(source.len() > 0, "Every splat is hidden, so there is nothing to save.");
                    let Converted { cameras_file, warnings, transform, .. } =
                        source.write(regions_of, &Progress::default())?.commit()?;
                    Ok(Written { path, cameras_file, work, warnings, transform })
                });
            }
            SaveKind::Indices => {
                let scene = Arc::clone(open.scene());
                self.write(kind, move || {
                    io::save_indices(&path, &work.hidden.clone().unwrap_or_default(), &scene)?;
                    Ok(Written { path, work, ..Written::default() })
                });
            }
            SaveKind::Path => {
                let saved = Arc::clone(document.path().ok_or_else(no_path)?);
                let work = Work { path: Some(Arc::clone(&saved)), ..Work::default() };
                self.write(kind, move || {
                    io::save_path(&path, &saved).map(|()| Written { path, work, ..Written::default() })
                });
            }
            SaveKind::Video => self.export_video(path)?,
            SaveKind::Table(table) => {
                let unmeasured = || Error::Invalid("This is still being measured. Try again in a moment.".into());
                let table = Table::of(&self.state, table).ok_or_else(unmeasured)?;
                self.write(kind, move || {
                    io::save(&path, |out| table.write(out)).map(|()| Written { path, ..Written::default() })
                });
            }
        }
        Ok(())
    }

    pub(super) fn save_screenshot(&mut self) {
        match self.screenshot() {
            Ok(screenshot) => self.draw_and_write(SaveKind::Picture, move |renderer| {
                save_numbered(Path::new("."), |path| screenshot.save_picture(renderer, path))
            }),
            Err(error) => self.state.notices.add(Severity::Note, error),
        }
    }

    /// The window's, at the size that was chosen for saving.
    fn exported_camera(&self) -> Result<Camera> {
        Ok(self.state.settings.export.camera(self.state.layout().ok_or_else(nothing_to_save)?.camera))
    }

    fn exported_shot(&self, camera: &Camera) -> Result<(Shot, Option<Reference>)> {
        self.graphics.as_ref().and_then(|it| it.shot(&self.state, camera, false)).ok_or_else(nothing_to_save)
    }

    fn screenshot(&self) -> Result<Recording> {
        self.recording(CameraPath::still(&self.exported_camera()?))
    }

    /// What the window shows, along a path.
    fn recording(&self, path: CameraPath) -> Result<Recording> {
        let ((shot, reference), state) = (self.exported_shot(&path.frame(0))?, &self.state);
        // From the shots and not the screen, which may be a frame or a compile behind.
        let shots = std::iter::once(&shot).chain(reference.as_ref().and_then(Reference::shot));
        let orders: Vec<_> = shots.map(|shot| shot.options.order).collect();
        let names = state.against().and_then(|against| state.names_of(against, &orders));
        let has_caption = state.settings.export.legend && (names.is_some() || shot.options.view != View::Color);
        let caption = has_caption.then(|| Caption::of(state, names));
        let samples = if state.against() == Some(Against::Photo) { 1 } else { state.settings.export.samples };
        let film = Film { look: state.look(shot.options.view), reference, samples, ..Film::of(path, shot) };
        Ok(Recording { film, heatmap_opacity: state.settings.heatmap_opacity, caption })
    }

    fn export_video(&mut self, path: PathBuf) -> Result<()> {
        let state = &self.state;
        require!(state.video.is_none(), "Another video is still being exported.");
        let mut recording = self.recording(CameraPath::clone(state.path().ok_or_else(no_path)?))?;
        let film = &mut recording.film;
        require!(!film.has_alpha(), "A video cannot be transparent. Choose a background colour on the Render tab.");
        // A range that was fitted to the screen would suit one frame only.
        film.look.heatmap.take_if(|(heatmap, _)| state.settings.range != Some(*heatmap));
        film.flickers = state.settings.comparison.mode == CompareMode::Flicker;
        film.shows_popping = state.against() == Some(Against::Sort);
        let (gpu, progress) = (film.shot.scene.gpu.clone(), Arc::<Progress>::default());
        self.state.video = Some(Running(Arc::clone(&progress)));
        self.write(SaveKind::Video, move || {
            recording.save_video(&gpu, &path, &progress).map(|()| Written { path, ..Written::default() })
        });
        Ok(())
    }

    fn write(&mut self, kind: SaveKind, write: impl FnOnce() -> Result<Written> + Send + 'static) {
        self.tasks.spawn_writer(move || Message::Written(kind, write()));
        self.state.writing += 1;
    }

    fn draw_and_write(
        &mut self,
        kind: SaveKind,
        write: impl FnOnce(&mut Renderer) -> Result<PathBuf> + Send + 'static,
    ) {
        let (Some(graphics), send) = (&self.graphics, self.tasks.sender()) else { return };
        let written = |path| Written { path, ..Written::default() };
        graphics.exporter.run(move |renderer| send(Message::Written(kind, write(renderer).map(written))));
        self.state.writing += 1;
    }

    pub(super) fn finish_writing(&mut self, kind: SaveKind, written: Result<Written>) {
        self.state.writing -= 1;
        self.state.video.take_if(|_| kind == SaveKind::Video);
        if let Err(Error::Cancelled) = written {
            self.finish(FileAction::Save(kind), Ok(()));
            return self.state.notices.add(Severity::Note, "The export was cancelled.");
        }
        // A window that was only waiting for this file stays open to show the error.
        self.closing &= written.is_ok();
        let Some(Written { path, cameras_file, warnings, work, transform }) =
            self.finish(FileAction::Save(kind), written)
        else {
            return;
        };
        let path = std::path::absolute(&path).unwrap_or(path);
        if let Some(open) = &mut self.state.scene {
            // Unsaved edits may be all that held back a reload.
            self.changed[FIRST] |= work.hidden.is_some() && open.source.has_changed();
            open.document.mark_saved(work);
            open.last_saved = Some(path.clone());
            if !transform.is_identity() && io::is_same_file(&path, &open.source.file) {
                // The cameras have moved too, and are now beside the file.
                (open.source.saved_transform, open.source.named_cameras) = (Some(transform), None);
            }
        }
        // The new file says which way is up, and what was chosen for an older one of its name no longer holds.
        if let Some(file) = path.canonicalize().ok().filter(|_| kind == SaveKind::Scene) {
            self.change_preferences(Change::Up(file, None));
        }
        // Among warnings it stays as long as they do, or they would read as a failure.
        let severity = if warnings.is_empty() { Severity::Note } else { Severity::Warning };
        let cameras =
            cameras_file.and_then(|file| Some(format!(", and its cameras as {}", file.file_name()?.display())));
        let saved = format!("Saved {}{}", path.display(), cameras.unwrap_or_default());
        for text in [saved].into_iter().chain(warnings) {
            self.state.notices.add_about(Topic::File(FileAction::Save(kind)), severity, text);
        }
    }
}

pub(super) fn nothing_to_save() -> Error {
    Error::Invalid("There is no picture to save yet.".into())
}

fn no_path() -> Error {
    Error::Invalid("There is no camera path. Add keyframes with K.".into())
}

/// Calls `save` with the first unused numbered name in `folder`.
fn save_numbered(folder: &Path, save: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    io::save_under_new_name(|number| folder.join(format!("splatscope-{number:03}.png")), save)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_screenshot_never_replaces_a_file_and_a_failed_one_leaves_none() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("splatscope-001.png");
        std::fs::write(&taken, "precious").unwrap();
        assert!(save_numbered(folder.path(), |_| Err(Error::Cancelled)).is_err());
        let save = |path: &Path| io::save_png(path, [1, 1], &[1, 2, 3]);
        let saved = save_numbered(folder.path(), save).unwrap();
        assert_eq!(saved, folder.path().join("splatscope-002.png"));
        assert_eq!(image::open(saved).unwrap().into_rgb8().into_raw(), [1, 2, 3]);
        assert_eq!(std::fs::read_to_string(taken).unwrap(), "precious");
        let error = save_numbered(&folder.path().join("missing"), save).unwrap_err();
        assert!(error.to_string().contains("missing"));
    }
}
