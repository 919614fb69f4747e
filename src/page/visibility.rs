//! Decides on the host whether a page may reach some pixels, under any lens.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, UVec2};

use super::frustum::max_hit_sigmas;
use super::{Bounds, Frustum};
use crate::options::Resolved;
use crate::{Camera, TileMask};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Visibility {
    /// Relative to the scene's origin.
    eye: DVec3,
    volume: Volume,
}

#[derive(Clone, Copy, Debug)]
enum Volume {
    /// As [`Frustum::sides`] gives them, each with the value that it has at the edge of the pixels.
    Planes([(DVec3, f64); 4]),
    /// It holds the pixels' rays, and the filter around them.
    Cone { axis: DVec3, half_angle: f64, sigmas: f64 },
}

impl Visibility {
    /// For the pixels from the first corner up to the second.
    pub(crate) fn new(camera: &Camera, options: &Resolved, origin: DVec3, corners: [UVec2; 2]) -> Self {
        let volume = match Frustum::new(camera, options) {
            Some(frustum) => Volume::Planes(frustum.sides(corners).map(|side| (side, 0.0))),
            None if camera.is_orthographic() => parallel_planes(camera, options, corners),
            None => cone(camera, options, corners),
        };
        Self { eye: camera.position - origin, volume }
    }

    pub(crate) fn of_picture(camera: &Camera, options: &Resolved, origin: DVec3) -> Self {
        Self::new(camera, options, origin, [UVec2::ZERO, UVec2::new(camera.width, camera.height)])
    }

    /// Never false if a splat or a triangle within `bounds` hits one of the pixels.
    pub(crate) fn may_see(&self, bounds: &Bounds) -> bool {
        let (offset, half_size) = (bounds.center.as_dvec3() - self.eye, bounds.half_size.as_dvec3());
        let scale = f64::from(bounds.largest_scale);
        match self.volume {
            Volume::Planes(sides) => {
                sides.iter().all(|(side, edge)| side.dot(offset) - side.abs().dot(half_size) <= edge + scale)
            }
            Volume::Cone { axis, half_angle, sigmas } => {
                let sine = (half_size.length() + sigmas * scale) / offset.length();
                half_angle >= PI
                    || sine >= 1.0
                    || sine.is_nan()
                    || axis.angle_between(offset) <= half_angle + sine.asin()
            }
        }
    }
}

fn parallel_planes(camera: &Camera, options: &Resolved, corners: [UVec2; 2]) -> Volume {
    let sigmas = max_hit_sigmas(options);
    let padding = sigmas * f64::from(options.filter).sqrt() + 1.0;
    let [low, high] =
        [corners[0].as_dvec2() - padding, corners[1].as_dvec2() + padding].map(|it| camera.ray_origin(it));
    Volume::Planes(
        [(0, -1.0, low), (0, 1.0, high), (1, -1.0, low), (1, 1.0, high)]
            .map(|(axis, sign, edge)| (camera.world_from_camera.col(axis) * sign / sigmas, edge[axis] * sign / sigmas)),
    )
}

fn cone(camera: &Camera, options: &Resolved, corners: [UVec2; 2]) -> Volume {
    /// Where a distortion folds, a ray turns up to 2.5 times as far beyond the last sample as in the step before it.
    const STEPS_AT_THE_RIM: f64 = 4.0;
    // The filter reaches this many pixels on the image for a 2D Gaussian, and at the mean focal length for a 3D one.
    let sigmas = max_hit_sigmas(options);
    let padding = sigmas * f64::from(options.filter).sqrt() + 1.0;
    let (low, high) = (corners[0].as_dvec2() - padding, corners[1].as_dvec2() + padding);
    let is_one_tile = (corners[1] - corners[0]).max_element() <= TileMask::TILE;
    let side = if is_one_tile { (high - low).max_element().min(256.0) as usize + 2 } else { 9 };
    let ray = |at: usize| {
        let fraction = DVec2::new((at % side) as f64, (at / side) as f64) / (side - 1) as f64;
        Some((camera.world_from_camera * camera.ray(low + fraction * (high - low))?).normalize())
    };
    let rays = Vec::from_iter((0..side * side).map(ray));
    let axis = rays.iter().flatten().sum::<DVec3>().normalize_or(camera.forward());
    let widest = rays.iter().flatten().map(|ray| ray.angle_between(axis)).fold(0.0, f64::max);
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let diagonals = cells.flat_map(|at| [rays[at].zip(rays[at + side + 1]), rays[at + 1].zip(rays[at + side])]);
    let step = diagonals.flatten().map(|(a, b)| a.angle_between(b)).fold(0.0, f64::max);
    let between_samples = match rays.contains(&None) {
        false => step,
        true if is_one_tile => STEPS_AT_THE_RIM * step,
        // Only a sample for each pixel is sure to find the rays that there are.
        true => PI,
    };
    let filter = padding / camera.mean_focal().min(camera.focal.min_element());
    Volume::Cone { axis, half_angle: widest + between_samples + filter, sigmas }
}
