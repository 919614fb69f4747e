// Bounds each tile's rays, for binning under a lens that bends them.

// uses common/survey

fn run(group: vec3u) {
    let tile = group.xy;
    if any(tile >= frame.band_size) {
        return;
    }
    let area = survey(tile_rect(tile));
    if thread == 0u {
        tile_areas[tile.x * frame.largest_band.y + tile.y] = area;
    }
}
