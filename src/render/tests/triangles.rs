//! Triangles, against values worked out on paper.

use glam::{DVec3, Vec3};

use super::scenes::*;
use super::*;
use crate::Triangle;

/// Pixel (i, j) looks along ((i − 4)/4.5, (j − 4)/4.5, 1).
fn small_camera() -> Camera {
    camera([9, 9]).with_fov(90.0).unwrap()
}

fn flat(corners: [[f64; 3]; 3], color: [f32; 4]) -> Triangle {
    Triangle::new(corners.map(DVec3::from), [color; 3], 0)
}

#[track_caller]
fn assert_color(scene: &Scene, options: &Options, [x, y]: [usize; 2], expected: [f32; 3]) {
    for device in DEVICES.iter() {
        let got = device.render(scene, &small_camera(), options).color[9 * y + x];
        assert!(Vec3::from(got).abs_diff_eq(expected.into(), 1e-4), "{got:?} on {}", device.name);
    }
}

#[test]
#[ignore = "slow"]
fn colour_and_softness_follow_the_barycentric_weights() {
    // The axis meets it at the weights ½, ¼ and ¼.
    let corners = [[0.0, -1.0, 2.0], [-2.0, 1.0, 1.0], [2.0, 1.0, 7.0]].map(DVec3::from);
    let colors = [[1.0, 0.0, 0.0, 0.8], [0.0, 1.0, 0.0, 0.4], [0.0, 0.0, 1.0, 0.4]];
    let scene = Scene::mesh([Triangle::new(corners, colors, 0)]);
    for (hardness, alpha) in [(1.0, 0.6), (0.5, 0.6 * 0.75f32.sqrt()), (0.0, 0.6 * 0.75)] {
        assert_color(
            &scene,
            &Options { hardness, ..Options::default() },
            [4, 4],
            [0.5, 0.25, 0.25].map(|weight| weight * alpha),
        );
    }
    let depth = DEVICES[0].render(&scene, &small_camera(), &Options { view: View::Depth, ..Options::default() });
    assert!((depth.values[9 * 4 + 4] - 3.0).abs() < 1e-5);
}

#[test]
#[ignore = "slow"]
fn crossing_triangles_are_sorted_per_pixel_only_in_exact_order() {
    // In the planes z = 4 + x/2 and z = 4 − x/2, so red is nearer on the left.
    let red = flat([[-6.0, -9.0, 1.0], [-6.0, 9.0, 1.0], [11.0, 0.0, 9.5]], [1.0, 0.0, 0.0, 0.6]);
    let green = flat([[6.0, -9.0, 1.0], [6.0, 9.0, 1.0], [-12.0, 0.0, 10.0]], [0.0, 1.0, 0.0, 0.6]);
    let scene = Scene::mesh([red, green]);
    assert_color(&scene, &in_order(Order::Exact), [3, 4], [0.6, 0.24, 0.0]);
    assert_color(&scene, &in_order(Order::Exact), [5, 4], [0.24, 0.6, 0.0]);
    assert_color(&scene, &in_order(Order::Global), [5, 4], [0.6, 0.24, 0.0]);
}

#[test]
#[ignore = "slow"]
fn a_floor_that_runs_behind_the_camera_is_cut_at_the_near_distance() {
    // Rows 6 and 7 meet it at z = 2.25 and 1.5. Its centroid is behind the camera.
    let scene = Scene::mesh([flat([[-90.0, 1.0, -50.0], [90.0, 1.0, -50.0], [0.0, 1.0, 20.0]], [1.0, 1.0, 1.0, 0.4])]);
    for order in ORDERS {
        assert_color(&scene, &in_order(order), [4, 7], [0.4; 3]);
        assert_color(&scene, &in_order(order), [4, 2], [0.0; 3]);
        assert_color(&scene, &Options { near: Some(2.0), ..in_order(order) }, [4, 6], [0.4; 3]);
        assert_color(&scene, &Options { near: Some(2.0), ..in_order(order) }, [4, 7], [0.0; 3]);
    }
}

#[test]
#[ignore = "slow"]
fn every_ray_hits_a_closed_mesh_exactly_once() {
    // A cube of 8×8 quads a face, whose inner front corners lie on the small camera's rays.
    let point = |face: usize, [i, j]: [u32; 2]| {
        let along = |step: u32| f64::from(step) - 4.0;
        let mut point = [along(i), along(j), 0.0].map(|at| if at.abs() == 4.0 { 4.5f64.copysign(at) } else { at });
        point[2] = if face < 3 { 4.5 } else { -4.5 };
        point.rotate_right(face % 3);
        point
    };
    let quads = (0..6).flat_map(|face| (0..64).map(move |quad| (face, quad % 8, quad / 8)));
    let scene = Scene::mesh(quads.flat_map(|(face, i, j)| {
        let [a, b, c, d] = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]].map(|at| point(face, at));
        // Wound both ways.
        [[a, b, c], [a, d, c]].map(|corners| flat(corners, [0.4; 4]))
    }));
    let options = Options { view: View::Overdraw, ..Options::default() };
    for camera in every_lens().into_iter().chain([small_camera(), small_camera().with_width(81)]) {
        let rays = reference::render(&scene, &camera, &options).unwrap().values;
        assert!(rays.iter().all(|&hits| hits <= 1.0) && rays.iter().sum::<f64>() > 0.5 * rays.len() as f64);
        assert_eq!(DEVICES[0].render(&scene, &camera, &options).values, rays, "{camera:?}");
    }
}
