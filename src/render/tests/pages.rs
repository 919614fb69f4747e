//! Pages that are culled, and that do not keep the file's order.

use glam::{DVec3, Quat, Vec3};

use super::scenes::*;
use super::*;
use crate::page::PAGE_LEN;
use crate::{Footprint, Splat};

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
