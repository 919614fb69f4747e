//! The ways to choose splats. They run on the host, and choose only among the splats that are shown.

mod area;
mod floaters;
mod histogram;
mod importance;
mod shown;
#[cfg(test)]
mod tests;
mod volume;

pub(crate) use self::area::Area;
pub(crate) use self::histogram::{Attribute, Histogram};
pub(crate) use self::importance::Importance;
pub(crate) use self::shown::{Combine, Shown, has_bit};
pub(crate) use self::volume::Volume;
