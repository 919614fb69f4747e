//! The primitive of splat scenes.

use glam::{DMat3, DVec3, Quat, Vec3, Vec4};

use super::Cause;

/// One Gaussian.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splat {
    /// The centre. It is f64 because surveyed scenes lie millions of units from the origin.
    pub position: DVec3,
    /// The standard deviation along each local axis.
    pub scale: Vec3,
    /// The rotation from local to scene axes, as x, y, z, w.
    pub rotation: [f32; 4],
    /// The opacity at the centre, from 0 to 1.
    pub opacity: f32,
    /// The colour before the view-dependent terms are added: 0.5 + C0·dc.
    pub color: Vec3,
    pub(crate) file_index: u32,
}

impl Splat {
    /// Smaller standard deviations are drawn as this.
    pub(crate) const MIN_SCALE: f32 = 1e-9;

    /// A splat with the given fields. The rotation may have any length but zero.
    pub fn new(position: DVec3, scale: Vec3, rotation: Quat, opacity: f32, color: Vec3) -> Self {
        Self { position, scale, rotation: rotation.to_array(), opacity, color, file_index: 0 }
    }

    /// The splat's index among all that were pushed to its scene, dropped ones included.
    pub fn file_index(&self) -> u32 {
        self.file_index
    }

    /// The three axes, as unit vectors in the scene.
    pub(crate) fn axes(&self) -> DMat3 {
        DMat3::from_quat(Quat::from_array(self.rotation).as_dquat().normalize())
    }

    /// The splat with a unit rotation and its opacity in range, unless it cannot be drawn.
    pub(super) fn normalized(self) -> Option<Self> {
        // In f64, so that the length of a very long or short quaternion is finite and not zero.
        let rotation = Vec4::from(self.rotation).as_dvec4().try_normalize()?;
        let drawable = self.position.as_vec3().is_finite()
            && self.scale.is_finite()
            && self.color.is_finite()
            && !self.opacity.is_nan();
        drawable.then(|| Self {
            scale: self.scale.abs(),
            rotation: rotation.as_vec4().to_array(),
            opacity: self.opacity.clamp(0.0, 1.0),
            ..self
        })
    }

    /// Why a splat with these coefficients cannot be drawn.
    #[cold]
    pub(super) fn drop_cause(&self, sh: &[f32]) -> Cause {
        let values = [&self.scale.to_array()[..], &self.color.to_array(), &self.rotation, &[self.opacity], sh];
        if self.position.is_nan() || values.into_iter().flatten().any(|value| value.is_nan()) {
            Cause::NotANumber
        } else if self.rotation == [0.0; 4] {
            Cause::ZeroRotation
        } else {
            Cause::Infinite
        }
    }
}
