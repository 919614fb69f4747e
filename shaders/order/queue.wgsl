// The queue order: hits arrive in global order, and whenever frame.queue_size are waiting the nearest is blended.
//
// The queue is always full, at first of blanks, so one key goes out for each that comes in. Place 0 holds the key
// that went out last, whose slot is free.

// uses order/feed_as_listed
// uses order/hit_queue

const READ_AHEAD = false;

fn begin_pass() {
    for (var quad = 0u; quad < QUADS; quad++) {
        for (var i = 0u; i < 4u; i++) {
            let place = 4u * quad + i;
            queue[quad][i] = select(LAST_KEY, blank(place), place < frame.queue_size);
            slots[place][thread] = 0u;
        }
    }
}

// Puts `key` in the place of the one that went out, and blends the nearest.
fn exchange(key: u32) {
    queue[0].x = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        let next = select(queue[min(quad + 1u, QUADS - 1u)].x, LAST_KEY, quad == QUADS - 1u);
        queue[quad] = min(max(queue[quad], vec4u(key)), vec4u(queue[quad].yzw, next));
    }
    if ties(queue[0].x, queue[0].y) {
        settle_ties(1u);
    }
    blend_key(queue[0].x);
}

fn visit(first: u32) {
    for (var i = first; i < first + STEP; i++) {
        let key = admit(i, queue[0].x);
        if key >= LEAST_KEY && is_open(0u) {
            exchange(key);
        }
    }
}

fn end_batch() {}

fn wants_more() -> bool {
    return is_open(0u);
}

fn end_pass() -> bool {
    while is_open(0u) && queue[0].y != LAST_KEY {
        exchange(LAST_KEY);
    }
    return false;
}
