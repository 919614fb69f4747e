// The queue order: hits arrive in global order, and whenever frame.queue_size are waiting the nearest is blended.
//
// The queue is always full, at first of empty keys, so one key goes out for each that comes in. Index 0 holds the key
// that went out last, whose slot is free.

// uses order/feed_as_listed
// uses order/k_buffer

const FAST_SLOTS = 16u;
const POOL_WORDS = 0u;

// The queue proper. It is never indexed by a variable, so it stays in registers.
var<private> waiting: array<vec4u, QUADS>;

fn begin_pass() {
    for (var quad = 0u; quad < QUADS; quad++) {
        for (var i = 0u; i < 4u; i++) {
            let index = 4u * quad + i;
            waiting[quad][i] = select(MAX_KEY, empty_key(index), index < frame.queue_size);
        }
    }
}

// Replaces the key that went out with `key`, and blends the nearest.
fn exchange(key: u32) {
    waiting[0].x = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        let next = select(waiting[min(quad + 1u, QUADS - 1u)].x, MAX_KEY, quad == QUADS - 1u);
        waiting[quad] = min(max(waiting[quad], vec4u(key)), vec4u(waiting[quad].yzw, next));
    }
    if ties(waiting[0].x, waiting[0].y) {
        // The XOR changes no tie. It stops the compiler from maintaining the copy on the common path too.
        for (var quad = 0u; quad < QUADS; quad++) {
            queue[quad] = waiting[quad] ^ vec4u(waiting[0].x & ~SLOT_MASK);
        }
        break_ties(0u, 1u);
    }
    if waiting[0].x >= MIN_HIT_KEY {
        blend_key(waiting[0].x);
    }
}

fn visit(first: u32) {
    for (var i = first; i < first + STEP; i++) {
        let key = test_splat(i, waiting[0].x);
        if key >= MIN_HIT_KEY && is_active(0u) {
            exchange(key);
        }
    }
}

fn needs_more() -> bool {
    return is_active(0u);
}

fn end_pass() -> bool {
    while is_active(0u) && waiting[0].y != MAX_KEY {
        exchange(MAX_KEY);
    }
    return false;
}
