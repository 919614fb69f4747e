//! Sets of splats, by file index.

use roaring::RoaringBitmap;

use crate::error::require;
use crate::{Result, Scene};

/// A set of file indices. Collect one from an iterator.
#[derive(Clone, Debug, Default)]
pub struct IndexSet {
    indices: RoaringBitmap,
    origin: Origin,
}

/// What is known of the scene that indices were chosen in. In any other they would name other splats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    pub rows: Option<u32>,
    pub checksum: Option<u32>,
}

impl Origin {
    pub(crate) fn of(scene: &Scene) -> Self {
        Self { rows: Some(scene.file_rows()), checksum: scene.checksum_of_rows() }
    }
}

impl Eq for IndexSet {}

impl PartialEq for IndexSet {
    fn eq(&self, other: &Self) -> bool {
        self.indices == other.indices
    }
}

impl IndexSet {
    /// The indices, in ascending order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.indices.iter()
    }

    /// Whether `index` is in the set.
    pub fn contains(&self, index: u32) -> bool {
        self.indices.contains(index)
    }

    /// The number of indices.
    pub fn len(&self) -> usize {
        self.indices.len() as usize
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// One more than the greatest index.
    pub(crate) fn end(&self) -> u64 {
        self.indices.max().map_or(0, |last| u64::from(last) + 1)
    }

    /// The length of [`Self::words`].
    pub(crate) fn word_count(&self) -> usize {
        self.end().div_ceil(32) as usize
    }

    /// A bit for each index, up to the last in the set.
    pub(crate) fn words(&self) -> Vec<u32> {
        let mut words = vec![0; self.word_count()];
        self.indices.iter().for_each(|index| words[index as usize / 32] |= 1 << (index % 32));
        words
    }

    /// From a bit for each index, lowest first, starting at index `first`. That is a multiple of 8.
    pub(crate) fn from_bits(first: u32, bits: &[u8]) -> Self {
        Self { indices: RoaringBitmap::from_lsb0_bytes(first, bits), origin: Origin::default() }
    }

    /// The indices that are in either, of two sets of one scene.
    pub(crate) fn with(mut self, other: &Self) -> Self {
        self.indices |= &other.indices;
        self
    }

    /// Ties the set to one scene.
    #[must_use]
    pub(crate) fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub(crate) fn origin(&self) -> Origin {
        self.origin
    }

    /// The indices of both, unless they were chosen in different scenes.
    pub(crate) fn union(&self, other: &Self) -> Result<Self> {
        let agreed = |own: Option<u32>, others: Option<u32>| {
            require!(own.zip(others).is_none_or(|(a, b)| a == b), "the lists of splats were made for different scenes");
            Ok(own.or(others))
        };
        let rows = agreed(self.origin.rows, other.origin.rows)?;
        let checksum = agreed(self.origin.checksum, other.origin.checksum)?;
        Ok(Self { indices: &self.indices | &other.indices, origin: Origin { rows, checksum } })
    }

    /// The indices that are not in `other`.
    pub(crate) fn difference(&self, other: &Self) -> Self {
        Self { indices: &self.indices - &other.indices, origin: Origin::default() }
    }

    /// The indices that are in exactly one of the two.
    pub(crate) fn symmetric_difference(&self, other: &Self) -> Self {
        Self { indices: &self.indices ^ &other.indices, origin: Origin::default() }
    }

    /// Checks that these are splats of this scene, as far as their origin is known.
    pub(crate) fn check_in(&self, scene: &Scene) -> Result<()> {
        self.check(scene.file_rows())?;
        require!(
            self.origin.checksum.is_none_or(|own| scene.checksum_of_rows().is_none_or(|checksum| checksum == own)),
            "the splats to leave out were chosen in another scene of the same length, or the file has changed since; \
             choose them again in this one"
        );
        Ok(())
    }

    /// Checks that every index names a row of a file that has `rows`.
    pub(crate) fn check(&self, rows: u32) -> Result<()> {
        let own = self.origin.rows.unwrap_or(rows);
        require!(
            own == rows,
            "the splats to leave out were chosen in a scene that has {own}, and this one has {rows}; open that scene, \
             at that level of detail"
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
        Self { indices: indices.into_iter().collect(), origin: Origin::default() }
    }
}
