// A plain copy: the minimum cost of any kernel that reads and writes every element once.

@group(0) @binding(0) var<storage, read> input: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4u>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let quad = id.y * ROW_THREADS + id.x;
    if quad < arrayLength(&output) {
        output[quad] = input[quad];
    }
}
