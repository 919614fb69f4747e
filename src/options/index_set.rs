//! Sets of splats, named by their places in the file.

use crate::Result;
use crate::error::require;

/// A set of file indices. Collect one from an iterator.
#[derive(Clone, Debug, Default, Eq)]
pub struct IndexSet {
    /// Ascending, without repeats.
    indices: Vec<u32>,
    /// The number of rows of the file that they were chosen in, if that is known.
    rows: Option<u32>,
}

impl PartialEq for IndexSet {
    fn eq(&self, other: &Self) -> bool {
        self.indices == other.indices
    }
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

    /// Makes the set unfit for a file of another length, in which its indices would name other splats.
    pub(crate) fn tie_to(&mut self, rows: u32) {
        self.rows = Some(rows);
    }

    pub(crate) fn tied_to(&self) -> Option<u32> {
        self.rows
    }

    /// Checks that every index names a row of a file that has `rows`.
    pub(crate) fn check(&self, rows: u32) -> Result<()> {
        let own = self.rows.unwrap_or(rows);
        require!(
            own == rows,
            "the view hides splats of a scene that has {own}, and this one has {rows}; open that scene, at that level \
             of detail"
        );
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
        Self { indices, rows: None }
    }
}
