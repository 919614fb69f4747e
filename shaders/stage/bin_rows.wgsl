// Spreads each column's spans over its tiles. This counts the entries per tile, and then fills the tile lists.

// uses common/bin

const PARTS = ROW_PARTS;
const AXIS = 1u;
const OUTPUT = ENTRIES;

@group(0) @binding(3) var<storage, read> column_offsets: array<u32>;
@group(0) @binding(4) var<storage, read> spans: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> entries: array<u32>;

fn column_start(column: u32) -> u32 {
    if column == frame.largest_band.x {
        return counters.needed[SPANS];
    }
    return column_offsets[column * COLUMN_PARTS];
}

fn items_of(column: u32) -> vec2u {
    return select(vec2u(), vec2u(column_start(column), column_start(column + 1u)), fits(SPANS));
}

fn load_item(index: u32) -> Item {
    let span = spans[index];
    return Item(span.x, vec2u(span.y & 0xffffu, span.y >> 16u));
}

fn emit(id: u32, row: u32, position: u32) {
    entries[position] = id;
}
