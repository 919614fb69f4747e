//! Frames that are too much work for one submission.

use glam::{DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::{Frame, Outcome, Splat};

/// Faint splats that each cover the whole view.
fn fog(len: u32) -> Scene {
    let color = |index: u32| Vec3::new((index % 7) as f32 / 6.0, (index % 3) as f32 / 2.0, 0.5);
    let position = |index: u32| DVec3::Z * (4.0 + f64::from(index) / f64::from(len));
    scene_of((0..len).map(|at| Splat::new(position(at), Vec3::new(40.0, 40.0, 0.1), Quat::IDENTITY, 0.005, color(at))))
}

fn renderer_with_budget(budget: u64) -> Renderer {
    let mut renderer = Renderer::new(&DEVICES[0].gpu);
    renderer.submitter.budget.fix_work(budget);
    renderer
}

#[test]
fn a_heavy_frame_is_submitted_a_band_at_a_time_and_can_be_superseded() {
    let (gpu, camera, options, fog) = (&DEVICES[0].gpu, camera([128, 96]), Options::default(), fog(1000));
    let (mut renderer, mut frame) = (renderer_with_budget(5000), Frame::new(gpu));
    let scene = GpuScene::upload(gpu, &fog).unwrap();
    let stats = renderer.draw_complete(&mut frame, &scene, &camera, &options).unwrap();
    assert!(stats.tile_entries == 48_000 && (10..=24).contains(&stats.bands), "{stats:?}");
    assert_alike(&frame.read().unwrap(), &reference::render(&fog, &camera, &options).unwrap(), "paced");

    renderer.draw(&mut frame, &scene, &camera, &options).unwrap();
    assert_eq!(frame.progress(), Some(0.0));
    gpu.finish().unwrap();
    assert_eq!(renderer.poll(&mut frame).unwrap(), None);
    assert!(frame.progress().is_some_and(|done| done > 0.0 && done < 0.5));

    let light = Options { near: Some(4.95), ..Options::default() };
    renderer.draw(&mut frame, &scene, &camera, &light).unwrap();
    assert_eq!(renderer.wait(&mut frame).unwrap(), Some(Outcome::Superseded));
    assert!(matches!(renderer.wait(&mut frame).unwrap(), Some(Outcome::Complete(_))));
    assert_alike(&frame.read().unwrap(), &reference::render(&fog, &camera, &light).unwrap(), "the next");
    assert_eq!(renderer.draw_complete(&mut frame, &scene, &camera, &light).unwrap().bands, 1);
}

#[test]
#[ignore = "slow"]
fn the_cost_of_depth_ties_splits_a_frame() {
    let (gpu, camera) = (&DEVICES[0].gpu, camera([64, 16]));
    // Their keys tie, and their true order is not that of the list.
    let layer = |(index, splat): (usize, &Splat)| {
        let position = DVec3::new(1.0 - index as f64 / 1000.0, 0.0, 4.0 + (index % 2) as f64 / f64::from(1 << 21));
        Splat { position, scale: splat.scale.with_z(0.0), ..*splat }
    };
    let coincident = scene_of(fog(1000).splats().iter().enumerate().map(layer));
    let scene = GpuScene::upload(gpu, &coincident).unwrap();
    for (order, entry_cost) in [(Order::Queue(64), 34), (Order::Exact, 16)] {
        let options = Options { sort_key: Some(crate::SortKey::Distance), ..in_order(order) };
        // Enough for twice the 4000 entries.
        let mut renderer = renderer_with_budget(entry_cost * 8000);
        let mut frame = Frame::new(gpu);
        for _ in 0..2 {
            let stats = renderer.draw_complete(&mut frame, &scene, &camera, &options).unwrap();
            assert!(stats.tile_entries == 4000 && stats.bands > 1, "{stats:?}");
        }
        let expected = reference::render(&coincident, &camera, &options).unwrap();
        assert_alike(&frame.read().unwrap(), &expected, "coincident");

        let ranked = renderer.rank_region(&scene, &camera, &options, [0, 0, 64, 16]).unwrap();
        let weight: f64 = ranked.iter().map(|splat| splat.contribution).sum();
        assert!((weight / f64::from(expected.alpha.iter().sum::<f32>()) - 1.0).abs() < 1e-3);
    }
}

#[test]
#[ignore = "slow"]
fn views_of_several_layers_are_the_same_in_bands() {
    let (scene, camera) = (jumble(1500, 0), camera([96, 64]));
    let uploaded = GpuScene::upload(&DEVICES[0].gpu, &scene).unwrap();
    let mut renderer = renderer_with_budget(16_000);
    for view in [View::OrderError, View::QueueNeeded] {
        let options = Options { view, ..in_order(Order::Queue(4)) };
        let in_bands = renderer.render(&uploaded, &camera, &options).unwrap();
        assert_alike(&in_bands, &DEVICES[0].render(&scene, &camera, &options), "bands");
    }
}

#[test]
fn slices_share_their_lists_and_any_split_gives_the_true_visible_count() {
    let (gpu, scene, camera, options) = (&DEVICES[0].gpu, jumble(1500, 0), camera([96, 64]), Options::default());
    let (uploaded, expected) = (GpuScene::upload(gpu, &scene).unwrap(), DEVICES[0].render(&scene, &camera, &options));
    let draw = |budget| {
        let (mut renderer, mut frame) = (renderer_with_budget(budget), Frame::new(gpu));
        let stats = renderer.draw_complete(&mut frame, &uploaded, &camera, &options).unwrap();
        assert!(frame.read().unwrap() == expected);
        (stats, frame.bands.has_several_bands())
    };
    let (whole, _) = draw(1 << 20);
    for (divisor, has_several_bands) in [(3, false), (12, true)] {
        let (stats, several) = draw(whole.tile_entries / divisor);
        assert_eq!((stats.visible_splats, stats.tile_entries), (whole.visible_splats, whole.tile_entries));
        assert!(stats.bands > 2 && several == has_several_bands, "{stats:?}");
    }
}

#[test]
fn heavy_frames_that_take_turns_do_not_read_each_other_s_lists() {
    let (gpu, camera, options) = (&DEVICES[0].gpu, camera([96, 64]), Options::default());
    let (mut renderer, scenes) = (renderer_with_budget(3000), [fog(400), jumble(1500, 0)]);
    let mut sides = scenes.each_ref().map(|scene| (GpuScene::upload(gpu, scene).unwrap(), Frame::new(gpu)));
    sides.iter_mut().for_each(|(scene, frame)| _ = renderer.draw_complete(frame, scene, &camera, &options).unwrap());
    let options = Options { background: Some([0.5; 3]), ..options };
    sides.iter_mut().for_each(|(scene, frame)| renderer.draw(frame, scene, &camera, &options).unwrap());
    while sides.iter().any(|(_, frame)| frame.in_flight() > 0) {
        gpu.finish().unwrap();
        sides.iter_mut().for_each(|(_, frame)| _ = renderer.poll(frame).unwrap());
    }
    for ((_, frame), scene) in sides.iter().zip(&scenes) {
        assert!(frame.read().unwrap() == DEVICES[0].render(scene, &camera, &options));
    }
}
