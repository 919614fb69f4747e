// Copies each chunk's entries, in order, into the lists of the tiles that they reach. A thread takes consecutive ones.

// uses common/tile_counts

const PER_THREAD = CHUNK / WORKGROUP;

@group(0) @binding(2) var<storage, read> chunks: array<Chunk>;
@group(0) @binding(3) var<storage, read> macro_entries: array<vec2u>;
@group(0) @binding(4) var<storage, read> tile_offsets: array<u32>;
@group(0) @binding(5) var<storage, read_write> entries: array<u32>;

fn run(group: vec3u) {
    let chunk = chunks[group.x];
    if len_of(chunk) == 0u {
        return;
    }
    var offsets: array<u32, MACRO_AREA>;
    for (var tile = 0u; tile < MACRO_AREA; tile++) {
        offsets[tile] = tile_offsets[offset_index(group.x, chunk, tile)];
    }
    let has_capacity = counters.needed[ENTRIES] <= frame.capacity[ENTRIES];
    let end = start_of(chunk) + len_of(chunk);
    let share = (len_of(chunk) + WORKGROUP - 1u) / WORKGROUP;
    // Each is a coverage and an id.
    var held: array<vec2u, PER_THREAD>;
    var counts = vec2u();
    for (var i = 0u; i < PER_THREAD; i++) {
        let index = start_of(chunk) + share * thread + i;
        let entry = macro_entries[min(index, end - 1u)];
        held[i] = vec2u(select(0u, entry.x, (index < end) & (i < share) & has_capacity), entry.y);
        counts += tiles_reached(held[i].x);
    }
    let wide = widen_counts(counts);
    let before = vec4u(
        workgroup_scan(wide.x).before, workgroup_scan(wide.y).before,
        workgroup_scan(wide.z).before, workgroup_scan(wide.w).before,
    );
    for (var tile = 0u; tile < MACRO_AREA; tile++) {
        var position = offsets[tile] + count_in(before[word_of(tile)], tile);
        for (var i = 0u; i < PER_THREAD; i++) {
            let quadrants = quadrants_of(held[i].x, tile);
            if quadrants != 0u {
                entries[position] = tile_entry(held[i].y, quadrants);
                position++;
            }
        }
    }
}
