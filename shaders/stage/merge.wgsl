// Merges the sorted runs of the macro-tiles' lists in pairs.

// uses common/sort_lists

@group(0) @binding(3) var<storage, read> source: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> merged: array<vec2u>;
// How many merges follow this one.
@group(0) @binding(5) var<uniform> later_merges: u32;

fn load_element(index: u32) -> vec2u {
    return source[index];
}

fn run(group: vec3u) {
    let chunk = chunks[group.x];
    if merges_of(chunk) <= later_merges {
        return;
    }
    let len = len_of(chunk);
    merge_chunk(chunk.list, start_of(chunk), len, CHUNK << (merges_of(chunk) - 1u - later_merges));
    let outputs = sorted_elements(len);
    for (var i = 0u; i < PER_THREAD; i++) {
        if i * WORKGROUP + thread < len {
            merged[start_of(chunk) + i * WORKGROUP + thread] = outputs[i];
        }
    }
}
