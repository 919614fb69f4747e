//! Loads a scene with its cameras.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::cameras::{self, FoundCameras};
use super::{DEMO, Decoded, LoadOptions, Loaded, Progress, Request, Up, demo, detect, folder, run, with_path};
use crate::Result;
use crate::error::require;

/// Loads a scene file, a folder that holds one scene or a training run, or the built-in scene `demo`.
///
/// The format is detected from the content. The dataset's cameras are loaded too, if they lie beside the scene and
/// look at it.
pub fn load(path: &Path, progress: &Progress) -> Result<Loaded> {
    load_with(path, &LoadOptions::default(), progress)
}

/// Like [`load`], with a choice of what to load.
pub fn load_with(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Loaded> {
    let (file, decoded, found) = decode_with_cameras(path, options, &Request::for_drawing(options, progress))?;
    progress.advance(1.0)?;
    Ok(Loaded::new(file, decoded, found))
}

/// Loads a scene that will be viewed with another scene's cameras.
pub(crate) fn load_without_cameras(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Loaded> {
    let file = scene_file(path)?;
    let decoded = decode(file.as_deref(), &Request::for_drawing(options, progress))?;
    Ok(Loaded::new(file, decoded, FoundCameras::default()))
}

/// The file that `path` stands for, its scene, and the cameras that `options` name or that lie beside it.
pub(super) fn decode_with_cameras(
    path: &Path,
    options: &LoadOptions,
    request: &Request,
) -> Result<(Option<PathBuf>, Decoded, FoundCameras)> {
    request.report(0.0)?;
    let file = scene_file(path);
    // Read before the scene, which is slow, so that errors come early.
    let known_file = file.as_ref().ok().and_then(Option::as_deref);
    let named = options.cameras.as_deref().map(|cameras| FoundCameras::named(cameras, known_file)).transpose()?;
    let file = file?;
    let mut decoded = decode(file.as_deref(), request)?;
    let found = match (named, &file) {
        (Some(named), _) => named.for_scene(&decoded)?,
        (None, Some(file)) if !decoded.metadata.cameras.is_empty() && !cameras::own_file(file).is_file() => {
            FoundCameras::built_in(decoded.metadata.cameras.clone())
        }
        (None, Some(file)) => {
            let (found, warnings) = cameras::search(file, &decoded);
            decoded.metadata.warnings.extend(warnings);
            found
        }
        (None, None) => FoundCameras::built_in(with_path(path, || cameras::parse(demo::CAMERAS))?.cameras),
    };
    decoded.metadata.warnings.extend(found.pose_warning.clone());
    Ok((file, decoded, found))
}

/// The file that `path` stands for. The demo has none.
pub(crate) fn scene_file(path: &Path) -> Result<Option<PathBuf>> {
    (path.as_os_str() != DEMO).then(|| with_path(path, || folder::scene_file(path))).transpose()
}

/// Reads a scene file, or makes the demo.
pub(super) fn decode(file: Option<&Path>, request: &Request) -> Result<Decoded> {
    let mut decoded = match file {
        Some(file) => with_path(file, || detect::format(file)?.read(file, request))?,
        None => Decoded::of(demo::scene()?, "built-in"),
    };
    match file {
        Some(file) => run::apply(file, &mut decoded),
        None => decoded.metadata.up = Up::new(DVec3::Y, "the demo's own"),
    }
    let level = request.level.unwrap_or(0);
    require!(
        level < decoded.metadata.levels,
        "{} has no level {level}; only a streamed SOG has levels of detail",
        file.unwrap_or(Path::new(DEMO)).display()
    );
    Ok(decoded)
}
