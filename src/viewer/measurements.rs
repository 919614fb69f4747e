//! What the user has asked to have measured, and what the GPU reports.

use std::collections::VecDeque;
use std::sync::Arc;

use by_address::ByAddress;
use glam::{DVec2, UVec2};

use super::settings::Against;
use crate::analysis::{Damage, Inspection, Popping, Savings, SweepPoint, Target, TileCounts};
use crate::detail::Quality;
use crate::selection::{Histogram, Importance};
use crate::{Camera, Difference, Heatmap, IndexSet, Order, TileMask, View};

/// Each is measured again whenever the scene or the settings change, except for a sweep and popping, which take too long.
#[derive(Default)]
pub(super) struct Requests {
    pub inspected: Option<Inspected>,
    pub sweep: Option<Cameras>,
    /// How many sweeps have been asked for.
    pub sweep_number: u64,
    /// The orders whose popping is measured along the path, and how often that has been asked for.
    pub popping: Option<[Order; 2]>,
    pub popping_number: u64,
    pub dataset_savings: bool,
}

/// The cameras that a sweep covers.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cameras {
    One(Box<Camera>),
    Dataset,
}

/// A part of one camera's picture. It keeps that camera when the user moves.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Inspected {
    pub camera: Camera,
    pub target: Target,
}

impl Inspected {
    /// The top left and the bottom right corner in the camera's pixels, once they are known.
    pub(super) fn corners(&self) -> Option<[DVec2; 2]> {
        let (origin, size) = match self.target {
            Target::Pixel(pixel) => (pixel.into(), UVec2::ONE),
            Target::Tile(tile) => (UVec2::from(tile) * TileMask::TILE, UVec2::splat(TileMask::TILE)),
            Target::Region([x, y, width, height]) => (UVec2::new(x, y), UVec2::new(width, height)),
            Target::WorstPixel | Target::WorstTile => return None,
        };
        Some([origin.as_dvec2(), (origin + size).as_dvec2().min(self.camera.size())])
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Results {
    /// With the request that it is for.
    pub inspection: Measured<(Inspected, Inspection)>,
    pub sweep: Measured<Vec<SweepPoint>>,
    /// Whether the settings have changed since the sweep began.
    pub sweep_is_outdated: bool,
    pub popping: Measured<Vec<Popping>>,
    pub popping_is_outdated: bool,
    pub tiles: Measured<TileCounts>,
    pub savings: Measured<Savings>,
    pub dataset_savings: Measured<Savings>,
    pub ssim: Measured<f64>,
    pub editing: EditingResults,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct EditingResults {
    pub floaters: Measured<IndexSet>,
    pub importance: Measured<Importance>,
    pub histogram: Measured<Histogram>,
    /// Of leaving out the hidden splats and the selected ones.
    pub damage: Measured<Damage>,
    /// Its error is shown in the dialog.
    pub trial: Measured<crate::Result<Trial>>,
}

/// What saving the scene would give.
pub(super) struct Trial {
    pub bytes: u64,
    pub damage: Damage,
    pub warnings: Vec<String>,
}

pub(super) struct Measured<T> {
    /// The latest. It is out of date while there is `progress`.
    pub value: Option<ByAddress<Arc<T>>>,
    /// From 0 to 1, while a newer one is awaited.
    pub progress: Option<f32>,
}

impl<T> Measured<T> {
    pub(super) fn latest(&self) -> Option<&T> {
        self.value.as_ref().map(|value| &***value)
    }

    /// The value, unless it is out of date.
    pub(super) fn fresh(&self) -> Option<&T> {
        self.latest().filter(|_| self.progress.is_none())
    }

    /// The same, to keep.
    pub(super) fn shared(&self) -> Option<ByAddress<Arc<T>>> {
        self.value.clone().filter(|_| self.progress.is_none())
    }
}

// Deriving these would put the same bounds on `T`.
impl<T> Default for Measured<T> {
    fn default() -> Self {
        Self { value: None, progress: None }
    }
}

impl<T> Clone for Measured<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), ..*self }
    }
}

impl<T> PartialEq for Measured<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value && self.progress == other.progress
    }
}

/// The tables and curves that can be exported as CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TableKind {
    Hits,
    TileList,
    Ranking,
    Sweep,
    Comparison,
    ListLengths,
    Figures,
    FrameTimes,
    Cameras,
    Popping,
}

impl TableKind {
    pub(super) const ALL: [Self; 10] = {
        use TableKind::*;
        [Hits, TileList, Ranking, Sweep, Comparison, ListLengths, Figures, FrameTimes, Cameras, Popping]
    };

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Hits => "hits",
            Self::TileList => "tile list",
            Self::Ranking => "ranking",
            Self::Sweep => "sweep",
            Self::Comparison => "comparison",
            Self::ListLengths => "list lengths",
            Self::Figures => "figures",
            Self::FrameTimes => "frame times",
            Self::Cameras => "cameras",
            Self::Popping => "popping",
        }
    }
}

/// What is known of the picture on the screen, which trails the settings by a frame or a shader compile.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stats {
    pub adapter: String,
    pub subgroups_failed: bool,
    /// Whether the window is still blank, and not because of an error.
    pub awaits_first_picture: bool,
    /// One for each picture drawn.
    pub sides: Vec<SideStats>,
    /// What the second picture is, if there is one.
    pub against: Against,
    pub difference: Option<Difference>,
    /// The range that was last fitted to the heatmap on the screen.
    pub fitted: Option<Heatmap>,
    /// With as many channels as its view has.
    pub value_at_cursor: Option<(View, [f64; 3])>,
    /// The latest [`Stats::HISTORY`] frame times in milliseconds, each with its frame's quality.
    pub frame_times: VecDeque<(f64, Quality)>,
    pub scene_bytes: u64,
    pub frame_bytes: u64,
    pub compiling: bool,
    pub quality: Quality,
    /// The picture's share of the full detail, unless it has all of it, and whether more is on its way.
    pub reduced_to: Option<f32>,
    pub is_streaming: bool,
    /// The progress of the next picture, if it is slow.
    pub progress: Option<f32>,
}

impl Stats {
    pub(super) const HISTORY: usize = 120;
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SideStats {
    pub order: Order,
    pub drawn_splats: u64,
    pub visible_splats: u64,
    pub tile_entries: u64,
    /// GPU time in milliseconds. Empty on an adapter without timestamps.
    pub stages: Vec<(&'static str, f64)>,
}
