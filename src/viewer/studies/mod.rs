//! The questions that the user asks of a picture, and their answers. Finding one blocks, so a worker does it.

mod pixel;
mod region;
mod saving;
mod sweep;
mod tiles;

use glam::{DVec2, UVec2};
use image::RgbImage;
use image::buffer::ConvertBuffer;

pub(super) use self::pixel::{Column, PixelFinding};
pub(super) use self::region::RegionFinding;
pub(super) use self::saving::Saving;
pub(super) use self::sweep::{Sweep, SweepRow};
pub(super) use self::tiles::{TileCounts, TileFinding};
use super::shot::{Second, Shot};
pub(super) use crate::analysis::Ranking;
use crate::render::Download;
use crate::{Camera, Gpu, Picture, Renderer, Result, Scene, TileMask};

/// What is asked for, and what has come of it. Nothing is measured unless it is asked for here.
#[derive(Default)]
pub(super) struct Studies {
    pub focus: Option<Focus>,
    pub finding: Answer<Finding>,
    pub sweep_over: Option<Cameras>,
    pub sweep: Answer<Sweep>,
    /// Whether the figures of cost are on show: the tile lists, and what hiding saves in this view.
    pub shows_cost: bool,
    pub tiles: Answer<TileCounts>,
    pub saving: Answer<Saving>,
    pub wants_dataset_saving: bool,
    pub dataset_saving: Answer<Saving>,
    pub ssim: Answer<f64>,
}

pub(super) struct Answer<T> {
    /// The latest. It is out of date while there is `progress`.
    pub value: Option<T>,
    /// From 0 to 1, while a newer one is awaited.
    pub progress: Option<f32>,
    /// Counts the values, so that what was chosen from one is not taken for another.
    pub serial: u64,
}

impl<T> Default for Answer<T> {
    fn default() -> Self {
        Self { value: None, progress: None, serial: 0 }
    }
}

impl<T> Answer<T> {
    /// The value, unless it is out of date.
    pub(super) fn fresh(&self) -> Option<&T> {
        self.value.as_ref().filter(|_| self.progress.is_none())
    }
}

/// Those that a sweep is taken over.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cameras {
    One(Box<Camera>),
    Dataset,
}

/// A part of one camera's picture. It follows the settings, and stays behind when the user moves.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Focus {
    pub camera: Camera,
    pub subject: Subject,
}

impl Focus {
    /// The top left and the bottom right corner in the camera's pixels, once they are known.
    pub(super) fn corners(&self) -> Option<[DVec2; 2]> {
        let (origin, size) = match self.subject {
            Subject::Pixel(pixel) => (pixel.into(), UVec2::ONE),
            Subject::Tile(tile) => (UVec2::from(tile) * TileMask::TILE, UVec2::splat(TileMask::TILE)),
            Subject::Region([x, y, width, height]) => (UVec2::new(x, y), UVec2::new(width, height)),
            Subject::WorstPixel | Subject::WorstTile => return None,
        };
        Some([origin.as_dvec2(), (origin + size).as_dvec2().min(self.camera.size())])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Pixel([u32; 2]),
    /// The pixel where the compared pictures differ most.
    WorstPixel,
    /// By column and row.
    Tile([u32; 2]),
    /// The tile with the longest list.
    WorstTile,
    /// Left, top, width and height.
    Region([u32; 4]),
}

impl Subject {
    /// Whether both are of one kind, so that the finding of one can stand in while that of the other is awaited.
    pub(super) fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

pub(super) enum Finding {
    Pixel(PixelFinding),
    Tile(TileFinding),
    Region(RegionFinding),
}

impl Finding {
    pub(super) fn of(
        gpu: &Gpu,
        renderer: &mut Renderer,
        subject: Subject,
        scene: &Scene,
        first: &Shot,
        second: &Second,
    ) -> Result<Self> {
        Ok(match subject {
            Subject::Pixel(pixel) => Self::Pixel(PixelFinding::at(gpu, renderer, first, second, pixel)?),
            Subject::WorstPixel => Self::Pixel(PixelFinding::worst(gpu, renderer, first, second)?),
            Subject::Tile(tile) => Self::Tile(TileFinding::at(renderer, first, tile)?),
            Subject::WorstTile => {
                let worst = TileCounts::of(renderer, first)?.worst;
                Self::Tile(TileFinding::at(renderer, first, worst)?)
            }
            Subject::Region(region) => Self::Region(RegionFinding::of(renderer, first, scene, region)?),
        })
    }

    /// What it is about, with the worst of anything named by its place.
    pub(super) fn subject(&self) -> Subject {
        match self {
            Self::Pixel(finding) => Subject::Pixel(finding.pixel),
            Self::Tile(finding) => Subject::Tile(finding.tile),
            Self::Region(finding) => Subject::Region(finding.region),
        }
    }
}

/// The SSIM of two pictures that are on their way from the GPU.
pub(super) fn ssim(downloads: [Download; 2]) -> Result<f64> {
    let [first, second] = downloads.map(|download| -> Result<Picture> {
        let image: RgbImage = download.wait()?.convert();
        Ok(Picture::from_rgb8(image.dimensions().into(), &image))
    });
    first?.ssim(&second?)
}
