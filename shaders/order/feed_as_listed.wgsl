// Feeds the splats that reach the workgroup's pixels, in the order of the tile's list.

var<private> cursor: u32;

fn rewind() {
    cursor = list.x;
}

fn has_batch() -> bool {
    return cursor < list.y;
}

fn next_batch() -> u32 {
    let id = entries[min(cursor + thread, list.y - 1u)];
    let splat = splats[id];
    let keep = cursor + thread < list.y && reaches(splat, area);
    let kept = vote(keep);
    if keep {
        batch[rank_in(kept)] = splat;
        if WITH_DEPTH {
            batch_depths[rank_in(kept)] = depths[id];
            batch_ids[rank_in(kept)] = id;
        }
    }
    cursor += BATCH;
    return countOneBits(kept);
}
