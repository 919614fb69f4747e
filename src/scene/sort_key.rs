//! The sort keys of the global order.

use crate::names::named;

/// What the global order sorts centres by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SortKey {
    /// How far ahead of the camera they are.
    Z,
    /// How far from the camera they are, which does not depend on its rotation.
    Distance,
}

named!(SortKey, "a sort key", { Z => "z", Distance => "distance", });
