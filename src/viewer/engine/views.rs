//! The window's picture as a view file, and back.

use std::path::PathBuf;
use std::sync::Arc;

use super::Engine;
use super::export::nothing_to_save;
use crate::analysis::Shot;
use crate::options::Origin;
use crate::view_file::{NamedFile, SavedComparison, SecondPicture, ViewFile};
use crate::viewer::files::{FileAction, OpenKind};
use crate::viewer::layout::Fit;
use crate::viewer::messages::Message;
use crate::viewer::settings::{Against, Comparison};
use crate::{Camera, Error, IndexSet, Result};

impl Engine {
    /// What the window shows, or would show under another camera.
    pub(super) fn view(&self, camera: Option<&Camera>) -> Result<ViewFile> {
        let (open, layout) = self.state.scene.as_ref().zip(self.state.layout()).ok_or_else(nothing_to_save)?;
        let shot = self.graphics.as_ref().and_then(|it| it.shot(&self.state, camera.unwrap_or(&layout.camera), false));
        let (Shot { camera, mut options, .. }, _) = shot.ok_or_else(nothing_to_save)?;
        if let Some(hidden) = &mut options.hidden {
            *hidden = Arc::new(IndexSet::clone(hidden).with_origin(Origin::of(open.scene())));
        }
        let heatmap = self.state.heatmap_of(options.view).filter(|heatmap| heatmap.has_range());
        Ok(ViewFile {
            camera,
            options,
            range: heatmap.map(|heatmap| heatmap.min..=heatmap.max),
            scene: Some(NamedFile::new(&open.source.file)),
            level: open.source.chosen_level(),
            comparison: self.comparison(),
        })
    }

    fn comparison(&self) -> Option<SavedComparison> {
        let (state, Comparison { mode, wipe, gain, .. }) = (&self.state, self.state.settings.comparison.clone());
        let against = match state.against()? {
            Against::Order => SecondPicture::Order(state.sides().get(1)?.order),
            Against::Sort => SecondPicture::Sort(state.settings.comparison.sort_from?),
            Against::Scene => SecondPicture::Scene(NamedFile::new(&state.second_scene.as_ref()?.source.file)),
            Against::Photo => SecondPicture::Image(NamedFile::new(&state.photo.as_ref()?.file)),
        };
        Some(SavedComparison { against, mode, wipe, gain })
    }

    pub(super) fn open_view(&mut self, kind: OpenKind, path: PathBuf) {
        self.tasks.spawn(move || Message::ViewRead(kind, path.clone(), ViewFile::read(&path).map(Box::new)));
    }

    /// Opened as a scene, it brings the one that it names.
    pub(super) fn use_view(&mut self, kind: OpenKind, path: PathBuf, view: Result<Box<ViewFile>>) {
        let source = self.state.scene.as_ref().filter(|open| !open.is_preview).map(|open| &open.source);
        let other_scene = view.as_ref().ok().filter(|_| kind == OpenKind::Scene).and_then(|view| {
            let is_open =
                |named: &NamedFile| source.is_some_and(|it| named.is(&it.file) && it.chosen_level() == view.level);
            Some(view.scene.as_ref().filter(|named| !is_open(named))?.local().map(PathBuf::from))
        });
        let applied = match (view, other_scene) {
            (Err(error), _) | (_, Some(Err(error))) => Err(error),
            (Ok(view), Some(Ok(scene))) => return self.open_scene_of_view(scene, path, view),
            (Ok(view), None) => self.apply_view(*view),
        };
        self.finish(FileAction::Open(kind), applied);
    }

    pub(super) fn apply_view(
        &mut self,
        ViewFile { camera, mut options, range, comparison, .. }: ViewFile,
    ) -> Result<()> {
        let no_scene = || Error::Invalid("This view names no scene. Open one first.".into());
        let open = self.state.scene.as_mut().ok_or_else(no_scene)?;
        open.hide_as_saved(options.hidden.take())?;
        open.go_exactly_to(&camera, Fit::Pixels);
        options.budget.inspect(|_| open.levels.retry());
        self.state.settings.apply_view(options, range);
        self.graphics.iter_mut().for_each(|graphics| graphics.canvas.clear_fit());
        comparison.map_or(Ok(()), |comparison| self.apply_comparison(&comparison))
    }

    pub(super) fn apply_comparison(&mut self, saved: &SavedComparison) -> Result<()> {
        let own = &mut self.state.settings.comparison;
        (own.mode, own.wipe, own.gain) = (saved.mode, saved.wipe, saved.gain);
        let is_open =
            |file: &NamedFile| self.state.second_scene.as_ref().is_some_and(|open| file.is(&open.source.file));
        match &saved.against {
            SecondPicture::Order(order) => self.state.settings.set_second_order(*order),
            SecondPicture::Sort(pose) => self.state.settings.compare_with_sort(*pose),
            SecondPicture::Scene(file) if is_open(file) => self.state.settings.compare_with(Against::Scene),
            SecondPicture::Scene(file) => self.open_second(file.local()?.into()),
            SecondPicture::Image(file) => self.open_photo(file.local()?.into(), true),
        }
        Ok(())
    }
}
