// Writes the records and the sort key of each visible splat of one chunk. From here on a splat's id is its place
// among the visible ones, which are still in file order.
//
// Constants: WITH_DEPTH, and BY_NEAREST to sort by a splat's nearest hit instead of by its centre.

// uses common/spherical_harmonics
// uses primitive/gaussian_projection

@group(0) @binding(4) var<storage, read> visible: array<u32>;
@group(0) @binding(5) var<storage, read_write> splats: array<Packed>;
@group(0) @binding(6) var<storage, read_write> depths: array<Packed>;
@group(0) @binding(7) var<storage, read_write> keys: array<u32>;
@group(0) @binding(8) var<storage, read_write> ids: array<u32>;

fn project(id: u32, index: u32) {
    let gaussian = load_gaussian(index);
    let seen = see(gaussian);
    let color = color_towards(index, normalize(gaussian.position - frame.eye));
    let splat = with_color_and_columns(project_footprint(seen), color);
    splats[id] = pack_splat(splat);

    var key = seen.z;
    if WITH_DEPTH {
        let depth = project_depth(seen, splat);
        depths[id] = pack_depth(depth);
        key = select(key, depth.nearest, BY_NEAREST);
    }
    // Floats that are not negative sort as their bits do.
    keys[id] = bitcast<u32>(abs(key));
    ids[id] = id;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = visible_count();
    for (var id = invocation.x; id < count; id += 256u * groups.x) {
        // For a splat of an earlier chunk this wraps, and so fails the test too.
        let index = visible[id] - chunk.first;
        if index < chunk.len {
            project(id, index);
        }
    }
}
