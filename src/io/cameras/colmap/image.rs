//! One image of a COLMAP model: its name, pose and camera.

use anyhow::Result;
use glam::{DMat3, DQuat, DVec3};

use crate::Camera;
use crate::io::cameras::poses;
use crate::io::printable;

/// The most cameras or images in a model.
pub(super) const MAX_ROWS: usize = 10_000_000;

/// An image and its pose, which is world-to-camera.
pub(super) struct Image {
    /// The quaternion's w, x, y and z, then the translation.
    pub(super) pose: [f64; 7],
    pub(super) camera_id: u32,
    pub(super) name: String,
}

impl Image {
    pub(super) fn posed_camera(&self, camera: Camera) -> Result<Camera> {
        let [w, x, y, z, translation @ ..] = self.pose;
        let rotation = DQuat::from_xyzw(x, y, z, w);
        let world_from_camera = DMat3::from_quat(rotation.normalize()).transpose();
        let position = -(world_from_camera * DVec3::from(translation));
        poses::check(position, world_from_camera)?;
        let camera = Camera { name: printable(&self.name), position, world_from_camera, ..camera };
        camera.validate()?;
        Ok(camera)
    }
}
