// Feeds splats by a lower bound on their depth at the workgroup's own pixels.
//
// The tile's list is sorted by a bound over the whole splat, which is loose for large ones. So splats wait in the pool
// until no later one can be nearer, or it is full. The tighter the bounds, the fewer hits a pixel has to keep waiting.
//
// A splat's key in the pool is that of its bound, whose lowest bits give way to its place in the list. That rounds the
// bound down, makes the key unique, and spares the memory for an id.
//
// The order provides is_queue_deep(), which says when to enlarge the pool.

// uses order/list_reader
// uses order/pool

// Places in a list this long leave too few bits for a good bound.
const LONG_LIST = 8192u;

// Splats that lie wholly nearer than this have been blended in an earlier pass.
var<private> finished_depth: f32;
// Keys that have been read, and go into the pool with its next batch.
var<workgroup> surplus: array<u32, BATCH>;
var<private> surplus_len: u32;
// The key of a depth that no splat is nearer than, of those that are yet to be pooled.
var<workgroup> unpooled_bound: u32;
// For each step of the batch, the key of a depth that no later splat is nearer than.
var<workgroup> later_bounds: array<u32, BATCH / STEP>;

fn rewind() {
    rewind_list();
    pooled = 0u;
    surplus_len = 0u;
}

fn has_unpooled() -> bool {
    return has_unread() || surplus_len > 0u;
}

fn has_batch() -> bool {
    return has_unpooled() || pooled > 0u;
}

fn list_place_mask() -> u32 {
    return 0xffffffffu >> countLeadingZeros((list.y - list.x) | SLOT_MASK);
}

fn id_of(key: u32) -> u32 {
    return entries[list.x + (key & list_place_mask())];
}

// The key of a depth that no splat is nearer than, from this place of the pool on.
fn pooled_bound(place: u32) -> u32 {
    let key = pool_key(place);
    let rounded = select(LAST_KEY, key & ~list_place_mask(), place < pooled);
    if list.y - list.x < LONG_LIST || place >= pooled {
        return rounded;
    }
    // Keys that were rounded alike are in the order of the list, so its bound holds among them.
    return clamp(key_of(load_depth(id_of(key)).nearest), rounded, (key | list_place_mask()) & ~SLOT_MASK);
}

// Fills `batch` with the keys of the next splats that matter to this pass, and returns how many there are.
fn read_keys() -> u32 {
    var count = surplus_len;
    batch[thread] = select(LAST_KEY, surplus[thread], thread < count);
    workgroupBarrier();
    while any_thread((count <= BATCH) & has_unread()) {
        let list_place = cursor + thread - list.x;
        let depth = load_depth(next_id);
        let entry = read_entry();
        let range = depth_range(entry.splat, depth, area);
        let key = (key_of(range.x) & ~list_place_mask()) | list_place;
        let keep = entry.reaches & (range.y >= finished_depth);
        let kept = vote(keep);
        let place = count + rank_in(kept);
        if keep & (place < BATCH) {
            batch[place] = key;
        }
        if keep & (place >= BATCH) {
            surplus[place - BATCH] = key;
        }
        if keep & (place == BATCH) {
            unpooled_bound = key_of(depth.nearest);
        }
        count += countOneBits(kept);
    }
    if count <= BATCH && thread == 0u {
        unpooled_bound = key_of(FAR);
    }
    surplus_len = max(count, BATCH) - BATCH;
    return min(count, BATCH);
}

// Whether the pool has a batch that no later splat can precede.
fn has_final_batch() -> bool {
    return pooled > BATCH && pool_key(BATCH - 1u) <= unpooled_bound;
}

fn next_batch() -> u32 {
    if uniformly((pool_size < LARGE_POOL) & is_queue_deep()) {
        enlarge_pool();
    }
    while uniformly(pooled + BATCH <= pool_size && has_unpooled() && !has_final_batch()) {
        add_to_pool(read_keys());
    }
    if thread % STEP == STEP - 1u {
        later_bounds[thread / STEP] = clamp(pooled_bound(thread + 1u), LEAST_KEY, unpooled_bound);
    }
    pad_batch(thread);
    if thread < pooled {
        batch[thread] = id_of(pool_key(thread));
    }
    return workgroup_uniform(take_from_pool());
}
