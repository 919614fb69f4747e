//! Decides on the host whether a page may reach some pixels, under any lens.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, UVec2};

use super::frustum::max_hit_sigmas;
use super::{Bounds, Frustum};
use crate::Camera;
use crate::options::Resolved;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Visibility {
    /// Relative to the scene's origin.
    eye: DVec3,
    volume: Volume,
}

#[derive(Clone, Copy, Debug)]
enum Volume {
    /// As [`Frustum::sides`] gives them.
    Planes([DVec3; 4]),
    /// It holds the pixels' rays, and the filter around them.
    Cone { axis: DVec3, half_angle: f64, sigmas: f64 },
}

impl Visibility {
    /// For the pixels from the first corner up to the second.
    pub(crate) fn new(camera: &Camera, options: &Resolved, origin: DVec3, corners: [UVec2; 2]) -> Self {
        let planes = Frustum::new(camera, options).map(|frustum| Volume::Planes(frustum.sides(corners)));
        Self { eye: camera.position - origin, volume: planes.unwrap_or_else(|| cone(camera, options, corners)) }
    }

    pub(crate) fn of_picture(camera: &Camera, options: &Resolved, origin: DVec3) -> Self {
        Self::new(camera, options, origin, [UVec2::ZERO, UVec2::new(camera.width, camera.height)])
    }

    /// Never false if a splat or a triangle within `bounds` hits one of the pixels.
    pub(crate) fn may_see(&self, bounds: &Bounds) -> bool {
        let (offset, half_size) = (bounds.center.as_dvec3() - self.eye, bounds.half_size.as_dvec3());
        let scale = f64::from(bounds.largest_scale);
        match self.volume {
            Volume::Planes(sides) => sides.iter().all(|side| side.dot(offset) - side.abs().dot(half_size) <= scale),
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

fn cone(camera: &Camera, options: &Resolved, corners: [UVec2; 2]) -> Volume {
    const SIDE: usize = 9;
    // The filter reaches this many pixels on the image for a 2D Gaussian, and at the mean focal length for a 3D one.
    let sigmas = max_hit_sigmas(options);
    let padding = sigmas * f64::from(options.filter).sqrt() + 1.0;
    let (low, high) = (corners[0].as_dvec2() - padding, corners[1].as_dvec2() + padding);
    let ray = |at: usize| {
        let fraction = DVec2::new((at % SIDE) as f64, (at / SIDE) as f64) / (SIDE - 1) as f64;
        Some((camera.world_from_camera * camera.ray(low + fraction * (high - low))?).normalize())
    };
    let rays = Vec::from_iter((0..SIDE * SIDE).map(ray));
    let axis = rays[rays.len() / 2].unwrap_or(camera.forward());
    // Where the lens's rays end, a grid of samples does not bound them.
    let angle = |a: Option<DVec3>, b: Option<DVec3>| a.zip(b).map_or(PI, |(a, b)| a.angle_between(b));
    let widest = rays.iter().map(|&ray| angle(ray, Some(axis))).fold(0.0, f64::max);
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE != SIDE - 1);
    let between_samples = cells.map(|at| angle(rays[at], rays[at + SIDE + 1])).fold(0.0, f64::max);
    let filter = padding / camera.mean_focal().min(camera.focal.min_element());
    Volume::Cone { axis, half_angle: widest + between_samples + filter, sigmas }
}
