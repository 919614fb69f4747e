//! The primitive of meshes.

use glam::{DVec3, Vec4};

/// One triangle. It is not lit, and both of its faces are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// The corners.
    pub positions: [DVec3; 3],
    /// Red, green, blue and opacity at each corner, from 0 to 1.
    pub colors: [[f32; 4]; 3],
    /// The place of its face in the file. The triangles of one polygon share it.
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

    /// The triangle with its colours in range, unless it cannot be drawn.
    pub(super) fn normalized(self) -> Option<Self> {
        let drawable = self.positions.iter().all(|position| position.as_vec3().is_finite())
            && !self.colors.iter().any(|&color| Vec4::from(color).is_nan());
        drawable.then(|| Self { colors: self.colors.map(|color| color.map(|value| value.clamp(0.0, 1.0))), ..self })
    }
}
