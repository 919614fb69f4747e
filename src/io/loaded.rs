//! A scene with all that was found beside it.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::cameras::{FoundCameras, common_up};
use super::decoded::UpSource;
use super::{DEMO, Decoded, Metadata, Up, folder, printable};
use crate::{Camera, Result, Scene, framing};

/// A scene with all that was found beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// A short name for titles: that of the file, or of the folder when the file's name is generic.
    pub name: String,
    /// The scene file that was read, also when a folder was named. The demo has none.
    pub file: Option<PathBuf>,
    /// The splats or triangles.
    pub scene: Scene,
    /// The dataset's cameras, if there are any.
    pub cameras: Vec<Camera>,
    /// The unit vector that points up: as the user saved it, else from the cameras, the file's hints, the
    /// scene's ground and sky, or the format's convention.
    pub up: DVec3,
    /// The name of the file's format, with its version.
    pub format: String,
    /// The number of levels of detail, which is 1 unless the scene is streamed.
    pub levels: u32,
    /// The level that was loaded, where 0 is the finest.
    pub level: u32,
    /// Problems that did not stop the load.
    pub warnings: Vec<String>,
    cameras_file: Option<PathBuf>,
    /// The index of the first camera that sees the scene.
    first_camera: usize,
    /// The value of `up` at load time, before the user changed it.
    pub(super) loaded_up: Up,
    pub(super) metadata: Metadata,
}

impl Loaded {
    pub(super) fn new(file: Option<PathBuf>, decoded: Decoded, found: FoundCameras) -> Self {
        let (warnings, up) = (warnings_about(&decoded), decoded.up_with(&found.cameras));
        let Decoded { scene, metadata, .. } = decoded;
        Self {
            name: file.as_deref().map_or(DEMO.into(), |file| printable(&folder::scene_name(file))),
            file,
            scene,
            cameras: found.cameras,
            up: up.direction,
            format: metadata.format.clone(),
            levels: metadata.levels,
            level: metadata.level,
            warnings,
            cameras_file: found.file,
            first_camera: found.first,
            loaded_up: up,
            metadata,
        }
    }

    /// The first dataset camera that sees the scene, unchanged; without one, a view of the subject at this size.
    pub fn first_view(&self, size: [u32; 2]) -> Result<Camera> {
        match self.first_camera() {
            Some(index) => Ok(self.cameras[index].clone()),
            None => {
                let lens = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, Camera::DEFAULT_FOV, size)?;
                framing::first_view(&self.scene, self.up, lens)
            }
        }
    }

    pub(crate) fn first_camera(&self) -> Option<usize> {
        // The list is public, and may have been shortened.
        self.cameras.len().checked_sub(1).map(|last| self.first_camera.min(last))
    }

    pub(crate) fn cameras_file(&self) -> Option<&Path> {
        self.cameras_file.as_deref()
    }

    /// Every file that was read.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.file.iter().chain(&self.cameras_file).chain(&self.metadata.other_files).cloned()
    }

    /// The up that a user saved in the file, if one did.
    pub(crate) fn chosen_up(&self) -> Option<DVec3> {
        self.loaded_up.is_chosen().then_some(self.loaded_up.direction)
    }

    /// The direction in which the dataset's cameras are upright.
    pub(crate) fn up_of_cameras(&self) -> DVec3 {
        common_up(&self.cameras).unwrap_or(self.loaded_up.direction)
    }
}

impl Decoded {
    pub(super) fn up_with(&self, cameras: &[Camera]) -> Up {
        let from_cameras = common_up(cameras).filter(|_| !self.metadata.up.is_chosen());
        let from_scene = || {
            let convention =
                Some(self.metadata.up.direction).filter(|_| self.metadata.up.source == UpSource::Convention)?;
            framing::find_up(&self.scene, convention)
        };
        let detected = from_cameras.map(|up| (up, "the cameras")).or_else(from_scene);
        detected.map_or_else(|| self.metadata.up.clone(), |(up, reason)| Up::new(up, reason))
    }
}

/// The reader's warnings, and those that apply to every format.
fn warnings_about(Decoded { scene, metadata, opacities_above_one, .. }: &Decoded) -> Vec<String> {
    let mut warnings: Vec<_> = metadata.warnings.iter().map(|warning| printable(warning)).collect();
    let (dropped, offered) = (scene.dropped(), scene.len_with_dropped());
    if dropped > 0 {
        let noun = if scene.is_mesh() { "triangles" } else { "splats" };
        warnings.push(format!("{dropped} of {offered} {noun} were dropped: {}", scene.dropped_by_cause()));
    } else if offered == 0 {
        warnings.push("the scene holds no splats or triangles".into());
    }
    if *opacities_above_one > 0 {
        warnings
            .push(format!("{opacities_above_one} of {offered} splats have an opacity above 1, and are drawn with 1"));
    }
    warnings
}
