//! Orders splats so that neighbours in a file are neighbours in space, which compressed formats depend on.

use glam::DVec3;
use rayon::prelude::*;

use crate::Splat;
use crate::page::interleave;

/// The indices of the splats along a Morton curve.
pub(super) fn along_morton_curve(splats: &[Splat]) -> Vec<usize> {
    let mut order = Vec::from_iter((0..splats.len()).map(|index| (0, index)));
    sort(&mut order, splats);
    order.into_iter().map(|(_, index)| index).collect()
}

/// Strays make the cells large, so a crowded cell is sorted again within its own box.
fn sort(order: &mut [(u64, usize)], splats: &[Splat]) {
    const CROWDED: usize = 16;
    let positions = || order.iter().map(|&(_, index)| splats[index].position);
    let low = positions().fold(DVec3::MAX, DVec3::min);
    let steps_per_unit = 65535.0 / (positions().fold(DVec3::MIN, DVec3::max) - low).max_element();
    if !steps_per_unit.is_finite() {
        return;
    }
    let code = |index: usize| interleave(((splats[index].position - low) * steps_per_unit).as_uvec3());
    order.par_iter_mut().for_each(|(key, index)| *key = code(*index));
    order.par_sort_unstable();
    order.chunk_by_mut(|a, b| a.0 == b.0).filter(|cell| cell.len() > CROWDED).for_each(|cell| sort(cell, splats));
}

#[test]
fn neighbours_stay_together_beside_a_stray_and_equal_points_keep_their_order() {
    let at = |x: f64| Splat::new(DVec3::X * x, glam::Vec3::ONE, glam::Quat::IDENTITY, 1.0, glam::Vec3::ONE);
    let splats = Vec::from_iter((0..100).rev().map(f64::from).chain([1e12; 20]).map(at));
    assert!(along_morton_curve(&splats).into_iter().eq((0..100).rev().chain(100..120)));
}
