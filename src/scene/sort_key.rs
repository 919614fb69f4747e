//! The keys of the global order, of which a scene asks for one.

use crate::names::named;

/// What the global order sorts centres by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SortKey {
    /// How far ahead of the camera they are.
    Z,
    /// How far from the camera they are, which turning it does not change.
    Distance,
}

named!(SortKey, "a sort key", { Z => "z", Distance => "distance", });
