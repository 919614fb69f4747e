// Flags the splats of one slab that reach the band. A workgroup takes a page at a time.

// uses common/page

// A bit for each ordinal.
@group(0) @binding(4) var<storage, read_write> flags: array<atomic<u32>>;
// A bit for each file index below frame.hidden_end.
@group(0) @binding(5) var<storage, read> hidden: array<u32>;

fn is_hidden(index: u32) -> bool {
    if frame.hidden_end == 0u {
        return false;
    }
    let file_index = load_file_index(index);
    return file_index < frame.hidden_end && (hidden[file_index / 32u] & (1u << (file_index % 32u))) != 0u;
}

@compute @workgroup_size(PAGE_LEN)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    if group.x + index == 0u {
        counters.wrapped = array<u32, 3>();
        counters.loop_was_cut = 0u;
    }
    for (var slot = group.x; slot < slab.slots; slot += groups.x) {
        if index < open_page(slot) && is_visible(index) && !is_hidden(index) {
            let ordinal = load_ordinal(index);
            atomicOr(&flags[ordinal / 32u], 1u << (ordinal % 32u));
        }
    }
}
