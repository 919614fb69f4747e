use glam::{DMat3, DVec3, Quat, Vec3};

use super::scenes::*;
use crate::detail::Levels;
use crate::detail::gaussian::Gaussian;
use crate::io::Progress;
use crate::page::Bounds;
use crate::{Difference, Error, IndexSet, Options, Scene, Splat, Triangle, reference};

fn covariance(splat: &Splat) -> DMat3 {
    let axes = splat.axes() * DMat3::from_diagonal(splat.scale.as_dvec3());
    axes * axes.transpose()
}

#[test]
fn a_splat_that_is_merged_with_nothing_keeps_its_shape_and_opacity() {
    let mut random = fastrand::Rng::with_seed(1);
    for scale in [[1.0, 2.0, 3.0], [1.0; 3], [5.0, 1e-3, 1e-3], [0.0, 2.0, 2.0], [1e-8, 2e-8, 1e-9]].repeat(20) {
        let rotation = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
        let splat = Splat::new(DVec3::X, scale.into(), rotation, 0.3, Vec3::ONE);
        let same = Gaussian::of(&splat).to_splat(0.1, false);
        let tolerance = 1e-5 * f64::from(splat.scale.length_squared());
        assert!(covariance(&same).abs_diff_eq(covariance(&splat), tolerance) && same.opacity == 0.3, "{same:?}");
    }
}

#[test]
fn two_splats_merge_at_their_weighted_mean_and_stretch_along_the_line_between_them() {
    let [first, second] = [(0.0, Vec3::X, 7), (4.0, Vec3::Y, 9)].map(|(y, color, file_index)| {
        Gaussian::of(&Splat { file_index, ..Splat::new(y * DVec3::Y, Vec3::ONE, Quat::IDENTITY, 0.1, color) })
    });
    let merged = first.merged(&second, 0.75);
    assert_eq!((merged.mean, merged.color, merged.file_index), (3.0 * DVec3::Y, Vec3::new(0.25, 0.75, 0.0), 9));
    assert_eq!(merged.covariance.diagonal, DVec3::new(1.0, 4.0, 1.0));
    assert_eq!(merged.to_splat(0.0, true).scale.z, 0.0);
}

fn holds(outer: Bounds, inner: Bounds) -> bool {
    let is_inside = ((inner.center - outer.center).abs() + inner.half_size).cmple(outer.half_size * 1.0001).all();
    outer.largest_scale == f32::MAX || (is_inside && outer.largest_scale >= inner.largest_scale)
}

#[track_caller]
pub(super) fn assert_is_a_tree_of(levels: &Levels, scene: &Scene) {
    let finest = unpacked(levels, &levels.finest);
    let mut splats = finest.splats().to_vec();
    splats.sort_by_key(Splat::file_index);
    assert!(splats.iter().map(Splat::file_index).eq(scene.file_indices()));
    for (kept, own) in splats.iter().zip(scene.splats()) {
        assert!(
            kept.position.abs_diff_eq(own.position, 1e-6 * (own.position.length() + levels.extent.center.length()))
        );
    }
    let mut parents = vec![0; levels.nodes.len()];
    for node in &levels.nodes {
        let children =
            Vec::from_iter(node.children().inspect(|&id| parents[id as usize] += 1).map(|id| levels.node(id)));
        assert!(children.iter().all(|child| holds(node.bounds, child.bounds) && child.level < node.level));
        assert!(children.is_empty() || node.len <= children.iter().map(|child| child.len).sum::<u32>().div_ceil(2));
    }
    assert!(parents.pop() == Some(0) && parents.iter().all(|&count| count == 1));
    assert!(levels.node(levels.root.unwrap()).len <= 1);
}

#[test]
fn every_splat_is_in_one_leaf_and_each_parent_has_half_the_splats_of_its_children() {
    for len in [0, 1, 2, 256, 257, 3000] {
        let broken = Splat::new(DVec3::NAN, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE);
        let scene = scene_of([broken].into_iter().chain(wall(60, 2.0).take(len)));
        assert_is_a_tree_of(&levels_of(&scene), &scene);
    }
}

