//! Which tiles of a picture are drawn.

use crate::Result;
use crate::error::require;

/// One flag for each tile of a picture. A tile that is not drawn is as if nothing were in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileMask {
    size: [u32; 2],
    tiles: Vec<bool>,
}

impl TileMask {
    /// The side of a tile, in pixels.
    pub const TILE: u32 = 16;

    /// The mask that draws each tile with a set pixel in it. `is_drawn` has a flag for every pixel of a picture of
    /// this size, in rows from the top left.
    pub fn from_pixels(size @ [width, height]: [u32; 2], is_drawn: &[bool]) -> Result<Self> {
        require!(
            is_drawn.len() as u64 == u64::from(width) * u64::from(height) && !is_drawn.is_empty(),
            "a mask of {width}x{height} cannot be made of {} pixels",
            is_drawn.len()
        );
        let [columns, rows] = size.map(|side| side.div_ceil(Self::TILE) as usize);
        let mut tiles = vec![false; columns * rows];
        for (y, row) in is_drawn.chunks(width as usize).enumerate() {
            for (column, pixels) in row.chunks(Self::TILE as usize).enumerate() {
                tiles[y / Self::TILE as usize * columns + column] |= pixels.contains(&true);
            }
        }
        Ok(Self { size, tiles })
    }

    /// The mask that draws the tiles for whose column and row `draws` holds.
    pub(crate) fn from_tiles(size: [u32; 2], draws: impl Fn([u32; 2]) -> bool) -> Self {
        let [columns, rows] = size.map(|side| side.div_ceil(Self::TILE));
        Self {
            size,
            tiles: (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row])).map(draws).collect(),
        }
    }

    /// The width and height of the pictures that the mask fits, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether each tile is drawn, in rows from the top left.
    pub(crate) fn tiles(&self) -> &[bool] {
        &self.tiles
    }

    /// The mask for a picture of another size: scaled by the height and centred as a camera is, unless it `stretches`.
    /// Each tile takes the flag that lies under its middle, and is skipped if none does.
    pub(crate) fn resized(&self, size: [u32; 2], stretches: bool) -> Self {
        let middles = |axis: usize| {
            let scaled_by = if stretches { axis } else { 1 };
            let (own, scale) =
                (f64::from(self.size[axis]), f64::from(self.size[scaled_by]) / f64::from(size[scaled_by]));
            (0..size[axis]).step_by(Self::TILE as usize).map(move |start| {
                let middle = f64::from(start).midpoint(size[axis].min(start + Self::TILE).into());
                let at = 0.5 * own + scale * (middle - 0.5 * f64::from(size[axis]));
                (0.0..own).contains(&at).then_some(at as u32)
            })
        };
        let draws = |x: Option<u32>, y| x.zip(y).is_some_and(|pixel| self.draws(pixel.into()));
        Self { size, tiles: middles(1).flat_map(|y| middles(0).map(move |x| draws(x, y))).collect() }
    }

    /// Whether the tile that holds this pixel is drawn.
    pub(crate) fn draws(&self, pixel: [u32; 2]) -> bool {
        let [column, row] = pixel.map(|at| (at / Self::TILE) as usize);
        self.tiles[row * self.size[0].div_ceil(Self::TILE) as usize + column]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_set_pixel_keeps_its_tile() {
        let mut is_drawn = [false; 33 * 17];
        (is_drawn[15 * 33 + 16], is_drawn[16 * 33 + 32]) = (true, true);
        let mask = TileMask::from_pixels([33, 17], &is_drawn).unwrap();
        assert_eq!(mask.tiles(), [false, true, false, false, false, true]);
        assert_eq!(mask.resized([33, 17], false), mask);
        assert_eq!(mask.resized([66, 16], true).tiles(), [false, false, true, true, false]);
        assert_eq!(mask.resized([97, 17], false).tiles()[..7], [false, false, false, true, false, false, false]);
        assert!(mask.draws([31, 0]) && !mask.draws([31, 16]));
        assert!(TileMask::from_pixels([33, 16], &is_drawn).is_err() && TileMask::from_pixels([0, 0], &[]).is_err());
    }
}
