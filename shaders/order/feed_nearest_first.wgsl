// Feeds splats by a lower bound on their depth at the workgroup's own pixels.
//
// The tile's list is sorted by a bound over the whole splat, which is loose for large ones. So splats wait in a pool,
// from which the nearest are taken. The tighter the bounds, the fewer hits each pixel has to keep waiting.

// uses order/list_reader

// A multiple of BATCH, at most POOL_INDEX + 1.
const POOL = 96u;
const POOL_INDEX = 127u;

var<private> pooled: u32;
// Splats that lie wholly nearer than this have been blended in an earlier pass.
var<private> finished_depth: f32;

// Sorted with the nearest last, from where they can be taken without moving the rest. A key is the bits of a bound,
// of which the lowest give way to its index: that rounds the bound down and makes the key unique.
var<workgroup> pool_keys: array<u32, POOL>;
var<workgroup> pool_ids: array<u32, POOL>;
// For each step of the batch, the key of a depth that no later splat is nearer than.
var<workgroup> later_bounds: array<u32, BATCH / STEP>;

fn rewind() {
    rewind_list();
    pooled = 0u;
}

fn has_batch() -> bool {
    return has_unread() || pooled > 0u;
}

fn put_in_pool(index: u32, bound: u32, id: u32) {
    pool_keys[index] = (bound | POOL_INDEX) - index;
    pool_ids[index] = id;
}

fn fill_pool() {
    while pooled + BATCH <= POOL && has_unread() {
        let depth = load_depth(next_id);
        let entry = read_entry();
        let range = depth_range(entry.splat, depth, area);
        let keep = entry.reaches & !(range.y < finished_depth);
        let kept = vote(keep);
        if keep {
            put_in_pool(pooled + rank_in(kept), bitcast<u32>(abs(range.x)), entry.id);
        }
        pooled += countOneBits(kept);
    }
}

// Sorts the pool, whose first `sorted` keys are in order already. A key's place is the number of keys above it.
fn sort_pool(sorted: u32) {
    const HELD = POOL / BATCH;
    var keys: array<u32, HELD>;
    var ids: array<u32, HELD>;
    var places: array<u32, HELD>;
    for (var i = 0u; i < HELD; i++) {
        keys[i] = pool_keys[i * BATCH + thread];
        ids[i] = pool_ids[i * BATCH + thread];
    }
    for (var stride = 64u; stride > 0u; stride /= 2u) {
        for (var i = 0u; i < HELD; i++) {
            let probe = min(places[i] + stride, sorted);
            places[i] = select(places[i], probe, pool_keys[max(probe, 1u) - 1u] > keys[i]);
        }
    }
    for (var other = sorted; other < pooled; other++) {
        let key = pool_keys[other];
        for (var i = 0u; i < HELD; i++) {
            if key > keys[i] {
                places[i]++;
            }
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < HELD; i++) {
        if i * BATCH + thread < pooled {
            put_in_pool(places[i], keys[i], ids[i]);
        }
    }
    workgroupBarrier();
}

fn next_batch() -> u32 {
    let sorted = pooled;
    fill_pool();
    var bound = FAR;
    if has_unread() {
        bound = load_depth(entries[cursor]).nearest;
    }
    workgroupBarrier();
    sort_pool(sorted);

    if thread + 1u < pooled {
        bound = min(bound, bitcast<f32>(pool_keys[pooled - 2u - thread] & ~POOL_INDEX));
    }
    if thread % STEP == STEP - 1u {
        later_bounds[thread / STEP] = key_of(bound);
    }
    pad_batch(thread);
    if thread < pooled {
        batch[thread] = pool_ids[pooled - 1u - thread];
    }
    let count = min(pooled, BATCH);
    pooled -= count;
    return count;
}
