//! Reports on pixels and regions, hidden splats, and the queue that a pixel needs.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::limits::SMALL;
use super::scenes::*;
use super::*;
use crate::{IndexSet, Splat, TileMask};

/// A scene and a camera for each primitive.
fn subjects() -> [(Scene, Camera); 4] {
    let [.., fisheye, pinhole] = every_lens();
    [
        (jumble(600, 1), pinhole.clone()),
        (surroundings(400), fisheye),
        (shards(500), pinhole.clone()),
        (flattened(&jumble(900, 0)), pinhole),
    ]
}

fn hiding(indices: impl IntoIterator<Item = u32>) -> Options {
    Options { hidden: Some(Arc::new(indices.into_iter().collect::<IndexSet>())), ..Options::default() }
}

fn in_view(view: View, options: &Options) -> Options {
    Options { view, ..options.clone() }
}

/// The sum of a view over `[x, y, width, height]`.
fn sum_over(picture: &Picture, [x, y, width, height]: [u32; 4]) -> f64 {
    let rows = picture.values.chunks(picture.width as usize).skip(y as usize).take(height as usize);
    rows.flat_map(|row| &row[x as usize..][..width as usize]).sum()
}

#[test]
#[ignore = "slow"]
fn a_pixels_weights_are_the_cpus_and_give_the_drawn_colour() {
    for (device, (scene, camera)) in DEVICES.iter().cycle().zip(subjects()) {
        let uploaded = GpuScene::upload(&device.gpu, &scene).unwrap();
        for order in ORDERS {
            let options = Options { background: Some([0.2, 0.4, 0.6]), ..in_order(order) };
            let drawn = device.render(&scene, &camera, &options);
            for pixel @ [x, y] in [[40, 20], [31, 32], [60, 10], [74, 52]] {
                let report = device.renderer().inspect_pixel(&uploaded, &camera, &options, pixel).unwrap();
                let at = (y * camera.width + x) as usize;
                assert!(Vec3::from(report.color).abs_diff_eq(drawn.color[at].into(), 1e-4), "{order} at {pixel:?}");
                assert!((report.alpha - drawn.alpha[at]).abs() < 1e-4);

                let expected = reference::weights(&scene, &camera, &options, pixel);
                let blended: Vec<_> = report.hits.iter().filter(|hit| hit.blended).collect();
                assert!(blended.iter().map(|hit| hit.index).eq(expected.iter().map(|hit| hit.0)), "{order} {pixel:?}");
                assert!(blended.iter().zip(expected).all(|(hit, cpu)| (f64::from(hit.weight) - cpu.1).abs() < 1e-3));
                assert_eq!(report.in_order(Order::Queue(2)).in_order(order), report);
            }
        }
    }
}

#[test]
fn a_long_hit_list_is_complete_and_marks_early_termination() {
    let scene = GpuScene::upload(&DEVICES[0].gpu, &reversed_layers(6000)).unwrap();
    let mut exact = in_order(Order::Exact);
    exact.alpha_threshold = 1e-3;
    let report = DEVICES[0].renderer().inspect_pixel(&scene, &camera([9, 9]), &exact, [4, 4]).unwrap();
    assert!(report.hits.is_sorted_by_key(|hit| hit.depth));
    // The layers lie closer together than a stored rotation can tell, so neighbours may swap.
    assert!(report.hits.iter().rev().zip(0..).all(|(hit, rank)| hit.index.abs_diff(rank) < 10));
    assert!(report.in_order(Order::Global).hits.iter().map(|hit| hit.index).eq(0..6000));
    // 0.998 to the power of 4600 is 10⁻⁴, and the discs are a little fainter than at their centres.
    let (blended, rest) = report.hits.split_at(report.hits.partition_point(|hit| hit.blended));
    assert!((4600..4650).contains(&blended.len()) && rest.iter().all(|hit| hit.weight == 0.0 && !hit.blended));
}

#[test]
#[ignore = "slow"]
fn a_regions_contributions_are_the_cpus_and_its_costs_add_up_to_the_tested_view() {
    let region @ [x, y, width, height] = [27, 13, 23, 9];
    for (device, (scene, camera)) in DEVICES.iter().cycle().zip(subjects()) {
        let uploaded = GpuScene::upload(&device.gpu, &scene).unwrap();
        for options in ORDERS.map(in_order) {
            let ranked = device.renderer().rank_region(&uploaded, &camera, &options, region).unwrap();
            let tested = device.render(&scene, &camera, &in_view(View::Tested, &options));
            assert_eq!(ranked.iter().map(|splat| splat.cost as f64).sum::<f64>(), sum_over(&tested, region));
            assert!(ranked.len() > 10 && ranked.is_sorted_by(|a, b| a.cost >= b.cost));

            let mut expected = vec![(0, 0.0); scene.len()];
            for pixel in (y..y + height).flat_map(|y| (x..x + width).map(move |x| [x, y])) {
                for (index, weight) in reference::weights(&scene, &camera, &options, pixel) {
                    let (hits, sum) = &mut expected[index as usize];
                    (*hits, *sum) = (*hits + 1, *sum + weight);
                }
            }
            let total: f64 = expected.iter().map(|splat| splat.1).sum();
            for splat in &ranked {
                let (hits, sum) = &mut expected[splat.index as usize];
                assert!(splat.cost >= *hits, "{splat:?}");
                *sum -= splat.contribution;
            }
            assert!(expected.iter().map(|splat| splat.1.abs()).sum::<f64>() < COUNT_TOLERANCE * total);
        }
    }
}

