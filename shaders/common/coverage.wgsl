// Which quadrants of a macro-tile's tiles a splat may reach. A quadrant is 8×8 pixels, and a macro-tile has 8×4 of
// them. A coverage mask has a bit for each, numbered down each column.

// uses common/frame

const QUADRANT = TILE / 2u;
// A tile entry is a splat's id, and above it the four bits of the tile's quadrants, numbered in the same way.
const ID_BITS = 28u;

// The mask of a range of rows in one column of quadrants. Both count from the band's first, as `first` does.
fn coverage_of_rows(first: vec2u, column: u32, rows: vec2u) -> u32 {
    let within = clamp(rows, first.yy, first.yy + 4u) - first.y;
    return ((1u << within.y) - (1u << within.x)) << (4u * (column - first.x));
}

// The quadrants of one of the macro-tile's tiles.
fn quadrants_of(coverage: u32, tile: u32) -> u32 {
    let bits = coverage >> (8u * (tile / 2u) + 2u * (tile % 2u));
    return (bits & 3u) | ((bits >> 2u) & 12u);
}

fn tile_entry(id: u32, quadrants: u32) -> u32 {
    return id | (quadrants << ID_BITS);
}

fn id_in(entry: u32) -> u32 {
    return entry & ((1u << ID_BITS) - 1u);
}

// The bit that an entry has if it may reach this pixel.
fn quadrant_bit(pixel: vec2u) -> u32 {
    let quadrant = pixel % TILE / QUADRANT;
    return 1u << (ID_BITS + 2u * quadrant.x + quadrant.y);
}
