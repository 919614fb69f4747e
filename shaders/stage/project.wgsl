// Writes the records and the sort key of each visible splat of one chunk. From here on a splat's id is its place
// among the visible ones, which are still in file order.
//
// Constants: WHOLE_RECORD, and BY_NEAREST to sort by a splat's nearest hit instead of by its centre.

@group(0) @binding(4) var<storage, read> visible: array<u32>;
@group(0) @binding(5) var<storage, read_write> first_halves: array<Packed>;
@group(0) @binding(6) var<storage, read_write> second_halves: array<Packed>;
@group(0) @binding(7) var<storage, read_write> keys: array<u32>;
@group(0) @binding(8) var<storage, read_write> ids: array<u32>;

fn store(id: u32, projected: Projected) {
    first_halves[id] = projected.first;
    if WHOLE_RECORD {
        second_halves[id] = projected.second;
    }
    keys[id] = select(projected.global_key, sortable(projected.nearest), BY_NEAREST);
    ids[id] = id;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = visible_count();
    for (var id = invocation.x; id < count; id += 256u * groups.x) {
        // For a splat of an earlier chunk this wraps, and so fails the test too.
        let index = visible[id] - chunk.first;
        if index < chunk.len {
            store(id, project(index));
        }
    }
}
