// The exact order, for any number of hits, in bounded memory.
//
// Splats arrive with a bound that no later hit is nearer than, so a waiting hit that is nearer is safe to blend.
// Four hits at a time are merged into the queue, and its nearest four go out. While those are not safe at every pixel
// the queue grows instead, and it shrinks again when it can, so a hit costs what its surroundings need.
//
// A pixel whose queue is full gives up its farthest four, and the nearest of them becomes its horizon. This pass
// blends only what precedes the horizon, and the next pass starts from it. A pass with a horizon blends most of a
// queue's worth of hits, so the passes end.

// uses order/feed_nearest_first
// uses order/hit_queue

const READ_AHEAD = false;

// The quads in use, the same in every thread. Between steps, quad 0 and those not in use only carry free slots.
var<private> quads: u32;
// This pass takes the hits from `resume` up to `horizon`, which it leaves out.
var<private> resume: Hit;
var<private> horizon: Hit;
// Whether any pixel of the workgroup has had a horizon.
var<private> limited: bool;
// No hit that is still to come has a key below this.
var<private> bound: u32;

var<workgroup> resume_keys: array<u32, BATCH>;

fn begin_pass() {
    for (var quad = 0u; quad < QUADS; quad++) {
        queue[quad] = blanks(4u * quad + vec4u(0u, 1u, 2u, 3u));
    }
    quads = 1u;
    bound = 0u;
    resume = horizon;
    horizon = Hit(LAST_KEY, 0u);
    if limited {
        resume_keys[thread] = resume.key;
        workgroupBarrier();
        var least = LAST_KEY;
        for (var other = 0u; other < BATCH; other++) {
            least = min(least, resume_keys[other]);
        }
        finished_depth = depth_of(least);
    }
}

fn blanks(keys: vec4u) -> vec4u {
    return vec4u(blank(keys.x), blank(keys.y), blank(keys.z), blank(keys.w));
}

fn ordered(a: u32, b: u32) -> vec2u {
    return vec2u(min(a, b), max(a, b));
}

fn sort_four(keys: vec4u) -> vec4u {
    let a = ordered(keys.x, keys.y);
    let b = ordered(keys.z, keys.w);
    return merge_twos(a, b);
}

fn merge_twos(a: vec2u, b: vec2u) -> vec4u {
    let low = ordered(a.x, b.x);
    let high = ordered(a.y, b.y);
    return vec4u(low.x, ordered(low.y, high.x), high.y);
}

// Batcher's odd-even merge. Quad 0 gets the nearer four.
fn merge_with_front(quad: u32) {
    let even = merge_twos(queue[0].xz, queue[quad].xz);
    let odd = merge_twos(queue[0].yw, queue[quad].yw);
    let middle = ordered(odd.y, even.z);
    queue[0] = vec4u(even.x, ordered(odd.x, even.y), middle.x);
    queue[quad] = vec4u(middle.y, ordered(odd.z, even.w), odd.w);
}

// Moves every quad one place back, and the last to the front.
fn rotate_back() {
    let last = queue[QUADS - 1u];
    for (var quad = QUADS - 1u; quad > 0u; quad--) {
        queue[quad] = queue[quad - 1u];
    }
    queue[0] = last;
}

// Moves every quad one place forward, and the free slots of the first to the back.
fn rotate_forward() {
    let first = blanks(queue[0]);
    for (var quad = 1u; quad < QUADS; quad++) {
        queue[quad - 1u] = queue[quad];
    }
    queue[QUADS - 1u] = first;
}

fn is_safe(quad: u32) -> bool {
    return queue[quad].w < bound || !is_open(0u);
}

fn blend_front() {
    let differences = queue[0] ^ vec4u(queue[0].yzw, queue[1].x);
    if min(min(differences.x, differences.y), min(differences.z, differences.w)) <= SLOT_MASK && is_open(0u) {
        settle_ties(4u);
    }
    for (var i = 0u; i < 4u; i++) {
        blend_key(queue[0][i]);
    }
}

// Blanks the keys that belong to another pass.
fn within_pass(keys: vec4u) -> vec4u {
    var kept = keys;
    let outside = ((keys | vec4u(SLOT_MASK)) < vec4u(resume.key)) | ((keys & vec4u(~SLOT_MASK)) > vec4u(horizon.key));
    let on_edge = min(keys ^ vec4u(resume.key), keys ^ vec4u(horizon.key)) <= vec4u(SLOT_MASK);
    if any(on_edge & (keys >= vec4u(LEAST_KEY))) {
        for (var i = 0u; i < 4u; i++) {
            let hit = hit_of(kept.x);
            let inside = hit.key >= LEAST_KEY && !precedes(hit, resume) && precedes(hit, horizon);
            kept = vec4u(kept.yzw, select(blank(hit.key), hit.key, inside));
        }
    }
    return select(kept, blanks(keys), outside);
}

fn visit(first: u32) {
    var keys: vec4u;
    for (var i = 0u; i < 4u; i++) {
        keys[i] = admit(first + i, queue[0][i]);
    }
    if limited {
        keys = within_pass(keys);
    }
    queue[0] = sort_four(keys);
    for (var quad = QUADS - 1u; quad > 0u; quad--) {
        if quad < quads {
            merge_with_front(quad);
        }
    }

    bound = later_bounds[first + 3u];
    let waiting = vote(!is_safe(0u)) != 0u;
    if waiting && quads < QUADS {
        rotate_back();
        quads++;
        return;
    }
    limited |= waiting;
    if is_safe(0u) {
        blend_front();
    } else {
        give_up_farthest();
    }
}

fn give_up_farthest() {
    let last = queue[QUADS - 1u].x;
    if ties(queue[QUADS - 2u].w, last) || ties(last, queue[QUADS - 1u].y) {
        settle_ties(QUEUE_PLACES);
    }
    horizon = hit_of(last);
    rotate_back();
}

fn end_batch() {
    if !has_batch() {
        bound = LAST_KEY;
    }
    while quads > 1u && vote(!is_safe(1u)) == 0u {
        rotate_forward();
        quads--;
        blend_front();
    }
}

// Once the bound has passed the horizon, the queue holds all that this pass will blend.
fn wants_more() -> bool {
    return is_open(0u) && bound <= horizon.key;
}

fn end_pass() -> bool {
    // Every hit that still waits is safe by now, so end_batch() has blended it.
    if horizon.key == LAST_KEY {
        close(0u);
    }
    horizon.key = select(LAST_KEY, horizon.key, is_open(0u));
    return is_open(0u);
}
