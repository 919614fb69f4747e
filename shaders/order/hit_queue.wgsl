// A pixel's priority queue of hits, for the orders that sort per pixel.
//
// The queue is a sorted array of keys in registers. A key is the upper bits of a depth and the number of a slot in
// workgroup memory, which holds the rest of the hit. Inserting a key then costs one min and one max for each place.
// Keys that agree in their depth bits are rare, and are settled from the slots.
//
// The queue is always full: it starts with blanks that are nearer than any hit, and is drained by pushing fillers
// that are farther. So one key goes out for each that comes in.
//
// Constants: QUEUE_PLACES, a multiple of 4, and QUEUE_SLOTS, which is one more than the most keys that are held.

const QUADS = QUEUE_PLACES / 4u;
const SLOT_BITS = firstLeadingBit(QUEUE_SLOTS - 1u) + 1u;
const SLOT_MASK = (1u << SLOT_BITS) - 1u;
// A slot holds a splat's id, under the depth bits that its key has no room for.
const ID_BITS = 27u;

// A Hit's depth stays within these, leaving room for the blanks below and the fillers above.
const LEAST_DEPTH = 0x00800000u;
const GREATEST_DEPTH = 0x7f000000u;
const UNUSED_PLACE = 0xffffffffu;

struct Hit {
    // The bits of a positive float, which order as the floats do.
    depth: u32,
    id: u32,
}

var<private> queue: array<vec4u, QUADS>;
var<private> free_slot: u32;
var<workgroup> slots: array<array<u32, BATCH>, QUEUE_SLOTS>;

fn depth_bits(depth: f32) -> u32 {
    return u32(clamp(bitcast<i32>(depth), i32(LEAST_DEPTH), i32(GREATEST_DEPTH)));
}

// The hit of splat i of the batch. This is the only place where depth is computed, so every pass agrees on it.
fn batch_hit(i: u32) -> Hit {
    return Hit(depth_bits(depth_at(batch[i], batch_depths[i], pixels[0].center)), batch_ids[i]);
}

// By depth, then in global order.
fn precedes(a: Hit, b: Hit) -> bool {
    if a.depth != b.depth {
        return a.depth < b.depth;
    }
    let keys = vec2f(depths[a.id].global_key, depths[b.id].global_key);
    return keys.x < keys.y || (keys.x == keys.y && a.id < b.id);
}

// The least key that a hit at this depth can have. The sign bit is not needed.
fn key_of(depth: u32) -> u32 {
    return (depth << 1u) & ~SLOT_MASK;
}

fn holds_hit(key: u32) -> bool {
    return key >= key_of(LEAST_DEPTH) && key <= (key_of(GREATEST_DEPTH) | SLOT_MASK);
}

fn hit_of(key: u32) -> Hit {
    let slot = slots[key & SLOT_MASK][thread];
    return Hit(((key & ~SLOT_MASK) >> 1u) | (slot >> ID_BITS), extractBits(slot, 0u, ID_BITS));
}

// Puts a hit in the free slot, and returns its key.
fn admit(hit: Hit) -> u32 {
    slots[free_slot][thread] = (hit.depth << ID_BITS) | hit.id;
    return key_of(hit.depth) | free_slot;
}

// Fills `len` places with blanks. Their depths differ, so they never tie.
fn clear_queue(len: u32) {
    for (var quad = 0u; quad < QUADS; quad++) {
        let places = 4u * quad + vec4u(0u, 1u, 2u, 3u);
        queue[quad] = select(vec4u(UNUSED_PLACE), places * (SLOT_MASK + 2u), places < vec4u(len));
    }
    free_slot = len;
}

// `key` has left the queue, and keys still in it have the same depth bits. Such keys are interchangeable, so this
// swaps slots until `key` has the nearest of their hits, or the farthest.
fn settle_tie(key: u32, nearest: bool) {
    var tied = vec2u();
    for (var quad = 0u; quad < QUADS; quad++) {
        for (var i = 0u; i < 4u; i++) {
            let other = queue[quad][i];
            let bit = u32((other ^ key) <= SLOT_MASK) << (other & SLOT_MASK & 31u);
            tied |= select(vec2u(bit, 0u), vec2u(0u, bit), (other & SLOT_MASK) >= 32u);
        }
    }
    while any(tied != vec2u()) {
        let slot = select(32u + firstTrailingBit(tied.y), firstTrailingBit(tied.x), tied.x != 0u);
        tied &= tied - vec2u(1u, u32(tied.x == 0u));
        if precedes(hit_of((key & ~SLOT_MASK) | slot), hit_of(key)) == nearest {
            let displaced = slots[key & SLOT_MASK][thread];
            slots[key & SLOT_MASK][thread] = slots[slot][thread];
            slots[slot][thread] = displaced;
        }
    }
}

// Inserts `key`, and takes out the nearest.
fn exchange_nearest(key: u32) -> u32 {
    let nearest = min(key, queue[0].x);
    for (var quad = 0u; quad < QUADS; quad++) {
        let next = select(queue[min(quad + 1u, QUADS - 1u)].x, UNUSED_PLACE, quad == QUADS - 1u);
        queue[quad] = min(max(queue[quad], vec4u(key)), vec4u(queue[quad].yzw, next));
    }
    if (queue[0].x ^ nearest) <= SLOT_MASK {
        settle_tie(nearest, true);
    }
    free_slot = nearest & SLOT_MASK;
    return nearest;
}

// Inserts `key`, and takes out the farthest. Every place must be in use.
fn exchange_farthest(key: u32) -> u32 {
    let farthest = max(key, queue[QUADS - 1u].w);
    var previous = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        let old = queue[quad];
        queue[quad] = max(min(old, vec4u(key)), vec4u(previous, old.xyz));
        previous = old.w;
    }
    if (queue[QUADS - 1u].w ^ farthest) <= SLOT_MASK {
        settle_tie(farthest, false);
    }
    free_slot = farthest & SLOT_MASK;
    return farthest;
}

// Inserts `key`, and blends the nearest hit. Its alpha is cheaper to compute again than to keep.
fn push_and_blend(key: u32) {
    let nearest = exchange_nearest(key);
    if holds_hit(nearest) {
        let splat = splats[hit_of(nearest).id];
        blend(0u, log2_alpha(splat, pixels[0].center), color_of(splat));
    }
}

// Blends what is left in a queue of `len` keys.
fn drain_queue(len: u32) {
    for (var i = 1u; i <= len && is_open(0u); i++) {
        push_and_blend(key_of(GREATEST_DEPTH) + (i << SLOT_BITS) + free_slot);
    }
}
