//! Which way is up, by the cameras.

use glam::{DMat3, DVec3};

use crate::Camera;

/// The direction that these cameras agree is up, if they do.
///
/// People tilt a camera but seldom roll it, so up is the direction most nearly perpendicular to
/// every camera's x axis. The mean of their own up directions gives its sign, and settles it when
/// they all face one way.
pub(in crate::io) fn common_up(cameras: &[Camera]) -> Option<DVec3> {
    const PULL_OF_THE_MEAN: f64 = 0.01;
    const LEAST_AGREEMENT: f64 = 0.1;
    let count = cameras.len() as f64;
    let mean = cameras.iter().map(Camera::up).sum::<DVec3>() / count;
    let outer_product = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let spread = cameras.iter().map(|camera| outer_product(camera.world_from_camera.x_axis)).sum::<DMat3>() / count;
    (mean.length() > LEAST_AGREEMENT)
        .then(|| ((spread + DMat3::IDENTITY * PULL_OF_THE_MEAN).inverse() * mean).normalize())
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;

    fn looking_down_from(degrees: f64, up: DVec3) -> Camera {
        let eye = DVec2::from_angle(degrees.to_radians()).extend(1.0);
        Camera::look_at(eye, DVec3::ZERO, up, 60.0, [8, 8]).unwrap()
    }

    #[test]
    fn up_is_not_misled_by_cameras_that_all_look_down_from_one_side() {
        let cameras = [0.0, 30.0, 60.0, 90.0].map(|degrees| looking_down_from(degrees, DVec3::Z));
        assert!(common_up(&cameras).unwrap().angle_between(DVec3::Z).to_degrees() < 2.0);
        assert!(common_up(&cameras[..1]).unwrap().abs_diff_eq(cameras[0].up(), 1e-9));
    }

    #[test]
    fn cameras_that_disagree_give_no_up() {
        assert_eq!(common_up(&[looking_down_from(0.0, DVec3::Z), looking_down_from(0.0, DVec3::NEG_Z)]), None);
        assert_eq!(common_up(&[]), None);
    }
}
