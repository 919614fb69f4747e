//! The view with which a scene opens.

use glam::DVec3;

use super::sample::{SURROUNDINGS, Sample};
use super::{inside, outside};
use crate::{Camera, Result, Scene};

/// Positions `lens`, keeping its intrinsics: inside a room, or else so that the whole subject is visible.
pub(crate) fn first_view(scene: &Scene, up: DVec3, lens: Camera) -> Result<Camera> {
    let sample = Sample::of(scene);
    let level = Camera::framing(sample.extent, up, Camera::DEFAULT_FOV, [1, 1])?.forward().reject_from(up).normalize();
    let up = up.normalize();
    let (position, forward) = match inside::is_interior(&sample.within(SURROUNDINGS), up) {
        true => inside::eye_and_direction(&sample, up, level),
        false => outside::eye_and_direction(&sample, up, level, &lens),
    };
    let world_from_camera = Camera::look_at(DVec3::ZERO, forward, up, Camera::DEFAULT_FOV, [1, 1])?.world_from_camera;
    Ok(Camera { position: sample.extent.center + position * sample.extent.radius, world_from_camera, ..lens })
}
