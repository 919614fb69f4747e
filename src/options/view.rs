//! What can be measured at a pixel.

use crate::names::named;

/// What is measured at each pixel, beside its colour. A blended hit has a weight w, a depth t and a colour c.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// The colour alone.
    #[default]
    Color,
    /// Splats listed in the pixel's 16×16 tile, occluded ones too.
    Tiles,
    /// Hits blended.
    Overdraw,
    /// Splats that the rasterizer evaluated, hits or not.
    Tested,
    /// The largest channel difference from the exact order.
    OrderError,
    /// The smallest queue of 1, 2, 4 … 64 whose colour is within 1/255 of the exact order's, or 128 if none is.
    QueueNeeded,
    /// Σw: the fraction of the background that is hidden.
    Alpha,
    /// Σw·t / Σw, or 0 where nothing was blended. Depth is z under a pinhole lens, and distance under the others.
    Depth,
    /// The t of the last hit that was blended while more than half of the light came through, or 0 for none.
    MedianDepth,
    /// Σw·n in the scene's axes. The unit normal n faces the camera; a 3D Gaussian's is its shortest axis.
    Normal,
    /// The sum of wᵢ·wⱼ·(tᵢ − tⱼ)² over all pairs of hits.
    Distortion,
    /// The sum of wᵢ·wⱼ·(cᵢ − cⱼ)² over all pairs of hits, for each channel.
    ColorDistortion,
    /// Σw·t².
    DepthMoment,
    /// Σw·c², for each channel.
    ColorMoment,
    /// The file index of the last hit blended, or −1 for none.
    LastSplat,
    /// The level of detail of the hit with the largest w. It is 0 at full detail, and each level has about half the splats.
    Level,
}

named!(View, "a view", {
    Color => "color",
    Tiles => "tiles",
    Overdraw => "overdraw",
    Tested => "tested",
    OrderError => "order-error",
    QueueNeeded => "queue-needed",
    Alpha => "alpha",
    Depth => "depth",
    MedianDepth => "median-depth",
    Normal => "normal",
    Distortion => "distortion",
    ColorDistortion => "color-distortion",
    DepthMoment => "depth-moment",
    ColorMoment => "color-moment",
    LastSplat => "last-splat",
    Level => "level",
});

impl View {
    /// The sizes that [`View::QueueNeeded`] chooses from, largest first.
    pub(crate) const TRIED_QUEUES: [u32; 7] = [64, 32, 16, 8, 4, 2, 1];

    /// The unit of the view's values, for a legend.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Color => "colour (0–1)",
            Self::Tiles => "splats per tile",
            Self::Overdraw => "hits blended per pixel",
            Self::Tested => "splats tested per pixel",
            Self::OrderError => "colour difference from exact (0–1)",
            Self::QueueNeeded => "queue size (128: none is enough)",
            Self::Alpha => "opacity (0–1)",
            Self::Depth | Self::MedianDepth => "scene units",
            Self::Normal => "x, y and z (−1 to 1)",
            Self::Distortion | Self::DepthMoment => "scene units²",
            Self::ColorDistortion | Self::ColorMoment => "colour² (0–1)",
            Self::LastSplat => "index in the file",
            Self::Level => "level of detail (0: full)",
        }
    }

    /// How many numbers the view has at each pixel: 1, or 3 for a colour or a direction.
    pub fn channels(self) -> usize {
        if matches!(self, Self::Color | Self::Normal | Self::ColorDistortion | Self::ColorMoment) { 3 } else { 1 }
    }

    /// Whether the view's values are depths, of which 0 stands for none.
    pub(crate) fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::MedianDepth)
    }

    /// Whether the view's values count something.
    pub fn is_count(self) -> bool {
        matches!(self, Self::Tiles | Self::Overdraw | Self::Tested | Self::QueueNeeded | Self::Level)
    }
}
