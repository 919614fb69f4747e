// Culls, projects and compacts the splats of one slab. A workgroup takes a page.
//
// From here on a splat's id is its index among the visible ones. Each gets its records and keys, and a span for each
// column of macro-tiles that it reaches.
//
// Constants: WHOLE_RECORD; SORTS_PIXELS; BY_NEAREST, to sort by a splat's nearest hit instead of by its centre; and
// PAGES_PER_ROW, the width of the dispatch.

// uses common/macro_tile
// uses common/marks
// uses common/page
// uses parallel/append

const_assert PAGE_LEN == WORKGROUP;

@group(0) @binding(5) var<storage, read_write> first_halves: array<Packed>;
@group(0) @binding(6) var<storage, read_write> second_halves: array<Packed>;
@group(0) @binding(7) var<storage, read_write> keys: array<u32>;
// A splat's id, then 16 bits each for its first macro-tile in a column and for one past its last.
@group(0) @binding(8) var<storage, read_write> spans: array<vec2u>;

fn reserve(counts: vec2u) -> vec2u {
    let first = vec2u(atomicAdd(&counters.appended_splats, counts.x), atomicAdd(&counters.appended_spans, counts.y));
    if first.y + counts.y < first.y {
        counters.spans_wrapped = 1u;
    }
    return first;
}

fn store(id: u32, projected: Projected) {
    first_halves[id] = projected.first;
    if WHOLE_RECORD {
        second_halves[id] = projected.second;
    }
    keys[key_index(SORT_KEY, id)] = select(projected.global_key, sortable(projected.nearest), BY_NEAREST);
    keys[key_index(ORDINAL, id)] = load_ordinal(thread);
    if SORTS_PIXELS {
        keys[key_index(GLOBAL_KEY, id)] = projected.global_key;
    }
    if frame.needs_file_indices != 0u {
        keys[key_index(FILE_INDEX, id)] = select(load_file_index(thread), page.level, frame.view == LEVEL);
    }
}

fn span_of(splat: Splat, column: u32) -> u32 {
    let rows = macro_range(rows_in(splat, MACRO_COLUMNS * vec2u(column, column + 1u)), 1u);
    return macro_tile_index(vec2u(column, rows.x)) | (macro_tile_index(vec2u(column, rows.y)) << 16u);
}

fn run(group: vec3u) {
    let number = group.y * PAGES_PER_ROW + group.x;
    if number + thread == 0u {
        counters.loop_was_cut = 0u;
    }
    let len = open_page(number);
    if len == 0u {
        return;
    }
    let is_kept = thread < len && is_visible(thread) && !is_hidden(thread);
    var projected: Projected;
    var columns = vec2u();
    if is_kept {
        projected = project(thread);
        columns = macro_range(columns_of(unpack_splat(projected.first, projected.second)), 0u);
    }
    let first = append(vec2u(u32(is_kept), columns.y - columns.x));
    if is_kept && first.x < frame.capacity[VISIBLE] {
        store(first.x, projected);
    }
    let splat = unpack_splat(projected.first, projected.second);
    for (var i = 0u; i < columns.y - columns.x && first.y + i < frame.capacity[MACRO_ENTRIES]; i++) {
        spans[first.y + i] = vec2u(first.x, span_of(splat, columns.x + i));
    }
}
