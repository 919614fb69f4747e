//! A draw on its way through the GPU: the submissions that it still needs, and what those so far have reported.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::budget::Headroom;
use super::outcome::{FrameStats, Outcome};
use crate::gpu::Readback;
use crate::page::Frustum;
use crate::render::pipeline::BoundStages;
use crate::render::pipeline::bands::Slice;
use crate::render::pipeline::uniforms::{FrameUniforms, Passes};
use crate::render::pipeline::usage::{Cost, Usage};

/// One of the pictures that a draw is made of.
#[derive(Debug)]
pub(crate) struct Layer {
    pub(crate) stages: Arc<BoundStages>,
    pub(crate) uniforms: FrameUniforms,
    pub(crate) frustum: Option<Frustum>,
    /// For the pages of each slab.
    pub(crate) page_workgroups: Vec<[u32; 2]>,
    /// False for the layers that only serve to measure the shown one.
    pub(crate) is_shown: bool,
}

/// The work of one submission.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) layer: Arc<Layer>,
    pub(crate) slice: Slice,
    /// Whether it only counts the visible splats. Several bands cannot, since a splat may reach more than one.
    pub(crate) only_counts: bool,
}

#[derive(Debug)]
pub(crate) struct Submission {
    pub(super) piece: Piece,
    pub(crate) allowed: Usage,
    pub(crate) passes: Passes,
    pub(super) start: Instant,
    pub(super) timed: Vec<&'static str>,
    pub(super) readback: Readback,
}

#[derive(Debug, Default)]
pub(crate) struct Draw {
    pub(super) waiting: VecDeque<Piece>,
    pub(super) submitted: VecDeque<Submission>,
    pub(super) is_paced: bool,
    pub(crate) headroom: Headroom,
    /// Why the picture will not be completed.
    pub(super) failure: Option<Outcome>,
    pub(crate) stats: FrameStats,
    /// Whether a piece came without times, which would make the totals too low.
    pub(super) lacks_times: bool,
    /// The usage of the slices that are done, and the highest cost among them.
    pub(super) total: Usage,
    pub(super) cost: Cost,
    pub(super) tiles_done: u64,
}

impl Draw {
    /// The fraction of a paced draw that is done.
    pub(crate) fn progress(&self) -> Option<f32> {
        let pieces = self.submitted.iter().map(|submission| &submission.piece).chain(&self.waiting);
        let left: u64 = pieces
            .filter(|piece| !piece.only_counts)
            .map(|piece| u64::from(piece.slice.tiles.size.element_product()))
            .sum();
        self.is_paced.then(|| self.tiles_done as f32 / (self.tiles_done + left) as f32)
    }

    /// Submits nothing more, since that would overwrite a later draw.
    pub(crate) fn supersede(&mut self) {
        self.is_paced = false;
        if !self.waiting.is_empty() {
            self.stop(Outcome::Superseded);
        }
    }

    pub(super) fn stop(&mut self, outcome: Outcome) {
        self.waiting.clear();
        self.failure.get_or_insert(outcome);
    }

    /// Adds a finished piece to the totals.
    pub(super) fn add(&mut self, Piece { layer, slice, only_counts }: &Piece, usage: Usage) {
        if layer.is_shown {
            // No band sees more than the whole picture does.
            self.stats.visible_splats = self.stats.visible_splats.max(usage.visible_splats.into());
        }
        if *only_counts {
            return;
        }
        self.tiles_done += u64::from(slice.tiles.size.element_product());
        self.cost = self.cost.max(layer.stages.variant.cost());
        let counts =
            if layer.is_shown && slice.tiles.origin == slice.band.origin { usage.counts } else { Default::default() };
        self.total = self.total.plus(Usage { counts, listed: if layer.is_shown { usage.listed } else { 0 }, ..usage });
        if layer.is_shown {
            self.stats.tile_entries += u64::from(usage.listed);
            self.stats.bands += 1;
        }
    }
}
