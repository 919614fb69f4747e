//! Pages that are added, dropped, listed and culled.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::limits::SMALL;
use super::scenes::*;
use super::*;
use crate::render::store::pages::PAGE_LEN;
use crate::{Footprint, IndexSet, Pages, Splat};

/// What the CPU draws of these pages alone.
fn expected(scene: &Scene, numbers: &IndexSet, camera: &Camera, options: &Options) -> Picture {
    let pages = Pages::new(scene);
    let others = (0..pages.count()).filter(|&page| !numbers.contains(page));
    let hidden = others.flat_map(|page| pages.members(page)).map(|&index| scene.splats()[index as usize].file_index());
    reference::render(scene, camera, &Options { hidden: Some(Arc::new(hidden.collect())), ..options.clone() }).unwrap()
}

#[test]
fn pages_come_and_go_between_frames_and_keep_their_file_indices() {
    let (scene, camera) = (jumble(7 * PAGE_LEN + 9, 1), camera([64, 48]));
    let (pages, options) = (Pages::new(&scene), Options { view: View::LastSplat, ..Options::default() });
    for device in [&DEVICES[0], &*SMALL] {
        let mut store = GpuScene::with_capacity(&device.gpu, &scene, 4).unwrap();
        let bytes = store.gpu_bytes();
        for (dropped, added, resident) in [
            (&[][..], &[7, 0, 2][..], &[0, 2, 7][..]),
            (&[0, 7, 6], &[1, 2, 4, 5], &[1, 2, 4, 5]),
            (&[1, 2, 4, 5], &[], &[]),
        ] {
            let [dropped, added, resident] = [dropped, added, resident].map(|it| it.iter().copied().collect());
            store.drop_pages(&dropped);
            store.add_pages(&pages, &added).unwrap();
            assert_eq!((store.resident_pages(), store.gpu_bytes()), (resident, bytes));
            let picture = device.renderer().render(&store, &camera, &options).unwrap();
            assert_alike(&picture, &expected(&scene, &store.resident_pages(), &camera, &options), device.name);
        }
    }
}

#[test]
fn a_frame_draws_the_listed_pages() {
    let (scene, camera) = (jumble(6 * PAGE_LEN, 0), camera([64, 48]));
    let store = GpuScene::upload(&SMALL.gpu, &scene).unwrap();
    for listed in [IndexSet::from_iter([1, 5, 99]), IndexSet::from_iter([0, 3])] {
        let options = Options { pages: Some(Arc::new(listed.clone())), ..Options::default() };
        let picture = SMALL.renderer().render(&store, &camera, &options).unwrap();
        assert_alike(&picture, &expected(&scene, &listed, &camera, &Options::default()), "listed");
    }
}

#[test]
fn pages_that_do_not_belong_or_do_not_fit_are_refused() {
    let (scene, other) = (jumble(3 * PAGE_LEN, 0), jumble(4 * PAGE_LEN, 0));
    let mut store = GpuScene::with_capacity(&DEVICES[0].gpu, &scene, 2).unwrap();
    for (scene, numbers, cause) in
        [(&other, 0..1, "another scene"), (&scene, 3..4, "has 3 pages"), (&scene, 0..3, "for 2")]
    {
        let error = store.add_pages(&Pages::new(scene), &numbers.collect()).unwrap_err().to_string();
        assert!(error.contains(cause) && store.is_empty(), "{error}");
    }
}

#[test]
fn equal_keys_in_different_pages_blend_in_file_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let scene = scene_of((0..5 * PAGE_LEN).map(|_| {
        let (position, color) = (DVec3::new(random.f64() - 0.5, random.f64() - 0.5, 2.0), Vec3::splat(random.f32()));
        Splat::new(position, Vec3::new(0.2, 0.2, 0.0), Quat::IDENTITY, 0.4, color)
    }));
    assert_matches_cpu(&scene, &camera([48, 32]), &Options::default());
}

#[test]
fn a_page_outside_the_picture_is_drawn_while_its_splats_reach_in() {
    let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, 90.0, [32, 32]).unwrap();
    for side in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y] {
        // Once by their own size, and once by the filter's.
        for (offset, scale, filter) in [(8.0, 1.0, 0.0), (7.5, 1e-3, 25.0)] {
            let splat = Splat::new(offset * side + 4.0 * DVec3::Z, Vec3::splat(scale), Quat::IDENTITY, 1.0, Vec3::ONE);
            let scene = scene_of([splat]);
            for footprint in [Some(Footprint::Screen), Some(Footprint::Ray)] {
                let options = Options { footprint, filter: Some(filter), ..Options::default() };
                assert!(assert_matches_cpu(&scene, &camera, &options).alpha.iter().any(|&alpha| alpha > 0.0));
            }
        }
    }
}
