//! How much of the buffers, and how much work, a band takes.

/// The visible splats, the entries of all macro-tiles and of all tiles, and those of the macro-tile that has the most.
pub(crate) type Counts = [u32; 4];
pub(crate) const VISIBLE: usize = 0;
pub(crate) const MACRO_ENTRIES: usize = 1;
pub(crate) const ENTRIES: usize = 2;
pub(crate) const LONGEST_LIST: usize = 3;

/// What the buffers must hold, whatever the view. In place of one that is not needed, another of its size is bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// No more than this many can be visible.
    pub(crate) splats: u32,
    pub(crate) second_halves: bool,
    pub(crate) file_indices: bool,
}

impl Needs {
    /// The arrays of the `keys` buffer, up to the last that is needed. `shaders/common/frame.wgsl` names them.
    pub(super) fn keys_per_splat(self) -> u64 {
        if self.file_indices { 4 } else { 2 + u64::from(self.second_halves) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            splats: self.splats.max(other.splats),
            second_halves: self.second_halves | other.second_halves,
            file_indices: self.file_indices | other.file_indices,
        }
    }
}

/// What a slice used, or the most that it may use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    /// Those of its whole band.
    pub(crate) counts: Counts,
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
        Self { counts, listed: self.listed.saturating_add(other.listed), extra: self.extra.saturating_add(other.extra) }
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
