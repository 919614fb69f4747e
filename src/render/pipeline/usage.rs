//! How much of the buffers, and how much work, a band takes.

/// The ids of the visible splats, the entries of all macro-tiles and of all tiles, and those of the fullest macro-tile.
pub(crate) type Counts = [u32; 4];
pub(crate) const RECORDS: usize = 0;
pub(crate) const MACRO_ENTRIES: usize = 1;
pub(crate) const ENTRIES: usize = 2;
pub(crate) const LONGEST_LIST: usize = 3;

/// What the buffers must hold for each record, whatever the view. `shaders/common/record_layout.wgsl` has the layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub(crate) short_records: bool,
    pub(crate) second_parts: bool,
    /// The arrays of the `keys` buffer, up to the last that is needed. `shaders/common/frame.wgsl` names them.
    pub(crate) keys: u64,
}

impl Needs {
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            short_records: self.short_records | other.short_records,
            second_parts: self.second_parts | other.second_parts,
            keys: self.keys.max(other.keys),
        }
    }
}

/// What decides how much of a variant's picture fits in one submission.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// About how many times the global order's work a tile entry takes, when all of its pixels are hits.
    pub(crate) per_entry: u32,
    pub(crate) has_short_records: bool,
}

impl Cost {
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            per_entry: self.per_entry.max(other.per_entry),
            has_short_records: self.has_short_records | other.has_short_records,
        }
    }
}

/// What a slice used, or the most that it may use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    /// Those of its whole band.
    pub(crate) counts: Counts,
    /// Likewise. It has no limit of its own.
    pub(crate) visible_splats: u32,
    /// The total length of its own tile lists.
    pub(crate) listed: u32,
    /// Cost not predicted by those lengths, in tile entries: further passes, and breaking depth ties.
    pub(crate) extra: u32,
}

impl Usage {
    pub(crate) fn fits(self, allowed: Self) -> bool {
        !exceeds(self.counts, allowed.counts) && self.listed <= allowed.listed && self.extra <= allowed.extra
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let counts = std::array::from_fn(|buffer| self.counts[buffer].saturating_add(other.counts[buffer]));
        let (listed, extra) = (self.listed.saturating_add(other.listed), self.extra.saturating_add(other.extra));
        Self { counts, listed, extra, ..Self::default() }
    }

    /// The largest ratio of a count to its limit.
    pub(crate) fn band_ratio(self, limit: Self) -> f64 {
        self.counts
            .into_iter()
            .zip(limit.counts)
            .map(|(count, limit)| f64::from(count) / f64::from(limit))
            .fold(0.0, f64::max)
    }

    /// The same for the rasterizer's work. Extra cost stops at its limit, so its true value may be higher.
    pub(crate) fn slice_ratio(self, limit: Self) -> f64 {
        let extra = f64::from(self.extra) * if self.extra > limit.extra { 2.0 } else { 1.0 };
        f64::max(extra / f64::from(limit.extra), f64::from(self.listed) / f64::from(limit.listed))
    }
}

pub(crate) fn exceeds(counts: Counts, capacity: Counts) -> bool {
    counts.into_iter().zip(capacity).any(|(count, capacity)| count > capacity)
}
