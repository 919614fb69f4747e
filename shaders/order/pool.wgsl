// A sorted ring of distinct keys, smallest first, which the workgroup fills and empties a batch at a time.
//
// It lies in `fast_memory`, before the queue's fast slots. Enlarged, it takes their memory too.

// uses order/k_buffer

// Powers of two.
const POOL_WORDS = 128u;
const LARGE_POOL = POOL_WORDS + FAST_SLOTS * BATCH;
const_assert countOneBits(POOL_WORDS) == 1u && countOneBits(LARGE_POOL) == 1u;

var<private> pool_size: u32;
// The count of the keys that have been taken, and of those that remain.
var<private> pool_start: u32;
var<private> pooled: u32;
var<workgroup> new_keys: array<u32, BATCH>;
// A bit for each index that goes to a new key.
var<workgroup> new_key_bits: array<atomic<u32>, LARGE_POOL / BATCH>;

fn pool_word(index: u32) -> u32 {
    return (pool_start + index) & (pool_size - 1u);
}

fn pool_key(index: u32) -> u32 {
    return fast_memory[pool_word(index)];
}

fn use_small_pool() {
    pool_size = POOL_WORDS;
    fast_slots = FAST_SLOTS;
}

fn enlarge_pool() {
    vacate_fast_slots();
    workgroupBarrier();
    // With the small ring repeated, each key is where the large ring looks for it.
    for (var word = POOL_WORDS + thread; word < LARGE_POOL; word += BATCH) {
        fast_memory[word] = fast_memory[word % POOL_WORDS];
    }
    pool_size = LARGE_POOL;
    workgroupBarrier();
}

// The number of keys below this one, in the pool and in `new_keys`.
fn merged_rank(key: u32) -> u32 {
    var index = 0u;
    for (var stride = pool_size / 2u; stride > 0u; stride /= 2u) {
        let probe = index + stride;
        index = select(index, probe, (probe <= pooled) & (pool_key(probe - 1u) < key));
    }
    for (var other = 0u; other < BATCH; other++) {
        index += u32(new_keys[other] < key);
    }
    return index;
}

// Merges in the first `count` keys of `new_keys`, whose others are MAX_KEY. There must be capacity for a whole batch.
fn add_to_pool(count: u32) {
    if thread < LARGE_POOL / BATCH {
        atomicStore(&new_key_bits[thread], 0u);
    }
    workgroupBarrier();
    let key = new_keys[thread];
    let index = merged_rank(key);
    if thread < count {
        atomicOr(&new_key_bits[index / BATCH], 1u << (index % BATCH));
    }
    pooled += count;

    // From the far end, each old key moves up by the number of new ones below it.
    var below = count;
    var has_more = uniform_bool(below > 0u);
    for (var row = (pooled - 1u) / BATCH; has_more; row--) {
        let are_new = atomicLoad(&new_key_bits[row]);
        below -= countOneBits(are_new);
        let moved = pool_key(row * BATCH + thread - below - rank_in(are_new));
        // This barrier also separates the reads from the writes.
        has_more = uniform_bool(below > 0u);
        fast_memory[pool_word(row * BATCH + thread)] = moved;
    }
    workgroupBarrier();
    if thread < count {
        fast_memory[pool_word(index)] = key;
    }
    workgroupBarrier();
}

// Drops up to a batch of the smallest keys.
fn take_from_pool() {
    let count = min(pooled, BATCH);
    pool_start += count;
    pooled -= count;
}
