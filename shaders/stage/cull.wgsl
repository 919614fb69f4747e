// Flags the splats of one chunk that reach the band.

// uses common/file_index

@group(0) @binding(4) var<storage, read_write> flags: array<u32>;
// A bit for each file index below frame.hidden_end.
@group(0) @binding(5) var<storage, read> hidden: array<u32>;

fn is_hidden(place: u32) -> bool {
    if frame.hidden_end == 0u {
        return false;
    }
    let index = file_index_at(place);
    return index < frame.hidden_end && (hidden[index / 32u] & (1u << (index % 32u))) != 0u;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    if id.x == 0u {
        counters.wrapped = array<u32, 3>();
        atomicStore(&counters.extra, 0u);
        counters.loop_was_cut = 0u;
    }
    for (var index = id.x; index < chunk.len; index += 256u * groups.x) {
        flags[chunk.first + index] = u32(is_visible(index) && !is_hidden(chunk.first + index));
    }
}
