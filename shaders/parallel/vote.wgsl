// Bit masks over teams of 32 consecutive threads, one bit each.

var<workgroup> ballot: atomic<u32>;

fn own_bit() -> u32 {
    return 1u << (thread % 32u);
}

// How many of the threads in `mask` come before this one.
fn rank_in(mask: u32) -> u32 {
    return countOneBits(mask & (own_bit() - 1u));
}

// Each of the 32 threads writes its own bit, so the word never needs clearing.
fn vote_in_memory(yes: bool) -> u32 {
    if yes {
        atomicOr(&ballot, own_bit());
    } else {
        atomicAnd(&ballot, ~own_bit());
    }
    workgroupBarrier();
    let mask = atomicLoad(&ballot);
    workgroupBarrier();
    return mask;
}
