// The queue order: hits arrive in global order, and whenever frame.queue_size are waiting the nearest is blended.
//
// The queue is always full, at first of empty keys, so one key goes out for each that comes in. Index 0 holds the key
// that went out last. It is blended as the next comes in and takes its slot, so that the two jobs overlap.

// uses order/k_buffer
// uses order/list_reader

const FAST_SLOTS = 16u;
const POOL_WORDS = 0u;

// The queue proper. It is never indexed by a variable, so it stays in registers.
var<private> waiting: array<vec4u, QUADS>;
// While the nearest keys stay one run of ties, indices 1 to `run_end` - 1 of `queue` are a ring of hits in their true
// order, which starts at index `run_start`. So many layers at one depth cost one comparison each.
var<private> run_start: u32;
var<private> run_end: u32;

fn begin_block() {
    run_end = 0u;
}

fn begin_pass() {
    rewind_list();
    for (var quad = 0u; quad < QUADS; quad++) {
        for (var i = 0u; i < 4u; i++) {
            let index = 4u * quad + i;
            waiting[quad][i] = select(MAX_KEY, empty_key(index), index < frame.queue_size);
            set_slot(index, 0u);
        }
    }
}

// Sorts the hits whose keys tie with the nearest.
fn sort_run() {
    // The XOR changes no tie. It stops the compiler from maintaining the copy on the common path too.
    for (var quad = 0u; quad < QUADS; quad++) {
        queue[quad] = waiting[quad] ^ vec4u(waiting[0].x & ~SLOT_MASK);
    }
    break_ties(0u, 1u);
    run_start = 1u;
    for (run_end = 2u; run_end < QUEUE_CAPACITY && ties(0u, key_at(run_end)); run_end++) {}
}

// If the new hit, at index 0, is the farthest of the run, it changes places with the nearest.
fn extend_run() -> bool {
    // A ring of one could have gone out unnoticed, with no tie.
    if run_end <= 2u {
        return false;
    }
    let added = hit_of(key_at(0u));
    if !precedes(hit_of(key_at(select(run_start, run_end, run_start == 1u) - 1u)), added) {
        return false;
    }
    let nearest = hit_of(key_at(run_start));
    set_slot(added.key, nearest.id);
    set_slot(nearest.key, added.id);
    run_start = select(run_start + 1u, 1u, run_start + 1u == run_end);
    return true;
}

// Blends the hit that went out, and replaces it. The new key has no slot yet.
fn exchange(hit: Hit) {
    let out = waiting[0].x;
    blend_key(out);
    set_slot(out, hit.id);
    let key = hit.key | (out & SLOT_MASK);
    waiting[0].x = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        let next = select(waiting[min(quad + 1u, QUADS - 1u)].x, MAX_KEY, quad == QUADS - 1u);
        waiting[quad] = min(max(waiting[quad], vec4u(key)), vec4u(waiting[quad].yzw, next));
    }
    if ties(waiting[0].x, waiting[0].y) {
        if !(key == waiting[0].x && extend_run()) {
            sort_run();
        }
    }
}

fn needs_batch() -> bool {
    return has_unread() & is_active(0u);
}

fn take_batch() {
    let entry = read_entry();
    share_batch(entry.id, entry.is_listed);
    while (own_splats != 0u) & is_active(0u) {
        let candidate = take_own_splat();
        if candidate.is_hit {
            exchange(Hit(key_of(candidate.depth), candidate.id));
        }
    }
}

fn end_pass() -> bool {
    while is_active(0u) && waiting[0].y != MAX_KEY {
        exchange(Hit(MAX_KEY, 0u));
    }
    blend_key(waiting[0].x);
    return false;
}
