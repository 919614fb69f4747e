//! The window's picture as a view file or a command line, and back.

use std::path::PathBuf;
use std::sync::Arc;

use super::Engine;
use crate::options::Origin;
use crate::view_file::ViewFile;
use crate::viewer::layout::Framing;
use crate::viewer::shot::Shot;
use crate::viewer::state::Severity;
use crate::{IndexSet, Result};

impl Engine {
    /// Of a comparison, the first picture.
    pub(super) fn view(&self) -> Result<ViewFile> {
        let Shot { camera, mut options, .. } = self.exported_shots()?.0;
        if let Some((hidden, open)) = options.hidden.as_mut().zip(self.state.scene.as_ref()) {
            *hidden = Arc::new(IndexSet::clone(hidden).chosen_in(Origin::of(&open.splats)));
        }
        if let Some(open) = self.state.scene.as_ref().filter(|open| open.held_sh_degree < open.splats.sh_degree()) {
            options.sh_degree = Some(open.held_sh_degree.min(options.sh_degree.unwrap_or(u32::MAX)));
        }
        let heatmap = self.state.figures.heatmap.filter(|heatmap| heatmap.view == options.view && heatmap.has_range());
        Ok(ViewFile { camera, options, range: heatmap.map(|heatmap| heatmap.min..=heatmap.max) })
    }

    pub(super) fn copy_as_command(&mut self) {
        let Some(source) = self.state.scene.as_ref().map(|open| &open.source) else { return };
        let command = self.view().and_then(|view| view.command(&source.file, source.chosen_level()));
        if let Some(command) = self.state.report(command) {
            self.state.copied = Some(command);
            self.state.say(Severity::Note, "Copied the command that draws this picture.");
        }
    }

    pub(super) fn open_view(&mut self, path: PathBuf) {
        self.errands.spawn(
            move || ViewFile::read(&path),
            |engine, view| {
                let taken = view.and_then(|view| engine.take_view(view));
                engine.state.report(taken);
            },
        );
    }

    fn take_view(&mut self, ViewFile { camera, mut options, range }: ViewFile) -> Result<()> {
        let open = self.state.scene.as_mut().ok_or_else(|| crate::Error::Invalid("Open a scene first.".into()))?;
        open.hide_as_saved(options.hidden.take())?;
        open.take_view(&camera, Framing::Pixels);
        self.state.settings.take_view(options, range);
        (self.state.figures.heatmap, self.state.export.size) = (None, None);
        // The range is to be fitted to the view's own picture, and not to the one on the screen.
        if let Some(graphics) = &mut self.graphics {
            graphics.canvas.release_scenes();
            graphics.canvas.fit_heatmap();
        }
        Ok(())
    }
}
