//! Estimates the up direction and views for a scene without cameras.

mod first_view;
mod ground;
mod inside;
mod outside;
mod sample;
#[cfg(test)]
mod tests;
mod up;
mod view_set;

pub(crate) use self::first_view::first_view;
pub(crate) use self::up::find_up;
pub(crate) use self::view_set::ViewSet;
