// Replaces the key of each sorted entry of a macro-tile by its coverage, and counts each chunk's entries for each tile.

// uses common/read_only_records
// uses common/tile_counts

@group(0) @binding(2) var<storage, read> chunks: array<Chunk>;
@group(0) @binding(3) var<storage, read_write> macro_entries: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> tile_offsets: array<u32>;

var<workgroup> totals: array<atomic<u32>, 4>;

fn run(group: vec3u) {
    let chunk = chunks[group.x];
    if len_of(chunk) == 0u {
        if thread < MACRO_AREA {
            tile_offsets[MACRO_AREA * group.x + thread] = 0u;
        }
        return;
    }
    if thread < 4u {
        atomicStore(&totals[thread], 0u);
    }
    workgroupBarrier();
    let first_quadrant = 2u * first_tile_of(chunk.macro_tile);
    let end = start_of(chunk) + len_of(chunk);
    var counts = vec2u();
    var next_id = macro_entries[min(start_of(chunk) + thread, end - 1u)].y;
    for (var index = start_of(chunk) + thread; index < end; index += WORKGROUP) {
        let splat = load_splat(next_id);
        next_id = macro_entries[min(index + WORKGROUP, end - 1u)].y;
        let coverage = coverage_of(splat, first_quadrant);
        macro_entries[index].x = coverage;
        counts += tiles_reached(coverage);
    }
    let wide = widen_counts(counts);
    for (var i = 0u; i < 4u; i++) {
        atomicAdd(&totals[i], wide[i]);
    }
    workgroupBarrier();
    if thread < MACRO_AREA {
        tile_offsets[offset_index(group.x, chunk, thread)] = count_in(atomicLoad(&totals[word_of(thread)]), thread);
    }
}
