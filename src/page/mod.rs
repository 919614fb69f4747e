//! Pages: up to 256 nearby splats, packed as the GPU reads them, and the tests of whether one is in view.

mod bounds;
mod frustum;
mod morton;
mod packing;
mod visibility;

pub(crate) use self::bounds::Bounds;
pub(crate) use self::frustum::Frustum;
pub(crate) use self::morton::{MortonOrder, interleave};
#[cfg(test)]
pub(crate) use self::packing::as_stored;
pub(crate) use self::packing::{LAYOUT, PAGE_LEN, Packing, Page, Quad};
pub(crate) use self::visibility::Visibility;
