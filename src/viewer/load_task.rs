//! Reads a scene for the window, on a thread of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::launch::FirstView;
use super::messages::LoadedScene;
use super::open_scene::OpenScene;
use super::preferences::Preferences;
use super::source::{Source, stamp};
use super::watch::Watch;
use crate::analysis::Alignment;
use crate::document::{Document, Edit};
use crate::io::{self, LoadOptions, Loaded, Progress};
use crate::{Error, Gpu, GpuScene, Result, Scene};

pub(super) struct LoadTask {
    pub path: PathBuf,
    pub options: LoadOptions,
    pub first_view: FirstView,
    /// Whether the first view is to be left as it is, whatever up was saved.
    pub places_camera: bool,
    /// Whether the file has a watch already.
    pub is_watched: bool,
    /// A second scene needs no cameras, and is rotated into the frame of the first.
    pub is_second: bool,
    pub align_with: Option<Arc<Scene>>,
}

impl LoadTask {
    /// `size` is that of the first view.
    pub(super) fn new(path: PathBuf, size: [u32; 2]) -> Self {
        let first_view = Box::new(move |loaded: &mut Loaded| loaded.first_view(size));
        let (options, places_camera, is_watched, is_second, align_with) = Default::default();
        Self { path, options, first_view, places_camera, is_watched, is_second, align_with }
    }

    /// The upload is part of the load, so that a scene too large for the GPU leaves the old one in the window.
    pub(super) fn run(
        self,
        gpu: Option<Gpu>,
        preferences: &Preferences,
        progress: &Progress,
        on_change: impl Fn() + Send + 'static,
    ) -> Result<LoadedScene> {
        let stamp = io::scene_file(&self.path)?.as_deref().and_then(stamp);
        let load = if self.is_second { io::load_without_cameras } else { io::load_with };
        let mut loaded = load(&self.path, &self.options, progress)?;
        let alignment = self.align_with.map(|first| Alignment::apply(&first, &mut loaded.scene));
        let (own_up, identity) = (loaded.up, loaded.file.as_ref().and_then(|file| file.canonicalize().ok()));
        let saved_up = identity.as_ref().and_then(|file| preferences.up_of(file)).filter(|_| !self.places_camera);
        loaded.up = saved_up.unwrap_or(own_up);
        let first_view = (self.first_view)(&mut loaded)?;
        let mut source = Source::of(self.path, identity, own_up, stamp, &loaded);
        source.named_cameras = self.options.cameras;
        let watch = |file: &Path| {
            let warning = |error| format!("changes to the scene's file will go unnoticed: {error}");
            Watch::new(&source.path, file, on_change).map_err(|error| source.warnings.push(warning(error))).ok()
        };
        let watch = loaded.file.as_deref().filter(|_| !self.is_watched).and_then(watch);
        let on_gpu = match gpu.map(|gpu| GpuScene::upload_what_fits(&gpu, &loaded.scene)) {
            Some(Err(Error::DeviceLost(_))) => None,
            uploaded => uploaded.transpose()?,
        };
        // A dataset's camera does not depend on the saved up, so it is rotated as the user once rotated it.
        let rotate_to = saved_up.or(loaded.chosen_up()).filter(|_| !loaded.cameras.is_empty() && !self.places_camera);
        let up = if rotate_to.is_some() { loaded.up_of_cameras() } else { loaded.up };
        let document =
            Document::new(Arc::new(loaded.scene), &[Edit::SetUp(Some(loaded.up).filter(|&up| up != own_up))])?;
        let mut scene = OpenScene::new(loaded.name, document, loaded.cameras, up, first_view);
        rotate_to.into_iter().for_each(|up| scene.navigation.set_up(up));
        (scene.source, scene.alignment) = (source, alignment);
        Ok(LoadedScene { scene, on_gpu, watch })
    }
}
