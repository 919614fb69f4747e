// Macro-tiles: the blocks of tiles into which splats are binned and sorted, before each tile gets its own list.
//
// Constants: MACRO_COLUMNS and MACRO_ROWS, in tiles; CHUNK.

// uses common/frame

const MACRO_TILE = vec2u(MACRO_COLUMNS, MACRO_ROWS);
const MACRO_AREA = MACRO_COLUMNS * MACRO_ROWS;

// Up to CHUNK consecutive entries of a macro-tile's list, which one workgroup takes.
struct Chunk {
    // The start and the end of the whole list.
    list: vec2u,
    // Within the list.
    index: u32,
    macro_tile: u32,
}

fn macro_grid() -> vec2u {
    return (frame.band_size + MACRO_TILE - 1u) / MACRO_TILE;
}

fn macro_tile_count() -> u32 {
    return macro_grid().x * macro_grid().y;
}

// They are numbered down each column, and so are the tiles within one.
fn macro_tile_index(position: vec2u) -> u32 {
    return position.x * macro_grid().y + position.y;
}

fn first_tile_of(macro_tile: u32) -> vec2u {
    return vec2u(macro_tile / macro_grid().y, macro_tile % macro_grid().y) * MACRO_TILE;
}

// The macro-tiles along `axis` that hold a range of tiles.
fn macro_range(tiles: vec2u, axis: u32) -> vec2u {
    return select(vec2u(), (tiles + vec2u(0u, MACRO_TILE[axis] - 1u)) / MACRO_TILE[axis], tiles.x < tiles.y);
}

fn chunks_in(len: u32) -> u32 {
    return (len + CHUNK - 1u) / CHUNK;
}

fn start_of(chunk: Chunk) -> u32 {
    return chunk.list.x + chunk.index * CHUNK;
}

// Zero for the chunks that follow the last list.
fn len_of(chunk: Chunk) -> u32 {
    return min(chunk.list.y - start_of(chunk), CHUNK);
}

// The table of tile offsets is by macro-tile, then by tile, then by chunk. This is where a tile's offsets start.
fn first_offset_index(first_chunk: u32, chunks: u32, tile: u32) -> u32 {
    return MACRO_AREA * first_chunk + tile * chunks;
}
