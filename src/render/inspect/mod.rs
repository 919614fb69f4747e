//! The splats behind a pixel, a tile or a region.

mod pixel;
mod probe;
mod rank;
mod visible;

pub use self::pixel::{Hit, PixelReport, TileReport};
pub use self::rank::SplatCost;
