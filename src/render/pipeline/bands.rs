//! Cuts a picture into bands that each fit one submission. One band is the usual case.

use glam::UVec2;

use crate::parallel::WORKGROUP;

/// The side of a tile, in pixels.
pub(crate) const TILE: u32 = crate::TileMask::TILE;
/// Binning gives each thread of a workgroup one row or column.
pub(crate) const MAX_BAND_SIDE: u32 = WORKGROUP;

/// A rectangle of tiles that goes through the whole pipeline by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub(crate) origin: UVec2,
    pub(crate) size: UVec2,
}

/// Bands that cover a picture exactly once.
#[derive(Clone, Debug)]
pub(crate) struct Bands {
    pub(crate) list: Vec<Band>,
    fewest: Vec<Band>,
}

impl Band {
    /// At least `pieces` parts, or single tiles, by halving across the longer side.
    fn cut(self, pieces: u32) -> Vec<Self> {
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

    /// The fewest bands for a picture of this many pixels.
    pub(crate) fn fewest(image_size: [u32; 2]) -> Self {
        Self::covering([0; 2], image_size)
    }

    /// The fewest bands that hold the pixels from `first` up to `end`.
    pub(crate) fn covering(first: [u32; 2], end: [u32; 2]) -> Self {
        let (first, end) = (UVec2::from(first) / TILE, UVec2::from(end.map(|pixels| pixels.div_ceil(TILE))));
        let starts = |axis: usize| (first[axis]..end[axis]).step_by(MAX_BAND_SIDE as usize);
        let origins = starts(1).flat_map(|y| starts(0).map(move |x| UVec2::new(x, y)));
        let band = |origin| Band { origin, size: UVec2::min(end - origin, UVec2::splat(MAX_BAND_SIDE)) };
        let fewest: Vec<_> = origins.map(band).collect();
        Self { list: fewest.clone(), fewest }
    }

    /// Cuts `band` into about `pieces` parts, and returns them. They replace it, unless an earlier draw has split it.
    pub(crate) fn split(&mut self, band: Band, pieces: u32) -> Vec<Band> {
        let parts = band.cut(pieces);
        if let Some(index) = self.list.iter().position(|&other| other == band) {
            self.list.splice(index..=index, parts.clone());
        }
        parts
    }

    pub(crate) fn is_split(&self) -> bool {
        self.list.len() > self.fewest.len()
    }

    pub(crate) fn rejoin(&mut self) {
        self.list.clone_from(&self.fewest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_cover_every_tile_once_however_they_are_split() {
        let mut bands = Bands::fewest([4200, 100]);
        assert_eq!(bands.list.len(), 2);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let band = bands.list[random.usize(..bands.list.len())];
            let pieces = random.u32(2..5);
            assert_eq!(bands.split(band, pieces).len() > 1, band.size != UVec2::ONE);
        }
        let mut covered = [[0; 263]; 7];
        for &Band { origin, size } in &bands.list {
            for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
                covered[(origin.y + y) as usize][(origin.x + x) as usize] += 1;
            }
        }
        assert_eq!(covered, [[1; 263]; 7]);
        assert!(bands.is_split());
        bands.rejoin();
        assert!(!bands.is_split() && bands.list.len() == 2);
    }
}
