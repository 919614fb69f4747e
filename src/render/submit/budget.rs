//! The memory and the work that one submission may take. A slice that needs more is split.

use std::time::Duration;

use glam::UVec2;

use crate::render::pipeline::bands::{Bands, Slice, Split, TILE, TileRange};
use crate::render::pipeline::buffers::Buffers;
use crate::render::pipeline::usage::{Cost, Counts, ENTRIES, LONGEST_LIST, MACRO_ENTRIES, RECORDS, Usage};
use crate::{Error, Gpu, Result};

/// The budget grows to what the GPU was measured to do in this time. The margin to a driver's two-second watchdog is
/// for tiles that never become opaque.
const TARGET_TIME: Duration = Duration::from_millis(100);
const MAX_GROWTH: u64 = 16;
const MAX_PIECES: u32 = 64;
/// Listing an entry is at least this many times as quick as rasterizing it in the global order.
const BINNING_SPEED: u64 = 4;
/// Short of memory, the buffers are cut down to no less than this.
const MIN_CEILING: u32 = 1 << 14;

/// A buffer that overflows grows to its need and one part in this many, so the view can change before it does again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Headroom {
    /// An overflow costs the user a frame.
    Live = 8,
    /// The same picture is drawn again.
    #[default]
    Blocking = 32,
}

#[derive(Debug)]
pub(crate) struct WorkBudget {
    /// The capacity that the next draw gives the buffers.
    pub(crate) requested: Counts,
    /// The most that a binding, or the GPU's memory, can hold.
    ceiling: Counts,
    /// The same while memory is not short.
    binding_limit: Counts,
    max_short_records: u32,
    /// The work of one submission, in tile entries of the global order.
    work: u64,
    work_limit: u64,
}

impl WorkBudget {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        // At most about a second on a slow GPU of each kind.
        let work = match gpu.adapter().get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => 1 << 27,
            wgpu::DeviceType::Cpu => 1 << 21,
            _ => 1 << 25,
        };
        // macOS ends work sooner than other systems do.
        let work = if cfg!(target_vendor = "apple") { work / 4 } else { work };
        // The same frame must not trip the watchdog again.
        let work = work >> (2 * gpu.losses.min(3));
        let limit = Buffers::limit(gpu);
        Self {
            requested: Counts::default(),
            ceiling: limit,
            binding_limit: limit,
            max_short_records: Buffers::max_short_records(gpu),
            work,
            work_limit: MAX_GROWTH * work,
        }
    }

    #[cfg(test)]
    pub(crate) fn fix_work(&mut self, work: u64) {
        (self.work, self.work_limit) = (work, work);
    }

    /// The most that a slice can be given.
    fn limit(&self, Slice { band, tiles }: Slice, cost: Cost) -> Usage {
        // One tile cannot be split, so it takes as long as it takes.
        let unless_one = |range: TileRange, entries: u64| {
            if range.size == UVec2::ONE { u32::MAX } else { entries.clamp(1, u32::MAX.into()) as u32 }
        };
        let (binned, listed) =
            (unless_one(band, self.work * BINNING_SPEED), unless_one(tiles, self.work / u64::from(cost.per_entry)));
        let [records, macro_entries, entries, longest_list] = self.ceiling;
        let counts =
            [records.min(self.max_records(cost)), macro_entries.min(binned), entries.min(binned), longest_list];
        Usage { counts, listed, extra: listed, ..Usage::default() }
    }

    fn max_records(&self, cost: Cost) -> u32 {
        if cost.has_short_records { self.max_short_records } else { u32::MAX }
    }

    /// What a slice may use of buffers that have this capacity.
    pub(crate) fn allowance(&self, slice: Slice, cost: Cost, capacity: Counts) -> Usage {
        let mut allowed = self.limit(slice, cost);
        allowed.counts[RECORDS] = capacity[RECORDS].min(self.max_records(cost));
        for buffer in [MACRO_ENTRIES, ENTRIES, LONGEST_LIST] {
            allowed.counts[buffer] = allowed.counts[buffer].min(capacity[buffer]);
        }
        allowed
    }

    /// Asks for larger buffers for a slice that did not fit, and returns how to cut it.
    pub(crate) fn grow_or_split(
        &mut self,
        slice: Slice,
        cost: Cost,
        usage: Usage,
        headroom: Headroom,
    ) -> Result<Split> {
        let (limit, band) = (self.limit(slice, cost), slice.band);
        let split = match (usage.band_ratio(limit), usage.slice_ratio(limit)) {
            (ratio, _) if ratio > 1.0 => Split::Band(pieces_for(ratio).min(MAX_PIECES)),
            (_, ratio) => Split::Slice(if ratio > 1.0 { pieces_for(ratio).min(MAX_PIECES) } else { 1 }),
        };
        if matches!(split, Split::Band(_)) && band.size == UVec2::ONE {
            let cause = format!("{} splats fall in the tile at pixel {}", usage.visible_splats, band.origin * TILE);
            if self.ceiling != self.binding_limit {
                self.reset_ceiling();
                return Err(Error::OutOfMemory(format!(
                    "{cause}, and the GPU has too little free memory to list them"
                )));
            }
            // Some of them may take two records.
            let [fitting, splats, records] =
                [limit.counts[RECORDS], usage.visible_splats, usage.counts[RECORDS]].map(u64::from);
            let max_splats = fitting * splats / records.max(1);
            return Err(Error::TooLarge(format!("{cause}, and this GPU can list {max_splats}; move closer")));
        }
        for ((requested, usage), limit) in self.requested.iter_mut().zip(usage.counts).zip(limit.counts) {
            if usage > *requested {
                *requested = usage.saturating_add(usage / headroom as u32).min(limit).max(*requested);
            }
        }
        Ok(split)
    }

    /// Whether a picture that was drawn in these slices has become light enough to be split afresh.
    pub(crate) fn is_oversplit(&self, bands: &Bands, cost: Cost, total: Usage) -> bool {
        let limit = self.limit(bands.whole.into(), cost);
        let pieces = pieces_for(total.band_ratio(limit).max(total.slice_ratio(limit))) as usize;
        // Uneven pictures need several times the pieces that even ones do.
        pieces == 1 || pieces < bands.slices.len() / 16
    }

    /// Raises the budget if a large submission was quick.
    pub(crate) fn record_time(&mut self, cost: Cost, done: Usage, time: Duration) {
        let work = u64::from(done.listed) * u64::from(cost.per_entry);
        if work >= self.work / 8 {
            let measured = work as f64 * TARGET_TIME.div_duration_f64(time);
            self.work = (measured as u64).clamp(self.work, self.work_limit);
        }
    }

    /// Halves the buffers, for which there was no memory. Returns false if they are already at their minimum.
    pub(crate) fn halve_buffers(&mut self) -> bool {
        let previous = self.requested;
        for (requested, ceiling) in self.requested[..LONGEST_LIST].iter_mut().zip(&mut self.ceiling) {
            if *requested > MIN_CEILING {
                *requested = (*requested / 2).max(MIN_CEILING);
                *ceiling = *requested;
            }
        }
        self.requested != previous
    }

    /// Lets the next draw try for larger buffers again, since memory may have been freed by then.
    pub(crate) fn reset_ceiling(&mut self) {
        self.ceiling = self.binding_limit;
    }
}

fn pieces_for(ratio: f64) -> u32 {
    ((1.5 * ratio).ceil() as u32).max(1)
}
