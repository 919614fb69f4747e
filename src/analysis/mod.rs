//! Questions about a scene that take more than one frame to answer, and the benchmarks.

mod baseline;
mod bench;
mod compare;
mod primitives;
mod timing;
mod window;

pub(crate) use self::bench::Benchmark;
pub(crate) use self::compare::Comparison;
pub(crate) use self::primitives::PrimitiveTime;
pub(crate) use self::timing::{has_timestamps, timed};
