//! How much of the buffers, and how much work, a band takes.

/// A number each of visible splats, column spans and tile entries.
pub(crate) type Counts = [u32; 3];
pub(crate) const VISIBLE: usize = 0;
pub(crate) const SPANS: usize = 1;
pub(crate) const ENTRIES: usize = 2;

/// What a band used, or the most that it may use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub(crate) counts: Counts,
    /// Cost not predicted by the tile list lengths, in tile entries: further passes, and breaking depth ties.
    pub(crate) extra: u32,
}

impl Usage {
    pub(crate) fn fits(self, allowed: Self) -> bool {
        !exceeds(self.counts, allowed.counts) && self.extra <= allowed.extra
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let counts = std::array::from_fn(|buffer| self.counts[buffer].saturating_add(other.counts[buffer]));
        Self { counts, extra: self.extra.saturating_add(other.extra) }
    }

    /// The largest ratio of this to `limit`. Extra cost stops at its limit, so its true value may be higher.
    pub(crate) fn ratio_to(self, limit: Self) -> f64 {
        let extra = f64::from(self.extra) * if self.extra > limit.extra { 2.0 } else { 1.0 };
        let ratios =
            self.counts.into_iter().zip(limit.counts).map(|(usage, limit)| f64::from(usage) / f64::from(limit));
        ratios.fold(extra / f64::from(limit.extra), f64::max)
    }
}

pub(crate) fn exceeds(counts: Counts, capacity: Counts) -> bool {
    counts.into_iter().zip(capacity).any(|(count, capacity)| count > capacity)
}
