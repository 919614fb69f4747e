//! Reads scenes and their cameras.

// A scene format is one reader that returns a `Decoded`, and one signature in `detect`.

mod archive;
mod cameras;
mod comments;
mod confine;
mod convert;
mod decoded;
mod demo;
mod detect;
mod drafts;
mod encodings;
mod folder;
mod gltf;
mod indices;
pub(crate) mod json;
mod ksplat;
mod loaded;
mod mask;
mod mesh;
mod off;
mod photos;
mod pictures;
mod ply;
mod progress;
mod report;
mod run;
mod save;
mod sog;
mod splat;
mod spz;
#[cfg(test)]
mod tests;
pub(crate) mod text;

use std::path::{Path, PathBuf};

use glam::DVec3;

use self::cameras::FoundCameras;
pub use self::cameras::read_cameras;
pub(crate) use self::confine::stays_inside;
pub(crate) use self::convert::{Conversion, Converted};
use self::decoded::{Decoded, Facts, Request, Up};
pub(crate) use self::drafts::Drafts;
pub(crate) use self::indices::read_indices;
#[cfg(any(feature = "viewer", test))]
pub(crate) use self::indices::save_indices;
pub use self::loaded::Loaded;
pub(crate) use self::mask::read_mask;
pub(crate) use self::photos::{Photos, Pictures, file_stems, is_where_datasets_keep_photos, picture_stem};
pub(crate) use self::pictures::{is_own_picture, save_npy, save_png, save_png_with_alpha};
pub use self::progress::Progress;
#[cfg(feature = "viewer")]
pub(crate) use self::save::save_under_new_name;
pub(crate) use self::save::{check_writable, is_same_file, save};
pub(crate) use self::text::printable;
use crate::error::require;
use crate::{Error, Result};

/// The path that stands for the built-in scene.
pub(crate) const DEMO: &str = "demo";

/// What to load.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The level of detail of a streamed scene, where 0 is the finest. Without one, the finest that has splats.
    pub level: Option<u32>,
    /// A file or a folder for [`read_cameras`], in place of those beside the scene. One of them must see the scene.
    pub cameras: Option<PathBuf>,
}

/// Loads a scene file, a folder that holds one scene or a training run, or the built-in scene `demo`.
///
/// The format is told by content. The dataset's cameras are loaded too, if they lie beside the scene and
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

/// Loads a scene that is to be seen through another's cameras.
pub(crate) fn load_without_cameras(path: &Path, options: &LoadOptions, progress: &Progress) -> Result<Loaded> {
    let file = scene_file(path)?;
    let decoded = decode(file.as_deref(), &Request::for_drawing(options, progress))?;
    Ok(Loaded::new(file, decoded, FoundCameras::default()))
}

/// The file that `path` stands for, its scene, and the cameras that `options` name or that lie beside it.
fn decode_with_cameras(
    path: &Path,
    options: &LoadOptions,
    request: &Request,
) -> Result<(Option<PathBuf>, Decoded, FoundCameras)> {
    request.report(0.0)?;
    let file = scene_file(path);
    // Before the scene, which may take long.
    let known_file = file.as_ref().ok().and_then(Option::as_deref);
    let named = options.cameras.as_deref().map(|cameras| FoundCameras::named(cameras, known_file)).transpose()?;
    let file = file?;
    let mut decoded = decode(file.as_deref(), request)?;
    let found = match (named, &file) {
        (Some(named), _) => named.for_scene(&decoded)?,
        (None, Some(file)) if !decoded.facts.cameras.is_empty() && !cameras::own_file(file).is_file() => {
            FoundCameras::built_in(decoded.facts.cameras.clone())
        }
        (None, Some(file)) => {
            let (found, warnings) = cameras::search(file, &decoded);
            decoded.facts.warnings.extend(warnings);
            found
        }
        (None, None) => FoundCameras::built_in(blaming(path, || cameras::parse(demo::CAMERAS))?.cameras),
    };
    decoded.facts.warnings.extend(found.lost.clone());
    Ok((file, decoded, found))
}

/// The file that `path` stands for. The demo has none.
pub(crate) fn scene_file(path: &Path) -> Result<Option<PathBuf>> {
    (path.as_os_str() != DEMO).then(|| blaming(path, || folder::scene_file(path))).transpose()
}

/// Reads a scene file, or makes the demo.
fn decode(file: Option<&Path>, request: &Request) -> Result<Decoded> {
    let mut decoded = match file {
        Some(file) => blaming(file, || detect::format(file)?.read(file, request))?,
        None => Decoded::of(demo::scene()?, "built-in"),
    };
    match file {
        Some(file) => run::apply(file, &mut decoded),
        None => decoded.facts.up = Up::new(DVec3::Y, "the demo's own"),
    }
    let level = request.level.unwrap_or(0);
    require!(
        level < decoded.facts.levels,
        "{} has no level {level}; only a streamed SOG has levels of detail",
        file.unwrap_or(Path::new(DEMO)).display()
    );
    Ok(decoded)
}

/// Runs `work`, and lays its failure on `path` unless it already names a file or was cancelled.
pub(crate) fn blaming<T>(path: &Path, work: impl FnOnce() -> anyhow::Result<T>) -> Result<T> {
    work().map_err(|error| {
        let cause = printable(&format!("{error:#}"));
        match error.downcast() {
            Ok(error @ (Error::File { .. } | Error::Cancelled)) => error,
            _ => Error::File { path: path.into(), cause },
        }
    })
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
