//! The camera options that involve more than one camera: paths, and the camera to sort from.

use super::find;
use crate::analysis::Popping;
use crate::camera_path::CameraPath;
use crate::cli::args::{PathChoice, Viewpoint};
use crate::error::require;
use crate::io::Loaded;
use crate::{Camera, Error, Result, SortPose};

impl Viewpoint {
    /// The path with all that the other options say of it.
    pub(in crate::cli) fn camera_path(&self, loaded: &Loaded) -> Result<Option<CameraPath>> {
        let path = match (&self.path, &self.read_path) {
            (None, _) => {
                require!(self.seconds.is_none(), "--seconds needs --path, or bench --fly");
                return Ok(None);
            }
            (Some(PathChoice::Orbit), _) => {
                let center = self.target.unwrap_or(loaded.scene.extent().center);
                CameraPath::orbit(&self.camera_without_path(loaded)?, center, loaded.up)
            }
            (_, None) => CameraPath::tour(&self.dataset_cameras(loaded)?, loaded.up)?,
            (_, Some(read)) => {
                require!(
                    self.eye.or(self.target).is_none() && self.rotation.is_none(),
                    "a path's file places the camera, so leave out --eye, --target and --rotation"
                );
                let mut path = read.clone();
                path.template = self.with_lens_options(self.resized(&read.frame(0)), &loaded.scene)?;
                path.keeps_focal = self.fov.or(self.span).is_some()
                    || self.intrinsics.is_some()
                    || path.template.is_orthographic() != read.template.is_orthographic();
                path
            }
        };
        path.with_timing(self.seconds, self.fps).map(Some)
    }

    /// The frame that `--camera` names, or else the first.
    pub(in crate::cli) fn frame_index(&self, path: &CameraPath) -> Result<usize> {
        self.camera.as_deref().filter(|_| !self.wants_all()).map_or(Ok(0), |query| find_frame(path, query))
    }

    pub(in crate::cli) fn sort_pose(&self, loaded: &Loaded) -> Result<Option<SortPose>> {
        let pose = |query: &str| match self.camera_path(loaded)? {
            _ if query.matches(',').count() == 5 => query.parse(),
            Some(path) => Ok((&path.frame(find_frame(&path, query)?)).into()),
            None => Ok((&loaded.cameras[find(&loaded.cameras, query)?]).into()),
        };
        self.sort_from.as_deref().map(pose).transpose().map_err(|error| Error::Invalid(format!("--sort-from: {error}")))
    }

    /// What each of `cameras` is sorted from to measure its popping, and the index of the first. Camera 0 is taken out,
    /// since none comes before it.
    pub(in crate::cli) fn poses_before(
        &self,
        loaded: &Loaded,
        cameras: &mut Vec<Camera>,
    ) -> Result<(Vec<SortPose>, usize)> {
        if let Some(pose) = self.sort_pose(loaded)? {
            return Ok((vec![pose; cameras.len()], 0));
        }
        if self.wants_all() {
            Popping::require_frames(cameras.len())?;
            let poses = cameras[..cameras.len() - 1].iter().map(SortPose::from).collect();
            cameras.remove(0);
            return Ok((poses, 1));
        }
        let path = self.camera_path(loaded)?;
        let index =
            path.as_ref().map_or_else(|| self.dataset_index(loaded), |path| self.frame_index(path).map(Some))?;
        let index = index.unwrap_or(0);
        require!(index > 0, "no camera comes before this one; name a later one with --camera, or give --sort-from");
        let before =
            path.map_or_else(|| self.adjust(&loaded.cameras[index - 1], loaded), |it| Ok(it.frame(index - 1)))?;
        Ok((vec![(&before).into()], index))
    }
}

fn find_frame(path: &CameraPath, query: &str) -> Result<usize> {
    let index = query.trim().parse().ok().filter(|&index| index < path.len());
    index.ok_or_else(|| {
        Error::Invalid(format!("the path has no frame {query:?}; give one from 0 to {}", path.len() - 1))
    })
}
