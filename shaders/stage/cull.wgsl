// Flags the splats of one chunk that reach the band.

@group(0) @binding(4) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    if id.x == 0u {
        counters.wrapped = array<u32, 3>();
    }
    for (var index = id.x; index < chunk.len; index += 256u * groups.x) {
        flags[chunk.first + index] = u32(is_visible(index));
    }
}
