//! Sets of splats or tiles as short text: `3,7-9` is 3, 7, 8 and 9.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, IndexSet, Result, TileMask};

/// A few bytes of text must not claim all memory. No GPU holds this many splats.
const MAX_INDICES: u64 = 1 << 28;
const MAX_MASK_TILES: u64 = 1 << 22;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Runs(Vec<RangeInclusive<u32>>);

impl Runs {
    pub(crate) fn new(runs: Vec<RangeInclusive<u32>>) -> Result<Self> {
        let count: u64 = runs.iter().map(|run| u64::from(run.end() - run.start()) + 1).sum();
        require!(count <= MAX_INDICES, "{count} indices are more than the limit of {MAX_INDICES}");
        Ok(Self(runs))
    }

    /// The indices should rise, or the text is longer than it need be.
    pub(crate) fn of(indices: impl Iterator<Item = u32>) -> Self {
        let mut runs: Vec<RangeInclusive<u32>> = Vec::new();
        for index in indices {
            match runs.last_mut() {
                Some(last) if last.end().checked_add(1) == Some(index) => *last = *last.start()..=index,
                _ => runs.push(index..=index),
            }
        }
        Self(runs)
    }

    pub(crate) fn of_skipped_tiles(mask: &TileMask) -> Self {
        Self::of((0..).zip(mask.tiles()).filter(|(_, is_drawn)| !**is_drawn).map(|(tile, _)| tile))
    }

    pub(crate) fn indices(&self) -> impl Iterator<Item = u32> {
        self.0.iter().cloned().flatten()
    }

    /// The mask that skips these tiles of a picture, counted in rows from the top left.
    pub(crate) fn to_mask(&self, size @ [width, height]: [u32; 2]) -> Result<TileMask> {
        let [columns, rows] = size.map(|side| side.div_ceil(TileMask::TILE));
        let tiles = u64::from(columns) * u64::from(rows);
        require!(tiles <= MAX_MASK_TILES, "a picture of {width}x{height} is too large for a mask");
        let skipped: IndexSet = self.indices().collect();
        require!(skipped.end() <= tiles, "there is no tile {}; the picture has {tiles}", skipped.end() - 1);
        Ok(TileMask::from_tiles(size, |[column, row]| !skipped.contains(row * columns + column)))
    }
}

impl std::fmt::Display for Runs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (index, run) in self.0.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "," }, run.start())?;
            if run.end() > run.start() {
                write!(f, "-{}", run.end())?;
            }
        }
        Ok(())
    }
}

impl FromStr for Runs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let run = |word: &str| {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            match (first.trim().parse::<u32>(), last.trim().parse()) {
                (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
                _ => Err(Error::Invalid(format!("\"{word:.40}\" is not an index, or an ascending run like 7-9"))),
            }
        };
        let runs: Vec<_> = text.trim().split_terminator(',').map(run).collect::<Result<_>>()?;
        Self::new(runs)
    }
}
