// The k-buffer: the queue of one pixel's waiting hits, for the orders that sort per pixel.
//
// The queue is an array of keys, nearest first. A key is most of a depth's bits, and the number of a
// slot that holds the splat's id. So ordering two hits costs one min and one max. Keys that tie
// in their depth bits are rare, and are broken by a slow comparison.
//
// An empty key stands for no hit. It is nearer than any hit, and ties with nothing.
//
// Constants: QUEUE_CAPACITY, a multiple of 4; FAST_SLOTS; and POOL_WORDS, which precede those in `fast_memory`.

const HAS_EXTRA_COST = true;
const QUADS = QUEUE_CAPACITY / 4u;
const SLOT_BITS = firstLeadingBit(QUEUE_CAPACITY - 1u) + 1u;
const SLOT_MASK = (1u << SLOT_BITS) - 1u;

// Keys tell depths apart over 32 octaves from frame.min_key_depth, which takes 28 bits. Beyond that range they tie.
const DEPTH_BITS = 28u;
const MIN_HIT_KEY = QUEUE_CAPACITY << SLOT_BITS;
// Farther than any hit.
const MAX_KEY = 0xffffffffu;

struct Hit {
    key: u32,
    id: u32,
}

var<private> queue: array<vec4u, QUADS>;
// More workgroup memory would lower occupancy. So it holds only
// the batch's ids and the slots that are used most. The rest are in private memory, which is slower.
var<workgroup> batch: array<u32, BATCH>;
var<workgroup> fast_memory: array<u32, POOL_WORDS + min(FAST_SLOTS, QUEUE_CAPACITY) * BATCH>;
var<private> fast_slots = FAST_SLOTS;
var<private> slots: array<u32, QUEUE_CAPACITY>;

fn put_in_batch(i: u32, entry: Entry) {
    batch[i] = entry.id;
}

fn pad_batch(i: u32) {
    batch[i] = 0u;
}

fn is_fast(key: u32) -> bool {
    return QUEUE_CAPACITY <= FAST_SLOTS || (key & SLOT_MASK) < fast_slots;
}

fn fast_word(key: u32) -> u32 {
    return POOL_WORDS + (key & SLOT_MASK) * BATCH + thread;
}

// Moves the fast slots to private memory, permanently.
fn vacate_fast_slots() {
    for (var slot = 0u; slot < min(FAST_SLOTS, QUEUE_CAPACITY); slot++) {
        slots[slot] = fast_memory[fast_word(slot)];
    }
    fast_slots = 0u;
}

fn set_slot(key: u32, id: u32) {
    if is_fast(key) {
        fast_memory[fast_word(key)] = id;
    } else {
        slots[key & SLOT_MASK] = id;
    }
}

// The smallest key that a hit at this depth can have.
fn key_of(depth: f32) -> u32 {
    const SHIFT = 32u - DEPTH_BITS;
    let base = bitcast<i32>(frame.min_key_depth);
    let bits = clamp(bitcast<i32>(depth), base + i32(MIN_HIT_KEY >> SHIFT), base + i32((MAX_KEY - 2u * SLOT_MASK) >> SHIFT));
    return (u32(bits - base) << SHIFT) & ~SLOT_MASK;
}

// A lower bound on the depth of a hit with this key.
fn depth_of(key: u32) -> f32 {
    let bits = bitcast<u32>(frame.min_key_depth) + ((key & ~SLOT_MASK) >> (32u - DEPTH_BITS));
    return select(bitcast<f32>(bits), 0.0, key <= (MIN_HIT_KEY | SLOT_MASK));
}

// The empty key with this key's slot.
fn empty_key(key: u32) -> u32 {
    return (key & SLOT_MASK) * (SLOT_MASK + 2u);
}

fn ties(a: u32, b: u32) -> bool {
    return (a ^ b) <= SLOT_MASK;
}

fn hit_of(key: u32) -> Hit {
    if is_fast(key) {
        return Hit(key, fast_memory[fast_word(key)]);
    }
    return Hit(key, slots[key & SLOT_MASK]);
}

// The key of splat i of the batch, which takes the slot of the key `free`. It is empty if the splat is no hit.
fn test_splat(i: u32, free: u32) -> u32 {
    let id = batch[i];
    let splat = load_splat(id);
    let hit = is_hit(0u, i, id, shade(splat, pixels[0].sample_point).a) & (i < batch_len);
    set_slot(free, id);
    return select(empty_key(free), key_of(depth_at(splat, load_depth(id), pixels[0].sample_point)) | (free & SLOT_MASK), hit);
}

// Alpha is cheaper to compute again than to keep.
fn blend_key(key: u32) {
    let id = hit_of(key).id;
    blend(0u, key >= MIN_HIT_KEY, id, shade(load_splat(id), pixels[0].sample_point));
}

// What orders hits whose keys tie: the full-precision depth, then the global order.
fn tie_break_key(id: u32) -> vec3u {
    let splat = load_splat(id);
    let depth = load_depth(id);
    return vec3u(bitcast<u32>(depth_at(splat, depth, pixels[0].sample_point)), global_key_of(splat, depth), id);
}

fn precedes(a: Hit, b: Hit) -> bool {
    if !ties(a.key, b.key) {
        return a.key < b.key;
    }
    // This takes about as long as a hit does. One call in 1024 reports the cost of all: four entries of 256 pixels.
    if (a.id + BATCH * thread) % 1024u == 0u {
        add_extra_cost(4u);
    }
    let first = tie_break_key(a.id);
    let second = tie_break_key(b.id);
    let before = first < second;
    return select(select(before.z, before.y, first.y != second.y), before.x, first.x != second.x);
}

fn key_at(index: u32) -> u32 {
    return queue[index / 4u][index % 4u];
}

// Sorts the hits of every run of tied keys that starts from index `start` up to `end`. Tied keys are
// interchangeable, so only their slots' contents move.
fn break_ties(start: u32, end: u32) {
    for (var index = start + 1u; index < QUEUE_CAPACITY; index++) {
        let tied = ties(key_at(index - 1u), key_at(index));
        if !tied && index >= end {
            return;
        }
        for (var at = index; tied && at > start; at--) {
            let near = hit_of(key_at(at - 1u));
            let far = hit_of(key_at(at));
            if precedes(near, far) {
                break;
            }
            set_slot(near.key, far.id);
            set_slot(far.key, near.id);
        }
    }
}
