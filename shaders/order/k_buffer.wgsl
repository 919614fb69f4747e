// The k-buffer: the queue of one pixel's waiting hits, for the orders that sort per pixel.
//
// The queue is an array of keys, nearest first. A key is most of a depth's bits, and the number of a
// slot that holds the splat's id. So ordering two hits costs one min and one max. Keys that tie
// in their depth bits are rare, and are broken by a slow comparison.
//
// An empty key stands for no hit. It is nearer than any hit, and ties with nothing.
//
// Constants: QUEUE_CAPACITY, a multiple of 4; FAST_SLOTS; and POOL_WORDS, which precede those in `fast_memory`.

const HAS_QUEUE = true;
const QUADS = QUEUE_CAPACITY / 4u;
const SLOT_BITS = firstLeadingBit(QUEUE_CAPACITY - 1u) + 1u;
const SLOT_MASK = (1u << SLOT_BITS) - 1u;

// Keys tell depths apart over the 30 octaves up to 1 / frame.key_scale, and beyond that they tie. They are made of the
// lowest 28 bits of a fraction from MIN_FRACTION to 1.
const MIN_FRACTION = 0x1p-30f;
const KEY_SHIFT = 4u;
const MIN_HIT_KEY = 1u << 27u;
// Farther than any hit.
const MAX_KEY = 0xffffffffu;

struct Hit {
    key: u32,
    id: u32,
}

// A splat of the batch, at this thread's pixel.
struct Candidate {
    id: u32,
    depth: f32,
    is_hit: bool,
}

var<private> queue: array<vec4u, QUADS>;
// A bit for each splat of the batch that this thread has still to take.
var<private> own_splats: u32;
// More workgroup memory would lower occupancy, so it holds only the slots that are used most. The rest are in private
// memory, which is slower.
var<workgroup> fast_memory: array<u32, POOL_WORDS + min(FAST_SLOTS, QUEUE_CAPACITY) * BATCH>;
var<private> fast_slots = FAST_SLOTS;
var<private> slots: array<u32, QUEUE_CAPACITY>;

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
    let fraction = saturate(fma(depth, frame.key_scale, MIN_FRACTION));
    return (bitcast<u32>(fraction) << KEY_SHIFT) & ~SLOT_MASK;
}

// A lower bound on the depth of a hit with this key.
fn depth_of(key: u32) -> f32 {
    let fraction = bitcast<f32>(bitcast<u32>(MIN_FRACTION) + ((key & ~SLOT_MASK) >> KEY_SHIFT) - (MIN_HIT_KEY >> KEY_SHIFT));
    return (fraction * (1.0 - DEPTH_MARGIN) - MIN_FRACTION) / frame.key_scale;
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

// Alpha is cheaper to compute again than to keep.
fn blend_splat(is_hit: bool, id: u32) {
    blend(0u, is_hit, id, shade(load_splat(id), pixels[0].sample_point));
}

fn blend_key(key: u32) {
    blend_splat(key >= MIN_HIT_KEY, hit_of(key).id);
}

// What orders hits whose keys tie: the full-precision depth, then the global order.
fn tie_break_key_at(id: u32, depth: f32) -> vec3u {
    return vec3u(bitcast<u32>(depth), load_global_order(id));
}

fn tie_break_key(id: u32) -> vec3u {
    return tie_break_key_at(id, depth_at(load_splat(id), load_depth(id), pixels[0].sample_point));
}

fn is_less(a: vec3u, b: vec3u) -> bool {
    return (a.x < b.x) | ((a.x == b.x) & ((a.y < b.y) | ((a.y == b.y) & (a.z < b.z))));
}

fn precedes(a: Hit, b: Hit) -> bool {
    if !ties(a.key, b.key) {
        return a.key < b.key;
    }
    // This takes about as long as a hit does. One call in 1024 reports the cost of all: four entries of 256 pixels.
    if (a.id + BATCH * thread) % 1024u == 0u {
        add_extra_cost(4u);
    }
    return is_less(tie_break_key(a.id), tie_break_key(b.id));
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
