//! The tile lists: how long they all are, and what is in one.

use super::shot::Shot;
use crate::error::require;
use crate::{Order, Renderer, Result, TileMask, View};

pub(crate) struct TileCounts {
    /// The length of every list, shortest first.
    pub lengths: Vec<u32>,
    /// The column and the row of the longest.
    pub longest_at: [u32; 2],
}

impl TileCounts {
    pub(crate) fn of(renderer: &mut Renderer, shot: &Shot) -> Result<Self> {
        const TILE: usize = TileMask::TILE as usize;
        // The lists are the same in every order, and this one is the quickest.
        let Shot { scene, camera, options } =
            shot.with(|options| (options.order, options.view) = (Order::Global, View::Tiles));
        let values = renderer.render(&scene, &camera, &options)?.values;
        let rows = values.chunks(camera.width as usize).step_by(TILE);
        let mut lengths: Vec<u32> =
            rows.flat_map(|row| row.iter().step_by(TILE)).map(|&length| length as u32).collect();
        let longest_at = largest_tile(&lengths, camera.width);
        lengths.sort_unstable();
        Ok(Self { lengths, longest_at })
    }

    /// Of the tiles that are not empty, or the background would decide it.
    pub(crate) fn median(&self) -> u32 {
        let listed = &self.lengths[self.lengths.partition_point(|&length| length == 0)..];
        listed.get(listed.len() / 2).copied().unwrap_or(0)
    }

    pub(crate) fn longest(&self) -> u32 {
        self.lengths[self.lengths.len() - 1]
    }

    /// How many lists fall in each of `bins` equal ranges of length from 0, and the width of a range.
    pub(crate) fn histogram(&self, bins: u32) -> (Vec<u32>, u32) {
        let (mut counts, width) = (vec![0; bins as usize], self.longest() / bins + 1);
        self.lengths.iter().for_each(|length| counts[(length / width) as usize] += 1);
        (counts, width)
    }
}

/// The column and the row of the largest of the tiles' values, in a picture of this width.
fn largest_tile<T: Ord>(values: &[T], width: u32) -> [u32; 2] {
    let (at, columns) = (values.iter().zip(0..).max().map_or(0, |(_, at)| at), width.div_ceil(TileMask::TILE));
    [at % columns, at / columns]
}

pub(crate) struct TileInspection {
    pub tile: [u32; 2],
    /// File indices, in the list's order.
    pub splats: Vec<u32>,
    /// How many of them were read before the tile became opaque.
    pub used: usize,
    pub mean_tested: f64,
}

impl TileInspection {
    /// Of the tile whose pixels test the most splats. The longest list may cost less, if it turns opaque early.
    pub(crate) fn worst(renderer: &mut Renderer, shot: &Shot) -> Result<Self> {
        const TILE: usize = TileMask::TILE as usize;
        let Shot { scene, camera, options } = shot.with(|options| options.view = View::Tested);
        let (tested, width) = (renderer.render(&scene, &camera, &options)?.values, camera.width as usize);
        let mut sums = vec![0; width.div_ceil(TILE) * (camera.height as usize).div_ceil(TILE)];
        for (pixel, count) in tested.into_iter().enumerate() {
            sums[pixel / width / TILE * width.div_ceil(TILE) + pixel % width / TILE] += count as u64;
        }
        Self::at(renderer, shot, largest_tile(&sums, camera.width))
    }

    pub(crate) fn at(renderer: &mut Renderer, shot: &Shot, tile: [u32; 2]) -> Result<Self> {
        let [columns, rows] = [shot.camera.width, shot.camera.height].map(|side| side.div_ceil(TileMask::TILE));
        let [column, row] = tile;
        require!(
            column < columns && row < rows,
            "tile {column},{row} is outside the picture, which has {columns}x{rows} tiles, counted from 0"
        );
        let report = renderer.inspect_tile(&shot.scene, &shot.camera, &shot.options, tile)?;
        Ok(Self { tile, splats: report.splats, used: report.used, mean_tested: report.mean_tested })
    }
}
