//! Levels of detail: how they are built, kept and chosen. It all runs on the host.
//!
//! `build` makes a `tree` of pages by splitting space and then merging the splats of two pages into one. `buckets` does
//! that for a scene too large to hold, and `cache` keeps the result. `regions` hangs a streamed scene's own levels in
//! such a tree. `select` chooses the pages of a picture, and `quality` the budget that holds a frame rate.
//!
//! The weights in `pairs`, `gaussian` and `select` were fitted together, for the PSNR of four captures under a budget.

mod buckets;
mod build;
mod cache;
mod gaussian;
mod levels;
mod merge;
mod occlusion;
mod open;
mod pairs;
mod pick;
mod publish;
mod quality;
mod regions;
mod select;
mod storage;
#[cfg(test)]
pub(crate) mod tests;
mod tree;
mod viewpoint;

pub use self::levels::Levels;
pub(crate) use self::open::{LevelSource, Limits, Opened, Opening};
pub(crate) use self::publish::regions_of;
pub(crate) use self::quality::{FrameCost, Quality, Resolution};
pub(crate) use self::select::{Cut, Selection};
pub(crate) use self::storage::lock;
pub(crate) use self::tree::{Node, PageId};
