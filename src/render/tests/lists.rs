//! Binning and sorting, which make the tiles' lists.

use glam::{DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::render::pipeline::macro_tiles::{self, BIN_WINDOW, CHUNK};
use crate::{Frame, Splat, TileMask};

#[test]
fn a_list_of_any_length_is_sorted_by_depth_and_then_by_file_order() {
    let camera = camera([16, 16]);
    // The last is long enough for the search of a merge to take three rounds.
    for len in [1, 8, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK + 1, 5 * CHUNK, 19 * CHUNK + 3] {
        let random = &mut fastrand::Rng::with_seed(len.into());
        // Equal depths, ones a few bits apart, and ones over a wide range, which leaves short keys few of those bits.
        let depths = Vec::from_iter((0..len).map(|_| match random.u32(..4) {
            0 => 4.0,
            1 => 4.0 + f64::from(random.u32(..64)) / f64::from(1 << 18),
            _ => f64::from(random.u32(1..1 << 14)) / 1024.0 + 1.0,
        }));
        // They lie in several pages, which are not in file order.
        let mut aside = || DVec3::new(random.f64() - 0.5, random.f64() - 0.5, 0.0) * 0.5;
        let splat = |&z| Splat::new(DVec3::Z * z + aside(), Vec3::splat(0.01), Quat::IDENTITY, 0.5, Vec3::ONE);
        let scene = scene_of(depths.iter().map(splat));
        let mut expected = Vec::from_iter(0..len);
        expected.sort_by(|&a, &b| depths[a as usize].total_cmp(&depths[b as usize]));
        for device in DEVICES.iter() {
            let scene = GpuScene::upload(&device.gpu, &scene).unwrap();
            let listed = device.renderer().inspect_tile(&scene, &camera, &Options::default(), [0, 0]).unwrap().splats;
            assert!(listed == expected, "{}, {len} splats", device.name);
        }
    }
}

#[test]
fn lists_that_need_different_numbers_of_merges_are_sorted_together() {
    let random = &mut fastrand::Rng::with_seed(1);
    let scene = scene_of((0..8 * CHUNK).map(|_| {
        // Each macro-tile has about half the splats of the one to its left.
        let (x, y, depth) =
            (f64::from(random.u32(..).leading_zeros()) + random.f64(), random.f64(), 4.0 + random.f64());
        let position = DVec3::new((x - 3.0) * 4.0, y - 0.5, 1.0 / 30f64.to_radians().tan() * 0.5) * depth;
        let color = Vec3::new(random.f32(), random.f32(), random.f32());
        Splat::new(position, Vec3::splat(0.01), Quat::IDENTITY, 0.5, color)
    }));
    assert_matches_cpu(&scene, &camera([384, 16]), &Options::default());
}

#[test]
#[ignore = "slow"]
fn a_band_with_more_macro_tiles_than_a_workgroup_can_count_matches() {
    let size = [2100, 2100];
    assert!(macro_tiles::count(size.map(|side| side / TileMask::TILE).into()) > BIN_WINDOW);
    let mask = Some(TileMask::from_tiles(size, |[column, row]| (column + 7 * row) % 41 == 0).into());
    assert_matches_cpu(&jumble(60, 0), &camera(size), &Options { mask, ..Options::default() });
}

#[test]
fn splats_out_of_view_take_no_memory_in_a_frame() {
    let (gpu, in_view) = (&DEVICES[0].gpu, jumble(2000, 0));
    let behind = Splat::new(-DVec3::Z, Vec3::splat(0.01), Quat::IDENTITY, 0.5, Vec3::ONE);
    let [few, many] = [1000, 100_000].map(|unseen| {
        let scene = scene_of(in_view.splats().iter().copied().chain(std::iter::repeat_n(behind, unseen)));
        let (scene, mut renderer) = (GpuScene::upload(gpu, &scene).unwrap(), Renderer::new(gpu));
        renderer.draw_complete(&mut Frame::new(gpu), &scene, &camera([64, 48]), &Options::default()).unwrap();
        renderer.gpu_bytes()
    });
    assert_eq!(few, many);
}