#[test]
fn a_ranking_in_bands_is_the_same() {
    let (scene, camera) = (jumble(5000, 0), camera([150, 100]));
    let [whole, banded] = [&DEVICES[0], &SMALL].map(|device| {
        let scene = GpuScene::upload(&device.gpu, &scene).unwrap();
        device.renderer().rank_region(&scene, &camera, &Options::default(), [0, 0, 150, 100]).unwrap()
    });
    assert_eq!(whole, banded);
    assert!(whole.iter().any(|splat| splat.contribution > 16.0), "a sum passes 32 bits");
}

#[test]
fn a_tile_is_used_until_it_is_opaque() {
    let wall = |z: u32| Splat::new(DVec3::Z * f64::from(100 - z), Vec3::splat(1e4), Quat::IDENTITY, 0.5, Vec3::ONE);
    let (scene, camera) = (GpuScene::upload(&DEVICES[0].gpu, &scene_of((0..90).map(wall))).unwrap(), camera([20, 20]));
    let inspect = |options| DEVICES[0].renderer().inspect_tile(&scene, &camera, &options, [1, 1]).unwrap();
    // The fourteenth halving passes 10⁻⁴.
    let tile = inspect(Options::default());
    assert_eq!((tile.splats, tile.used), ((0..90).rev().collect(), 14));

    let mask = Some(Arc::new(TileMask::from_pixels([20, 20], &[false; 400]).unwrap()));
    assert_eq!(inspect(Options { mask, ..Options::default() }).splats, [0u32; 0]);
}

#[test]
#[ignore = "slow"]
fn hidden_splats_are_not_drawn() {
    for (scene, camera) in subjects() {
        let all = reference::render(&scene, &camera, &Options::default()).unwrap();
        for options in [hiding((0..100).step_by(3)), hiding(0..7)] {
            assert!(psnr(&assert_matches_cpu(&scene, &camera, &options), &all) < MIN_PSNR);
        }
    }
    let (scene, camera) = (jumble(300, 0), camera([40, 30]));
    let rest = scene_of(scene.splats().iter().copied().step_by(2));
    let expected = reference::render(&rest, &camera, &Options::default()).unwrap();
    assert_alike(&SMALL.render(&scene, &camera, &hiding((1..300).step_by(2))), &expected, "the rest");
}

#[test]
#[ignore = "slow"]
fn the_queue_that_each_pixel_needs_matches() {
    let camera = camera([48, 32]);
    let options = Options { view: View::QueueNeeded, ..in_order(Order::Queue(4)) };
    let mut seen = Vec::new();
    for scene in [jumble(40, 0), jumble(1500, 0), reversed_layers(400)] {
        let options = Options { alpha_threshold: 1e-3, ..options.clone() };
        let (got, expected) =
            (DEVICES[0].render(&scene, &camera, &options), reference::render(&scene, &camera, &options).unwrap());
        assert!(psnr(&got, &expected) > MIN_PSNR);
        let differing = got.values.iter().zip(&expected.values).filter(|(got, expected)| got != expected).count();
        assert!(differing as f64 <= COUNT_TOLERANCE * got.values.len() as f64, "{differing} pixels differ");
        seen.extend(got.values.iter().map(|&size| size as u32));
    }
    assert!(seen.into_iter().collect::<IndexSet>().iter().eq([1, 2, 4, 8, 16, 32, 64, 128]));
}

#[test]
fn out_of_range_pixels_and_indices_are_rejected() {
    let (scene, camera) = (GpuScene::upload(&DEVICES[0].gpu, &jumble(10, 0)).unwrap(), camera([32, 20]));
    let (mut renderer, plain) = (DEVICES[0].renderer(), Options::default());
    for (error, expected) in [
        (renderer.inspect_pixel(&scene, &camera, &plain, [32, 0]).err(), "pixel 32,0 is outside"),
        (renderer.inspect_tile(&scene, &camera, &plain, [0, u32::MAX]).err(), "outside the picture"),
        (renderer.rank_region(&scene, &camera, &plain, [1, 1, u32::MAX, 2]).err(), "which is 32x20"),
        (renderer.rank_region(&scene, &camera, &plain, [1, 1, 0, 2]).err(), "at least 1x1"),
        (renderer.render(&scene, &camera, &hiding([3, 10])).err(), "index 10 is beyond the scene"),
    ] {
        assert!(error.unwrap().to_string().contains(expected), "{expected}");
    }
}
