//! Every order, view and option, and the scenes that are hardest on them.

use glam::{DVec2, DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::{Lens, Splat};

/// It is quick, since it spares the portable device's exact shader, which Mesa 25 takes minutes to compile.
#[test]
fn every_order_matches_on_the_full_device() {
    let (scene, camera) = (jumble(600, 2), camera([45, 35]));
    for options in ORDERS.map(in_order) {
        let expected = reference::render(&scene, &camera, &options).unwrap();
        assert_alike(&DEVICES[0].render(&scene, &camera, &options), &expected, &options.order.to_string());
    }
}

#[test]
#[ignore = "slow"]
fn every_order_matches() {
    let (scene, camera) = (jumble(1500, 3), camera([83, 61]));
    let pictures = ORDERS.map(|order| assert_matches_cpu(&scene, &camera, &in_order(order)));
    assert!(psnr(&pictures[0], &pictures[1]) < 40.0 && psnr(&pictures[1], &pictures[2]) < 40.0);
}

#[test]
#[ignore = "slow"]
fn the_views_that_count_and_compare_match_in_every_order() {
    let (scene, camera) = (jumble(1500, 3), camera([83, 61]));
    for order in ORDERS {
        for view in [View::Tiles, View::Overdraw, View::OrderError] {
            assert_matches_cpu(&scene, &camera, &Options { view, ..in_order(order) });
        }
    }
}

#[test]
#[ignore = "slow"]
fn every_queue_size_matches() {
    // Reversed layers are the worst case, in which each further queue entry changes the picture.
    let layers = reversed_layers(80).splats().iter().map(|&splat| Splat { opacity: 0.05, ..splat }).collect::<Vec<_>>();
    let (scene, camera) =
        (scene_of(layers.into_iter().chain(jumble(100, 0).splats().iter().copied())), camera([24, 20]));
    let mut previous: Option<Picture> = None;
    for size in 1..=Order::MAX_QUEUE {
        let picture = assert_matches_cpu(&scene, &camera, &in_order(Order::Queue(size)));
        assert!(previous.is_none_or(|previous| psnr(&previous, &picture) < MIN_PSNR - 3.0), "queue:{size}");
        previous = Some(picture);
    }
}

#[test]
#[ignore = "slow"]
fn every_option_matches_and_changes_the_picture() {
    let (scene, camera) = (jumble(600, 4), camera([64, 48]));
    for order in ORDERS {
        let plain = || in_order(order);
        let plain_picture = assert_matches_cpu(&scene, &camera, &plain());
        let degrees = (0..4).map(|degree| Options { sh_degree: Some(degree), ..plain() });
        let others = [
            Options { alpha_threshold: Options::MIN_ALPHA_THRESHOLD, ..plain() },
            Options { alpha_cap: 0.5, ..plain() },
            Options { alpha_cap: 0.01, alpha_threshold: 0.02, ..plain() },
            Options { filter: Some(2.0), ..plain() },
            Options { near: Some(3.0), ..plain() },
            Options { antialiased: Some(true), ..plain() },
            Options { background: Some([1.0, 0.5, 0.25]), ..plain() },
        ];
        for options in degrees.chain(others) {
            assert!(psnr(&assert_matches_cpu(&scene, &camera, &options), &plain_picture) < MIN_PSNR, "{options:?}");
        }
    }
}

#[test]
fn a_high_alpha_threshold_matches_at_every_pixel() {
    let (scene, camera) = (jumble(600, 4), camera([64, 48]));
    let options = |alpha_threshold| Options { alpha_threshold, ..Options::default() };
    // A hit at the threshold is a visible step, and rounding may put it on either side.
    let [low, high, usual] =
        [0.0998, 0.1002, 1.0 / 255.0].map(|at| reference::render(&scene, &camera, &options(at)).unwrap());
    assert!(psnr(&low, &usual) < 40.0);
    for device in DEVICES.iter() {
        for (pixel, color) in device.render(&scene, &camera, &options(0.1)).color.into_iter().enumerate() {
            let matches = |picture: &Picture| Vec3::from(color).abs_diff_eq(picture.color[pixel].into(), 0.5 / 255.0);
            assert!(matches(&low) || matches(&high), "{}, pixel {pixel}", device.name);
        }
    }
}

#[test]
fn the_scenes_own_filter_and_antialiasing_apply() {
    let (mut scene, camera) = (jumble(300, 0), camera([40, 30]));
    let asked = Options { filter: Some(0.1), antialiased: Some(true), ..Options::default() };
    let expected = assert_matches_cpu(&scene, &camera, &asked);
    (scene.filter, scene.antialiased) = (0.1, true);
    assert_eq!(assert_matches_cpu(&scene, &camera, &Options::default()), expected);
}

#[test]
#[ignore = "slow"]
fn nothing_visible_leaves_the_background() {
    let away = Camera::look_at(DVec3::Z * 50.0, DVec3::Z * 51.0, DVec3::Y, 60.0, [20, 20]).unwrap();
    for (scene, order) in [scene_of([]), jumble(100, 0)].iter().flat_map(|scene| ORDERS.map(|order| (scene, order))) {
        let options = Options { background: Some([0.25, 0.5, 1.0]), view: View::Overdraw, ..in_order(order) };
        let picture = assert_matches_cpu(scene, &away, &options);
        assert_eq!((picture.color, picture.values), (vec![options.background.unwrap(); 400], vec![0.0; 400]));
    }
}

#[test]
#[ignore = "slow"]
fn sizes_need_not_be_whole_tiles() {
    let scene = jumble(400, 1);
    for size in [[1, 1], [15, 17], [16, 16], [33, 7], [7, 49]] {
        for order in ORDERS {
            assert_matches_cpu(&scene, &camera(size), &in_order(order));
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_rotated_off_centre_camera_far_from_the_origin_matches() {
    let shift = DVec3::new(5e6, -3e7, 1e5);
    let scene =
        scene_of(jumble(600, 0).splats().iter().map(|&splat| Splat { position: splat.position + shift, ..splat }));
    let mut camera =
        Camera::look_at(shift + DVec3::new(2.0, -1.0, 0.0), shift + DVec3::Z * 3.0, DVec3::ONE, 70.0, [70, 50])
            .unwrap();
    camera.principal_point += DVec2::new(12.5, -7.0);
    camera.focal.x *= 1.3;
    for order in ORDERS {
        assert_matches_cpu(&scene, &camera, &in_order(order));
    }
}

#[test]
#[ignore = "slow"]
fn thousands_of_hits_in_reverse_depth_order_are_exact() {
    let scene = reversed_layers(3000);
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 2.0, [9, 5]).unwrap();
    let options = |order| Options { alpha_threshold: 1e-4, view: View::Overdraw, ..in_order(order) };
    let [_, longest_queue, exact] = [Order::Global, Order::Queue(64), Order::Exact]
        .map(|order| assert_matches_cpu(&scene, &camera, &options(order)));
    assert_eq!(exact.values, [3000.0; 45]);
    assert_eq!(DEVICES[0].render(&scene, &camera, &options(Order::Exact)).values, exact.values);
    assert!(psnr(&longest_queue, &exact) < 20.0);
}

#[test]
#[ignore = "slow"]
fn crossing_discs_are_each_blended_once_and_in_order() {
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 2.0, [19, 9]).unwrap();
    let options = Options { alpha_threshold: 1e-4, view: View::Overdraw, ..in_order(Order::Exact) };
    // Around the sizes of a batch, and of the small and the large pool.
    for len in [31, 32, 33, 64, 65, 127, 128, 129, 511, 512, 513, 900] {
        let scene = crossing_discs(len);
        let expected = reference::render(&scene, &camera, &options).unwrap();
        for device in DEVICES.iter() {
            let got = device.render(&scene, &camera, &options);
            assert_eq!(got.values, [f64::from(len); 19 * 9], "{}", device.name);
            assert_alike(&got, &expected, &format!("{}, {len} discs", device.name));
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_list_so_long_that_it_coarsens_the_bounds_is_exact() {
    // Specks in one corner lengthen the tile's list, and leave the rest of it to the discs behind them.
    let specks = (0..70_000).map(|index| {
        let position = DVec3::new(-0.54, -0.54, 1.0) * (1.0 + f64::from(index) * 1e-5);
        Splat::new(position, Vec3::splat(1e-3), Quat::IDENTITY, 0.5, Vec3::ONE)
    });
    let scene = scene_of(specks.chain(bundles(300).splats().iter().copied()));
    let options = Options { view: View::Tiles, ..in_order(Order::Exact) };
    let picture = assert_matches_cpu(&scene, &camera([16, 16]), &options);
    assert_eq!(picture.values[0], 70_300.0);
}

#[test]
#[ignore = "slow"]
fn depths_far_from_a_splat_match() {
    for order in [Order::Queue(16), Order::Exact] {
        assert_matches_cpu(&passing_needles(200), &camera([64, 48]), &in_order(order));
    }
}

#[test]
#[ignore = "slow"]
fn splats_that_fill_the_screen_match() {
    let mut scene = jumble(200, 0);
    for (depth, size, opacity) in [(0.02, 1.0, 0.2), (3.0, 1e4, 0.3), (3.5, 1e12, 0.3), (9.0, 50.0, 1.0)] {
        scene.push(
            Splat::new(DVec3::Z * depth, Vec3::splat(size), Quat::IDENTITY, opacity, Vec3::new(0.9, 0.6, 0.1)),
            &[],
        );
    }
    for order in [Order::Global, Order::Exact] {
        let picture =
            assert_matches_cpu(&scene, &camera([300, 170]), &Options { view: View::Tiles, ..in_order(order) });
        assert!(picture.values.iter().all(|&listed| listed >= 4.0));
    }
}

#[test]
#[ignore = "slow"]
fn extreme_splats_and_options_give_finite_pictures() {
    let sizes = [0.0, 1e-20, 1e-3, 1.0, 1e15, f32::MAX];
    let positions = [DVec3::Z * 0.01, DVec3::Z, DVec3::new(1e30, 0.0, 1.0), DVec3::Z * 1e38];
    let shapes = sizes.iter().flat_map(|&a| sizes.map(|b| Vec3::new(a, b, b)));
    let rotation = Quat::from_xyzw(1.0, 2.0, 3.0, 4.0);
    let scene =
        scene_of(shapes.flat_map(|scale| positions.map(|at| Splat::new(at, scale, rotation, 0.05, Vec3::splat(1e30)))));
    for (device, order) in DEVICES.iter().flat_map(|device| ORDERS.map(|order| (device, order))) {
        for (filter, near) in [(0.3, 0.01), (0.0, 1e-30), (1e6, 0.01)] {
            let options = Options { filter: Some(filter), near: Some(near), alpha_cap: 1.0, ..in_order(order) };
            for lens in [Lens::Pinhole, Lens::Fisheye] {
                let picture = device.render(&scene, &camera([20, 20]).with_lens(lens), &options);
                assert!(picture.color.as_flattened().iter().all(|channel| channel.is_finite()), "{lens}, {options:?}");
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn tested_counts_a_splat_near_its_footprint_and_not_behind_an_opaque_pixel() {
    let splat =
        |z: f64, size: f32| Splat::new(DVec3::Z * z, Vec3::new(size, size, 0.0), Quat::IDENTITY, 1.0, Vec3::ONE);
    let count = |scene: &Scene, view, order| {
        DEVICES[0].render(scene, &camera([96, 96]), &Options { view, ..in_order(order) }).values
    };
    for order in ORDERS {
        let dot = scene_of([splat(2.0, 0.02)]);
        let (tested, blended) = (count(&dot, View::Tested, order), count(&dot, View::Overdraw, order));
        assert!(tested.iter().zip(&blended).all(|(tested, blended)| (*blended..=1.0).contains(tested)));
        let [tested, blended] = [tested, blended].map(|counts| counts.iter().sum::<f64>());
        assert!(0.0 < blended && blended < tested && tested < 4.0 * 256.0, "{blended} of {tested}");

        let walls = scene_of((1..200).map(|z| splat(z.into(), 1e4)));
        assert!(count(&walls, View::Tested, order).iter().all(|tested| (2.0..40.0).contains(tested)));
    }
}
