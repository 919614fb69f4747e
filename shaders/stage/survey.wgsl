// Bounds each tile's rays, for binning under a lens that bends them.

// uses common/survey

@compute @workgroup_size(32)
fn main(invocation: Invocation) {
    enter(invocation);
    let tile = invocation.group.xy;
    if any(tile >= frame.band_size) {
        return;
    }
    let area = survey(tile_rect(tile));
    if thread == 0u {
        tile_areas[tile.x * frame.largest_band.y + tile.y] = area;
    }
}
