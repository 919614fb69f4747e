//! Every comparison, inspection and benchmark. The window and the commands both use it.

mod alignment;
mod baseline;
mod bench;
mod compare;
mod flight;
mod inspection;
mod inspection_times;
mod photo;
mod pixel;
mod primitives;
mod ranking;
mod rounds;
mod savings;
mod self_test;
mod shot;
mod sweep;
mod tiles;
mod timing;
mod window;

pub(crate) use self::alignment::Alignment;
pub(crate) use self::bench::Benchmark;
pub(crate) use self::compare::{Score, amplified_difference, worst_pixel};
pub(crate) use self::flight::{Flight, orbit, peak_host_bytes};
pub(crate) use self::inspection::{Inspection, Target};
pub(crate) use self::inspection_times::{InspectionTimes, Timed};
pub(crate) use self::photo::Photo;
pub(crate) use self::pixel::{Column, PixelInspection};
pub(crate) use self::primitives::PrimitiveTime;
pub(crate) use self::ranking::{Ranking, RegionInspection};
pub(crate) use self::savings::Savings;
pub(crate) use self::self_test::SelfTest;
pub(crate) use self::shot::{Reference, Shot};
pub(crate) use self::sweep::{SweepPoint, sweep};
pub(crate) use self::tiles::{TileCounts, TileInspection};
pub(crate) use self::timing::{has_timestamps, timed};
