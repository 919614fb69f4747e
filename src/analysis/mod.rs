//! Questions about a scene that take more than one frame to answer, and the benchmarks.

mod alignment;
mod baseline;
mod bench;
mod compare;
mod inspection;
mod photo;
mod primitives;
mod ranking;
mod rounds;
mod self_test;
mod sweep;
mod timing;
mod window;

pub(crate) use self::alignment::Alignment;
pub(crate) use self::bench::Benchmark;
pub(crate) use self::compare::{Score, amplified_difference};
pub(crate) use self::inspection::{Answered, InspectionTimes};
pub(crate) use self::photo::Photo;
pub(crate) use self::primitives::PrimitiveTime;
pub(crate) use self::ranking::Ranking;
pub(crate) use self::self_test::SelfTest;
pub(crate) use self::sweep::{SweepPoint, sweep};
pub(crate) use self::timing::median;
pub(crate) use self::timing::{has_timestamps, timed};
