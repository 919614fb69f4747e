// What both tiers share.
//
// A tier has two files: one for workgroups of WORKGROUP threads that scan, and one for workgroups of 32 that vote.
// Each holds the entry point, because Direct3D takes subgroup built-ins only as that function's own arguments. It sets
// `thread` and calls run(group). All threads of a workgroup must call a tier's functions together.

// This thread's number in its workgroup.
var<private> thread: u32;
var<workgroup> uniform_word: u32;

// WGSL allows a barrier only where it can prove that all threads arrive, and it proves nothing of what is read from
// writable memory. This returns a value that all threads already share, with that proof. It is a barrier too.
fn workgroup_uniform(value: u32) -> u32 {
    if thread == 0u {
        uniform_word = value;
    }
    return workgroupUniformLoad(&uniform_word);
}

fn uniform_bool(condition: bool) -> bool {
    return workgroup_uniform(u32(condition)) != 0u;
}

// This thread's bit in a mask over its team of 32 consecutive threads.
fn own_bit() -> u32 {
    return 1u << (thread % 32u);
}

// How many of the threads in `mask` come before this one.
fn rank_in(mask: u32) -> u32 {
    return countOneBits(mask & (own_bit() - 1u));
}
