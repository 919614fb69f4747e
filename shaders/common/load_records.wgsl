// Reads the records that `project` wrote. The compiler drops the loads that a primitive has no use for.

// uses common/records

@group(0) @binding(10) var<storage, read> first_halves: array<Packed>;
@group(0) @binding(11) var<storage, read> second_halves: array<Packed>;
@group(0) @binding(13) var<storage, read> file_indices: array<u32>;

fn load_splat(id: u32) -> Splat {
    return unpack_splat(first_halves[id], second_halves[id]);
}

fn load_depth(id: u32) -> SplatDepth {
    return unpack_depth(second_halves[id]);
}
