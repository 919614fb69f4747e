// Writes the records and the sort key of each visible splat of one slab. From here on a splat's id is its index
// among the visible ones in file order, so that a stable sort breaks ties by position in the file.
//
// Constants: WHOLE_RECORD, and BY_NEAREST to sort by a splat's nearest hit instead of by its centre.

// uses common/page

// Each word of the flags that `cull` set, and the number of visible splats before it.
@group(0) @binding(4) var<storage, read> ranks: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> first_halves: array<Packed>;
@group(0) @binding(6) var<storage, read_write> second_halves: array<Packed>;
@group(0) @binding(7) var<storage, read_write> keys: array<u32>;
@group(0) @binding(8) var<storage, read_write> ids: array<u32>;
@group(0) @binding(10) var<storage, read_write> file_indices: array<u32>;

fn store(id: u32, projected: Projected) {
    first_halves[id] = projected.first;
    if WHOLE_RECORD {
        second_halves[id] = projected.second;
    }
    keys[id] = select(projected.global_key, sortable(projected.nearest), BY_NEAREST);
    ids[id] = id;
}

fn project_if_visible(index: u32) {
    let ordinal = load_ordinal(index);
    let rank = ranks[ordinal / 32u];
    let bit = 1u << (ordinal % 32u);
    let id = rank.y + countOneBits(rank.x & (bit - 1u));
    if (rank.x & bit) != 0u && id < frame.capacity[VISIBLE] {
        store(id, project(index));
        if frame.needs_file_indices != 0u {
            file_indices[id] = load_file_index(index);
        }
    }
}

@compute @workgroup_size(PAGE_LEN)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    for (var slot = group.x; slot < slab.slots; slot += groups.x) {
        if index < open_page(slot) {
            project_if_visible(index);
        }
    }
}
