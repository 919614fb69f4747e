// Reads the records that `project` wrote. The compiler drops the loads that a primitive has no use for.
//
// Their buffers are declared by read_only_records.wgsl or by writable_records.wgsl.

// uses common/load_keys
// uses common/records

fn load_splat(id: u32) -> Splat {
    return unpack_splat(first_halves[id], second_halves[id]);
}

fn load_depth(id: u32) -> SplatDepth {
    return unpack_depth(second_halves[id]);
}
