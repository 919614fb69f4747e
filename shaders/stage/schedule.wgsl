// Orders each column's tiles by the length of their lists, longest first. The rasterizer starts them in that order,
// so that a long list does not run on alone at the end of the frame. A masked tile is given an empty list.

// uses common/frame

const MAX_ROWS = 256u;

@group(0) @binding(2) var<storage, read> tile_offsets: array<u32>;
// By rank, then by column: the start and end of a tile's list, its row, and whether to draw it.
@group(0) @binding(3) var<storage, read_write> schedule: array<vec4u>;
// A bit for each tile of the picture, in rows, given frame.has_mask.
@group(0) @binding(4) var<storage, read> mask: array<u32>;

var<workgroup> lengths: array<u32, MAX_ROWS>;

fn list_start(tile: u32) -> u32 {
    if tile == frame.largest_band.x * frame.largest_band.y {
        return counters.needed[ENTRIES];
    }
    return tile_offsets[tile * ROW_PARTS];
}

fn is_masked(tile: vec2u) -> bool {
    let at = frame.band_origin + tile;
    let index = at.y * ((frame.image_size.x + TILE - 1u) / TILE) + at.x;
    return frame.has_mask != 0u && (mask[index / 32u] & (1u << (index % 32u))) == 0u;
}

@compute @workgroup_size(MAX_ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) row: u32) {
    let rows = frame.largest_band.y;
    let tile = group.x * rows + min(row, rows - 1u);
    var list = vec2u(list_start(tile), list_start(tile + 1u));
    let drawn = all(vec2u(group.x, row) < frame.band_size) && everything_fits();
    if drawn && is_masked(vec2u(group.x, row)) {
        list.y = list.x;
    }
    // The band's own rows come first, even empty ones. The row makes each key unique.
    let key = (min(list.y - list.x + u32(drawn), 0xffffffu) << 8u) | row;
    lengths[row] = key;
    workgroupBarrier();
    if row < rows {
        var rank = 0u;
        for (var other = 0u; other < rows; other++) {
            rank += u32(lengths[other] > key);
        }
        schedule[rank * frame.largest_band.x + group.x] = vec4u(list, row, u32(drawn));
    }
}
