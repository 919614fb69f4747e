use glam::{DMat3, DVec2, DVec3, Quat, Vec3};

use super::*;
use crate::{Camera, IndexSet, Lens, Scene, Splat};

fn dot(position: DVec3) -> Splat {
    Splat::new(position, Vec3::splat(0.004), Quat::IDENTITY, 0.9, Vec3::ONE)
}

fn scene_of(splats: impl IntoIterator<Item = Splat>) -> Scene {
    let mut scene = Scene::new(0).unwrap();
    splats.into_iter().for_each(|splat| scene.push(splat, &[]));
    scene
}

/// The splat with index 10·y + x is in the middle of pixel (x, y).
fn grid() -> (Scene, Camera) {
    let scene = scene_of((0..100).map(|at| dot(DVec3::new(f64::from(at % 10) + 0.5, f64::from(at / 10) + 0.5, 1.0))));
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 60.0, [10, 10]).unwrap();
    (scene, Camera { focal: DVec2::ONE, principal_point: DVec2::ZERO, ..camera.with_lens(Lens::Orthographic) })
}

fn list(set: &IndexSet) -> Vec<u32> {
    set.iter().collect()
}

#[test]
fn a_selection_names_file_indices_and_skips_hidden_splats_in_every_chunk() {
    let position = |at: u32| if at.is_multiple_of(1001) { DVec3::NAN } else { DVec3::X * f64::from(at) };
    let (scene, hidden) = (scene_of((0..100_003).map(position).map(dot)), (0..100_003).step_by(5).collect());
    let shown = Shown::new(&scene, &hidden).unwrap();
    let thirds = shown.select(|_, splat| splat.position.x % 3.0 == 0.0);
    let is_shown = |at: &u32| !at.is_multiple_of(1001) && !at.is_multiple_of(5);
    assert!(thirds.iter().eq((0..100_003).step_by(3).filter(is_shown)));
    assert!(shown.inverse_of(&thirds).iter().eq((0..100_003).filter(|at| at % 3 != 0).filter(is_shown)));
}

#[test]
fn each_area_takes_the_centres_inside_it() {
    let ((scene, camera), point) = (grid(), DVec2::new);
    let shown = Shown::new(&scene, &IndexSet::default()).unwrap();
    for (area, expected) in [
        (Area::Rectangle([point(3.0, 2.0), point(1.0, -40.0)]), &[1, 2, 11, 12][..]),
        (Area::Lasso(vec![point(0.0, 0.0), point(3.2, 0.0), point(0.0, 3.2)]), &[0, 1, 2, 10, 11, 20]),
        (Area::Brush(vec![point(7.5, 5.5), point(30.0, 5.5)], 0.8), &[57, 58, 59]),
        (Area::Brush(vec![point(5.5, 5.5)], 1.2), &[45, 54, 55, 56, 65]),
        (Area::Lasso(vec![point(-9.0, 1.0), point(-1.0, 5.0)]), &[]),
    ] {
        assert_eq!(list(&shown.in_area(&camera, &area, |_| true)), expected, "{area:?}");
        assert_eq!(area.bounds(&camera).is_none(), expected.is_empty());
    }
}

#[test]
fn a_box_has_its_own_axes_and_moves_in_the_scenes() {
    let turned =
        Volume::Box { axes: DMat3::from_rotation_z(0.25 * std::f64::consts::PI), min: -DVec3::ONE, max: DVec3::ONE };
    assert!(turned.contains(1.4 * DVec3::X) && !turned.contains(DVec3::new(0.9, 0.9, 0.0)));
    assert!(turned.moved(DVec3::X).center().abs_diff_eq(DVec3::X, 1e-12));
}

#[test]
fn bins_hold_the_values_between_their_edges() {
    let sized = |at: u32| Splat { scale: Vec3::new(0.001, 1.01f32.powi(at as i32), 0.5), ..dot(DVec3::ZERO) };
    let (scene, hidden) = (scene_of((0..500).map(sized)), (0..100).collect());
    let shown = Shown::new(&scene, &hidden).unwrap();
    for (attribute, factor) in [(Attribute::Size, 1.0), (Attribute::Elongation, 2.0)] {
        let histogram = Histogram::new(&shown, attribute, None);
        let is_between = |&at: &u32| (histogram.edge(10)..histogram.edge(30)).contains(&(factor * sized(at).scale.y));
        assert_eq!(list(&shown.in_bins(&histogram, 10..30)), Vec::from_iter((100..500).filter(is_between)));
        assert_eq!(histogram.counts.iter().sum::<u32>(), 400);
    }
}

#[test]
fn pruning_starts_with_what_was_never_seen_and_of_that_with_the_small() {
    let scene = scene_of([1.0, 1.0, 9.0, 1.0, 1.0].map(|size| Splat { scale: Vec3::splat(size), ..dot(DVec3::ZERO) }));
    let shown = Shown::new(&scene, &[4].into_iter().collect()).unwrap();
    let importance = Importance::new(&shown, vec![0.5, 0.0, 0.0, 7.0, 9.0]);
    let pruned = [4, 3, 2, 1].map(|kept| list(&shown.least_important(&importance, kept)));
    assert_eq!(pruned, [&[][..], &[1], &[1, 2], &[0, 1, 2]]);
}

#[test]
fn floaters_are_the_small_parts_that_touch_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cloud = |center: DVec3, size: DVec3, count| {
        Vec::from_iter((0..count).map(|_| dot(center + size * (DVec3::from([(); 3].map(|()| random.f64())) - 0.5))))
    };
    let floaters =
        [cloud(DVec3::Y, DVec3::splat(0.02), 30), vec![Splat { opacity: 0.01, ..dot(-0.5 * DVec3::Y) }]].concat();
    let ground = cloud(DVec3::ZERO, DVec3::new(2.0, 0.0, 2.0), 20_000);
    let object = cloud(DVec3::new(0.5, 0.7, 0.5), DVec3::splat(0.1), 1000);
    // A pole of one long splat holds up a lamp.
    let pole = Splat { scale: Vec3::new(0.004, 0.2, 0.004), ..dot(DVec3::new(-0.5, 0.3, 0.0)) };
    let scene = scene_of([floaters, ground, object, vec![pole, dot(DVec3::new(-0.5, 0.61, 0.0))]].concat());
    assert!(Shown::new(&scene, &IndexSet::default()).unwrap().floaters().iter().eq(0..31));
    assert!(Shown::new(&scene_of([]), &IndexSet::default()).unwrap().floaters().is_empty());
}
