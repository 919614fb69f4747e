//! The views of depth, colour and indices, and masks.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::{Splat, TileMask, Triangle};

const MEASURED: [View; 9] = [
    View::Alpha,
    View::Depth,
    View::MedianDepth,
    View::Normal,
    View::Distortion,
    View::ColorDistortion,
    View::DepthMoment,
    View::ColorMoment,
    View::LastSplat,
];

#[test]
#[ignore = "slow"]
fn every_view_matches_for_every_primitive_and_order() {
    let (splats, triangles, [.., fisheye, pinhole]) = (surroundings(400), shards(100), every_lens());
    let flat = flattened(&splats);
    for (scene, camera) in [(&splats, &pinhole), (&splats, &fisheye), (&flat, &pinhole), (&triangles, &pinhole)] {
        for (order, view) in ORDERS.into_iter().flat_map(|order| MEASURED.map(|view| (order, view))) {
            let options = Options { view, ..in_order(order) };
            let expected = reference::render(scene, camera, &options).unwrap();
            let got = DEVICES[usize::from(order == Order::Global)].render(scene, camera, &options);
            if view == View::LastSplat {
                let differing =
                    got.values.iter().zip(&expected.values).filter(|(got, expected)| got != expected).count();
                assert!(differing as f64 <= COUNT_TOLERANCE * got.values.len() as f64, "{differing} for {options:?}");
            } else {
                assert_alike(&got, &expected, &format!("{:?}, {options:?}", camera.lens));
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn linear_colours_are_encoded_after_blending() {
    let wall = |z: f64, color| Splat::new(DVec3::Z * z, Vec3::new(1e3, 1e3, 0.0), Quat::IDENTITY, 0.5, color);
    let mut scene = scene_of([wall(1.0, Vec3::X), wall(2.0, Vec3::Y)]);
    scene.linear = true;
    for order in ORDERS {
        let options = Options { background: Some([0.0, 0.0, 0.5]), ..in_order(order) };
        let color = Vec3::from(assert_matches_cpu(&scene, &camera([4, 4]), &options).color[5]);
        assert!(color.abs_diff_eq(Vec3::new(0.735_357, 0.537_099, 0.125), 1e-4), "{color}");
    }
}

#[test]
fn depth_distortion_survives_far_from_the_camera() {
    let wall = |z: f64| Splat::new(DVec3::Z * z, Vec3::new(1e7, 1e7, 0.0), Quat::IDENTITY, 0.4, Vec3::ONE);
    let options = Options { view: View::Distortion, ..Options::default() };
    let picture = DEVICES[0].render(&scene_of([wall(10_000.0), wall(10_000.5)]), &camera([4, 4]), &options);
    // The weights are 0.4 and 0.24. Sums of squares would be off by thousands of times as much.
    assert!(
        picture.values.iter().all(|value| (value / (0.4 * 0.24 * 0.25) - 1.0).abs() < 1e-3),
        "{:?}",
        picture.values
    );
}

#[test]
fn the_last_splat_is_named_by_its_file_index() {
    let options = Options { view: View::LastSplat, ..Options::default() };
    let last = |scene: &Scene| DEVICES[0].render(scene, &camera([65, 1]), &options).values;

    let (mut scene, dot) = (Scene::new(0).unwrap(), Splat::new(DVec3::Z, Vec3::ONE, Quat::IDENTITY, 0.5, Vec3::ONE));
    for splat in [Splat { opacity: f32::NAN, ..dot }, Splat { position: DVec3::NEG_Z, ..dot }, dot] {
        scene.push(splat, &[]);
    }
    assert_eq!((last(&scene)[0], last(&scene)[32]), (-1.0, 2.0));

    let corners = [[-1.0, -1.0, 1.0], [1.0, -1.0, 1.0], [0.0, 1.0, 1.0]].map(DVec3::from);
    assert_eq!(last(&Scene::mesh([Triangle::new(corners, [[1.0; 4]; 3], 123_456_789)]))[32], 123_456_789.0);
}

#[test]
#[ignore = "slow"]
fn masked_tiles_show_the_background_and_test_nothing() {
    let (scene, camera) = (jumble(500, 0), camera([150, 70]));
    let drawn: Vec<bool> = (0..150 * 70).map(|pixel| (pixel % 150 / 16 + pixel / 150 / 16) % 3 == 0).collect();
    let mask = Some(Arc::new(TileMask::from_pixels([150, 70], &drawn).unwrap()));
    for order in ORDERS {
        let options = Options { mask: mask.clone(), background: Some([0.0, 0.5, 1.0]), ..in_order(order) };
        assert_matches_cpu(&scene, &camera, &options);
        let picture = DEVICES[0].render(&scene, &camera, &Options { view: View::Tested, ..options.clone() });
        let mut skipped = (0..drawn.len()).filter(|&pixel| !drawn[pixel]);
        assert!(
            skipped.all(|pixel| picture.color[pixel] == options.background.unwrap() && picture.values[pixel] == 0.0)
        );
        assert!(picture.values.iter().sum::<f64>() > 1000.0);
    }
}

#[test]
fn each_of_many_pictures_has_its_own_lens_size_background_and_mask() {
    let (scene, [.., fisheye, pinhole]) = (surroundings(400), every_lens());
    let narrow = pinhole.with_width(40);
    let mask = Some(Arc::new(TileMask::from_tiles([narrow.width, narrow.height], |[column, _]| column == 1)));
    let mut shots = vec![
        (fisheye, Options { background: Some([1.0, 0.0, 0.0]), ..Options::default() }),
        (narrow, Options { background: Some([0.0, 0.5, 1.0]), mask: mask.clone(), ..Options::default() }),
        (pinhole, Options::default()),
    ];
    let (uploaded, mut renderer) = (GpuScene::upload(&DEVICES[0].gpu, &scene).unwrap(), DEVICES[0].renderer());
    let pictures: Vec<_> = renderer.render_all(&uploaded, shots.clone()).unwrap().map(Result::unwrap).collect();
    assert_eq!(pictures.len(), 3);
    for (picture, (camera, options)) in pictures.iter().zip(&shots) {
        assert_alike(picture, &reference::render(&scene, camera, options).unwrap(), "one of many");
    }
    shots[2].1.mask = mask;
    assert!(renderer.render_all(&uploaded, shots).err().unwrap().to_string().starts_with("camera 2: the mask"));
}
