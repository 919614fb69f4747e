// Feeds splats by a lower bound on their depth at the workgroup's own pixels. In each splat of a batch, `nearest`
// bounds that splat and all that follow it.
//
// The tile's list is sorted by a bound over the whole splat, which is loose for large ones. So splats wait in a pool,
// from which the nearest are taken. The tighter the bounds, the fewer hits each pixel has to keep waiting.

// A multiple of BATCH, at most POOL_INDEX + 1.
const POOL = 96u;
const POOL_INDEX = 127u;

var<private> cursor: u32;
var<private> pooled: u32;

// A splat's bound, with its index in place of the lowest bits: that rounds it down and makes it unique.
var<workgroup> pool_keys: array<u32, POOL>;
var<workgroup> pool_ids: array<u32, POOL>;
// Splats that lie wholly nearer than this have been blended in an earlier pass.
var<private> finished_depth: f32;

fn rewind() {
    cursor = list.x;
    pooled = 0u;
}

fn has_batch() -> bool {
    return cursor < list.y || pooled > 0u;
}

fn put_in_pool(index: u32, bound: u32, id: u32) {
    pool_keys[index] = (bound & ~POOL_INDEX) | index;
    pool_ids[index] = id;
}

fn fill_pool() {
    while pooled + BATCH <= POOL && cursor < list.y {
        let id = entries[min(cursor + thread, list.y - 1u)];
        let splat = splats[id];
        var keep = cursor + thread < list.y && reaches(splat, area);
        var range = vec2f();
        if keep {
            range = depth_range(splat, depths[id], area);
            keep = !(range.y < finished_depth);
        }
        let kept = vote(keep);
        if keep {
            put_in_pool(pooled + rank_in(kept), bitcast<u32>(abs(range.x)), id);
        }
        pooled += countOneBits(kept);
        cursor += BATCH;
    }
}

fn next_batch() -> u32 {
    const HELD = POOL / BATCH;
    fill_pool();
    var unread = FAR;
    if cursor < list.y {
        unread = depths[entries[cursor]].nearest;
    }
    workgroupBarrier();

    // Sort the pool: a key's rank is the number of keys below it.
    var keys: array<u32, HELD>;
    var ids: array<u32, HELD>;
    var ranks: array<u32, HELD>;
    for (var i = 0u; i < HELD; i++) {
        keys[i] = pool_keys[i * BATCH + thread];
        ids[i] = pool_ids[i * BATCH + thread];
    }
    for (var other = 0u; other < pooled; other++) {
        let key = pool_keys[other];
        for (var i = 0u; i < HELD; i++) {
            ranks[i] += u32(key < keys[i]);
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < HELD; i++) {
        if i * BATCH + thread < pooled {
            // The nearest go to the end, from where they can be taken without moving the rest.
            put_in_pool(pooled - 1u - ranks[i], keys[i], ids[i]);
        }
    }
    workgroupBarrier();

    let count = min(pooled, BATCH);
    if thread < count {
        let id = pool_ids[pooled - 1u - thread];
        var depth = depths[id];
        depth.nearest = min(bitcast<f32>(pool_keys[pooled - 1u - thread] & ~POOL_INDEX), unread);
        batch[thread] = splats[id];
        batch_depths[thread] = depth;
        batch_ids[thread] = id;
    }
    pooled -= count;
    return count;
}
