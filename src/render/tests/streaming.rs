//! Scenes that are drawn in several passes, or under a budget.

use std::sync::Arc;

use super::limits::SMALL;
use super::scenes::*;
use super::*;
use crate::detail::tests::scenes::{self as detail, cut, levels_of, unpacked, wall};
use crate::page::Packing;
use crate::{Error, Frame, Levels, Splat, SplatBudget, TileMask};

/// With slots for this many pages.
fn streamed(device: &Device, levels: Levels, pages: u64) -> GpuScene {
    let bytes = pages * levels.packing.page_bytes();
    let scene = GpuScene::stream(&device.gpu, levels.into(), Some(bytes)).unwrap();
    assert!(scene.gpu_bytes() <= bytes);
    scene
}

/// Many pages of splats that are small beside a tile.
fn shrunk(scene: &Scene) -> Scene {
    let mut small = Scene::new(scene.sh_degree()).unwrap();
    for (index, splat) in scene.splats().iter().enumerate() {
        small.push_checked(
            Splat { scale: splat.scale * if index % 999 == 0 { 1.0 } else { 0.1 }, ..*splat },
            scene.sh(index),
        );
    }
    small
}

#[track_caller]
fn assert_passes_change_nothing(device: &Device, scene: &Scene, camera: &Camera, options: &Options) {
    let streamed = streamed(device, Levels::unmerged(scene.clone().into()), 32);
    let (mut frame, expected) = (Frame::new(&device.gpu), device.render(scene, camera, options));
    let stats = device.renderer().draw_complete(&mut frame, &streamed, camera, options).unwrap();
    let got = frame.read().unwrap();
    assert!(stats.bands > 1 && stats.drawn_splats == scene.len() as u64);
    assert!(psnr(&got, &expected) > 100.0, "{} dB for {:?}, {options:?}", psnr(&got, &expected), camera.lens);
    assert_alike(&got, &expected, "passes");
}

#[test]
fn passes_give_the_same_picture_in_every_order() {
    let (scene, camera) = (shrunk(&jumble(20_000, 1)), camera([150, 100]));
    let mask = Some(Arc::new(TileMask::from_tiles([150, 100], |[x, _]| x > 2)));
    for options in
        ORDERS.map(in_order).into_iter().chain([Options { mask, view: View::LastSplat, ..Options::default() }])
    {
        assert_passes_change_nothing(&DEVICES[0], &scene, &camera, &options);
    }
}

#[test]
#[ignore = "slow"]
fn passes_give_the_same_picture_for_every_lens_and_primitive_and_in_several_slabs() {
    let splats = shrunk(&surroundings(40_000));
    for (scene, camera) in [&splats, &flattened(&splats)]
        .into_iter()
        .flat_map(|scene| every_lens().into_iter().chain([orthographic()]).map(move |it| (scene, it)))
    {
        let options = Options { footprint: Some(crate::Footprint::Ray), ..Options::default() };
        assert_passes_change_nothing(&DEVICES[0], scene, &camera.with_width(4 * camera.width), &options);
    }
    let corners = |splat: &Splat| glam::DVec3::AXES.map(|axis| splat.position + 0.05 * axis);
    let mesh = Scene::mesh(
        jumble(10_000, 0).splats().iter().map(|it| crate::Triangle::new(corners(it), [[0.5; 4]; 3], it.file_index)),
    );
    assert_passes_change_nothing(&DEVICES[0], &mesh, &camera([150, 100]), &Options::default());
    let options = Options { view: View::OrderError, ..Options::default() };
    assert_passes_change_nothing(&DEVICES[0], &shrunk(&jumble(20_000, 0)), &camera([150, 100]), &options);
    assert_passes_change_nothing(&SMALL, &shrunk(&jumble(20_000, 0)), &camera([150, 100]), &Options::default());
}

#[test]
fn a_tile_that_too_many_pages_reach_gets_only_its_own_splats_or_a_clear_error() {
    // One large splat in each page makes every page reach every tile.
    let grown = |(index, splat): (usize, Splat)| Splat {
        scale: splat.scale * if index % 50 == 0 { 60.0 } else { 1.0 },
        ..splat
    };
    let scene = detail::scene_of(wall(128, 2.0).enumerate().map(grown));
    assert_passes_change_nothing(&DEVICES[0], &scene, &camera([64, 64]), &Options::default());

    let streamed = streamed(&DEVICES[0], levels_of(&scene), 32);
    let error = DEVICES[0].renderer().render(&streamed, &camera([16, 16]), &Options::default()).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory(_)) && error.to_string().contains("raise --gpu-memory"), "{error}");
    let error = GpuScene::stream(&DEVICES[0].gpu, levels_of(&scene).into(), Some(Packing::of(&scene).page_bytes()))
        .unwrap_err();
    assert!(error.to_string().contains("needs at least 736.00 KiB"), "{error}");
}

#[test]
fn a_streamed_scene_is_inspected_at_full_detail_by_file_index_whatever_the_budget() {
    let (device, scene, camera) = (&DEVICES[0], shrunk(&jumble(20_000, 0)), camera([96, 64]));
    let (whole, streamed) = (GpuScene::upload(&device.gpu, &scene).unwrap(), streamed(device, levels_of(&scene), 32));
    let plain = Options { hidden: Some(Arc::new((0..5000).collect())), ..Options::default() };
    let limited = Options { budget: Some(SplatBudget::AtMost(1000)), ..plain.clone() };
    let mut renderer = device.renderer();
    let [expected, got] = [(&whole, &plain), (&streamed, &limited)].map(|(scene, options)| {
        let ranked = renderer.rank_region(scene, &camera, options, [3, 5, 90, 50]).unwrap();
        (renderer.inspect_pixel(scene, &camera, options, [40, 30]).unwrap().hits, ranked)
    });
    assert!(got == expected && !got.0.is_empty() && got.1.len() > 1000);
    assert!(renderer.render(&whole, &camera, &limited).unwrap_err().to_string().contains("GpuScene::stream"));
}

#[test]
fn a_budget_draws_its_cut_whatever_the_memory_and_the_view_of_levels_shows_it() {
    // At an angle, so that no two depths are equal.
    let camera = detail::looking([0.3, 0.17, 0.0], [0.0, 0.0, 2.0]);
    let (device, scene) = (&DEVICES[0], detail::scene_of(wall(256, 2.0)));
    let levels = levels_of(&scene);
    let cut = cut(&levels, &camera, 12_000, None);
    let options = Options { budget: Some(SplatBudget::AtMost(12_000)), view: View::Level, ..Options::default() };
    let expected = reference::render(&unpacked(&levels, &cut.in_view), &camera, &Options::default()).unwrap();
    let drawn_levels = std::collections::BTreeSet::from_iter(cut.in_view.iter().map(|&id| levels.node(id).level));
    for pages in [32, 1000] {
        let picture = device.renderer().render(&streamed(device, levels_of(&scene), pages), &camera, &options).unwrap();
        assert!(
            psnr(&picture, &expected) > MIN_PSNR && picture.drawn_splats == cut.splats,
            "{}",
            psnr(&picture, &expected)
        );
        let covered = picture.values.iter().zip(&picture.alpha).filter(|(_, alpha)| **alpha > 0.0);
        assert_eq!(drawn_levels, covered.map(|(&level, _)| level as u32).collect());
    }
    let full = device.render(&scene, &camera, &Options { budget: None, ..options });
    assert!(!drawn_levels.contains(&0) && full.values.iter().all(|&level| level == 0.0));
}
