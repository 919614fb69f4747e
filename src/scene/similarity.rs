//! A change of scale, a rotation and a move, which keep every shape.

use glam::{DAffine3, DMat3, DVec3, EulerRot};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

/// Its parts apply in their order here.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Similarity {
    pub scale: f64,
    /// In degrees about the fixed x, then y, then z axis. Kept as angles, so that a command line gives it exactly.
    pub rotate: DVec3,
    pub translate: DVec3,
}

impl Default for Similarity {
    fn default() -> Self {
        Self { scale: 1.0, rotate: DVec3::ZERO, translate: DVec3::ZERO }
    }
}

impl Similarity {
    /// Where up points in a levelled scene, as trainers have it.
    pub(crate) const LEVEL_UP: DVec3 = DVec3::NEG_Y;

    pub(crate) fn is_identity(self) -> bool {
        self == Self::default()
    }

    pub(crate) fn validate(self) -> Result<()> {
        require!((1e-20..=1e20).contains(&self.scale), "the scale must be from 1e-20 to 1e20, not {}", self.scale);
        require!(self.rotate.is_finite() && self.translate.is_finite(), "a rotation and a move must be finite");
        Ok(())
    }

    pub(crate) fn rotation(self) -> DMat3 {
        let [x, y, z] = self.rotate.to_array().map(f64::to_radians);
        DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
    }

    pub(crate) fn affine(self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.rotation() * self.scale, self.translate)
    }

    /// The point that it takes to the origin.
    pub(crate) fn origin(self) -> DVec3 {
        self.rotation().transpose() * -self.translate / self.scale
    }

    /// With the same scale and rotation, and this point taken to the origin.
    pub(crate) fn with_origin(self, point: DVec3) -> Self {
        let translate = self.rotation() * point * -self.scale;
        // What is left of a zero after rounding would only clutter the panel.
        Self {
            translate: translate.map(|part| if part.abs() > 1e-14 * translate.length() { part } else { 0.0 }),
            ..self
        }
    }

    /// The same origin and axes, in other units.
    pub(crate) fn with_scale(self, scale: f64) -> Self {
        Self { scale, translate: self.translate * (scale / self.scale), ..self }
    }

    /// This, and then a rotation about the new origin.
    pub(crate) fn then_rotated(self, rotation: DMat3) -> Self {
        if rotation == DMat3::IDENTITY {
            return self;
        }
        let (z, y, x) = (rotation * self.rotation()).to_euler(EulerRot::ZYX);
        Self { rotate: DVec3::new(x, y, z).map(f64::to_degrees) + 0.0, translate: rotation * self.translate, ..self }
    }

    /// Turned as little as makes the plane through three points the ground, with the origin on it. The side towards
    /// `above` is up. `None` if the points lie in a line.
    pub(crate) fn levelled(self, [a, b, c]: [DVec3; 3], above: DVec3) -> Option<Self> {
        const MIN_SINE: f64 = 0.02;
        let normal = (b - a).cross(c - a);
        let longest_squared = [b - a, c - a, c - b].map(DVec3::length_squared).into_iter().fold(0.0, f64::max);
        let up = Some(normal).filter(|normal| normal.length() > MIN_SINE * longest_squared)?.normalize();
        let up = up * (above - a).dot(up).signum();
        let turn = glam::DQuat::from_rotation_arc(self.rotation() * up, Self::LEVEL_UP);
        let origin = a + (self.origin() - a).reject_from_normalized(up);
        Some(self.then_rotated(DMat3::from_quat(turn)).with_origin(origin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOVED: Similarity = Similarity { scale: 2.0, rotate: DVec3::new(90.0, 0.0, 90.0), translate: DVec3::X };

    #[test]
    fn it_scales_then_rotates_about_x_before_z_and_then_moves() {
        assert!(MOVED.affine().transform_point3(DVec3::Y).abs_diff_eq(DVec3::new(1.0, 0.0, 2.0), 1e-12));
        assert!(MOVED.with_scale(5.0).origin().abs_diff_eq(MOVED.origin(), 1e-12));
        assert!(MOVED.with_origin(DVec3::ONE).affine().transform_point3(DVec3::ONE).length() < 1e-12);
    }

    #[test]
    fn rotations_combine_even_where_two_of_their_axes_meet() {
        for degrees in [0.0, 33.0, 89.999_999, 90.0, -90.0, 180.0f64] {
            let first = Similarity { rotate: DVec3::new(20.0, 0.0, 0.0), ..MOVED };
            let turn = DMat3::from_rotation_z(0.4) * DMat3::from_rotation_y(degrees.to_radians());
            let expected = DAffine3::from_mat3(turn) * first.affine();
            assert!(first.then_rotated(turn).affine().abs_diff_eq(expected, 1e-7), "{degrees}");
        }
    }

    #[test]
    fn levelling_puts_the_ground_at_zero_and_the_viewer_above_it() {
        let ground = [DVec3::new(1.0, 2.0, 3.0), DVec3::new(4.0, 2.5, 3.0), DVec3::new(0.0, 1.0, 7.0)];
        for eye in [DVec3::new(0.0, 9.0, 0.0), DVec3::new(0.0, -9.0, 0.0)] {
            let level = MOVED.levelled(ground, eye).unwrap().affine();
            assert!(ground.iter().all(|&point| level.transform_point3(point).y.abs() < 1e-9));
            assert!(level.transform_point3(eye).y < -1.0);
        }
        assert_eq!(MOVED.levelled([DVec3::ZERO, DVec3::X, 3.0 * DVec3::X], DVec3::Y), None);
    }
}
