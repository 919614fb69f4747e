// Bounds each tile's rays, for binning under a lens that bends them.

// uses common/ray_bounds

fn run(group: vec3u) {
    let tile = group.xy;
    if any(tile >= frame.band_size) {
        return;
    }
    let rays = bound_rays(tile_rect(tile));
    if thread == 0u {
        tile_ray_bounds[tile.x * frame.largest_band.y + tile.y] = rays;
    }
}
