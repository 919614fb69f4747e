// Lists the splats of each macro-tile, in no order. `count` finds the lists' lengths, and `fill` writes their entries.
//
// A workgroup's x picks one of BIN_PARTS parts of the spans, and its y a window of BIN_WINDOW macro-tiles. It counts in
// workgroup memory, so that it needs only one global atomic for each macro-tile that it has splats for.

// uses common/macro_tile

@group(0) @binding(2) var<storage, read> spans: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> list_lengths: array<atomic<u32>>;
// The first entry of each list that no workgroup has reserved.
@group(0) @binding(4) var<storage, read_write> list_cursors: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> macro_entries: array<vec2u>;

// For each macro-tile of the window, a count, and then the position of this workgroup's next entry.
var<workgroup> bins: array<atomic<u32>, BIN_WINDOW>;

fn window_of(group: vec3u) -> vec2u {
    return min(vec2u(group.y, group.y + 1u) * BIN_WINDOW, vec2u(macro_tile_count()));
}

fn bins_of(span: vec2u, window: vec2u) -> vec2u {
    return clamp(vec2u(span.y & 0xffffu, span.y >> 16u), window.xx, window.yy) - window.x;
}

// From the end, where the spans of large splats are, so that those are not left for last.
fn part_of(group: vec3u, spans: u32) -> vec2u {
    let part_len = (spans + BIN_PARTS * WORKGROUP - 1u) / (BIN_PARTS * WORKGROUP) * WORKGROUP;
    return spans - min(vec2u(group.x + 1u, group.x) * part_len, vec2u(spans));
}

// The first spans of the `ids` come before the further ones.
fn load_span(index: u32, ids: u32) -> vec2u {
    return spans[select(further_span_index(index - ids), index, index < ids)];
}

fn entry_of(span: vec2u, index: u32, ids: u32) -> vec2u {
    if index < ids {
        return vec2u(span.x, index);
    }
    return vec2u(spans[span.x].x, span.x);
}

fn count_part(part: vec2u, window: vec2u, ids: u32) {
    for (var bin = thread; bin < window.y - window.x; bin += WORKGROUP) {
        atomicStore(&bins[bin], 0u);
    }
    workgroupBarrier();
    var upcoming = load_span(min(part.x + thread, part.y - 1u), ids);
    for (var index = part.x + thread; index < part.y; index += WORKGROUP) {
        let range = bins_of(upcoming, window);
        upcoming = load_span(min(index + WORKGROUP, part.y - 1u), ids);
        for (var bin = range.x; bin < range.y; bin++) {
            atomicAdd(&bins[bin], 1u);
        }
    }
    workgroupBarrier();
}

fn count(group: vec3u) {
    let appended = appended_counts();
    let part = part_of(group, workgroup_uniform(select(0u, appended.y, all(appended <= frame.capacity.xy))));
    if part.x == part.y {
        return;
    }
    let window = window_of(group);
    count_part(part, window, appended.x);
    for (var bin = thread; bin < window.y - window.x; bin += WORKGROUP) {
        let counted = atomicLoad(&bins[bin]);
        if counted > 0u {
            atomicAdd(&list_lengths[window.x + bin], counted);
        }
    }
    check_loops();
}

fn fill(group: vec3u) {
    let part = part_of(group, workgroup_uniform(counters.spans_to_bin));
    if part.x == part.y {
        return;
    }
    let window = window_of(group);
    let ids = counters.needed[RECORDS];
    count_part(part, window, ids);
    for (var bin = thread; bin < window.y - window.x; bin += WORKGROUP) {
        let counted = atomicLoad(&bins[bin]);
        if counted > 0u {
            atomicStore(&bins[bin], atomicAdd(&list_cursors[window.x + bin], counted));
        }
    }
    workgroupBarrier();
    var upcoming = load_span(min(part.x + thread, part.y - 1u), ids);
    for (var index = part.x + thread; index < part.y; index += WORKGROUP) {
        let entry = entry_of(upcoming, index, ids);
        let range = bins_of(upcoming, window);
        upcoming = load_span(min(index + WORKGROUP, part.y - 1u), ids);
        for (var bin = range.x; bin < range.y; bin++) {
            macro_entries[atomicAdd(&bins[bin], 1u)] = entry;
        }
    }
    check_loops();
}
