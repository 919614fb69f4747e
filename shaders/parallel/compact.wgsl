// Stable compaction: an element's index in the output is the number of valid elements before it.
// Its index goes there and, given WITH_KEYS, the element itself.

// uses parallel/prefix

@group(0) @binding(3) var<storage, read> input: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> kept_indices: array<u32>;
@group(0) @binding(5) var<storage, read_write> kept_keys: array<u32>;

fn weights(elements: vec4u) -> vec4u {
    return vec4u(elements != vec4u(prefix.invalid));
}

fn emit(quad: u32, elements: vec4u, sums: vec4u) {
    let kept = weights_in_range(quad, elements);
    for (var i = 0u; i < 4u; i++) {
        // The count goes on past a full output, which tells the caller what capacity is needed.
        if kept[i] != 0u && sums[i] < prefix.capacity {
            kept_indices[sums[i]] = 4u * quad + i;
            if WITH_KEYS {
                kept_keys[sums[i]] = elements[i];
            }
        }
    }
}
