// The hits that wait at one pixel, for the orders that sort per pixel.
//
// The queue is an array of keys, nearest first. A key is most of a depth's bits, and the number of a
// slot that holds the splat's id. So ordering two hits costs one min and one max. Keys that tie
// in their depth bits are rare, and are broken by a slow comparison.
//
// A blank is a key that stands for no hit. It is nearer than any hit, and ties with nothing.
//
// Constants: QUEUE_PLACES, a multiple of 4; FAST_SLOTS; and POOL_WORDS, which precede those in `fast_memory`.

const HAS_EXTRA_COST = true;
const QUADS = QUEUE_PLACES / 4u;
const SLOT_BITS = firstLeadingBit(QUEUE_PLACES - 1u) + 1u;
const SLOT_MASK = (1u << SLOT_BITS) - 1u;

// Keys tell depths apart over 32 octaves from frame.least_depth, which takes 28 bits. Beyond that range they tie.
const DEPTH_BITS = 28u;
const LEAST_KEY = QUEUE_PLACES << SLOT_BITS;
// Farther than any hit.
const LAST_KEY = 0xffffffffu;

struct Hit {
    key: u32,
    id: u32,
}

var<private> queue: array<vec4u, QUADS>;
// Drivers give so little workgroup memory that more of it would let fewer workgroups run at once. So it holds only
// the batch's ids and the slots that are used most. The rest are in private memory, which is slower.
var<workgroup> batch: array<u32, BATCH>;
var<workgroup> fast_memory: array<u32, POOL_WORDS + min(FAST_SLOTS, QUEUE_PLACES) * BATCH>;
var<private> fast_slots = FAST_SLOTS;
var<private> slots: array<u32, QUEUE_PLACES>;

fn put_in_batch(i: u32, entry: Entry) {
    batch[i] = entry.id;
}

fn pad_batch(i: u32) {
    batch[i] = 0u;
}

fn is_fast(key: u32) -> bool {
    return QUEUE_PLACES <= FAST_SLOTS || (key & SLOT_MASK) < fast_slots;
}

fn fast_word(key: u32) -> u32 {
    return POOL_WORDS + (key & SLOT_MASK) * BATCH + thread;
}

// Moves the fast slots to private memory, for good.
fn vacate_fast_slots() {
    for (var slot = 0u; slot < min(FAST_SLOTS, QUEUE_PLACES); slot++) {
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

// The least key that a hit at this depth can have.
fn key_of(depth: f32) -> u32 {
    const SHIFT = 32u - DEPTH_BITS;
    let least = bitcast<i32>(frame.least_depth);
    let bits = clamp(bitcast<i32>(depth), least + i32(LEAST_KEY >> SHIFT), least + i32((LAST_KEY - 2u * SLOT_MASK) >> SHIFT));
    return (u32(bits - least) << SHIFT) & ~SLOT_MASK;
}

// A depth that no hit with this key is nearer than.
fn depth_of(key: u32) -> f32 {
    let bits = bitcast<u32>(frame.least_depth) + ((key & ~SLOT_MASK) >> (32u - DEPTH_BITS));
    return select(bitcast<f32>(bits), 0.0, key <= (LEAST_KEY | SLOT_MASK));
}

// The blank with this key's slot.
fn blank(key: u32) -> u32 {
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

// The key of splat i of the batch, which takes the slot of the key `free`. It is a blank if the splat is no hit.
fn admit(i: u32, free: u32) -> u32 {
    let id = batch[i];
    let splat = load_splat(id);
    let hit = is_hit(0u, i, id, shade(splat, pixels[0].sight).a) & (i < batch_len);
    set_slot(free, id);
    return select(blank(free), key_of(depth_at(splat, load_depth(id), pixels[0].sight)) | (free & SLOT_MASK), hit);
}

// Alpha is cheaper to compute again than to keep.
fn blend_key(key: u32) {
    let id = hit_of(key).id;
    blend(0u, key >= LEAST_KEY, id, shade(load_splat(id), pixels[0].sight));
}

// What orders hits whose keys tie: the whole depth, then the global order.
fn rank_of(id: u32) -> vec3u {
    let splat = load_splat(id);
    let depth = load_depth(id);
    return vec3u(bitcast<u32>(depth_at(splat, depth, pixels[0].sight)), global_key_of(splat, depth), id);
}

fn precedes(a: Hit, b: Hit) -> bool {
    if !ties(a.key, b.key) {
        return a.key < b.key;
    }
    // This takes about as long as a hit does. One call in 1024 pays for all, as four entries of 256 pixels.
    if (a.id + BATCH * thread) % 1024u == 0u {
        add_extra_cost(4u);
    }
    let first = rank_of(a.id);
    let second = rank_of(b.id);
    let before = first < second;
    return select(select(before.z, before.y, first.y != second.y), before.x, first.x != second.x);
}

fn key_at(place: u32) -> u32 {
    return queue[place / 4u][place % 4u];
}

// Puts in order the hits of every run of tied keys that starts from place `start` up to `end`. Tied keys are
// interchangeable, so only their slots' contents move.
fn break_ties(start: u32, end: u32) {
    for (var place = start + 1u; place < QUEUE_PLACES; place++) {
        let tied = ties(key_at(place - 1u), key_at(place));
        if !tied && place >= end {
            return;
        }
        for (var at = place; tied && at > start; at--) {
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
