//! The CPU renderer against analytic values.

mod gaussians;
mod triangles;

use glam::DVec3;

use super::primitive::{Primitive, Ray, RayBounds};
use super::{in_global_order, render};
use crate::{Camera, Distortion, Lens, Options, Scene, View};

/// The pixel whose ray is the z axis.
const CENTER: usize = 4 * 9 + 4;

/// 9×9 pixels, with fx = fy = 4.5.
fn camera() -> Camera {
    Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, [9, 9]).unwrap()
}

/// A plain and a distorted pinhole, a fisheye that sees all round, and an equirect.
fn every_lens(width: u32) -> [Camera; 4] {
    let plain = camera().with_width(width);
    let distortion = Distortion {
        radial: [-0.2, 0.0, 0.0, 0.0],
        tangential: [0.01, 0.02],
        thin_prism: [0.01, 0.0],
        ..Distortion::default()
    };
    let fisheye = plain.with_lens(Lens::Fisheye).with_fov(360.0).unwrap();
    [plain.clone(), Camera { distortion, ..plain.clone() }, fisheye, plain.with_lens(Lens::Equirect)]
}

fn values(scene: &Scene, camera: &Camera, options: &Options, view: View) -> Vec<f64> {
    render(scene, camera, &Options { view, ..options.clone() }).unwrap().values
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// A random point within `half_range` of the origin on each axis.
fn random_point(random: &mut fastrand::Rng, half_range: f64) -> DVec3 {
    DVec3::from([(); 3].map(|()| half_range * (2.0 * random.f64() - 1.0)))
}

fn assert_bounds_cull_no_hit<P: Primitive>(scene: &Scene) {
    for camera in every_lens(24) {
        let options = Options::default().resolve(&camera, scene.properties()).unwrap();
        let rays: Vec<_> = (0..24 * 24).filter_map(|at| Ray::through(&camera, [at % 24, at / 24])).collect();
        let primitives = in_global_order(scene, &camera, &options, |_: &P| true);
        let (mut hit, mut skipped) = (0, 0);
        for rays in rays.chunks(3) {
            let bounds = RayBounds::around(rays).unwrap();
            for primitive in &primitives {
                let is_hit = rays.iter().any(|ray| primitive.hit(ray, &options).is_some());
                assert!(primitive.may_hit(&bounds) || !is_hit, "{}", camera.lens);
                (hit, skipped) = (hit + u32::from(is_hit), skipped + u32::from(!primitive.may_hit(&bounds)));
            }
        }
        assert!(hit > 100 && skipped > 100, "{hit} {skipped}");
    }
}
