// Lists the sorted splats in each column of tiles, with the span of rows that each reaches there.

// uses common/bin
// uses common/load_records

const PARTS = COLUMN_PARTS;
const AXIS = 0u;
const OUTPUT = SPANS;

@group(0) @binding(3) var<storage, read> ids: array<u32>;
// A splat's id, then 16 bits each for its first row and for one past its last.
@group(0) @binding(5) var<storage, read_write> spans: array<vec2u>;

fn items_of(segment: u32) -> vec2u {
    return vec2u(0u, visible_count());
}

fn load_item(index: u32) -> Item {
    let id = ids[index];
    return Item(id, columns_of(load_splat(id)));
}

fn emit(id: u32, column: u32, position: u32) {
    if HOLLOW_FOOTPRINTS {
        spans[position] = vec2u(id, column);
    } else {
        spans[position] = span_of(id, column);
    }
}

fn span_of(id: u32, column: u32) -> vec2u {
    let rows = rows_in(load_splat(id), column);
    return vec2u(id, rows.x | (rows.y << 16u));
}

// Under a lens that bends footprints, finding the rows takes a search. In `fill` that would be left to the few
// workgroups that have the near, large splats, so there a span only notes its column.
@compute @workgroup_size(WORKGROUP)
fn find_rows(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = select(0u, counters.needed[SPANS], fits(SPANS));
    for (var at = invocation.x; at < count; at += WORKGROUP * groups.x) {
        spans[at] = span_of(spans[at].x, spans[at].y);
    }
}
