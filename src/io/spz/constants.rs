//! The format's constants.

pub(in crate::io) const MAGIC: &[u8; 4] = b"NGSP";
pub(super) const ANTIALIASED: u8 = 0x01;
pub(super) const HAS_EXTENSIONS: u8 = 0x02;
/// Spark stores a tree of levels of detail, of which the leaves are the scene.
pub(super) const HAS_TREE: u8 = 0x80;
/// The factor on a degree-0 coefficient, which leaves room for colours beyond 0 to 1.
pub(super) const DC_SCALE: f32 = 0.15;
/// A logarithm of a size is stored in sixteenths above this.
pub(super) const MIN_LOG_SCALE: f32 = -10.0;
