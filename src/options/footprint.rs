//! How a 3D Gaussian is evaluated.

use crate::names::named;

/// How a Gaussian's density becomes an alpha at a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Footprint {
    /// It is flattened to an ellipse in the image, as most trainers do. Only for a pinhole lens without distortion.
    Screen,
    /// It is evaluated in 3D, where it peaks along the pixel's own ray. For any lens.
    Ray,
}

named!(Footprint, "a footprint", { Screen => "screen", Ray => "ray", });
