//! Groups the splats of a scene into pages of nearby ones, quickly.

use glam::{DVec3, UVec3};
use rayon::prelude::*;

use super::{PAGE_LEN, Packing, Page};
use crate::{Extent, Scene};

/// The indices into a scene, along a Morton curve. Each [`PAGE_LEN`] of them are a page.
#[derive(Debug)]
pub(crate) struct MortonOrder(Vec<u32>);

impl MortonOrder {
    pub(crate) fn new(scene: &Scene) -> Self {
        let extent = scene.extent();
        let key = |index| morton_code(scene.bounding_sphere(index).0, extent) << 32 | index as u64;
        let mut keys: Vec<u64> = (0..scene.len()).into_par_iter().map(key).collect();
        keys.par_sort_unstable();
        Self(keys.iter().map(|&key| key as u32).collect())
    }

    pub(crate) fn page_count(&self) -> usize {
        self.0.len().div_ceil(PAGE_LEN)
    }

    pub(crate) fn page(&self, packing: Packing, scene: &Scene, number: usize) -> Page {
        Page::of(packing, scene, scene.extent().center, self.0[number * PAGE_LEN..].iter().take(PAGE_LEN).copied())
    }
}

/// Ten bits for each axis. Space is contracted first, so that distant outliers do not use up the bits.
fn morton_code(position: DVec3, Extent { center, radius }: Extent) -> u64 {
    let offset = position - center;
    interleave((512.0 + 512.0 * offset / (offset.abs() + radius)).as_uvec3().min(UVec3::splat(1023)))
}

/// The Morton code of the lowest 16 bits of each axis.
pub(crate) fn interleave(cell: UVec3) -> u64 {
    const STEPS: [(u32, u64); 4] =
        [(16, 0x0000_ff00_00ff), (8, 0x00f0_0f00_f00f), (4, 0x0c30_c30c_30c3), (2, 0x2492_4924_9249)];
    let spread = |axis: u32| STEPS.iter().fold(u64::from(axis & 0xffff), |bits, (by, mask)| (bits | bits << by) & mask);
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}

#[test]
fn each_bit_of_an_axis_goes_to_every_third_bit_of_the_code() {
    for (bit, axis) in (0..16).flat_map(|bit| (0..3).map(move |axis| (bit, axis))) {
        assert_eq!(interleave(UVec3::AXES[axis] << bit as u32), 1 << (3 * bit + axis));
    }
}

#[test]
fn pages_hold_every_splat_once_and_stay_small_beside_an_outlier() {
    use glam::Vec3;

    let mut random = fastrand::Rng::with_seed(1);
    let positions = std::iter::repeat_with(|| DVec3::new(random.f64(), random.f64(), random.f64())).take(64 * PAGE_LEN);
    let mut scene = Scene::new(0).unwrap();
    for position in positions.chain([DVec3::splat(1e9)]) {
        scene.push(crate::Splat::new(position, Vec3::splat(0.01), glam::Quat::IDENTITY, 1.0, Vec3::ONE), &[]);
    }
    let order = MortonOrder::new(&scene);
    let pages = Vec::from_iter((0..order.page_count()).map(|number| order.page(Packing::of(&scene), &scene, number)));
    let mut members: Vec<u32> = pages.iter().flat_map(|page| (0..page.len).map(|at| page.ordinal(at))).collect();
    members.sort_unstable();
    assert!(members.into_iter().eq(0..scene.len() as u32));
    // Pages in file order would each fill the unit cube.
    let volume: f32 = pages[..64].iter().map(|page| (2.0 * page.bounds().half_size).element_product()).sum();
    assert!(volume < 8.0, "{volume}");
}
