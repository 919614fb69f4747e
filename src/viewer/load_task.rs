//! Reads a scene for the window, on a thread of its own.

use std::path::PathBuf;
use std::sync::Arc;

use super::launch::{ChooseView, FirstView};
use super::layout::Fit;
use super::levels::SceneLevels;
use super::messages::LoadedScene;
use super::open_scene::OpenScene;
use super::preferences::Preferences;
use super::source::{Source, Stamp, stamp};
use super::watch::Watch;
use crate::analysis::Alignment;
use crate::detail::{LevelSource, Limits, Opened, Opening};
use crate::document::{Document, Edit};
use crate::io::{self, LoadOptions, Loaded, Progress};
use crate::render::LiveScene;
use crate::{Error, Gpu, Result, Scene};

pub(super) struct LoadTask {
    pub path: PathBuf,
    pub options: LoadOptions,
    pub first_view: ChooseView,
    /// Whether the first view is to be left as it is, whatever up was saved.
    pub places_camera: bool,
    /// Whether the file has a watch already.
    pub is_watched: bool,
    /// A second scene needs no cameras, and is rotated into the frame of the first.
    pub is_second: bool,
    pub align_with: Option<Arc<Scene>>,
}

pub(super) struct LoadContext<'a> {
    /// `None` while it is lost.
    pub gpu: Option<Gpu>,
    pub preferences: Preferences,
    pub limits: Limits,
    pub progress: &'a Progress,
}

impl LoadTask {
    /// `size` is that of the first view.
    pub(super) fn new(path: PathBuf, size: [u32; 2]) -> Self {
        let first_view = Box::new(move |loaded: &mut Loaded| loaded.first_view(size).map(Into::into));
        let (options, places_camera, is_watched, is_second, align_with) = Default::default();
        Self { path, options, first_view, places_camera, is_watched, is_second, align_with }
    }

    /// `on_preview` is given something to show, if the load will take a while.
    pub(super) fn run(
        self,
        context: &LoadContext<'_>,
        on_preview: Option<&dyn Fn(LoadedScene)>,
        on_change: impl Fn() + Send + 'static,
    ) -> Result<LoadedScene> {
        let (stamp, LoadContext { limits, progress, .. }) =
            (io::scene_file(&self.path)?.as_deref().and_then(stamp), context);
        // What fails for the preview is reported if it fails for the scene.
        let preview = |loaded| {
            self.prepare(context, loaded, None, stamp).into_iter().zip(on_preview).for_each(|(it, show)| show(it))
        };
        let on_preview = on_preview.map(|_| &preview as &dyn Fn(Loaded));
        let Opened { mut loaded, source } = match self.is_second {
            true => Opened {
                loaded: io::load_without_cameras(&self.path, &self.options, progress)?,
                source: LevelSource::Scene,
            },
            false => {
                Opening { options: &self.options, limits, wants_levels: true, on_preview, progress }.open(&self.path)?
            }
        };
        let alignment = self.align_with.as_ref().map(|first| Alignment::apply(first, &mut loaded.scene));
        let mut loaded = self.prepare(context, loaded, Some(source), stamp)?;
        let source = &mut loaded.scene.source;
        if source.identity.is_some() && !self.is_watched {
            let warning = |error| format!("changes to the scene's file will go unnoticed: {error}");
            loaded.watch =
                Watch::new(&source.path, &source.file, on_change).map_err(|it| source.warnings.push(warning(it))).ok();
        }
        loaded.scene.alignment = alignment;
        Ok(loaded)
    }

    /// Uploads the scene, or if it does not fit builds the levels that it is streamed from. That is part of the load, so
    /// that a failure leaves the old scene in the window. A preview has no source of levels.
    fn prepare(
        &self,
        context: &LoadContext<'_>,
        mut loaded: Loaded,
        levels: Option<LevelSource>,
        stamp: Option<Stamp>,
    ) -> Result<LoadedScene> {
        let (own_up, identity) = (loaded.up, loaded.file.as_ref().and_then(|file| file.canonicalize().ok()));
        let saved_up =
            identity.as_ref().and_then(|file| context.preferences.up_of(file)).filter(|_| !self.places_camera);
        loaded.up = saved_up.unwrap_or(own_up);
        let FirstView { camera: first_view, path, frame, sort_from } = (self.first_view)(&mut loaded)?;
        let mut source = Source::of(self.path.clone(), identity, own_up, stamp, &loaded);
        source.named_cameras.clone_from(&self.options.cameras);
        let upload = |gpu| LiveScene::upload_whole(gpu, &loaded.scene, context.limits.gpu_memory);
        let on_gpu = match context.gpu.as_ref().map(upload) {
            None | Some(Err(Error::DeviceLost(_))) => None,
            Some(uploaded) => uploaded?,
        };
        let (is_preview, levels) = (levels.is_none(), levels.filter(|_| !loaded.scene.is_mesh()));
        let needed = levels.as_ref().filter(|_| on_gpu.is_none());
        let built = needed.map(|levels| levels.levels(&loaded.scene, None, context.progress)).transpose()?;
        // A dataset's camera does not depend on the saved up, so it is rotated as the user once rotated it.
        let rotate_to = saved_up.or(loaded.chosen_up()).filter(|_| !loaded.cameras.is_empty() && !self.places_camera);
        let up = if rotate_to.is_some() { loaded.up_of_cameras() } else { loaded.up };
        let edits = [Edit::SetUp(Some(loaded.up).filter(|&up| up != own_up)), Edit::SetPath(path.map(Arc::new))];
        let document = Document::new(Arc::new(loaded.scene), &edits)?;
        let mut scene = OpenScene::new(loaded.name, document, loaded.cameras, up, first_view);
        rotate_to.into_iter().for_each(|up| scene.navigation.set_up(up));
        scene.go_to_frame(frame, Fit::Aspect);
        scene.levels =
            SceneLevels { source: levels, without: built.as_ref().map(|_| Arc::default()), built, building: None };
        (scene.source, scene.is_preview) = (source, is_preview);
        Ok(LoadedScene { scene, on_gpu, watch: None, sort_from })
    }
}
