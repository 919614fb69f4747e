//! Whether cameras look at a scene. Those of another scene, or of another frame, mostly do not.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::{Camera, Scene};

const SAMPLED_SPLATS: usize = 1 << 14;
const SAMPLED_CAMERAS: usize = 32;
/// The picture is divided into this many cells along each axis.
const GRID: usize = 32;
/// A subject that covers fewer cells is too small to be what was photographed.
const MIN_CELLS: u32 = 5;

/// The index of the first camera that sees any of the scene. For an empty scene that is the first.
pub(super) fn first_that_sees(cameras: &[Camera], scene: &Scene) -> Option<usize> {
    let sees =
        |camera, splats| covers(camera, scene, scene.sample(splats).map(|index| scene.bounding_sphere(index)), 1);
    // A narrow view of a large scene may hold none of the sample.
    let sees_full_scene = |index: usize| index < SAMPLED_CAMERAS && sees(&cameras[index], usize::MAX);
    let first_by_sample = cameras.par_iter().position_first(|camera| scene.len() == 0 || sees(camera, SAMPLED_SPLATS));
    (0..first_by_sample.unwrap_or(cameras.len())).find(|&index| sees_full_scene(index)).or(first_by_sample)
}

/// Whether at least half of the cameras show the scene's subject.
pub(super) fn most_face_the_subject(cameras: &[Camera], scene: &Scene) -> bool {
    let extent = scene.extent();
    let spheres = scene.sample(SAMPLED_SPLATS).map(|index| scene.bounding_sphere(index));
    let subject: Vec<_> = spheres.filter(|(center, _)| center.distance(extent.center) <= extent.radius).collect();
    let sampled = cameras.par_iter().step_by(cameras.len().div_ceil(SAMPLED_CAMERAS).max(1));
    let count = sampled.len();
    scene.len() == 0
        || 2 * sampled.filter(|camera| covers(camera, scene, subject.iter().copied(), MIN_CELLS)).count() >= count
}

/// Whether the spheres cover at least `min_cells` cells of the camera's picture.
fn covers(camera: &Camera, scene: &Scene, spheres: impl Iterator<Item = (DVec3, f64)>, min_cells: u32) -> bool {
    let (project, cell_size, mut rows) = (camera.projector(), camera.size() / GRID as f64, [0u64; GRID]);
    for (center, radius) in spheres {
        let distance = center.distance(camera.position);
        let Some(pixel) = project(center) else {
            // Unlike a splat, a triangle is drawn even if its centre is behind the camera.
            if scene.is_mesh() && radius > distance {
                return true;
            }
            continue;
        };
        let pixel_radius = radius * camera.pixels_per_unit(distance);
        let cell = |pixel: DVec2| (pixel / cell_size).clamp(DVec2::ZERO, DVec2::splat(GRID as f64));
        let (first, end) =
            (cell(pixel - pixel_radius).floor().as_uvec2(), cell(pixel + pixel_radius).ceil().as_uvec2());
        if first.cmplt(end).all() {
            rows[first.y as usize..end.y as usize].iter_mut().for_each(|row| *row |= (1 << end.x) - (1 << first.x));
            if rows.iter().map(|row| row.count_ones()).sum::<u32>() >= min_cells {
                return true;
            }
        }
    }
    false
}
