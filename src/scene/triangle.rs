//! The primitive of meshes.

use glam::{DVec3, Vec4};

use super::Cause;

/// One triangle. It is not lit, and both of its faces are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// The corners.
    pub positions: [DVec3; 3],
    /// Red, green, blue and opacity at each corner, from 0 to 1.
    pub colors: [[f32; 4]; 3],
    /// The index of its face in the file. The triangles of one polygon share it.
    pub file_index: u32,
}

impl Triangle {
    /// A triangle with the given fields.
    pub fn new(positions: [DVec3; 3], colors: [[f32; 4]; 3], file_index: u32) -> Self {
        Self { positions, colors, file_index }
    }

    pub(crate) fn centroid(&self) -> DVec3 {
        self.positions.iter().sum::<DVec3>() / 3.0
    }

    /// The triangle with its colours in range, or why it cannot be drawn.
    pub(super) fn normalized(self) -> Result<Self, Cause> {
        if self.positions.iter().any(|corner| corner.is_nan()) || self.colors.iter().any(|&c| Vec4::from(c).is_nan()) {
            Err(Cause::NotANumber)
        } else if self.positions.iter().all(|corner| corner.as_vec3().is_finite()) {
            Ok(Self { colors: self.colors.map(|color| color.map(|value| value.clamp(0.0, 1.0))), ..self })
        } else {
            Err(Cause::Infinite)
        }
    }
}
