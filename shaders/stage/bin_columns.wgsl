// Lists the sorted splats in each column of tiles, with the span of rows that each reaches there.

// uses common/bin
// uses common/spans

const PARTS = COLUMN_PARTS;
const AXIS = 0u;
const OUTPUT = SPANS;

@group(0) @binding(3) var<storage, read> ids: array<u32>;

fn items_of(segment: u32) -> vec2u {
    return vec2u(0u, visible_count());
}

fn load_item(index: u32) -> Item {
    let id = ids[index];
    return Item(id, columns_of(load_splat(id)));
}

fn emit(id: u32, column: u32, position: u32) {
    if NON_CONVEX_FOOTPRINTS {
        spans[position] = vec2u(id, column);
    } else {
        spans[position] = span_of(id, column);
    }
}
