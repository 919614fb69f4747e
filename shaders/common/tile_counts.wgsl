// Counts entries for all of a macro-tile's tiles at once: in a word for each row, with a byte for each column.

// uses common/coverage
// uses common/macro_tile

const_assert MACRO_COLUMNS == 4u && MACRO_ROWS == 2u;

// One for each tile that the coverage reaches.
fn tiles_reached(coverage: u32) -> vec2u {
    let across = coverage | (coverage >> 4u);
    let both = across | (across >> 1u);
    return vec2u(both, both >> 2u) & vec2u(0x01010101u);
}

// Gives each count 16 bits, so that a workgroup can add them up.
fn widen_counts(counts: vec2u) -> vec4u {
    return vec4u(counts, counts >> vec2u(8u)) & vec4u(0xff00ffu);
}

// Which word of the widened counts has this tile's.
fn word_of(tile: u32) -> u32 {
    return tile % 4u;
}

fn count_in(word: u32, tile: u32) -> u32 {
    return (word >> (16u * (tile / 4u))) & 0xffffu;
}

// Where the table of tile offsets has that of a chunk's entries for this tile. `number` counts all lists' chunks.
fn offset_index(number: u32, chunk: Chunk, tile: u32) -> u32 {
    return first_offset_index(number - chunk.index, chunks_in(chunk.list.y - chunk.list.x), tile) + chunk.index;
}
