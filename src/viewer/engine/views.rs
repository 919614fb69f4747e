//! The window's picture as a view file or a command line, and back.

use std::path::PathBuf;
use std::sync::Arc;

use super::Engine;
use crate::analysis::Shot;
use crate::options::Origin;
use crate::view_file::ViewFile;
use crate::viewer::commands::Effect;
use crate::viewer::layout::Fit;
use crate::viewer::messages::Message;
use crate::viewer::notices::Severity;
use crate::{IndexSet, Result};

impl Engine {
    /// In a comparison, this describes the first picture.
    pub(super) fn view(&self) -> Result<ViewFile> {
        let Shot { camera, mut options, .. } = self.exported_shot()?.0;
        if let Some((hidden, open)) = options.hidden.as_mut().zip(self.state.scene.as_ref()) {
            *hidden = Arc::new(IndexSet::clone(hidden).with_origin(Origin::of(open.scene())));
        }
        let heatmap = self.state.heatmap_of(options.view).filter(|heatmap| heatmap.has_range());
        Ok(ViewFile { camera, options, range: heatmap.map(|heatmap| heatmap.min..=heatmap.max) })
    }

    pub(super) fn copy_command_line(&mut self) {
        let Some(source) = self.state.scene.as_ref().map(|open| &open.source) else { return };
        let command = self.view().and_then(|view| view.command(&source.file, source.chosen_level()));
        if let Some(command) = self.state.notices.report(command) {
            self.effects.push(Effect::Copy(command));
            self.state.notices.add(Severity::Note, "Copied the command that draws this picture.");
        }
    }

    pub(super) fn open_view(&mut self, path: PathBuf) {
        self.tasks.spawn(move || Message::ViewRead(ViewFile::read(&path).map(Box::new)));
    }

    pub(super) fn apply_view(&mut self, ViewFile { camera, mut options, range }: ViewFile) -> Result<()> {
        let open = self.state.scene.as_mut().ok_or_else(|| crate::Error::Invalid("Open a scene first.".into()))?;
        open.hide_as_saved(options.hidden.take())?;
        open.go_exactly_to(&camera, Fit::Pixels);
        self.state.settings.apply_view(options, range);
        self.graphics.iter_mut().for_each(|graphics| graphics.canvas.clear_fit());
        Ok(())
    }
}
