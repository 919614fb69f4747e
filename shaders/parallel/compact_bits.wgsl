// Stable compaction of a bitmap. A set bit's index in the compacted list is the number of set bits before it, so each
// word is stored beside that number for its first bit. The bitmap is cleared for its next use.

// uses parallel/prefix

@group(0) @binding(3) var<storage, read_write> input: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> ranks: array<vec4u>;

fn weights(elements: vec4u) -> vec4u {
    return countOneBits(elements);
}

fn emit(quad: u32, elements: vec4u, sums: vec4u) {
    ranks[2u * quad] = vec4u(elements.x, sums.x, elements.y, sums.y);
    ranks[2u * quad + 1u] = vec4u(elements.z, sums.z, elements.w, sums.w);
    input[quad] = vec4u();
}
