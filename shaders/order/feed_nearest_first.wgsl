// Feeds splats by a lower bound on their depth at the workgroup's own pixels.
//
// The tile's list is sorted by a bound over the whole splat, which is loose for large ones. So splats wait in the pool
// until no later one can be nearer, or it is full. The tighter the bounds, the fewer hits a pixel has to keep waiting.
//
// A splat's key in the pool is that of its bound, whose lowest bits are replaced by its list index. That rounds the
// bound down, makes the key unique, and spares the memory for an id.
//
// The order provides is_queue_deep(), which says when to enlarge the pool.

// uses order/list_reader
// uses order/pool

// Indices into a list this long leave too few bits for a good bound.
const LONG_LIST = 8192u;

// Splats that lie wholly nearer than this have been blended in an earlier pass.
var<private> finished_depth: f32;
// Keys that have been read, and go into the pool with its next batch.
var<workgroup> overflow: array<u32, BATCH>;
var<private> overflow_len: u32;
// A lower bound on the depth keys of the splats that are not yet pooled.
var<workgroup> unpooled_bound: u32;
// A lower bound on the depth keys of the splats from each index of the batch on. Its length keeps other arrays aligned.
var<workgroup> later_bounds: array<u32, BATCH + 4u>;

fn rewind() {
    rewind_list();
    pooled = 0u;
    overflow_len = 0u;
}

fn has_unpooled() -> bool {
    return has_unread() || overflow_len > 0u;
}

fn has_batch() -> bool {
    return has_unpooled() || pooled > 0u;
}

fn list_index_mask() -> u32 {
    return 0xffffffffu >> countLeadingZeros((list.y - list.x) | SLOT_MASK);
}

fn id_of(key: u32) -> u32 {
    return id_in(entries[list.x + (key & list_index_mask())]);
}

// A lower bound on the depth keys of a splat, and of all that follow it in the list.
fn listed_bound(id: u32) -> u32 {
    return key_of(nearest_of(load_splat(id), load_depth(id)));
}

// A lower bound on the depth keys from this index of the pool on.
fn pooled_bound(index: u32) -> u32 {
    let key = pool_key(index);
    let rounded = select(MAX_KEY, key & ~list_index_mask(), index < pooled);
    if list.y - list.x < LONG_LIST || index >= pooled {
        return rounded;
    }
    // Keys that were rounded alike are in the order of the list, so its bound holds among them.
    return clamp(listed_bound(id_of(key)), rounded, (key | list_index_mask()) & ~SLOT_MASK);
}

// Fills `new_keys` with the keys of the next splats that matter to this pass, and returns how many there are.
fn read_keys() -> u32 {
    var count = overflow_len;
    new_keys[thread] = select(MAX_KEY, overflow[thread], thread < count);
    workgroupBarrier();
    while workgroup_any((count <= BATCH) & has_unread()) {
        let entry = read_entry();
        let splat = load_splat(entry.id);
        let depth = load_depth(entry.id);
        let range = depth_range(splat, depth, rays);
        let key = (key_of(range.x) & ~list_index_mask()) | entry.index;
        let keep = entry.is_listed & may_hit(splat, rays) & (range.y >= finished_depth);
        let kept = vote(keep);
        let index = count + rank_in(kept);
        if keep & (index < BATCH) {
            new_keys[index] = key;
        }
        if keep & (index >= BATCH) {
            overflow[index - BATCH] = key;
        }
        if keep & (index == BATCH) {
            unpooled_bound = key_of(nearest_of(splat, depth));
        }
        count += countOneBits(kept);
    }
    if count <= BATCH && thread == 0u {
        unpooled_bound = key_of(FAR);
    }
    overflow_len = max(count, BATCH) - BATCH;
    return min(count, BATCH);
}

// Whether the pool has a batch that no later splat can precede.
fn has_final_batch() -> bool {
    return pooled > BATCH && pool_key(BATCH - 1u) <= unpooled_bound;
}

fn next_batch() {
    if uniform_bool((pool_size < LARGE_POOL) & is_queue_deep()) {
        enlarge_pool();
    }
    while uniform_bool(pooled + BATCH <= pool_size && has_unpooled() && !has_final_batch()) {
        add_to_pool(read_keys());
    }
    later_bounds[thread + 1u] = clamp(pooled_bound(thread + 1u), MIN_HIT_KEY, unpooled_bound);
    var id = 0u;
    if thread < pooled {
        id = id_of(pool_key(thread));
    }
    share_batch(id, thread < pooled);
    take_from_pool();
}
