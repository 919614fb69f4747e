//! The planes that whole pages are culled against.

use glam::{DMat3, DVec2, DVec3, UVec2};

use crate::options::Resolved;
use crate::{Camera, TileMask};

/// A hit's greatest distance from its splat's centre, in standard deviations. As max_hit_sigmas() in `gaussian.wgsl`,
/// with a wider margin.
pub(super) fn max_hit_sigmas(options: &Resolved) -> f64 {
    1.1 * (0.01 - 2.0 * f64::from(options.alpha_threshold).ln()).sqrt()
}

/// A plain pinhole's view, widened by the filter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frustum {
    world_from_camera: DMat3,
    focal: DVec2,
    principal_point: DVec2,
    /// In pixels.
    padding: DVec2,
    /// The most that a splat at depth 1 reaches beyond the padding, in pixels for each unit of standard deviation.
    reach: DVec2,
}

impl Frustum {
    /// `None` under any other lens.
    pub(crate) fn new(camera: &Camera, options: &Resolved) -> Option<Self> {
        /// As in `screen_gaussian_projection.wgsl`.
        const JACOBIAN_MARGIN: f64 = 0.15;
        let &Camera { world_from_camera, focal, principal_point, .. } = camera;
        let deviations = max_hit_sigmas(options);
        let farthest = principal_point.abs().max((camera.size() - principal_point).abs());
        let slope = (farthest + JACOBIAN_MARGIN * camera.size() + f64::from(TileMask::TILE)) / focal;
        let stretch = focal * (1.0 + slope * slope).map(f64::sqrt);
        // The last two terms cover f32 rounding.
        let padding = deviations * f64::from(options.filter).sqrt() + 1.0 + 1e-5 * stretch * stretch / focal;
        let frustum = Self { world_from_camera, focal, principal_point, padding, reach: deviations * stretch };
        camera.is_plain_pinhole().then_some(frustum)
    }

    /// The outward normals of the four sides of the pixels between two corners, in the scene's axes. They are scaled so
    /// that a splat misses those pixels if its offset from the eye, dotted with one of them, exceeds its largest
    /// standard deviation.
    pub(crate) fn sides(&self, corners: [UVec2; 2]) -> [DVec3; 4] {
        let [low, high] = corners.map(|corner| corner.as_dvec2());
        [(0, -1.0, low), (0, 1.0, high), (1, -1.0, low), (1, 1.0, high)].map(|(axis, sign, edge)| {
            let normal = sign * self.focal[axis] * DVec3::AXES[axis]
                + (sign * (self.principal_point - edge)[axis] - self.padding[axis]) * DVec3::Z;
            self.world_from_camera * normal / self.reach[axis]
        })
    }
}
