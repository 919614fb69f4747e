//! Estimates the up direction from the cameras.

use glam::{DMat3, DVec3};

use crate::Camera;

/// The direction that these cameras agree is up, if they do.
///
/// People tilt a camera but seldom roll it, so up is the direction most nearly perpendicular to every camera's x axis.
/// The exception is photos in portrait orientation, which are left out.
pub(in crate::io) fn common_up(cameras: &[Camera]) -> Option<DVec3> {
    const ROUNDS: usize = 3;
    let mut up = mean_up(&cameras.iter().collect::<Vec<_>>())?;
    for _ in 0..ROUNDS {
        let is_portrait =
            |camera: &Camera| camera.world_from_camera.x_axis.dot(up).abs() > camera.up().dot(up).max(0.3);
        let upright: Vec<_> = cameras.iter().filter(|camera| !is_portrait(camera)).collect();
        up = fit_up(&upright)?;
    }
    Some(up)
}

fn mean_up(cameras: &[&Camera]) -> Option<DVec3> {
    const MIN_AGREEMENT: f64 = 0.1;
    let mean = cameras.iter().map(|camera| camera.up()).sum::<DVec3>() / cameras.len() as f64;
    (mean.length() > MIN_AGREEMENT).then(|| mean.normalize())
}

/// The mean of the cameras' own up directions gives the sign, and decides the result when they all face one way.
fn fit_up(cameras: &[&Camera]) -> Option<DVec3> {
    const REGULARIZATION: f64 = 0.01;
    let outer_product = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
    let sum = cameras.iter().map(|camera| outer_product(camera.world_from_camera.x_axis)).sum::<DMat3>();
    let covariance = sum / cameras.len() as f64 + DMat3::IDENTITY * REGULARIZATION;
    mean_up(cameras).map(|mean| (covariance.inverse() * mean).normalize())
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
    fn a_third_of_the_cameras_may_be_in_portrait() {
        for (step, portrait) in [(12.0, 20..30), (3.0, 0..10), (0.0, 10..20)] {
            let camera = |index: i32| {
                let mut camera = looking_down_from(step * f64::from(index), DVec3::Z);
                let roll = if portrait.contains(&index) { std::f64::consts::FRAC_PI_2 } else { 0.0 };
                camera.world_from_camera *= DMat3::from_rotation_z(roll);
                camera
            };
            let all: Vec<_> = (0..30).map(camera).collect();
            let upright: Vec<_> = (0..30).filter(|index| !portrait.contains(index)).map(camera).collect();
            assert!(common_up(&all).unwrap().abs_diff_eq(common_up(&upright).unwrap(), 1e-9), "{step}");
        }
    }

    #[test]
    fn cameras_that_disagree_give_no_up() {
        assert_eq!(common_up(&[looking_down_from(0.0, DVec3::Z), looking_down_from(0.0, DVec3::NEG_Z)]), None);
        assert_eq!(common_up(&[]), None);
    }
}
