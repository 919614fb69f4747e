//! Buffers that overflow, and scenes and pictures that outgrow a binding.

use glam::{DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::{Frame, Outcome, Splat};

/// Holds 2048 visible splats, 8192 entries of macro-tiles or 16,384 of tiles, or one page of a scene at degree 3.
const SMALL_BINDING: u64 = 64 << 10;

pub(super) static SMALL: LazyLock<Device> = LazyLock::new(|| {
    let checked = Gpu::new(&GpuOptions { shader_checks: true, ..GpuOptions::default() }).unwrap();
    Device::new("small", checked.with_buffer_limit(SMALL_BINDING))
});

#[test]
fn an_overflow_keeps_the_last_picture_and_the_next_draws_complete_the_new_one() {
    let (gpu, camera, options) = (&DEVICES[0].gpu, camera([80, 60]), Options::default());
    let (mut renderer, mut frame) = (Renderer::new(gpu), Frame::new(gpu));
    let (light, heavy) = (jumble(5, 0), jumble(3000, 0));
    renderer.draw_complete(&mut frame, &GpuScene::upload(gpu, &light).unwrap(), &camera, &options).unwrap();
    let (last, bytes) = (frame.read().unwrap(), renderer.gpu_bytes());

    let (scene, mut overflows) = (GpuScene::upload(gpu, &heavy).unwrap(), 0);
    let stats = loop {
        renderer.draw(&mut frame, &scene, &camera, &options).unwrap();
        assert_eq!(frame.in_flight(), 1);
        match renderer.wait(&mut frame).unwrap().unwrap() {
            Outcome::Complete(stats) => break stats,
            outcome => overflows += u32::from(outcome == Outcome::Overflowed),
        }
        assert_eq!(frame.read().unwrap(), last);
    };
    assert!((1..=3).contains(&overflows) && renderer.gpu_bytes() > bytes);
    assert_eq!(renderer.poll(&mut frame).unwrap(), None);
    assert_alike(&frame.read().unwrap(), &reference::render(&heavy, &camera, &options).unwrap(), "regrown");

    let tiles = renderer.render(&scene, &camera, &Options { view: View::Tiles, ..options }).unwrap().values;
    let listed: f64 = tiles.chunks(80).step_by(16).flat_map(|row| row.iter().step_by(16)).sum();
    assert_eq!((stats.tile_entries, stats.bands), (listed as u64, 1));
    assert!((1500..2850).contains(&stats.visible_splats), "{stats:?}");
}

#[test]
#[ignore = "slow"]
fn slabs_and_bands_change_nothing() {
    let (scene, camera) = (jumble(5000, 3), camera([150, 100]));
    for (order, view) in ORDERS.into_iter().zip([View::Tiles, View::OrderError, View::Overdraw]) {
        let options = Options { view, ..in_order(order) };
        assert_alike(&SMALL.render(&scene, &camera, &options), &assert_matches_cpu(&scene, &camera, &options), "bands");
    }

    let (mut renderer, mut frame) = (SMALL.renderer(), Frame::new(&SMALL.gpu));
    let scene = GpuScene::upload(&SMALL.gpu, &scene).unwrap();
    let mut bands = |options| renderer.draw_complete(&mut frame, &scene, &camera, &options).unwrap().bands;
    assert!(scene.slabs.list.len() > 10 && bands(Options::default()) > 2);
    let light = || Options { near: Some(3.9), ..Options::default() };
    assert!(bands(light()) > 2 && bands(light()) == 1, "a lighter view goes back to one band");
}

#[test]
#[ignore = "slow"]
fn slabs_and_bands_change_nothing_under_a_fisheye() {
    let [.., fisheye, _] = every_lens();
    let camera = fisheye.with_width(200);
    for scene in [surroundings(5000), shards(2500)] {
        let options = Options::default();
        assert_alike(&SMALL.render(&scene, &camera, &options), &DEVICES[0].render(&scene, &camera, &options), "bands");
    }
}

#[test]
#[ignore = "slow"]
fn a_picture_wider_than_a_band_matches() {
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 0.4, [4200, 18]).unwrap();
    for order in [Order::Global, Order::Exact] {
        assert_matches_cpu(&jumble(300, 0), &camera, &in_order(order));
    }
}

#[test]
fn too_large_errors_give_the_sizes() {
    let dots = |len| scene_of(vec![Splat::new(DVec3::Z, Vec3::splat(0.01), Quat::IDENTITY, 0.5, Vec3::ONE); len]);
    let error = GpuScene::upload(&SMALL.gpu, &dots(524_289)).unwrap_err().to_string();
    assert!(error.contains("524289") && error.contains("524288"), "{error}");

    let scene = GpuScene::upload(&SMALL.gpu, &dots(3000)).unwrap();
    let mut renderer = SMALL.renderer();
    let mut error = |size| renderer.render(&scene, &camera(size), &Options::default()).unwrap_err().to_string();
    assert!(error([48, 48]).contains("3000 splats fall in the tile"));
    assert!(error([1 << 20, 1]).contains("1048576x1 is too large"));
}

#[test]
fn shaders_compile_in_the_background_and_stages_are_timed() {
    let gpu = &DEVICES[0].gpu;
    let (mut renderer, mut frame) = (Renderer::new(gpu), Frame::new(gpu));
    let scene = GpuScene::upload(gpu, &jumble(100, 0)).unwrap();
    let mut draw = |renderer: &mut Renderer| {
        renderer.draw_complete(&mut frame, &scene, &camera([32, 32]), &in_order(Order::Queue(7)))
    };
    assert!(!renderer.is_ready(&scene, &camera([8, 8]), &in_order(Order::Queue(7))));
    assert_eq!(draw(&mut renderer).unwrap().gpu_ms(), None);
    assert!(
        renderer.is_ready(&scene, &camera([8, 8]), &in_order(Order::Queue(8))),
        "neighbouring sizes share a shader"
    );

    renderer.set_stage_timing(true);
    let stats = draw(&mut renderer).unwrap();
    let has_timestamps = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert_eq!(stats.stages.last().map(|stage| stage.0), has_timestamps.then_some("rasterize"));
    assert_eq!(stats.gpu_ms().is_some_and(|time| time > 0.0), has_timestamps);
}

#[test]
fn a_picture_larger_than_a_texture_is_drawn_in_pieces() {
    let small = Device::new("pieces", DEVICES[0].gpu.with_limits(|limits| limits.max_texture_dimension_2d = 40));
    let (scene, camera) = (jumble(400, 0), camera([75, 50]));
    let mask = Some(crate::TileMask::from_tiles([75, 50], |[column, row]| column != row + 1).into());
    for options in [Options { mask, ..Options::default() }, Options { view: View::Normal, ..Options::default() }] {
        assert!(small.render(&scene, &camera, &options) == DEVICES[0].render(&scene, &camera, &options));
    }
}