#[test]
fn splats_of_any_size_or_place_merge_into_finite_ones() {
    let sizes = [0.0, 1e-20, 1e-3, 1.0, 1e15, f32::MAX];
    let positions = [DVec3::ZERO, DVec3::Z, DVec3::new(1e30, 0.0, 1.0), DVec3::Z * 1e38, DVec3::Z * -1e38];
    let shapes = sizes.iter().flat_map(|&a| sizes.map(|b| Vec3::new(a, b, b)));
    let rotation = Quat::from_xyzw(1.0, 2.0, 3.0, 4.0);
    let extreme = shapes.flat_map(|scale| positions.map(|at| Splat::new(at, scale, rotation, 0.5, Vec3::splat(1e30))));
    let extreme = Vec::from_iter(extreme);
    for splats in [extreme.repeat(4), vec![extreme[0]; 900], vec![Splat { opacity: 0.0, ..extreme[0] }; 900]] {
        let scene = scene_of(splats);
        let levels = levels_of(&scene);
        assert_is_a_tree_of(&levels, &scene);
        for splat in unpacked(&levels, &Vec::from_iter(0..levels.nodes.len() as u32)).splats() {
            let rest = [splat.scale, splat.color, Vec3::from_slice(&splat.rotation), Vec3::splat(splat.opacity)];
            assert!(splat.position.is_finite() && rest.iter().all(|it| it.is_finite()), "{splat:?}");
        }
        assert!(cut(&levels, &looking([0.0, 0.0, -1.0], [0.0; 3]), 300, None).splats <= 300);
    }
}

#[test]
fn an_eighth_of_the_splats_look_much_more_like_the_scene_when_merged_than_when_chosen() {
    let (scene, camera) = (scene_of(wall(128, 2.0)), looking([0.0; 3], [0.0, 0.0, 1.0]));
    let levels = levels_of(&scene);
    let draw = |scene: &Scene| reference::render(scene, &camera, &Options::default()).unwrap();
    let psnr = |other: Scene| Difference::between(&draw(&other), &draw(&scene)).unwrap().psnr.unwrap();
    let merged = psnr(unpacked(&levels, &cut(&levels, &camera, 2048, None).in_view));
    let chosen = psnr(scene_of(fastrand::Rng::with_seed(1).choose_multiple(wall(128, 2.0), 2048)));
    assert!(merged > 28.0 && merged > chosen + 10.0, "{merged} dB merged, {chosen} chosen");
}

#[test]
fn harmonics_are_carried_to_every_level() {
    let levels = levels_of(&scene_of(wall(40, 2.0)));
    let all = unpacked(&levels, &Vec::from_iter(0..levels.nodes.len() as u32));
    assert!((0..all.len()).all(|index| all.sh(index)[..4] == [0.05, 0.0, -0.05, 0.0].map(half::f16::from_f32)));
}

#[test]
fn hidden_splats_leave_no_trace_above_full_detail() {
    let dark = wall(30, 2.0).map(|splat| Splat { color: Vec3::ZERO, ..splat });
    let scene = scene_of(dark.chain(wall(30, 2.0).map(|splat| Splat { color: Vec3::ONE, ..splat })));
    let levels = Levels::build_without(&scene, Some(&IndexSet::from_iter(900..1800)), &Progress::default()).unwrap();
    assert_is_a_tree_of(&levels, &scene);
    let merged =
        unpacked(&levels, &Vec::from_iter((0..levels.nodes.len() as u32).filter(|&id| levels.node(id).level > 0)));
    assert!(merged.len() > 800 && merged.splats().iter().all(|it| it.color == Vec3::ZERO && it.file_index < 900));
}

#[test]
fn a_build_reports_its_progress_can_be_cancelled_and_refuses_a_mesh() {
    let (scene, progress) = (scene_of(wall(40, 2.0)), Progress::default());
    Levels::build(&scene, &progress).unwrap();
    assert_eq!(progress.fraction(), 1.0);
    progress.cancel();
    assert!(matches!(Levels::build(&scene, &progress), Err(Error::Cancelled)));
    let mesh = Scene::mesh([Triangle::new(DVec3::AXES, [[1.0; 4]; 3], 0)]);
    assert!(Levels::build(&mesh, &Progress::default()).unwrap_err().to_string().contains("mesh"));
}
