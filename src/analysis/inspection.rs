//! Inspects a pixel, a tile or a region, whichever is asked for.

use super::pixel::PixelInspection;
use super::ranking::RegionInspection;
use super::shot::{Reference, Shot};
use super::tiles::TileInspection;
use crate::{Renderer, Result, Scene};

/// A part of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Pixel([u32; 2]),
    /// The pixel where the compared pictures differ most.
    WorstPixel,
    /// By column and row.
    Tile([u32; 2]),
    /// The tile with the most tests.
    WorstTile,
    /// Left, top, width and height.
    Region([u32; 4]),
}

pub(crate) enum Inspection {
    Pixel(PixelInspection),
    Tile(TileInspection),
    Region(RegionInspection),
}

impl Inspection {
    /// `scene` is that of `shot`. Only a pixel is compared with `reference`.
    pub(crate) fn of(
        renderer: &mut Renderer,
        target: Target,
        scene: &Scene,
        shot: &Shot,
        reference: &Reference,
    ) -> Result<Self> {
        Ok(match target {
            Target::Pixel(pixel) => Self::Pixel(PixelInspection::at(renderer, shot, reference, pixel)?),
            Target::WorstPixel => Self::Pixel(PixelInspection::worst(renderer, shot, reference)?),
            Target::Tile(tile) => Self::Tile(TileInspection::at(renderer, shot, tile)?),
            Target::WorstTile => Self::Tile(TileInspection::worst(renderer, shot)?),
            // A box around an object means its far side too, which the rasterizer never reaches.
            Target::Region(region) => Self::Region(RegionInspection::of(renderer, shot, Some(scene), region)?),
        })
    }

    /// What was inspected, with the worst pixel or tile named by its position.
    pub(crate) fn target(&self) -> Target {
        match self {
            Self::Pixel(inspection) => Target::Pixel(inspection.pixel),
            Self::Tile(inspection) => Target::Tile(inspection.tile),
            Self::Region(inspection) => Target::Region(inspection.region),
        }
    }
}
