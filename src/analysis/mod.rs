//! Questions about a scene that take more than one frame to answer.

mod bench;
mod compare;

pub(crate) use self::bench::Benchmark;
pub(crate) use self::compare::Comparison;
