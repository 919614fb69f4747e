// Reads the records that `project` wrote. The compiler drops the loads that a primitive has no use for.
//
// Their buffers are declared by read_only_records.wgsl or by writable_records.wgsl.

// uses common/load_keys
// uses common/record_layout
// uses common/records

fn load_first_part(id: u32) -> Packed {
    return Packed(records[RECORD_QUADS * id], records[RECORD_QUADS * id + 1u]);
}

fn load_second_part(id: u32) -> Packed {
    if SHORT_RECORDS {
        return Packed(records[RECORD_QUADS * id + 2u], vec4u());
    }
    return second_parts[id];
}

fn load_splat(id: u32) -> Splat {
    return unpack_splat(load_first_part(id), load_second_part(id));
}

// The id of the record that has a splat's depth.
fn depth_id_of(id: u32) -> u32 {
    return id + depth_records_of(load_second_part(id));
}

fn load_depth_record(depth_id: u32) -> SplatDepth {
    return unpack_depth(load_first_part(depth_id), load_second_part(depth_id));
}

fn load_depth(id: u32) -> SplatDepth {
    return load_depth_record(depth_id_of(id));
}

// What sorts as the global order does: the splat's key, and then its ordinal.
fn load_global_order(id: u32) -> vec2u {
    if !SHORT_RECORDS {
        return vec2u(load_key(GLOBAL_KEY, id), load_key(ORDINAL, id));
    }
    let second = load_second_part(id).low;
    if frame.has_global_keys != 0u {
        return vec2u(load_key(GLOBAL_KEY, id), second.w);
    }
    return vec2u(sortable(abs(bitcast<f32>(second.x))), second.w);
}
