// Sorts each chunk of the macro-tiles' lists.

// uses common/sort_lists

@group(0) @binding(3) var<storage, read_write> macro_entries: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> spare_entries: array<vec2u>;

fn load_element(index: u32) -> vec2u {
    return macro_entries[index];
}

fn run(group: vec3u) {
    let chunk = chunks[group.x];
    let len = len_of(chunk);
    if len == 0u {
        return;
    }
    sort_chunk(start_of(chunk), len);
    // The output may replace the input.
    let outputs = sorted_elements(len);
    storageBarrier();
    for (var i = 0u; i < PER_THREAD; i++) {
        let index = i * WORKGROUP + thread;
        if index < len && merges_of(chunk) % 2u == 0u {
            macro_entries[start_of(chunk) + index] = outputs[i];
        } else if index < len {
            spare_entries[start_of(chunk) + index] = outputs[i];
        }
    }
}
