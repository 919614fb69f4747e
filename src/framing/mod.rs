//! Which way a scene is up, and where to see it from, when it has no cameras to say.

mod ground;
mod inside;
mod outside;
mod sample;
#[cfg(test)]
mod tests;
mod up;

use glam::DVec3;

use self::sample::{SURROUNDINGS, Sample};
pub(crate) use self::up::find_up;
use crate::{Camera, Result, Scene};

/// Places a camera, of which only the lens and the size count: inside a room, and else where all of the subject shows.
pub(crate) fn first_view(scene: &Scene, up: DVec3, lens: Camera) -> Result<Camera> {
    let sample = Sample::of(scene);
    let level = Camera::framing(sample.extent, up, Camera::DEFAULT_FOV, [1, 1])?.forward().reject_from(up).normalize();
    let up = up.normalize();
    let (position, forward) = match inside::is_seen_from_within(&sample.within(SURROUNDINGS), up) {
        true => inside::place(&sample, up, level),
        false => outside::place(&sample, up, level, &lens),
    };
    let world_from_camera = Camera::look_at(DVec3::ZERO, forward, up, Camera::DEFAULT_FOV, [1, 1])?.world_from_camera;
    Ok(Camera { position: sample.extent.center + position * sample.extent.radius, world_from_camera, ..lens })
}
