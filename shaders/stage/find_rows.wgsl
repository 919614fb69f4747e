// Under a lens that bends footprints, finding a span's rows takes a search. In `bin_columns` that would be left to the
// few workgroups that have the near, large splats, so there a span only stores its column.

// uses common/spans

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = select(0u, counters.needed[SPANS], fits(SPANS));
    for (var at = invocation.x; at < count; at += 256u * groups.x) {
        spans[at] = span_of(spans[at].x, spans[at].y);
    }
}
