// Feeds the splats that reach the workgroup's pixels, in the order of the tile's list.

// uses order/list_reader

fn rewind() {
    rewind_list();
}

fn has_batch() -> bool {
    return has_unread();
}

fn next_batch() -> u32 {
    let entry = read_entry();
    let kept = vote(entry.may_hit);
    if entry.may_hit {
        put_in_batch(rank_in(kept), entry);
    }
    if thread >= countOneBits(kept) {
        pad_batch(thread);
    }
    workgroupBarrier();
    return countOneBits(kept);
}
