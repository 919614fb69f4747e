//! How much one submission may hold and do, and what becomes of a band that needs more.

use std::time::Duration;

use glam::UVec2;

use super::bands::{Band, TILE};
use super::buffers::{Buffers, Counts, ENTRIES, SPANS, VISIBLE};
use crate::{Error, Gpu, Result};

/// A GPU that proves fast may be given this much work at a time, as it has timed. The margin to a driver's
/// two-second watchdog is for tiles that never become opaque.
const PROVEN_TIME: Duration = Duration::from_millis(100);
const MOST_GROWTH: u64 = 16;
const MOST_PIECES: u32 = 64;
/// Short of memory, the buffers are cut down to no less than this.
const LEAST_CEILING: u32 = 1 << 14;

/// What a band asked for, or what it was allowed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Need {
    pub(super) counts: Counts,
    /// The work that the lists do not foretell, in tile entries: further passes, and settling equal depths.
    pub(super) extra: u32,
}

#[derive(Debug)]
pub(super) struct Room {
    /// The capacity that the next draw gives the buffers.
    pub(super) wanted: Counts,
    /// The most that a binding, or the GPU's memory, can hold.
    ceiling: Counts,
    /// The same while memory is not short.
    binding_limit: Counts,
    /// The work of one submission, in tile entries of the global order.
    budget: u64,
    most_budget: u64,
}

impl Need {
    pub(super) fn fits(self, allowed: Self) -> bool {
        !exceeds(self.counts, allowed.counts) && self.extra <= allowed.extra
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let counts = std::array::from_fn(|buffer| self.counts[buffer].saturating_add(other.counts[buffer]));
        Self { counts, extra: self.extra.saturating_add(other.extra) }
    }

    /// How many times `limit` this is. Extra work is cut off at its limit, so there may be more of it.
    fn share_of(self, limit: Self) -> f64 {
        let extra = f64::from(self.extra) * if self.extra > limit.extra { 2.0 } else { 1.0 };
        let shares = self.counts.into_iter().zip(limit.counts).map(|(need, limit)| f64::from(need) / f64::from(limit));
        shares.fold(extra / f64::from(limit.extra), f64::max)
    }
}

impl Room {
    pub(super) fn new(gpu: &Gpu) -> Self {
        // At most about a second on a slow GPU of each kind.
        let budget = match gpu.adapter().get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => 1 << 27,
            wgpu::DeviceType::Cpu => 1 << 21,
            _ => 1 << 25,
        };
        // macOS ends work sooner than other systems do.
        let budget = if cfg!(target_vendor = "apple") { budget / 4 } else { budget };
        // The same frame must not bring the watchdog down again.
        let budget = budget >> (2 * gpu.losses.min(3));
        let limit = Buffers::limit(gpu);
        Self {
            wanted: Counts::default(),
            ceiling: limit,
            binding_limit: limit,
            budget,
            most_budget: MOST_GROWTH * budget,
        }
    }

    #[cfg(test)]
    pub(super) fn fix_budget(&mut self, budget: u64) {
        (self.budget, self.most_budget) = (budget, budget);
    }

    /// The most that a band of `size` tiles can be given, if each entry is `effort` times the work of a global one.
    fn limit(&self, size: UVec2, effort: u32) -> Need {
        // One tile cannot be split, so it takes as long as it takes.
        let entries = if size == UVec2::ONE { u64::MAX } else { self.budget / u64::from(effort) };
        let entries = entries.clamp(1, u32::MAX.into()) as u32;
        let [visible, spans, listed] = self.ceiling;
        Need { counts: [visible, spans.min(entries), listed.min(entries)], extra: entries }
    }

    /// What a band may use of buffers that have this capacity.
    pub(super) fn allowance(&self, band: Band, effort: u32, capacity: Counts) -> Need {
        let mut allowed = self.limit(band.size, effort);
        allowed.counts[VISIBLE] = capacity[VISIBLE];
        for buffer in [SPANS, ENTRIES] {
            allowed.counts[buffer] = allowed.counts[buffer].min(capacity[buffer]);
        }
        allowed
    }

    /// Asks for larger buffers for a band that did not fit, and returns the number of pieces to cut it into.
    pub(super) fn make_for(&mut self, band: Band, effort: u32, need: Need) -> Result<u32> {
        let limit = self.limit(band.size, effort);
        let pieces = if need.fits(limit) { 1 } else { pieces_for(need, limit).clamp(2, MOST_PIECES) };
        if pieces > 1 && band.size == UVec2::ONE {
            let crowd = format!("{} splats fall in the tile at pixel {}", need.counts[VISIBLE], band.origin * TILE);
            if self.ceiling != self.binding_limit {
                self.forget_shortage();
                return Err(Error::OutOfMemory(format!(
                    "{crowd}, and the GPU has too little free memory to list them"
                )));
            }
            let most = limit.counts[VISIBLE];
            return Err(Error::TooLarge(format!("{crowd}, and this GPU can list {most}; move closer")));
        }
        for ((wanted, need), limit) in self.wanted.iter_mut().zip(need.counts).zip(limit.counts) {
            if need > *wanted {
                // The headroom lets the view change before the next overflow.
                *wanted = need.saturating_add(need / 2).min(limit).max(*wanted);
            }
        }
        Ok(pieces)
    }

    /// Whether a picture that was drawn in so many bands has become light enough to be cut anew.
    pub(super) fn is_oversplit(&self, bands: usize, effort: u32, total: Need) -> bool {
        let pieces = pieces_for(total, self.limit(UVec2::MAX, effort)) as usize;
        // Uneven pictures need several times the pieces that even ones do.
        pieces == 1 || pieces < bands / 16
    }

    /// Raises the budget if a large submission was quick.
    pub(super) fn note_time(&mut self, effort: u32, done: Need, time: Duration) {
        let work = u64::from(done.counts[ENTRIES]) * u64::from(effort);
        if work >= self.budget / 8 {
            let proven = work as f64 * PROVEN_TIME.div_duration_f64(time);
            self.budget = (proven as u64).clamp(self.budget, self.most_budget);
        }
    }

    /// Halves the buffers, for which there was no memory. Returns false if they are as small as is of use.
    pub(super) fn cut_down(&mut self) -> bool {
        let was_wanted = self.wanted;
        for (wanted, ceiling) in self.wanted.iter_mut().zip(&mut self.ceiling) {
            if *wanted > LEAST_CEILING {
                *wanted = (*wanted / 2).max(LEAST_CEILING);
                *ceiling = *wanted;
            }
        }
        self.wanted != was_wanted
    }

    /// Lets the next draw try for larger buffers again, since memory may have been freed by then.
    pub(super) fn forget_shortage(&mut self) {
        self.ceiling = self.binding_limit;
    }
}

fn pieces_for(need: Need, limit: Need) -> u32 {
    ((1.5 * need.share_of(limit)).ceil() as u32).max(1)
}

pub(super) fn exceeds(counts: Counts, room: Counts) -> bool {
    counts.into_iter().zip(room).any(|(count, room)| count > room)
}
