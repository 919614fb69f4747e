//! Levels against the scenes that they were built from.

mod large;
mod merging;
pub(crate) mod scenes;
mod selection;
mod streamed;
