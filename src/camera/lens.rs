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
}

named!(Lens, "a lens", { Pinhole => "pinhole", Fisheye => "fisheye", Equirect => "equirect", });
