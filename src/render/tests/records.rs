//! The short records of screen Gaussians, and the depth records that some of them add.

use glam::{DVec3, Quat, Vec3};

use super::limits::SMALL;
use super::scenes::*;
use super::*;
use crate::page::as_stored;
use crate::{Frame, SortKey, Splat};

/// At a depth of 4, with standard deviations of up to `size`. They cross one another in front of the camera.
fn crossing(len: u32, size: f32) -> Scene {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut unit = || Vec3::new(random.f32(), random.f32(), random.f32());
    scene_of((0..len).map(|_| {
        let position = (size * (unit() - 0.5)).as_dvec3() + DVec3::Z * 4.0;
        let rotation = Quat::from_scaled_axis(6.0 * unit());
        as_stored(Splat::new(position, size * (0.2 + 0.8 * unit()), rotation, 0.2, unit()))
    }))
}

/// It is filled by splats of this size.
fn close_up(size: f32) -> Camera {
    camera([32, 24]).with_fov(f64::from(size).to_degrees()).unwrap()
}

#[test]
fn depths_are_right_to_their_last_digits_whatever_the_size_of_a_splat() {
    // The first have no depth records, the last all have one, and those between are of both kinds.
    for size in [0.002, 0.03, 0.12, 0.25, 1.0] {
        let (scene, camera) = (crossing(1, size), close_up(size));
        let options = Options { view: View::MedianDepth, ..Options::default() };
        let expected = reference::render(&scene, &camera, &options).unwrap().values;
        let got = DEVICES[0].render(&scene, &camera, &options).values;
        let hits = || got.iter().zip(&expected).filter(|&(&got, &expected)| got > 0.0 && expected > 0.0);
        let error = hits().map(|(got, expected)| (got / expected - 1.0).abs()).fold(0.0, f64::max);
        assert!(hits().count() > 50 && error < 1e-6, "{error} among {} hits at {size}", hits().count());
    }
}

#[test]
fn crossing_splats_match_with_and_without_depth_records() {
    for size in [0.03, 0.2] {
        let (scene, camera) = (crossing(60, size), close_up(size));
        let expected = reference::render(&scene, &camera, &in_order(Order::Exact)).unwrap();
        assert_alike(&DEVICES[0].render(&scene, &camera, &in_order(Order::Exact)), &expected, &size.to_string());
    }
}

#[test]
fn equal_depths_follow_a_global_key_that_is_not_the_depth() {
    let (scene, camera) = (coplanar(40), camera([32, 24]));
    let aside = Camera::look_at(DVec3::X * 3.0, DVec3::Z * 4.0, DVec3::NEG_Y, 60.0, [32, 24]).unwrap();
    let plain = reference::render(&scene, &camera, &in_order(Order::Exact)).unwrap();
    for options in [
        Options { sort_key: Some(SortKey::Distance), ..in_order(Order::Exact) },
        Options { sort_from: Some((&aside).into()), ..in_order(Order::Exact) },
    ] {
        let expected = reference::render(&scene, &camera, &options).unwrap();
        assert!(psnr(&expected, &plain) < 50.0);
        assert_alike(&DEVICES[0].render(&scene, &camera, &options), &expected, &format!("{options:?}"));
    }
}

#[test]
fn sorting_each_pixel_takes_12_more_bytes_for_a_small_splat_and_a_record_for_a_large_one() {
    let gpu = &DEVICES[0].gpu;
    for (size, more) in [(0.002, 12.0), (1.0, 12.0 + 48.0)] {
        // In four macro-tiles or more each, so that the lists hold the spans of the depth records as well.
        let (scene, camera) = (GpuScene::upload(gpu, &crossing(2000, size)).unwrap(), close_up(size).with_width(128));
        let [global, queue] = [Order::Global, Order::Queue(4)].map(|order| {
            let (mut renderer, mut frame) = (Renderer::new(gpu), Frame::new(gpu));
            let stats = renderer.draw_complete(&mut frame, &scene, &camera, &in_order(order)).unwrap();
            assert_eq!(stats.visible_splats, 2000);
            renderer.gpu_bytes() as f64 / 2000.0
        });
        assert!((more..1.05 * more).contains(&(queue - global)), "{global} and {queue} bytes at {size}");
    }
}

#[test]
#[ignore = "slow"]
fn records_that_fit_a_binding_only_without_their_depths_are_drawn_in_bands() {
    let random = &mut fastrand::Rng::with_seed(1);
    let scene = scene_of(jumble(1700, 0).splats().iter().map(|&splat| {
        let position = DVec3::new(4.0 * random.f64() - 2.0, 2.0 * random.f64() - 1.0, 3.0 + 0.05 * random.f64());
        as_stored(Splat { position, scale: Vec3::new(0.06, 0.04, 0.01), opacity: 0.5, ..splat })
    }));
    let (uploaded, camera) = (GpuScene::upload(&SMALL.gpu, &scene).unwrap(), camera([96, 64]));
    let (mut renderer, mut frame) = (Renderer::new(&SMALL.gpu), Frame::new(&SMALL.gpu));
    for (order, is_split) in [(Order::Global, false), (Order::Queue(4), true)] {
        let stats = renderer.draw_complete(&mut frame, &uploaded, &camera, &in_order(order)).unwrap();
        assert_eq!((stats.visible_splats, stats.bands > 1), (1700, is_split), "{order}");
        assert_alike(&frame.read().unwrap(), &reference::render(&scene, &camera, &in_order(order)).unwrap(), "bands");
    }
}
