// Orders the tiles of each column of the slice by the length of their lists, longest first. The rasterizer starts them
// in that order, so that a long list does not run on alone at the end of the frame. A masked tile gets an empty list.

// uses common/macro_tile

const MAX_ROWS = 256u;

@group(0) @binding(2) var<storage, read> tile_offsets: array<u32>;
// By rank, then by column: the start and end of a tile's list, its row, and whether to draw it.
@group(0) @binding(3) var<storage, read_write> schedule: array<vec4u>;
// A bit for each tile of the picture, in rows, given frame.has_mask.
@group(0) @binding(4) var<storage, read> mask: array<u32>;
@group(0) @binding(5) var<storage, read> chunk_ranges: array<vec2u>;

var<workgroup> lengths: array<u32, MAX_ROWS>;
var<workgroup> listed: atomic<u32>;

fn list_of(tile: vec2u) -> vec2u {
    let chunks = chunk_ranges[macro_tile_index(tile / MACRO_TILE)];
    let within = tile % MACRO_TILE;
    let first = first_offset_index(chunks.x, chunks.y, within.x * MACRO_ROWS + within.y);
    return vec2u(tile_offsets[first], tile_offsets[first + chunks.y]);
}

fn is_masked(tile: vec2u) -> bool {
    let at = frame.band_origin + tile;
    let index = at.y * ((frame.image_size.x + TILE - 1u) / TILE) + at.x;
    return frame.has_mask != 0u && (mask[index / 32u] & (1u << (index % 32u))) == 0u;
}

// The total length of the slice's lists. Each thread adds one row's.
fn count_listed(row: u32) -> u32 {
    if row == 0u {
        atomicStore(&listed, 0u);
    }
    workgroupBarrier();
    if all(frame.slice_size == frame.band_size) {
        return counters.needed[ENTRIES];
    }
    var sum = 0u;
    for (var column = 0u; column < frame.slice_size.x && row < frame.slice_size.y; column++) {
        let list = list_of(frame.slice_origin + vec2u(column, row));
        sum += list.y - list.x;
    }
    atomicAdd(&listed, sum);
    workgroupBarrier();
    return atomicLoad(&listed);
}

@compute @workgroup_size(MAX_ROWS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) row: u32) {
    let rows = frame.slice_size.y;
    let tile = frame.slice_origin + vec2u(group.x, min(row, rows - 1u));
    var list = list_of(tile);
    if is_masked(tile) {
        list.y = list.x;
    }
    // The row makes each key unique.
    let key = (min(list.y - list.x, 0xffffffu) << 8u) | row;
    lengths[row] = key;
    let total = select(0u, count_listed(row), everything_fits());
    if group.x + row == 0u {
        counters.listed = total;
        atomicStore(&counters.blocks_taken, 0u);
        atomicStore(&counters.extra, 0u);
    }
    if row < rows {
        var rank = 0u;
        for (var other = 0u; other < rows; other++) {
            rank += u32(lengths[other] > key);
        }
        let is_drawn = everything_fits() && total <= frame.max_listed;
        schedule[rank * frame.largest_band.x + group.x] = vec4u(list, tile.y, u32(is_drawn));
    }
}
