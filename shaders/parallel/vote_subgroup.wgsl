// Votes among 32 threads that lie in one subgroup.
//
// WGSL does not know that they do, so it takes a branch on a vote for one that parts the threads. The callers keep them
// together: with vote_workgroup.wgsl, whose votes are barriers, they pass the same analysis with nothing turned off.

// uses parallel/threads

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    thread = lane;
    run(group);
}

// The mask of the threads for which `yes` holds.
@diagnostic(off, subgroup_uniformity)
fn vote(yes: bool) -> u32 {
    return subgroupBallot(yes).x;
}

// Further votes may depend on the answer.
@diagnostic(off, subgroup_uniformity)
fn any_thread(yes: bool) -> bool {
    return subgroupAny(yes);
}

// Barriers may depend on the answer, and this is one.
fn workgroup_any(yes: bool) -> bool {
    return uniformly(any_thread(yes));
}
