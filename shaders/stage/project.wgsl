// Culls, projects and compacts the splats of one slab. A workgroup takes a page.
//
// From here on a splat's id is the index of its record. Each visible one gets a record and keys, and a span for each
// column of macro-tiles that it reaches.
//
// Constants: WHOLE_RECORD; SORTS_PIXELS; BY_NEAREST, to sort by a splat's nearest hit instead of by its centre; and
// PAGES_PER_ROW, the width of the dispatch.

// uses common/macro_tile
// uses common/marks
// uses common/page
// uses common/record_layout
// uses parallel/append

const_assert PAGE_LEN == WORKGROUP;

@group(0) @binding(5) var<storage, read_write> records: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> second_parts: array<Packed>;
@group(0) @binding(7) var<storage, read_write> keys: array<u32>;
// The sort key in a splat's first span, and its id in further ones. Then 16 bits each for its first macro-tile in the
// column and for one past its last.
@group(0) @binding(8) var<storage, read_write> spans: array<vec2u>;

fn reserve(counts: vec2u) -> vec2u {
    let first = vec2u(atomicAdd(&counters.appended_ids, counts.x), atomicAdd(&counters.appended_spans, counts.y));
    if first.y + counts.y < first.y {
        counters.spans_wrapped = 1u;
    }
    return first;
}

fn store_record(id: u32, first: Packed, second: Packed) {
    records[RECORD_QUADS * id] = first.low;
    records[RECORD_QUADS * id + 1u] = first.high;
    if SHORT_RECORDS {
        records[RECORD_QUADS * id + 2u] = second.low;
    } else if WHOLE_RECORD {
        second_parts[id] = second;
    }
}

fn store(id: u32, projected: Projected) {
    store_record(id, projected.first, projected.second);
    if depth_records_of(projected.second) != 0u {
        store_record(id + 1u, projected.depth_record[0], projected.depth_record[1]);
        spans[id + 1u] = vec2u();
    }
    if !SHORT_RECORDS {
        keys[key_index(ORDINAL, id)] = load_ordinal(thread);
    }
    if SORTS_PIXELS && (!SHORT_RECORDS || frame.has_global_keys != 0u) {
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
    let ids = u32(is_kept) + depth_records_of(projected.second);
    let further_spans = max(columns.y - columns.x, 1u) - 1u;
    let first = append(vec2u(ids, further_spans));
    if ids > 1u {
        atomicAdd(&counters.appended_depth_records, 1u);
    }
    if !is_kept || first.x + ids > min(frame.capacity[RECORDS], frame.capacity[MACRO_ENTRIES]) {
        return;
    }
    store(first.x, projected);
    let splat = unpack_splat(projected.first, projected.second);
    let sort_key = select(projected.global_key, sortable(projected.nearest), BY_NEAREST);
    spans[first.x] = vec2u(sort_key, select(0u, span_of(splat, columns.x), columns.x < columns.y));
    for (var i = 0u; i < further_spans && first.y + i < frame.capacity[MACRO_ENTRIES]; i++) {
        spans[further_span_index(first.y + i)] = vec2u(first.x, span_of(splat, columns.x + 1u + i));
    }
}
