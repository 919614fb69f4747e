//! Every primitive under every lens, in every order.

use glam::{DVec2, DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::{Footprint, Lens, SortKey, Splat};

fn by_ray(order: Order) -> Options {
    Options { footprint: Some(Footprint::Ray), ..in_order(order) }
}

fn assert_every_lens_and_order_matches(scene: &Scene) {
    for camera in every_lens() {
        println!("{:?}, {:?}", camera.lens, camera.distortion);
        let [global, _, exact] = ORDERS.map(|order| assert_matches_cpu(scene, &camera, &by_ray(order)));
        assert!(psnr(&global, &exact) < 50.0);
    }
}

#[test]
#[ignore = "slow"]
fn ray_gaussians_match() {
    assert_every_lens_and_order_matches(&surroundings(700));
}

#[test]
#[ignore = "slow"]
fn flat_gaussians_match() {
    let scene = flattened(&surroundings(700));
    assert_every_lens_and_order_matches(&scene);
    for camera in &every_lens()[3..] {
        let plain = assert_matches_cpu(&scene, camera, &Options::default());
        for options in [(Some(0.0), None), (Some(6.0), None), (None, Some(1.8))].map(|(filter, near)| Options {
            filter,
            near,
            ..Options::default()
        }) {
            assert!(psnr(&assert_matches_cpu(&scene, camera, &options), &plain) < MIN_PSNR, "{options:?}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn every_primitive_matches_under_an_orthographic_lens() {
    let (splats, camera) = (surroundings(700), orthographic());
    for scene in [&splats, &flattened(&splats), &shards(200)] {
        let [global, _, exact] = ORDERS.map(|order| assert_matches_cpu(scene, &camera, &in_order(order)));
        assert!(psnr(&global, &exact) < 50.0);
        assert_matches_cpu(scene, &camera, &Options { near: Some(1.8), ..in_order(Order::Exact) });
        for view in [View::Depth, View::Normal] {
            let options = Options { view, ..Options::default() };
            let (gpu, cpu) = (DEVICES[0].render(scene, &camera, &options), reference::render(scene, &camera, &options));
            let errors = gpu.values.iter().zip(cpu.unwrap().values).map(|(gpu, cpu)| (gpu - cpu).abs());
            assert!(errors.sum::<f64>() < 2e-3 * gpu.values.len() as f64, "{view}");
        }
    }
}

#[test]
fn an_orthographic_picture_is_that_of_a_distant_pinhole() {
    const DISTANCE: f64 = 1e5;
    let (splats, mut camera) = (jumble(300, 2), orthographic());
    camera.position -= 20.0 * camera.forward();
    let distant = Camera {
        position: camera.position - DISTANCE * camera.forward(),
        ..camera.with_lens_at(Lens::Pinhole, DISTANCE)
    };
    for scene in [&splats, &flattened(&splats), &shards(100)] {
        let draw = |camera| reference::render(scene, camera, &in_order(Order::Exact)).unwrap();
        assert!(psnr(&draw(&camera), &draw(&distant)) > 45.0 && draw(&camera).alpha.iter().any(|&alpha| alpha > 0.5));
    }
}

#[test]
fn tinted_splats_match_beside_hidden_ones() {
    let (scene, camera) = (jumble(300, 0), camera([64, 48]));
    let every = |step| Some(std::sync::Arc::new((0..300).step_by(step).collect()));
    let plain = assert_matches_cpu(&scene, &camera, &Options { hidden: every(7), ..Options::default() });
    let tinted = Options { hidden: every(7), tinted: every(3), ..Options::default() };
    assert!(psnr(&assert_matches_cpu(&scene, &camera, &tinted), &plain) < 40.0);
}

#[test]
#[ignore = "slow"]
fn every_distortion_model_matches() {
    let (scene, [barrel, mild, _, fisheye, pinhole]) = (surroundings(500), every_lens());
    for (camera, model) in [
        (&barrel, "rational:0.3,-0.05,0.002"),
        (&pinhole, "fov:0.9"),
        (&pinhole, "division:-0.2"),
        (&pinhole, "division:0.3"),
        (&fisheye, "eucm:0.6,1.2"),
        (&mild, "rad-tan-thin-prism:1e-5,-1e-6,0.001,-0.002"),
    ] {
        let mut distorted = camera.clone();
        distorted.distortion.model = model.parse().unwrap();
        let plain = reference::render(&scene, camera, &by_ray(Order::Global)).unwrap();
        assert!(psnr(&assert_matches_cpu(&scene, &distorted, &by_ray(Order::Global)), &plain) < 50.0, "{model}");
    }
}

#[test]
#[ignore = "slow"]
fn triangles_match() {
    assert_every_lens_and_order_matches(&shards(200));
}

#[test]
#[ignore = "slow"]
fn tile_lists_hold_every_hit_and_little_more() {
    let scenes = [surroundings(500), flattened(&surroundings(500)), shards(150)];
    for (scene, camera) in scenes.iter().flat_map(|scene| every_lens().map(|camera| (scene, camera))) {
        let (camera, options) =
            (camera.with_width(6 * camera.width), Options { view: View::Tiles, ..by_ray(Order::Global) });
        let (listed, hit) =
            (DEVICES[0].render(scene, &camera, &options), reference::render(scene, &camera, &options).unwrap());
        assert!(psnr(&listed, &hit) > MIN_PSNR, "{camera:?}");
        assert!(listed.values.iter().zip(&hit.values).all(|(listed, hit)| listed >= hit), "{camera:?}");
        let [listed, hit] = [listed, hit].map(|picture| picture.values.iter().sum::<f64>());
        assert!(listed < 1.3 * hit, "{listed} for {hit} under {camera:?}");
    }
}

#[test]
#[ignore = "slow"]
fn ray_options_match_and_change_the_picture() {
    let scene = surroundings(400);
    for camera in &every_lens()[3..] {
        let plain = || by_ray(Order::Global);
        let other_key = if camera.lens == Lens::Pinhole { SortKey::Distance } else { SortKey::Z };
        let plain_picture = assert_matches_cpu(&scene, camera, &plain());
        for options in [
            Options { sort_key: Some(other_key), ..plain() },
            Options { antialiased: Some(true), ..plain() },
            Options { filter: Some(0.0), ..plain() },
            Options { near: Some(2.0), ..plain() },
        ] {
            assert!(psnr(&assert_matches_cpu(&scene, camera, &options), &plain_picture) < MIN_PSNR, "{options:?}");
        }
    }
}

#[test]
fn screen_gaussians_sort_by_distance() {
    for order in [Order::Global, Order::Queue(4)] {
        assert_matches_cpu(
            &jumble(500, 0),
            &camera([64, 48]),
            &Options { sort_key: Some(SortKey::Distance), ..in_order(order) },
        );
    }
}

#[test]
#[ignore = "slow"]
fn the_global_order_can_be_that_of_another_camera() {
    let (scene, own) = (jumble(500, 0), camera([64, 48]));
    // It stands among the splats, so many of its keys are negative.
    let other = Camera::look_at(DVec3::new(0.5, 0.2, 3.0), DVec3::X * 9.0, DVec3::Y, 60.0, [1, 1]).unwrap();
    for (order, sort_key) in
        [(Order::Global, SortKey::Z), (Order::Queue(4), SortKey::Distance), (Order::Exact, SortKey::Z)]
    {
        let options =
            |camera: &Camera| Options { sort_from: Some(camera.into()), sort_key: Some(sort_key), ..in_order(order) };
        let plain = DEVICES[0].render(&scene, &own, &Options { sort_from: None, ..options(&own) });
        assert_eq!(DEVICES[0].render(&scene, &own, &options(&own)), plain);
        let changed = psnr(&assert_matches_cpu(&scene, &own, &options(&other)), &plain);
        assert_eq!(changed < 40.0, order != Order::Exact, "{order}: {changed}");
    }
}

#[test]
#[ignore = "slow"]
fn equal_depths_keep_the_order_by_distance() {
    let (scene, camera) = (coplanar(100), camera([32, 24]));
    let options = |order| Options { sort_key: Some(SortKey::Distance), ..in_order(order) };
    let expected = reference::render(&scene, &camera, &options(Order::Global)).unwrap();
    assert!(psnr(&expected, &reference::render(&scene, &camera, &Options::default()).unwrap()) < 40.0);
    assert_alike(&DEVICES[0].render(&scene, &camera, &options(Order::Exact)), &expected, "exact");
}

#[test]
fn a_splat_that_contains_the_camera_is_dropped() {
    let fog = |z: f64| scene_of([Splat::new(DVec3::Z * z, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE)]);
    // The hits reach √(2·ln 255) = 3.33 from the centre.
    let [inside, outside] = [3.3, 3.4].map(|z| assert_matches_cpu(&fog(z), &camera([32, 32]), &by_ray(Order::Global)));
    assert!(inside.alpha.iter().all(|&alpha| alpha == 0.0) && outside.alpha.iter().all(|&alpha| alpha > 0.05));
}

/// This is what the exact order is for: no popping as the view turns.
#[test]
#[ignore = "slow"]
fn a_rays_colour_is_rotation_invariant_in_exact_order_but_not_in_global() {
    let scene = scene_of(jumble(1500, 0).splats().iter().copied().filter(|splat| splat.position.z > 0.0));
    let rays = (0..25).map(|index| DVec3::new(f64::from(index % 5 - 2), f64::from(index / 5 - 2), 9.0));
    let change = |order, ray: DVec3| {
        let options = Options { filter: Some(0.0), sort_key: Some(SortKey::Z), ..by_ray(order) };
        let [left, right] = [-0.4, 0.4].map(|yaw| {
            let mut camera =
                Camera::look_at(DVec3::ZERO, DVec3::new(yaw, 0.0, 1.0), DVec3::NEG_Y, 1.0, [1, 1]).unwrap();
            assert!(scene.splats().iter().all(|splat| splat.position.dot(camera.forward()) > 0.01));
            // Slide the image until its one pixel looks along the ray.
            let pixel = camera.project(camera.world_from_camera.transpose() * ray).unwrap();
            camera.principal_point += DVec2::splat(0.5) - pixel;
            Vec3::from(DEVICES[0].render(&scene, &camera, &options).color[0])
        });
        (left - right).abs().max_element()
    };
    let [global, exact] =
        [Order::Global, Order::Exact].map(|order| rays.clone().map(|ray| change(order, ray)).fold(0.0, f32::max));
    assert!(exact < 0.25 / 255.0 && global > 20.0 / 255.0, "exact changes by {exact}, and global by {global}");
}
