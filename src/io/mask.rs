//! Tile masks from images.

use std::path::Path;

use anyhow::Context;

use super::with_path;
use crate::{Result, TileMask};

/// Reads a PNG of the picture's size as the mask that skips each tile that is wholly black. Alpha is ignored.
pub(crate) fn read_mask(path: &Path) -> Result<TileMask> {
    with_path(path, || {
        let image = image::ImageReader::open(path)?.with_guessed_format()?.decode();
        // 16 bits, so that the faintest grey is not rounded to black.
        let image = image.context("the mask cannot be read as a PNG")?.into_rgb16();
        let is_drawn: Vec<bool> = image.pixels().map(|pixel| pixel.0 != [0; 3]).collect();
        Ok(TileMask::from_pixels(image.dimensions().into(), &is_drawn)?)
    })
}
