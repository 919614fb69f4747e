//! A splat in the form in which it is merged.

use glam::{DMat3, DQuat, DVec3, Vec3};

use crate::Splat;

/// A symmetric matrix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Covariance {
    pub diagonal: DVec3,
    /// xy, yz and zx.
    pub off_diagonal: DVec3,
}

impl Covariance {
    /// v·vᵀ
    fn outer(v: DVec3) -> Self {
        Self { diagonal: v * v, off_diagonal: v * DVec3::new(v.y, v.z, v.x) }
    }

    fn plus(self, other: Self, weight: f64) -> Self {
        Self {
            diagonal: self.diagonal + weight * other.diagonal,
            off_diagonal: self.off_diagonal + weight * other.off_diagonal,
        }
    }

    fn times(self, factor: f64) -> Self {
        Self { diagonal: factor * self.diagonal, off_diagonal: factor * self.off_diagonal }
    }

    /// The variances along the principal axes, largest first, and the rotation to those axes. By Jacobi's method.
    fn principal_axes(self) -> (DVec3, DQuat) {
        const MAX_SWEEPS: usize = 6;
        let (mut diagonal, mut off, mut axes) = (self.diagonal.to_array(), self.off_diagonal.to_array(), DVec3::AXES);
        let tolerance = 1e-7 * self.diagonal.element_sum();
        for (p, q, r) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)].into_iter().cycle().take(3 * MAX_SWEEPS) {
            if off[p].abs() > tolerance {
                let gap = 0.5 * (diagonal[q] - diagonal[p]);
                let tan = off[p] / (gap + (gap * gap + off[p] * off[p]).sqrt().copysign(gap));
                let cos = (1.0 + tan * tan).sqrt().recip();
                (diagonal[p], diagonal[q]) = (diagonal[p] - tan * off[p], diagonal[q] + tan * off[p]);
                (off[p], off[q], off[r]) = (0.0, cos * (off[q] + tan * off[r]), cos * (off[r] - tan * off[q]));
                (axes[p], axes[q]) = (cos * (axes[p] - tan * axes[q]), cos * (axes[q] + tan * axes[p]));
            }
        }
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
        let [x, y, _] = order.map(|axis| axes[axis]);
        (order.map(|axis| diagonal[axis].max(0.0)).into(), DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
    }
}

/// The screen area that splats cover, times their opacities. A filter widens each splat by a length that grows with the
/// distance, so this is a polynomial in that length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage(DVec3);

impl Coverage {
    fn of(variances: DVec3, opacity: f64) -> Self {
        let area = variances.dot(DVec3::new(variances.y, variances.z, variances.x)).sqrt();
        let outline = 0.5 * variances.element_sum().sqrt();
        Self(opacity * DVec3::new(area, outline, 3f64.sqrt()))
    }

    pub(super) fn with_filter(self, width: f64) -> f64 {
        self.0.dot(DVec3::new(1.0, width, width * width))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Gaussian {
    pub mean: DVec3,
    pub covariance: Covariance,
    pub color: Vec3,
    /// That of all the splats that were merged into it.
    pub coverage: Coverage,
    /// The file index of the heaviest of them, which stands for it when splats are hidden.
    pub file_index: u32,
    /// Its opacity, while it is still one splat of the scene.
    own_opacity: Option<f32>,
}

impl Gaussian {
    /// With a peak above 1 a splat has a flat top, as a heap of splats does.
    pub(super) const MAX_OPACITY: f32 = 3.0;

    pub(super) fn of(splat: &Splat) -> Self {
        let (axes, variances) = (splat.axes(), splat.scale.as_dvec3().map(|scale| scale * scale));
        let along = |axis: usize| Covariance::outer(axes.col(axis));
        Self {
            mean: splat.position,
            covariance: along(0).times(variances.x).plus(along(1), variances.y).plus(along(2), variances.z),
            color: splat.color,
            coverage: Coverage::of(variances, splat.opacity.into()),
            file_index: splat.file_index,
            own_opacity: Some(splat.opacity),
        }
    }

    /// The Gaussian with the mean and the covariance of the two together, of which `other` has this share.
    pub(super) fn merged(&self, other: &Self, share: f64) -> Self {
        let offset = other.mean - self.mean;
        let within = self.covariance.times(1.0 - share).plus(other.covariance, share);
        Self {
            mean: self.mean + share * offset,
            covariance: within.plus(Covariance::outer(offset), share * (1.0 - share)),
            color: self.color.lerp(other.color, share as f32),
            coverage: Coverage(self.coverage.0 + other.coverage.0),
            file_index: if share > 0.5 { other.file_index } else { self.file_index },
            own_opacity: None,
        }
    }

    /// The splat that covers as much, under a filter of this width.
    pub(super) fn to_splat(self, filter_width: f64, is_flat: bool) -> Splat {
        /// Merged splats overlap less than those that they replace, so they are widened to close the gaps.
        const GROWTH: DVec3 = DVec3::new(1.25, 1.25, 0.875);
        /// Splats that lie on each other hide less than their sum.
        const OVERLAP: f64 = 0.2;
        let (mut variances, rotation) = self.covariance.principal_axes();
        variances *= if self.own_opacity.is_none() { GROWTH } else { DVec3::ONE };
        variances.z *= f64::from(!is_flat);
        let layers = self.coverage.with_filter(filter_width) / Coverage::of(variances, 1.0).with_filter(filter_width);
        let opacity = layers / (1.0 + OVERLAP * layers);
        Splat {
            position: self.mean,
            scale: variances.map(f64::sqrt).as_vec3().min(Vec3::MAX),
            rotation: rotation.as_quat().into(),
            opacity: self.own_opacity.unwrap_or(opacity as f32).min(Self::MAX_OPACITY),
            color: self.color,
            file_index: self.file_index,
        }
    }
}
