// One step of Hillis and Steele's scan, over a whole buffer: each element gains the one `distance` before it.

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
@group(0) @binding(2) var<uniform> distance: u32;

// The element at `index - back`, or zero if that is negative.
fn before(index: u32, back: u32) -> u32 {
    if index < back {
        return 0u;
    }
    return input[index - back];
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * ROW_THREADS + id.x;
    // The first step also moves everything up by one, which makes the scan exclusive.
    let shift = u32(distance == 1u);
    if index < arrayLength(&output) {
        output[index] = before(index, shift) + before(index, shift + distance);
    }
}
