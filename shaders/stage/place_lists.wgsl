// Scans the lengths of the macro-tiles' lists into offsets, and cuts the lists into chunks. One workgroup does it all.
//
// It also reports what the buffers must hold. If they do not, it makes no chunks, and the later stages do nothing.

// uses common/macro_tile

// It leaves these zero for the next frame.
@group(0) @binding(2) var<storage, read_write> list_lengths: array<u32>;
@group(0) @binding(3) var<storage, read_write> list_cursors: array<u32>;
// For each macro-tile, its first chunk and how many it has.
@group(0) @binding(4) var<storage, read_write> chunk_ranges: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> chunks: array<Chunk>;

var<workgroup> longest_list: atomic<u32>;

fn report(needed: vec4u, spans_to_bin: u32) {
    counters.needed = needed;
    counters.spans_to_bin = spans_to_bin;
    counters.visible_splats = needed[RECORDS] - atomicExchange(&counters.appended_depth_records, 0u);
    atomicStore(&counters.appended_ids, 0u);
    atomicStore(&counters.appended_spans, 0u);
    counters.spans_wrapped = 0u;
}

fn run(group: vec3u) {
    let per_thread = (macro_tile_count() + WORKGROUP - 1u) / WORKGROUP;
    let own = min(vec2u(thread, thread + 1u) * per_thread, vec2u(macro_tile_count()));
    let appended = appended_counts();
    var sums = vec2u();
    var longest = 0u;
    for (var macro_tile = own.x; macro_tile < own.y; macro_tile++) {
        let len = list_lengths[macro_tile];
        sums += vec2u(len, chunks_in(len));
        longest = max(longest, len);
    }
    if thread == 0u {
        atomicStore(&longest_list, 0u);
    }
    let entry_sums = workgroup_scan(sums.x);
    atomicMax(&longest_list, longest);
    let chunk_sums = workgroup_scan(sums.y);
    storageBarrier();

    let entries = select(entry_sums.total, MAX_COUNT, chunk_sums.total > MAX_COUNT / CHUNK);
    let needed = vec4u(appended.x, max(appended.y, entries), 0u, atomicLoad(&longest_list));
    let fits = all(needed <= frame.capacity);
    if thread == 0u {
        report(needed, select(0u, appended.y, fits));
    }

    var start = entry_sums.before;
    var chunk = select(0u, chunk_sums.before, fits);
    for (var macro_tile = own.x; macro_tile < own.y; macro_tile++) {
        let len = select(0u, list_lengths[macro_tile], fits);
        list_lengths[macro_tile] = 0u;
        list_cursors[macro_tile] = start;
        chunk_ranges[macro_tile] = vec2u(chunk, chunks_in(len));
        for (var index = 0u; index < chunks_in(len); index++) {
            chunks[chunk + index] = Chunk(vec2u(start, start + len), index, macro_tile);
        }
        start += len;
        chunk += chunks_in(len);
    }
    for (var unused = select(0u, chunk_sums.total, fits) + thread; unused < arrayLength(&chunks); unused += WORKGROUP) {
        chunks[unused] = Chunk();
    }
    check_loops();
}
