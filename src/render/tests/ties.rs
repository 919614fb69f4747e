//! Hits at equal or nearly equal depths.

use glam::{DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::Splat;

/// Faint layers that fill the view, in stripes of colour that show any change of order.
fn layers(depths: impl IntoIterator<Item = f64>) -> Vec<Splat> {
    let layer = |(index, depth): (usize, f64)| {
        let color = Vec3::AXES[index / 25 % 3];
        Splat::new(DVec3::Z * depth, Vec3::new(40.0, 40.0, 0.0), Quat::IDENTITY, 0.006, color)
    };
    depths.into_iter().enumerate().map(layer).collect()
}

#[test]
#[ignore = "slow"]
fn equal_depths_keep_the_global_order() {
    let (scene, camera) = (coplanar(150), camera([32, 24]));
    let global = reference::render(&scene, &camera, &Options::default()).unwrap();
    for device in DEVICES.iter() {
        for order in [Order::Global, Order::Queue(4), Order::Queue(64), Order::Exact] {
            assert_alike(
                &device.render(&scene, &camera, &in_order(order)),
                &global,
                &format!("{}, {order}", device.name),
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn depths_that_differ_in_their_last_bits_are_told_apart() {
    for order in [Order::Queue(64), Order::Exact] {
        assert_matches_cpu(&nearly_coplanar(100), &camera([16, 8]), &in_order(order));
    }
}

#[test]
#[ignore = "slow"]
fn runs_of_equal_depths_that_outgrow_the_queue_match_among_other_splats() {
    // Each run is several queues long. The discs cross them, so they come early in the list and lie on either side.
    let runs = layers((0..700).map(|index| [3.9, 4.1][index % 2]));
    let scene = scene_of(runs.into_iter().chain(crossing_discs(60).splats().iter().copied()));
    for order in [Order::Queue(16), Order::Exact] {
        assert_matches_cpu(&scene, &camera([16, 8]), &in_order(order));
    }
}

#[test]
#[ignore = "slow"]
fn a_run_of_equal_depths_that_is_not_listed_in_the_global_order_matches() {
    // The exact order lists them by depth alone, and the global order takes them by their distance.
    let mut run = layers([4.0; 300]);
    run.iter_mut().enumerate().for_each(|(index, splat)| splat.position.x = 3.0 - index as f64 / 100.0);
    let options = Options { sort_key: Some(crate::SortKey::Distance), ..in_order(Order::Exact) };
    assert_matches_cpu(&scene_of(run), &camera([16, 8]), &options);
}

#[test]
#[ignore = "slow"]
fn the_exact_order_tests_each_of_many_layers_at_one_depth_only_a_few_times() {
    let options = Options { view: View::Tested, ..in_order(Order::Exact) };
    for device in DEVICES.iter() {
        let tested = device.render(&scene_of(layers([4.0; 1200])), &camera([8, 4]), &options).values;
        assert!(tested.iter().all(|tests| (1200.0..=3000.0).contains(tests)), "{}: {tested:?}", device.name);
    }
}
