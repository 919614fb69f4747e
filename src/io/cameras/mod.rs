//! A dataset's cameras, in each format that trainers read or write.

mod colmap;
mod dataparser;
mod find;
mod list;
mod poses;
mod sight;
#[cfg(test)]
mod tests;
mod transforms;
mod up;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

pub(crate) use self::find::own_file;
pub(super) use self::list::{parse, write};
use self::poses::PosedCameras;
use self::poses::pixels;
pub(super) use self::up::common_up;
use super::{folder, folder_of, json, text, with_path};
use crate::{Camera, Result, Scene};

/// The cameras of one file.
#[derive(Clone, Debug, Default)]
pub(super) struct FoundCameras {
    pub(super) cameras: Vec<Camera>,
    /// For a COLMAP model, its file of images.
    pub(super) file: Option<PathBuf>,
    /// The index of the first camera that sees the scene.
    pub(super) first: usize,
    /// A warning about cameras that were skipped for having no valid pose.
    pub(super) pose_warning: Option<String>,
    /// Whether they are in the dataset's original frame, which some trainers transform.
    in_original_frame: bool,
}

impl FoundCameras {
    /// Cameras that come with the scene itself.
    pub(super) fn built_in(cameras: Vec<Camera>) -> Self {
        Self { cameras, ..Self::default() }
    }

    /// Reads a file, or the first that a folder holds. The dataparser transform may lie beside `scene_file`.
    pub(super) fn named(path: &Path, scene_file: Option<&Path>) -> Result<Self> {
        let file = with_path(path, || match fs::metadata(path)?.is_dir() {
            true => find::camera_files(path)
                .next()
                .context("the folder holds no cameras.json, transforms.json or COLMAP model (cameras and images)"),
            false => Ok(path.into()),
        })?;
        read_file(&file, &scene_file.map(folder::search_folders).unwrap_or_default())
    }

    /// The same cameras, unless they are known to be in another frame than the scene, or none of them sees it.
    pub(super) fn for_scene(self, scene: &Scene, moved_in_training: Option<&str>) -> Result<Self> {
        let first = with_path(self.file.as_deref().unwrap_or(Path::new("")), || {
            if let Some(cause) = moved_in_training.filter(|_| self.in_original_frame) {
                bail!("these cameras are not in the scene's frame: {cause}");
            }
            let first = sight::first_that_sees(&self.cameras, scene);
            first.context("none of these cameras sees the scene; they are of another scene, or in another frame")
        })?;
        Ok(Self { first, ..self })
    }
}

/// Reads a `cameras.json`, a `transforms.json` or a COLMAP model, or the first of these that a folder holds.
/// There is at least one camera. Any without a valid pose is left out.
///
/// A `dataparser_transforms.json` beside the last two moves the cameras into the frame that nerfstudio trained in.
pub fn read_cameras(path: &Path) -> Result<Vec<Camera>> {
    Ok(FoundCameras::named(path, None)?.cameras)
}

/// Whether a folder holds a dataset's cameras.
pub(super) fn has_camera_files(folder: &Path) -> bool {
    find::camera_files(folder).next().is_some()
}

/// The first cameras beside a scene or in its training run that look at it, and why any before them were skipped.
pub(super) fn search(scene_file: &Path, scene: &Scene, moved_in_training: Option<&str>) -> (FoundCameras, Vec<String>) {
    let (search_folders, own, mut warnings) = (folder::search_folders(scene_file), own_file(scene_file), Vec::new());
    let nearby = search_folders.iter().flat_map(|folder| find::camera_files(folder));
    for file in own.is_file().then(|| own.clone()).into_iter().chain(nearby) {
        let found = read_file(&file, &search_folders).and_then(|found| found.for_scene(scene, moved_in_training));
        // Only the scene's own file, or one from its training run, certainly belongs to it.
        let belongs_to_scene =
            file == own || (search_folders.len() > 1 && found.as_ref().is_ok_and(|found| !found.in_original_frame));
        warnings.push(match found {
            Ok(found) if belongs_to_scene || sight::most_face_the_subject(&found.cameras, scene) => {
                return (found, warnings);
            }
            Ok(_) => format!(
                "the cameras were left out: {}: most do not look at the scene; --cameras uses them all the same",
                file.display()
            ),
            Err(error) => format!("the cameras were left out: {error}"),
        });
    }
    (FoundCameras::default(), warnings)
}

fn read_file(file: &Path, scene_folders: &[PathBuf]) -> Result<FoundCameras> {
    let dataparser = || dataparser::find(scene_folders.iter().map(PathBuf::as_path).chain([folder_of(file)]));
    let (posed, in_original_frame) = with_path(file, || {
        if colmap::is_model_file(file) {
            let cameras = colmap::read(file)?;
            return match dataparser()? {
                Some(trained_from_original) => Ok((trained_from_original.apply(cameras)?, false)),
                None => Ok((cameras, true)),
            };
        }
        let bytes = json::read(file)?;
        let bytes = poses::with_null_for_non_finite(&text::decode(&bytes));
        match text::decode(&bytes).trim_start().chars().next() {
            Some('[') => Ok((parse(&bytes)?, false)),
            Some('{') => {
                let trained_from_original = dataparser()?;
                Ok((transforms::read(&bytes, file, trained_from_original)?, trained_from_original.is_none()))
            }
            _ => bail!(
                "this is not a cameras.json or a transforms.json, which begin with [ or {{ and have no comments, \
                 nor a part of a COLMAP model"
            ),
        }
    })?;
    let PosedCameras { cameras, pose_warning } = posed;
    let pose_warning = pose_warning.map(|warning| format!("{}: {warning}", file.display()));
    Ok(FoundCameras { cameras, file: Some(file.into()), first: 0, pose_warning, in_original_frame })
}
