//! Loads a scene with its cameras.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;

use super::cameras::{self, FoundCameras};
use super::paths::extension;
use super::{DEMO, Decoded, LoadOptions, Loaded, Overflow, Progress, Request, StreamedSog, Up};
use super::{demo, detect, folder, is_url, json, ply, run, with_path};
use crate::error::require;
use crate::scene::Held;
use crate::{Camera, Result, Scene};

/// Loads a scene file, a folder that holds one scene or a training run, the `http(s)` URL of a streamed SOG, or the
/// built-in scene `demo`.
///
/// The format is detected from the content. The dataset's cameras are loaded too, if they lie beside the scene and
/// look at it.
pub fn load(path: &Path, progress: &Progress) -> Result<Loaded> {
    load_with(path, &LoadOptions::default(), progress)
}

/// Like [`load`], with a choice of what to load.
pub fn load_with(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Loaded> {
    let input = Input::find(path, options, progress)?;
    let loaded = input.finish(input.read(None, progress)?)?;
    progress.advance(1.0)?;
    Ok(loaded)
}

/// Loads a scene that will be viewed with another scene's cameras.
pub(crate) fn load_without_cameras(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Loaded> {
    let input = Input::find(path, &LoadOptions { cameras: None, ..options.clone() }, progress)?;
    let mut decoded = input.read(None, progress)?;
    input.apply_run(&mut decoded);
    Ok(Loaded::new(input.file, decoded, FoundCameras::default()))
}

/// Reads cameras for a scene that is open already, with the checks of `--cameras`. Any warning comes with them.
pub(crate) fn load_cameras(path: &Path, file: &Path, scene: &Scene) -> Result<(Vec<Camera>, Option<String>)> {
    let (file, mut trained) = (Some(file).filter(|file| file.is_file()), Decoded::of(Scene::new(0)?, ""));
    file.into_iter().for_each(|file| run::apply(file, &mut trained));
    let found = FoundCameras::named(path, file)?.for_scene(scene, trained.metadata.moved_in_training.as_deref())?;
    Ok((found.cameras, found.pose_warning))
}

/// The file that `path` stands for, its scene, and the cameras that `options` name or that lie beside it.
pub(super) fn decode_with_cameras(
    path: &Path,
    options: &LoadOptions,
    request: &Request,
) -> Result<(Option<PathBuf>, Decoded, FoundCameras)> {
    let input = Input::find(path, options, request.progress)?;
    let mut decoded = input.decode(request)?;
    let found = input.find_cameras(&mut decoded)?;
    Ok((input.file, decoded, found))
}

/// The file or the URL that `path` stands for. The demo has none.
pub(crate) fn scene_file(path: &Path) -> Result<Option<PathBuf>> {
    let find = || if is_url(path) { Ok(path.into()) } else { with_path(path, || folder::scene_file(path)) };
    (path.as_os_str() != DEMO).then(find).transpose()
}

/// A scene that has been found, and can be read in several ways.
pub(crate) struct Input {
    pub file: Option<PathBuf>,
    pub options: LoadOptions,
    pub streamed: Option<Arc<StreamedSog>>,
    named_cameras: Option<FoundCameras>,
}

impl Input {
    pub(crate) fn find(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Self> {
        progress.advance(0.0)?;
        let file = scene_file(path);
        // Read before the scene, which is slow, so that errors come early.
        let known_file = file.as_ref().ok().and_then(Option::as_deref);
        let named = options.cameras.as_deref().map(|cameras| FoundCameras::named(cameras, known_file)).transpose()?;
        let file = file?;
        let streamed = match &file {
            Some(url) if is_url(url) => Some(with_path(url, || StreamedSog::download(url, progress))?),
            // If this fails, reading the file says why.
            Some(file) if extension(file) == "json" => {
                json::read(file).and_then(|it| StreamedSog::parse(file, it)).ok()
            }
            _ => None,
        };
        Ok(Self { file, options: options.clone(), streamed: streamed.map(Arc::new), named_cameras: named })
    }

    /// The whole scene or, if its splats went to `overflow`, a sample of them.
    pub(crate) fn read(&self, overflow: Option<&Overflow>, progress: &Progress) -> Result<Decoded> {
        let progress_weight = if overflow.is_some() { Overflow::PROGRESS } else { 1.0 };
        self.decode(&Request { overflow, progress_weight, ..Request::for_drawing(&self.options, progress) })
    }

    /// A streamed scene's coarsest level.
    pub(crate) fn read_coarsest(&self, progress: &Progress) -> Result<Decoded> {
        let level = self.streamed.as_ref().map(|streamed| streamed.coarsest_level());
        self.decode(&Request { level, progress_weight: 0.0, ..Request::for_drawing(&self.options, progress) })
    }

    /// Makes the coarsest level stand in for a finer `level`, which has `more` splats than it.
    pub(crate) fn stand_in(mut coarsest: Decoded, level: u32, more: usize) -> Decoded {
        coarsest.scene.set_held(Held::CoarsestLevel { absent: more });
        (coarsest.metadata.level, coarsest.metadata.variant) = (level, None);
        coarsest
    }

    /// Something to look at while a large scene is read, if its format can give that at once.
    pub(crate) fn preview(&self, progress: &Progress) -> Option<Loaded> {
        let file = self.file.as_deref()?;
        let request =
            Request { is_preview: true, progress_weight: 0.0, ..Request::for_drawing(&self.options, progress) };
        let decoded = match &self.streamed {
            Some(streamed) => streamed
                .is_worth_a_preview(request.level, progress)
                .then(|| streamed.read(&Request { level: Some(streamed.coarsest_level()), ..request }).ok())?,
            None => ply::read_sample(file, &request),
        };
        self.finish(decoded?).ok()
    }

    /// Adds what lies beside the scene.
    pub(crate) fn finish(&self, mut decoded: Decoded) -> Result<Loaded> {
        let found = self.find_cameras(&mut decoded)?;
        Ok(Loaded::new(self.file.clone(), decoded, found))
    }

    fn local_file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| !is_url(file))
    }

    fn apply_run(&self, decoded: &mut Decoded) {
        self.local_file().into_iter().for_each(|file| run::apply(file, decoded));
    }

    fn find_cameras(&self, decoded: &mut Decoded) -> Result<FoundCameras> {
        self.apply_run(decoded);
        let found = match (self.named_cameras.clone(), self.local_file()) {
            (Some(named), _) => named.for_scene(&decoded.scene, decoded.metadata.moved_in_training.as_deref())?,
            (None, Some(file)) if !decoded.metadata.cameras.is_empty() && !cameras::own_file(file).is_file() => {
                FoundCameras::built_in(decoded.metadata.cameras.clone())
            }
            (None, Some(file)) => {
                let (found, warnings) =
                    cameras::search(file, &decoded.scene, decoded.metadata.moved_in_training.as_deref());
                decoded.metadata.warnings.extend(warnings);
                found
            }
            (None, None) if self.file.is_some() => FoundCameras::default(),
            (None, None) => FoundCameras::built_in(with_path(DEMO.as_ref(), || cameras::parse(demo::CAMERAS))?.cameras),
        };
        decoded.metadata.warnings.extend(found.pose_warning.clone());
        Ok(found)
    }

    /// Reads the scene's file, or makes the demo.
    fn decode(&self, request: &Request) -> Result<Decoded> {
        let mut decoded = match (&self.file, &self.streamed) {
            (Some(file), Some(streamed)) => with_path(file, || streamed.read(request))?,
            (Some(file), None) => with_path(file, || detect::format(file)?.read(file, request))?,
            (None, _) => {
                let mut demo = Decoded::of(demo::scene()?, "built-in");
                demo.metadata.up = Up::new(DVec3::Y, "the demo's own");
                demo
            }
        };
        decoded.finish();
        let level = request.level.unwrap_or(0);
        require!(
            level < decoded.metadata.levels,
            "{} has no level {level}; only a streamed SOG has levels of detail in its files",
            self.file.as_deref().unwrap_or(Path::new(DEMO)).display()
        );
        Ok(decoded)
    }
}
