//! The kinds of lens.

use crate::names::named;

/// How a camera projects directions onto its image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lens {
    /// Perspective: straight lines stay straight.
    #[default]
    Pinhole,
    /// Equidistant: a point's distance from the centre is its angle from the axis, up to straight behind.
    Fisheye,
    /// Longitude across and latitude down. The whole sphere fills the image, whatever the focal lengths, the
    /// principal point and the distortion.
    Equirect,
    /// Parallel rays from the camera's plane, so that size does not change with depth. The focal lengths are in pixels
    /// per unit of the scene, and distortion is ignored.
    Orthographic,
}

named!(Lens, "a lens", { Pinhole => "pinhole", Fisheye => "fisheye", Equirect => "equirect", Orthographic => "orthographic", });

impl Lens {
    /// Whether it projects onto a plane, so that straight lines stay straight and depth is z.
    pub(crate) fn is_planar(self) -> bool {
        matches!(self, Self::Pinhole | Self::Orthographic)
    }

    /// Whether it has a field of view and a distortion.
    pub(crate) fn has_fov(self) -> bool {
        matches!(self, Self::Pinhole | Self::Fisheye)
    }
}
