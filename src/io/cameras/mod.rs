//! A dataset's cameras, in each format that trainers read or write.

mod colmap;
mod dataparser;
mod find;
mod list;
#[cfg(test)]
mod tests;
mod transforms;
mod up;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

pub(super) use self::list::parse;
pub(super) use self::up::common_up;
use super::{Loaded, blaming, folder_of, json, printable, text};
use crate::{Camera, Result};

/// Cameras in a scene's frame, and where they came from.
#[derive(Debug, Default)]
pub(crate) struct FoundCameras {
    pub(super) cameras: Vec<Camera>,
    /// For a COLMAP model, its file of images.
    pub(super) file: Option<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl FoundCameras {
    /// Like [`read_cameras`], for the scene at this path, beside which the dataparser transform may lie.
    pub(crate) fn named(path: &Path, scene: &Path) -> Result<Self> {
        // What is wrong with the scene is said when it is loaded.
        let scene_file = super::scene_file(scene).ok().flatten();
        read_named(path, &scene_file.map(|file| find::homes(folder_of(&file))).unwrap_or_default())
    }

    /// Puts these in place of a scene's cameras.
    pub(crate) fn give_to(self, loaded: &mut Loaded) {
        loaded.set_cameras(self.cameras);
        loaded.cameras_file = self.file;
        for warning in self.warnings.iter().map(|warning| printable(warning)) {
            if !loaded.warnings.contains(&warning) {
                loaded.warnings.push(warning);
            }
        }
    }
}

/// Reads a `cameras.json`, a `transforms.json` or a COLMAP model, or the first of these that a folder holds.
/// There is at least one camera.
///
/// A `dataparser_transforms.json` beside the last two moves the cameras into the frame that nerfstudio trained in.
pub fn read_cameras(path: &Path) -> Result<Vec<Camera>> {
    Ok(read_named(path, &[])?.cameras)
}

/// The cameras beside a scene or in its training run, if there are any. A file that cannot be read gives a warning.
pub(super) fn find_for(scene_file: &Path) -> FoundCameras {
    let homes = find::homes(folder_of(scene_file));
    let mut warnings = Vec::new();
    for file in homes.iter().flat_map(|home| find::camera_files(home)) {
        match read_file(&file, &homes) {
            Ok(found) => return FoundCameras { warnings: [warnings, found.warnings].concat(), ..found },
            Err(error) => warnings.push(format!("the cameras were left out: {error}")),
        }
    }
    FoundCameras { warnings, ..FoundCameras::default() }
}

fn read_named(path: &Path, scene_homes: &[PathBuf]) -> Result<FoundCameras> {
    let file = blaming(path, || match fs::metadata(path)?.is_dir() {
        true => find::camera_files(path)
            .next()
            .context("the folder holds no cameras.json, transforms.json or COLMAP model (cameras and images)"),
        false => Ok(path.into()),
    })?;
    read_file(&file, scene_homes)
}

fn read_file(file: &Path, scene_homes: &[PathBuf]) -> Result<FoundCameras> {
    let dataparser = || dataparser::find(scene_homes.iter().map(PathBuf::as_path).chain([folder_of(file)]));
    let mut warnings = Vec::new();
    let cameras = blaming(file, || {
        if colmap::is_part(file) {
            let cameras = colmap::read(file)?;
            return match dataparser()? {
                Some(trained_from_original) => trained_from_original.apply(cameras),
                None => Ok(cameras),
            };
        }
        let bytes = json::read(file)?;
        match text::decode(&bytes).trim_start().chars().next() {
            Some('[') => parse(&bytes),
            Some('{') => transforms::read(&bytes, file, dataparser()?, &mut warnings),
            _ => bail!(
                "this is not a cameras.json or a transforms.json, which begin with [ or {{ and have no comments, \
                 nor a part of a COLMAP model"
            ),
        }
    })?;
    Ok(FoundCameras { cameras, file: Some(file.into()), warnings })
}

/// Makes a camera of each entry, and says which one fails.
fn each_camera<T>(entries: Vec<T>, camera: impl Fn(T) -> anyhow::Result<Camera>) -> anyhow::Result<Vec<Camera>> {
    ensure!(!entries.is_empty(), "the list of cameras is empty");
    let numbered = |(index, entry)| camera(entry).with_context(|| format!("camera {index}"));
    entries.into_iter().enumerate().map(numbered).collect()
}

/// A side of an image.
fn pixels(side: &str, value: f64) -> anyhow::Result<u32> {
    text::whole(value).with_context(|| format!("the {side} must be a whole number of pixels, not {value:?}"))
}
