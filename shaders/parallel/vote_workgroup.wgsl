// Votes among 32 threads in workgroup memory alone. vote_subgroup.wgsl describes the functions.

// uses parallel/threads

var<workgroup> ballot: atomic<u32>;
var<workgroup> masks: array<u32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    run(group);
}

// Each thread writes its own bit, so the word never needs clearing.
fn vote(condition: bool) -> u32 {
    if condition {
        atomicOr(&ballot, own_bit());
    } else {
        atomicAnd(&ballot, ~own_bit());
    }
    return workgroupUniformLoad(&ballot);
}

fn any_thread(condition: bool) -> bool {
    return vote(condition) != 0u;
}

fn workgroup_any(condition: bool) -> bool {
    return any_thread(condition);
}

fn transpose_masks(mask: u32) -> u32 {
    masks[thread] = mask;
    workgroupBarrier();
    var bits = 0u;
    for (var other = 0u; other < 32u; other++) {
        bits |= ((masks[other] >> thread) & 1u) << other;
    }
    workgroupBarrier();
    return bits;
}
