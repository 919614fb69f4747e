//! Cuts a picture into pieces that each fit one submission. One piece is the usual case.
//!
//! A band has tile lists of its own, so a picture needs several only if its lists are too large. A slice is a part of
//! a band that is rasterized at a time, from the lists that the band already has.

use glam::UVec2;

use crate::parallel::WORKGROUP;

/// The side of a tile, in pixels.
pub(crate) const TILE: u32 = crate::TileMask::TILE;
/// Scheduling gives each thread of a workgroup one row, and a tile's row or column fits in a byte.
pub(crate) const MAX_BAND_SIDE: u32 = WORKGROUP;

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileRange {
    pub(crate) origin: UVec2,
    pub(crate) size: UVec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slice {
    pub(crate) band: TileRange,
    pub(crate) tiles: TileRange,
}

impl From<TileRange> for Slice {
    fn from(band: TileRange) -> Self {
        Self { band, tiles: band }
    }
}

/// What to cut, and into about how many pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Split {
    Band(u32),
    Slice(u32),
}

/// Slices that cover a range of tiles exactly once. Those of one band follow each other.
#[derive(Clone, Debug)]
pub(crate) struct Bands {
    pub(crate) whole: TileRange,
    pub(crate) slices: Vec<Slice>,
    fewest: usize,
}

impl TileRange {
    /// The tiles that hold the pixels `[x, y, width, height]`.
    pub(crate) fn covering([x, y, width, height]: [u32; 4]) -> Self {
        let origin = UVec2::new(x, y) / TILE;
        Self { origin, size: UVec2::new((x + width).div_ceil(TILE), (y + height).div_ceil(TILE)) - origin }
    }

    /// Its first pixel, and one past its last.
    pub(crate) fn corners(self) -> [UVec2; 2] {
        [self.origin * TILE, (self.origin + self.size) * TILE]
    }

    /// At least `pieces` parts, or single tiles, by halving across the longer side.
    pub(crate) fn cut(self, pieces: u32) -> Vec<Self> {
        if pieces <= 1 || self.size == UVec2::ONE {
            return vec![self];
        }
        let step = self.size / 2 * if self.size.x > self.size.y { UVec2::X } else { UVec2::Y };
        let first = Self { origin: self.origin, size: UVec2::select(step.cmpgt(UVec2::ZERO), step, self.size) };
        let second = Self { origin: self.origin + step, size: self.size - step };
        [first, second].into_iter().flat_map(|half| half.cut(pieces.div_ceil(2))).collect()
    }
}

impl Bands {
    /// The size in tiles of the largest band of a picture of this many pixels.
    pub(crate) fn largest(image_size: [u32; 2]) -> UVec2 {
        image_size.map(|pixels| pixels.div_ceil(TILE).min(MAX_BAND_SIDE)).into()
    }

    /// The fewest bands that hold these tiles.
    pub(crate) fn new(whole: TileRange) -> Self {
        let (first, end) = (whole.origin, whole.origin + whole.size);
        let starts = |axis: usize| (first[axis]..end[axis]).step_by(MAX_BAND_SIDE as usize);
        let origins = starts(1).flat_map(|y| starts(0).map(move |x| UVec2::new(x, y)));
        let band = |origin| TileRange { origin, size: UVec2::min(end - origin, UVec2::splat(MAX_BAND_SIDE)) }.into();
        let slices: Vec<_> = origins.map(band).collect();
        Self { whole, fewest: slices.len(), slices }
    }

    /// Cuts `slice` or its band, and returns the parts. They replace it, unless those of an earlier draw have.
    pub(crate) fn split(&mut self, slice: Slice, split: Split) -> Vec<Slice> {
        let parts: Vec<_> = match split {
            Split::Band(pieces) => slice.band.cut(pieces).into_iter().map(Slice::from).collect(),
            Split::Slice(pieces) => slice.tiles.cut(pieces).into_iter().map(|tiles| Slice { tiles, ..slice }).collect(),
        };
        let is_cut = |other: &Slice| *other == slice || (matches!(split, Split::Band(_)) && other.band == slice.band);
        if let Some((first, last)) = self.slices.iter().position(is_cut).zip(self.slices.iter().rposition(is_cut)) {
            self.slices.splice(first..=last, parts.clone());
        }
        parts
    }

    pub(crate) fn is_split(&self) -> bool {
        self.slices.len() > self.fewest
    }

    pub(crate) fn has_several_bands(&self) -> bool {
        self.slices[0].band != self.whole
    }

    pub(crate) fn rejoin(&mut self) {
        *self = Self::new(self.whole);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_cover_every_tile_once_however_they_are_split() {
        let mut bands = Bands::new(TileRange::covering([0, 0, 4200, 100]));
        assert_eq!(bands.slices.len(), 2);
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let (slice, pieces) = (bands.slices[random.usize(..bands.slices.len())], random.u32(2..5));
            let (split, cut) =
                if round % 9 == 8 { (Split::Band(pieces), slice.band) } else { (Split::Slice(pieces), slice.tiles) };
            assert_eq!(bands.split(slice, split).len() > 1, cut.size != UVec2::ONE);
        }
        let mut covered = [[0; 263]; 7];
        for &Slice { tiles: TileRange { origin, size }, .. } in &bands.slices {
            for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
                covered[(origin.y + y) as usize][(origin.x + x) as usize] += 1;
            }
        }
        assert_eq!(covered, [[1; 263]; 7]);
        assert!(bands.is_split());
        bands.rejoin();
        assert!(!bands.is_split() && bands.slices.len() == 2);
    }
}
