//! Groups the splats of a scene into pages of nearby ones.

use glam::{DVec3, UVec3, Vec3};
use rayon::prelude::*;

use crate::{Extent, Scene};

/// The splats or triangles in a page. Only the last page of a scene has fewer.
pub(crate) const PAGE_LEN: usize = 256;

/// A scene cut into pages, which are numbered from 0. A [`GpuScene`](super::GpuScene) holds any of them.
#[derive(Debug)]
pub struct Pages<'a> {
    pub(super) scene: &'a Scene,
    /// Indices into the scene, in Morton order.
    sorted: Vec<u32>,
}

/// What the frame culls a page by.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    /// The box around the splats' centres or the triangles' corners, relative to the scene's centre.
    pub(super) center: Vec3,
    pub(super) half_size: Vec3,
    /// The largest standard deviation.
    pub(super) largest_scale: f32,
}

impl<'a> Pages<'a> {
    /// Sorts the splats by position. The same scene always gives the same pages.
    pub fn new(scene: &'a Scene) -> Self {
        let extent = scene.extent();
        let key = |index| u64::from(morton_code(scene.bounding_sphere(index).0, extent)) << 32 | index as u64;
        let mut keys: Vec<u64> = (0..scene.len()).into_par_iter().map(key).collect();
        keys.par_sort_unstable();
        Self { scene, sorted: keys.iter().map(|&key| key as u32).collect() }
    }

    /// The number of pages.
    pub fn count(&self) -> u32 {
        self.sorted.len().div_ceil(PAGE_LEN) as u32
    }

    /// The indices into the scene of a page's splats.
    pub(crate) fn members(&self, page: u32) -> &[u32] {
        let start = page as usize * PAGE_LEN;
        &self.sorted[start..self.sorted.len().min(start + PAGE_LEN)]
    }

    pub(super) fn bounds(&self, page: u32) -> Bounds {
        /// Covers the shaders' f32 rounding, relative to the distance from the scene's centre.
        const MARGIN: f64 = 1e-5;
        /// The shaders' test would overflow on a page that reaches farther, so such a page is never culled.
        const FARTHEST: f64 = 1e18;
        let (mut low, mut high, mut largest_scale) = (DVec3::MAX, DVec3::MIN, 0f32);
        let mut include = |point: DVec3| (low, high) = (low.min(point), high.max(point));
        for &index in self.members(page) {
            if let Some(splat) = self.scene.splats().get(index as usize) {
                include(splat.position);
                largest_scale = largest_scale.max(splat.scale.max_element()).max(crate::Splat::MIN_SCALE);
            } else {
                self.scene.triangles()[index as usize].positions.into_iter().for_each(&mut include);
            }
        }
        let (center, half_size) = (low.midpoint(high) - self.scene.extent().center, 0.5 * (high - low));
        let reach = (center.abs() + half_size).max_element();
        if reach > FARTHEST {
            return Bounds { largest_scale: f32::MAX, ..Bounds::default() };
        }
        Bounds { center: center.as_vec3(), half_size: (half_size + MARGIN * reach).as_vec3(), largest_scale }
    }
}

/// Ten bits for each axis. Space is contracted first, so that distant outliers do not use up the bits.
fn morton_code(position: DVec3, Extent { center, radius }: Extent) -> u32 {
    let offset = position - center;
    let mut cell = (512.0 + 512.0 * offset / (offset.abs() + radius)).as_uvec3().min(UVec3::splat(1023));
    for (shift, mask) in [(16u32, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)] {
        cell = (cell | cell << shift) & UVec3::splat(mask);
    }
    cell.x | cell.y << 1 | cell.z << 2
}

#[test]
fn pages_hold_every_splat_once_and_stay_small_beside_an_outlier() {
    let mut random = fastrand::Rng::with_seed(1);
    let positions = std::iter::repeat_with(|| DVec3::new(random.f64(), random.f64(), random.f64())).take(64 * PAGE_LEN);
    let mut scene = Scene::new(0).unwrap();
    for position in positions.chain([DVec3::splat(1e9)]) {
        scene.push(crate::Splat::new(position, Vec3::splat(0.01), glam::Quat::IDENTITY, 1.0, Vec3::ONE), &[]);
    }
    let pages = Pages::new(&scene);
    let mut members: Vec<u32> = (0..pages.count()).flat_map(|page| pages.members(page)).copied().collect();
    members.sort_unstable();
    assert!(members.into_iter().eq(0..scene.len() as u32));
    // Pages in file order would each fill the unit cube.
    let volume: f32 = (0..64).map(|page| (2.0 * pages.bounds(page).half_size).element_product()).sum();
    assert!(volume < 8.0, "{volume}");
}
