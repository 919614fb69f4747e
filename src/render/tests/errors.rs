//! A GPU that runs out of memory, or is lost. Each test opens its own.

use std::sync::Arc;

use super::scenes::*;
use super::*;
use crate::detail::LevelSource;
use crate::{Error, Frame};

fn new_gpu() -> Gpu {
    Gpu::new(&GpuOptions::default()).unwrap()
}

#[test]
fn an_upload_that_does_not_fit_is_refused_and_a_lower_sh_degree_saves_the_memory() {
    let (gpu, scene) = (new_gpu(), jumble(50_000, 3));
    let upload = |degree| GpuScene::upload_up_to(&gpu.clone().with_spare_memory(5_000_000), &scene, degree);
    let error = upload(None).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory(_)) && error.to_string().contains("6.70 MiB"), "{error}");
    gpu.finish().unwrap();
    assert_eq!(upload(Some(2)).unwrap().gpu_bytes(), 50_176 * 92);
}

#[test]
fn a_scene_that_does_not_fit_is_streamed_with_all_of_its_harmonics() {
    let (gpu, scene, camera, options) = (new_gpu(), Arc::new(jumble(50_000, 3)), camera([96, 64]), Options::default());
    let place = |spare| {
        let gpu = gpu.clone().with_spare_memory(spare);
        GpuScene::place(&gpu, Arc::clone(&scene), &LevelSource::Scene, &options, None, &Default::default())
    };
    assert!(matches!(place(1_000_000), Err(Error::OutOfMemory(_))));

    let (mut renderer, expected) = (Renderer::new(&gpu), reference::render(&scene, &camera, &options).unwrap());
    for (spare, is_streamed) in [(7_000_000, true), (9_000_000, false)] {
        gpu.finish().unwrap();
        let placed = place(spare).unwrap();
        assert_eq!((placed.len(), placed.properties.sh_degree, placed.pool().is_some()), (50_000, 3, is_streamed));
        assert_alike(&renderer.render(&placed, &camera, &options).unwrap(), &expected, "placed");
        renderer.release_scenes();
    }
}

#[test]
fn short_of_memory_a_frame_takes_more_bands_and_a_larger_picture_is_refused() {
    let (gpu, scene, camera, options) = (new_gpu(), jumble(60_000, 0), camera([160, 128]), Options::default());
    let uploaded = GpuScene::upload(&gpu, &scene).unwrap();
    let gpu = gpu.with_spare_memory(4_000_000);
    let (mut renderer, mut frame) = (Renderer::new(&gpu), Frame::new(&gpu));
    assert!(renderer.draw_complete(&mut frame, &uploaded, &camera, &options).unwrap().bands > 1);

    let error = renderer.draw(&mut frame, &uploaded, &camera.with_width(1000), &options).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory(_)), "{error}");
    renderer.draw_complete(&mut frame, &uploaded, &camera, &options).unwrap();
    drop((renderer, uploaded));
    assert_alike(&frame.read().unwrap(), &DEVICES[0].render(&scene, &camera, &options), "short of memory");
}

#[test]
fn every_call_reports_a_lost_device() {
    let (gpu, scene, camera, options) = (new_gpu(), jumble(200, 0), camera([32, 32]), Options::default());
    let (mut renderer, mut frame) = (Renderer::new(&gpu), Frame::new(&gpu));
    let uploaded = GpuScene::upload(&gpu, &scene).unwrap();
    renderer.render(&uploaded, &camera, &options).unwrap();
    renderer.draw(&mut frame, &uploaded, &camera, &options).unwrap();
    gpu.device().destroy();

    let outcomes = [
        renderer.wait(&mut frame).and_then(|_| renderer.render(&uploaded, &camera, &options)).map(drop),
        renderer.poll(&mut frame).map(drop),
        renderer.draw(&mut frame, &uploaded, &camera.with_width(64), &in_order(Order::Exact)),
        renderer.inspect_pixel(&uploaded, &camera, &options, [1, 1]).map(drop),
        Renderer::new(&gpu).render(&uploaded, &camera, &options).map(drop),
        GpuScene::upload(&gpu, &scene).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::DeviceLost(_)))), "{outcomes:?}");
}

#[test]
fn scenes_and_frames_of_another_gpu_are_rejected() {
    let ([own, other], camera, options) = ([new_gpu(), new_gpu()], camera([8, 8]), Options::default());
    let [scene, foreign] = [&own, &other].map(|gpu| GpuScene::upload(gpu, &jumble(10, 0)).unwrap());
    let mut renderer = Renderer::new(&own);
    let outcomes = [
        renderer.render(&foreign, &camera, &options).map(drop),
        renderer.inspect_pixel(&foreign, &camera, &options, [1, 1]).map(drop),
        renderer.draw(&mut Frame::new(&other), &scene, &camera, &options),
        renderer.wait(&mut Frame::new(&other)).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Invalid(_)))), "{outcomes:?}");
}

#[test]
fn a_draw_can_succeed_after_running_out_of_memory() {
    let (gpu, camera, options) = (new_gpu(), camera([16, 16]), Options::default());
    let scene = GpuScene::upload(&gpu, &jumble(100_000, 0)).unwrap();
    let gpu = gpu.with_spare_memory(40_000_000);
    let (mut renderer, hog) = (Renderer::new(&gpu), gpu.storage("hog", 37_000_000));
    assert!(matches!(renderer.render(&scene, &camera, &options), Err(Error::OutOfMemory(_))));
    drop(hog);
    gpu.finish().unwrap();
    renderer.render(&scene, &camera, &options).unwrap();
}

#[test]
fn pictures_of_earlier_sizes_take_no_memory() {
    let gpu = new_gpu();
    let (mut renderer, scene) = (Renderer::new(&gpu), GpuScene::upload(&gpu, &jumble(10, 0)).unwrap());
    let bytes = [16, 500, 501, 502, 16].map(|side| {
        renderer.render(&scene, &camera([side; 2]), &Options::default()).unwrap();
        gpu.finish().unwrap();
        gpu.allocated_bytes()
    });
    assert!(bytes[3] > bytes[0] + 4_000_000 && bytes[4] < bytes[0] + 1_000_000, "{bytes:?}");
}

#[test]
fn changing_scenes_and_sizes_leaks_no_memory() {
    let gpu = new_gpu();
    let mut renderer = Renderer::new(&gpu);
    let mut after_a_round = || {
        for step in 0..20 {
            let scene = GpuScene::upload(&gpu, &jumble(100 + 10 * step, 1)).unwrap();
            renderer.render(&scene, &camera([16 + step as u32, 16]), &Options::default()).unwrap();
        }
        gpu.finish().unwrap();
        gpu.allocated_bytes()
    };
    let bytes = [(); 4].map(|()| after_a_round());
    // Alignment moves the total by a few bytes. One leaked scene would add 8800.
    assert!(bytes[3].abs_diff(bytes[1]) < 1000, "{bytes:?}");
}
