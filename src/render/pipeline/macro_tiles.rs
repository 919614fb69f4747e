//! The sizes of macro-tiles, and of the work on their lists. `shaders/common/macro_tile.wgsl` describes them.

use glam::UVec2;

use super::bands::MAX_BAND_SIDE;
use crate::gpu::Shader;
use crate::parallel::WORKGROUP;

/// In tiles.
pub(crate) const MACRO_TILE: UVec2 = UVec2::new(4, 2);
/// The entries that a workgroup sorts in its own memory.
pub(crate) const CHUNK: u32 = 7 * WORKGROUP;
/// The workgroups that share the spans, and the macro-tiles that each of them bins.
pub(crate) const BIN_PARTS: u32 = 1024;
pub(crate) const BIN_WINDOW: u32 = 2048;
/// Any GPU can dispatch a workgroup for each chunk of this many entries.
pub(crate) const MAX_MACRO_ENTRIES: u32 = (u16::MAX as u32 - 1 - count(UVec2::splat(MAX_BAND_SIDE))) * CHUNK;

/// The macro-tiles of a band of this many tiles.
pub(crate) const fn count(tiles: UVec2) -> u32 {
    tiles.x.div_ceil(MACRO_TILE.x) * tiles.y.div_ceil(MACRO_TILE.y)
}

/// More than the chunks that these entries can make, however the macro-tiles share them.
pub(crate) fn max_chunks(tiles: UVec2, entries: u32) -> u32 {
    count(tiles) + entries / CHUNK + 1
}

/// The merge passes that sort a list of this length.
pub(crate) fn merges(len: u32) -> u32 {
    len.div_ceil(CHUNK).next_power_of_two().ilog2()
}

pub(crate) fn with_macro_tiles(shader: Shader) -> Shader {
    shader.constant("MACRO_COLUMNS", MACRO_TILE.x).constant("MACRO_ROWS", MACRO_TILE.y).constant("CHUNK", CHUNK)
}
