// Exclusive scan, in place.

// uses parallel/prefix

@group(0) @binding(3) var<storage, read_write> input: array<vec4u>;

fn weights(elements: vec4u) -> vec4u {
    return elements;
}

fn emit(quad: u32, elements: vec4u, sums: vec4u) {
    input[quad] = select(elements, sums, in_range(quad));
}
