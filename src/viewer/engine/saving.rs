//! Writes pictures, raw values, views, and what is left of a scene. None of it holds up the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use super::Engine;
use crate::io::{self, Conversion, Progress};
use crate::render::Look;
use crate::viewer::commands::{Output, Purpose, has_extension};
use crate::viewer::graphics::Screenshot;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::shot::{Second, Shot};
use crate::viewer::state::Severity;
use crate::viewer::ui::Caption;
use crate::{Error, Gpu, IndexSet, Renderer, Result};

/// What a finished write has to tell.
#[derive(Default)]
struct Written {
    path: PathBuf,
    warnings: Vec<String>,
    /// The hiding that the file keeps.
    hidden: Option<Arc<IndexSet>>,
}

/// Threads that write files, and that closing waits for.
#[derive(Default)]
pub(super) struct Writers(Vec<JoinHandle<()>>);

impl Drop for Writers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Engine {
    /// What to ask before writing to `path`, if there is a file there.
    pub(super) fn replacement_warning(&self, path: &Path) -> Option<String> {
        let existing = path.canonicalize().ok().filter(|existing| existing.is_file())?;
        let source = self.state.scene.as_ref().and_then(|open| open.source.file.canonicalize().ok());
        let what = if source == Some(existing) { "is the file of the open scene" } else { "exists" };
        Some(format!("{} {what}. Saving replaces it for good.", io::printable(&path.to_string_lossy())))
    }

    pub(super) fn save(&mut self, output: Output, path: PathBuf) -> Result<()> {
        check_name(output, &path)?;
        let open @ OpenScene { source, hiding, .. } = self.state.scene.as_ref().ok_or_else(nothing_to_save)?;
        let hidden = hiding.hidden().cloned();
        match output {
            Output::Picture => {
                let screenshot = self.screenshot()?;
                self.draw_and_write(move |gpu, renderer| screenshot.save(gpu, renderer, &path).map(|()| path));
            }
            Output::Values => {
                let Shot { scene, camera, options } = self.exported_shots()?.0;
                self.draw_and_write(move |_, renderer| {
                    io::save_npy(&path, &renderer.render(&scene, &camera, &options)?, options.transparent)?;
                    Ok(path)
                });
            }
            Output::View => {
                let view = self.view()?;
                self.write(move || view.write(&path).map(|()| Written { path, hidden, warnings: Vec::new() }));
            }
            Output::Remainder if source.has_changed() => {
                let cause = "the file has changed since it was opened, so its rows may not be those that you hid; \
                             their indices can still be saved";
                return Err(Error::File { path: source.file.clone(), cause: cause.into() });
            }
            Output::Remainder => {
                let (file, without) = (source.file.clone(), hidden.as_deref().cloned().unwrap_or_default());
                // Whatever file is there, the user has been asked about it.
                let conversion =
                    Conversion { loading: source.loading(), without, up: open.chosen_up(), overwrite: true };
                self.write(move || {
                    let converted = conversion.run(&file, &path, &Progress::default())?;
                    Ok(Written { path, hidden, warnings: converted.warnings })
                });
            }
            Output::Indices => {
                let scene = Arc::clone(&open.splats);
                self.write(move || {
                    io::save_indices(&path, &hidden.clone().unwrap_or_default(), &scene)?;
                    Ok(Written { path, hidden, warnings: Vec::new() })
                });
            }
        }
        Ok(())
    }

    pub(super) fn save_screenshot(&mut self) {
        match self.screenshot() {
            Ok(screenshot) => self.draw_and_write(move |gpu, renderer| {
                save_numbered(Path::new("."), |path| screenshot.save(gpu, renderer, path))
            }),
            Err(error) => self.state.say(Severity::Note, error),
        }
    }

    /// What the window shows, at the size that was chosen for saving.
    pub(super) fn exported_shots(&self) -> Result<(Shot, Option<Second>)> {
        let camera = self.state.layout().map(|layout| self.state.export.camera(layout.camera));
        camera.and_then(|camera| self.graphics.as_ref()?.shots(&self.state, &camera)).ok_or_else(nothing_to_save)
    }

    fn screenshot(&self) -> Result<Screenshot> {
        let ((first, second), state) = (self.exported_shots()?, &self.state);
        let heatmap = state.figures.heatmap.filter(|heatmap| heatmap.view == first.options.view);
        let look = Look { mix: state.mix(), heatmap: heatmap.map(|heatmap| (heatmap, state.settings.heatmap_opacity)) };
        // From the shots and not the screen, which may be a frame or a compile behind.
        let mut orders = vec![first.options.order];
        if let Some(Second::Shot(second)) = &second {
            orders.push(second.options.order);
        }
        let names = state.against().and_then(|against| state.names_of(against, &orders));
        Ok(Screenshot { first, second, look, caption: state.export.legend.then(|| Caption::of(state, names)) })
    }

    fn write(&mut self, write: impl FnOnce() -> Result<Written> + Send + 'static) {
        self.writers.0.retain(|thread| !thread.is_finished());
        self.writers.0.push(self.errands.spawn(write, Self::finish_writing));
        self.state.writing += 1;
    }

    fn draw_and_write(&mut self, write: impl FnOnce(&Gpu, &mut Renderer) -> Result<PathBuf> + Send + 'static) {
        let (Some(graphics), courier) = (&mut self.graphics, self.errands.courier()) else { return };
        graphics.exporter.run(move |gpu, renderer| {
            let written = write(gpu, renderer).map(|path| Written { path, ..Written::default() });
            courier.send(|engine| engine.finish_writing(written));
        });
        self.state.writing += 1;
    }

    fn finish_writing(&mut self, written: Result<Written>) {
        self.state.writing -= 1;
        // A window that was only waiting for this file stays, to tell of its loss.
        self.closing &= written.is_ok();
        let Some(Written { path, warnings, hidden }) = self.state.report(written) else { return };
        if let Some((open, hidden)) = self.state.scene.as_mut().zip(hidden) {
            open.hiding.mark_saved(hidden);
            // The hiding may be all that held back a reload.
            self.changed[0] |= open.source.has_changed();
        }
        if !warnings.is_empty() {
            self.state.say(Severity::Warning, warnings.join("; "));
        }
        self.state.say(Severity::Note, format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display()));
    }
}

fn nothing_to_save() -> Error {
    Error::Invalid("There is no picture to save yet.".into())
}

/// Fails now if saving would fail after the slow work, or leave a file whose name belies it.
fn check_name(output: Output, path: &Path) -> Result<()> {
    let (_, extensions) = Purpose::Save(output).filter();
    if !has_extension(path, extensions) {
        let cause = format!("the name must end in .{}", extensions.join(" or ."));
        return Err(Error::File { path: path.into(), cause });
    }
    io::check_writable(path)
}

/// Has `save` write the first free one of the numbered names in `folder`.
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
