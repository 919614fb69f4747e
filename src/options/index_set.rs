//! Sets of splats, named by their places in the file.

use crate::Result;
use crate::error::require;

/// A set of file indices. Collect one from an iterator.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexSet {
    /// Ascending, without repeats.
    indices: Vec<u32>,
}

impl IndexSet {
    /// The indices, in ascending order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.indices.iter().copied()
    }

    /// Whether `index` is in the set.
    pub fn contains(&self, index: u32) -> bool {
        self.indices.binary_search(&index).is_ok()
    }

    /// The number of indices.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// One more than the greatest index.
    pub(crate) fn end(&self) -> u64 {
        self.indices.last().map_or(0, |&last| u64::from(last) + 1)
    }

    /// Checks that every index names a row of a file that has `rows`.
    pub(crate) fn check(&self, rows: u32) -> Result<()> {
        require!(
            self.end() <= rows.into(),
            "index {} is beyond the scene, which has {rows} splats or faces, counted from 0",
            self.end() - 1
        );
        Ok(())
    }
}

impl FromIterator<u32> for IndexSet {
    fn from_iter<I: IntoIterator<Item = u32>>(indices: I) -> Self {
        let mut indices: Vec<u32> = indices.into_iter().collect();
        indices.sort_unstable();
        indices.dedup();
        Self { indices }
    }
}
