//! What a page is culled by.

use glam::{DVec3, Vec3};

/// The box around some splats' centres or triangles' corners, relative to the scene's origin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Bounds {
    pub center: Vec3,
    /// The largest standard deviation.
    pub largest_scale: f32,
    pub half_size: Vec3,
}

impl Bounds {
    /// Around these points, each with its largest standard deviation.
    pub(crate) fn around(points: impl IntoIterator<Item = (DVec3, f32)>) -> Self {
        /// Covers the shaders' f32 rounding, relative to the distance from the origin.
        const MARGIN: f64 = 1e-5;
        /// The shaders' test would overflow on a page that reaches farther, so such a page is never culled.
        const FARTHEST: f64 = 1e18;
        let (mut low, mut high, mut largest_scale) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0f32);
        for (point, scale) in points {
            (low, high, largest_scale) = (low.min(point), high.max(point), largest_scale.max(scale));
        }
        if low.x > high.x {
            return Self::default();
        }
        let reach = low.abs().max(high.abs()).max_element();
        if reach > FARTHEST {
            return Self { largest_scale: f32::MAX, ..Self::default() };
        }
        let half_size = 0.5 * (high - low) + MARGIN * reach;
        Self { center: low.midpoint(high).as_vec3(), half_size: half_size.as_vec3(), largest_scale }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::around([self, other].into_iter().flat_map(|Self { center, half_size, largest_scale }| {
            [-1.0, 1.0].map(|sign| (center.as_dvec3() + sign * half_size.as_dvec3(), largest_scale))
        }))
    }
}
