use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3};

use super::{CENTER, assert_bounds_cull_no_hit, assert_near, camera, every_lens, random_point, values};
use crate::reference::triangle::CameraTriangle;
use crate::reference::{render, surface_point};
use crate::{Camera, Options, Order, Scene, TileMask, Triangle, View};

const RED: [f32; 4] = [1.0, 0.0, 0.0, 0.5];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 0.5];

fn plain(corners: [[f64; 3]; 3], color: [f32; 4], file_index: u32) -> Triangle {
    Triangle::new(corners.map(DVec3::from), [color; 3], file_index)
}

/// Fills the view, in the plane z = depth + slope·x. Its centroid is on the z axis.
fn wall(depth: f64, slope: f64, color: [f32; 4], file_index: u32) -> Triangle {
    plain([[-90.0, -50.0], [90.0, -50.0], [0.0, 100.0]].map(|[x, y]| [x, y, depth + slope * x]), color, file_index)
}

#[test]
fn colour_and_opacity_are_interpolated_in_space_and_fade_with_softness() {
    // The z axis has the weights 1/2, 1/4, 1/4, and so meets it at z = 3.
    let corners = [[-1.0, 0.0, 2.0], [1.0, -1.0, 2.0], [1.0, 1.0, 6.0]].map(DVec3::from);
    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [0.0, 0.0, 1.0, 0.5]];
    let scene = Scene::mesh([Triangle::new(corners, colors, 0)]);
    for (hardness, alpha) in [(1.0, 0.75), (0.5, 0.75 * 0.75f64.sqrt()), (0.0, 0.75 * 0.75)] {
        let picture =
            render(&scene, &camera(), &Options { hardness, view: View::Depth, ..Options::default() }).unwrap();
        assert_near(&picture.color[CENTER].map(f64::from), &[alpha / 2.0, alpha / 4.0, alpha / 4.0]);
        assert_near(&[picture.alpha[CENTER].into(), picture.values[CENTER]], &[alpha, 3.0]);
    }
}

#[test]
fn every_view_of_two_walls() {
    // The weights are 1/2 and 1/4. The second index is not exact in f32.
    let scene = Scene::mesh([wall(2.0, 0.0, RED, 7), wall(5.0, 0.0, BLUE, 16_777_217)]);
    for (view, expected, empty) in [
        (View::Tiles, &[2.0][..], 0.0),
        (View::Overdraw, &[2.0], 0.0),
        (View::Alpha, &[0.75], 0.0),
        (View::Depth, &[3.0], 0.0),
        (View::Distortion, &[9.0 / 8.0], 0.0),
        (View::DepthMoment, &[2.0 + 6.25], 0.0),
        (View::ColorDistortion, &[0.125, 0.0, 0.125], 0.0),
        (View::ColorMoment, &[0.5, 0.0, 0.25], 0.0),
        (View::LastSplat, &[16_777_217.0], -1.0),
    ] {
        assert_near(&values(&scene, &camera(), &Options::default(), view), &expected.repeat(81));
        let nothing = values(&scene, &camera(), &Options { near: Some(6.0), ..Options::default() }, view);
        assert_eq!(nothing, vec![empty; 81 * view.channels()]);
    }
}

#[test]
fn crossing_walls_swap_in_exact_order_only() {
    let scene = Scene::mesh([wall(4.0, 0.5, RED, 0), wall(4.0, -0.5, BLUE, 1)]);
    let red = |order| {
        let color = render(&scene, &camera(), &Options { order, ..Options::default() }).unwrap().color;
        [color[CENTER - 1][0], color[CENTER + 1][0]]
    };
    assert_eq!([Order::Global, Order::Queue(2), Order::Exact].map(red), [[0.5, 0.5], [0.5, 0.25], [0.5, 0.25]]);
}

#[test]
fn a_floor_that_passes_under_the_camera_is_drawn_from_the_near_distance() {
    // Its centroid is behind the camera. The ray of row 4 + n meets it at z = 4.5/n.
    let scene = Scene::mesh([plain([[-50.0, 1.0, -40.0], [50.0, 1.0, -40.0], [0.0, 1.0, 20.0]], RED, 0)]);
    let depths = values(&scene, &camera(), &Options { near: Some(1.2), ..Options::default() }, View::Depth);
    assert_near(&[3, 4, 5, 6, 7, 8].map(|row| depths[9 * row + 4]), &[0.0, 0.0, 4.5, 2.25, 1.5, 0.0]);
    assert_near(&surface_point(&scene, &camera(), &Options::default(), [5, 6]).unwrap().to_array(), &[0.5, 1.0, 2.25]);
}

#[test]
fn every_ray_hits_a_closed_surface_once_even_through_its_edges_and_corners() {
    // An octahedron around the camera, with faces wound both ways.
    let faces = (0..8).map(|face| {
        let [x, y, z] = [1, 2, 4].map(|bit| if face & bit == 0 { 2.0 } else { -2.0 });
        plain([[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]], RED, face)
    });
    let scene = Scene::mesh(faces);
    for camera in every_lens(9) {
        // The rotation puts a corner on a ray only to within rounding.
        let aside = camera.ray(DVec2::new(5.5, 3.5)).unwrap().normalize();
        for rotation in [DMat3::IDENTITY, DMat3::from_quat(glam::DQuat::from_rotation_arc(aside, DVec3::Z))] {
            let camera = Camera { world_from_camera: rotation, ..camera.clone() };
            let [hits, depths] =
                [View::Overdraw, View::Depth].map(|view| values(&scene, &camera, &Options::default(), view));
            for at in 0..81 {
                let ray = camera.ray(DVec2::new((at % 9) as f64, (at / 9) as f64) + 0.5);
                let expected = ray.map_or([0.0; 2], |ray| [1.0, 2.0 / (rotation * ray).abs().element_sum()]);
                assert_near(&[hits[at], depths[at]], &expected);
            }
        }
    }
}

#[test]
fn masked_tiles_show_the_background() {
    let is_drawn: Vec<bool> = (0..20 * 20).map(|at| at == 19).collect();
    let mask = Some(Arc::new(TileMask::from_pixels([20, 20], &is_drawn).unwrap()));
    let options = Options { mask, background: Some([0.0, 1.0, 0.0]), view: View::LastSplat, ..Options::default() };
    let picture = render(&Scene::mesh([wall(2.0, 0.0, RED, 7)]), &camera().with_width(20), &options).unwrap();
    for at in 0..20 * 20 {
        let expected =
            if at % 20 >= 16 && at / 20 < 16 { ([0.5, 0.5, 0.0], 7.0) } else { (options.background.unwrap(), -1.0) };
        assert_eq!((picture.color[at], picture.values[at]), expected);
    }
}

#[test]
fn bounding_cones_cull_no_hit() {
    let random = &mut fastrand::Rng::with_seed(2);
    let triangles = (0..200).map(|index| {
        let center = random_point(random, 2.0);
        Triangle::new([(); 3].map(|()| center + random_point(random, 1.0)), [RED; 3], index)
    });
    assert_bounds_cull_no_hit::<CameraTriangle>(&Scene::mesh(triangles));
}
