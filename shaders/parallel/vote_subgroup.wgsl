// Votes among 32 threads that lie in one subgroup.
//
// WGSL does not know that they do, so it treats a branch on a vote as divergent. The callers keep control flow
// uniform: with vote_workgroup.wgsl, whose votes are barriers, they pass the same analysis with nothing turned off.

// uses parallel/threads

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    thread = lane;
    run(group);
}

// The mask of the threads for which `condition` holds.
@diagnostic(off, subgroup_uniformity)
fn vote(condition: bool) -> u32 {
    return subgroupBallot(condition).x;
}

// Further votes may depend on the answer.
@diagnostic(off, subgroup_uniformity)
fn any_thread(condition: bool) -> bool {
    return subgroupAny(condition);
}

// Barriers may depend on the answer, and this is one.
fn workgroup_any(condition: bool) -> bool {
    return uniform_bool(any_thread(condition));
}

// Bit i of the result is this thread's bit of thread i's mask.
@diagnostic(off, subgroup_uniformity)
fn transpose_masks(mask: u32) -> u32 {
    var bits = mask;
    // Each step swaps blocks of this size across the diagonal. `low` has the lower block of each pair.
    var low = 0xffffu;
    for (var size = 16u; size > 0u; size /= 2u) {
        let other = subgroupShuffleXor(bits, size);
        let is_low = (thread & size) == 0u;
        let kept = select(~low, low, is_low);
        bits = (bits & kept) | (select(other >> size, other << size, is_low) & ~kept);
        low ^= low << (size / 2u);
    }
    return bits;
}
