// The exact order, for any number of hits, in bounded memory.
//
// Splats arrive with a bound that no later hit is nearer than, so a waiting hit that is nearer is safe to blend.
// Four hits at a time are merged into the queue, and its nearest four go out. While those are not safe at every pixel
// the queue grows instead, and it shrinks again when it can, so a hit costs what its surroundings need.
//
// A pixel whose queue is full evicts its farthest four, and the nearest of them becomes its horizon. This pass
// blends only what precedes the horizon, and the next pass starts from it. A pass with a horizon blends most of a
// queue's worth of hits, so the passes end.

// uses order/feed_nearest_first
// uses order/hit_queue

// Fewer than the queue order has, since the pool takes workgroup memory too.
const FAST_SLOTS = 12u;
const DEEP_QUEUE_QUADS = 6u;

// The waiting hits are in the quads of `queue` after quad `head`, which is the same in every thread. The quads before
// it only carry free slots. WGSL cannot tell that it is the same, so a branch on it that leads to a vote is a vote too.
var<private> head: u32;
// The quads before this one have not been written in this pass.
var<private> least_head: u32;
// Quad `head` and the next, in registers. The front holds the keys that are going out, and between steps their slots.
var<private> front: vec4u;
var<private> second: vec4u;
// This pass takes the hits from `resume` up to `horizon`, which it leaves out.
var<private> resume: Hit;
var<private> horizon: Hit;
// Whether any pixel of the workgroup has had a horizon.
var<private> limited: bool;
// No hit that is still to come has a key below this.
var<private> bound: u32;

fn begin_pass() {
    head = QUADS - 1u;
    least_head = head;
    front = first_blanks(head);
    second = vec4u(LAST_KEY);
    bound = 0u;
    resume = horizon;
    horizon = Hit(LAST_KEY, 0u);
    if any_thread(limited) {
        // The least of the threads' keys, a bit at a time.
        var least = 0u;
        for (var bit = 1u << 31u; bit > SLOT_MASK; bit >>= 1u) {
            least |= select(bit, 0u, any_thread(resume.key < (least | bit)));
        }
        finished_depth = depth_of(least);
    }
}

// Whether so many hits wait that the fast slots do little for them, and their memory serves better as a larger pool.
fn is_queue_deep() -> bool {
    return head + DEEP_QUEUE_QUADS < QUADS;
}

fn blanks(keys: vec4u) -> vec4u {
    return vec4u(blank(keys.x), blank(keys.y), blank(keys.z), blank(keys.w));
}

// The slots that a quad starts with. The last quads, which are used most, have the fast ones.
fn first_blanks(quad: u32) -> vec4u {
    return blanks(4u * (QUADS - 1u - quad) + vec4u(0u, 1u, 2u, 3u));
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

// Batcher's odd-even merge. `front` gets the nearer four, and the farther are returned.
fn merge_with_front(keys: vec4u) -> vec4u {
    let even = merge_twos(front.xz, keys.xz);
    let odd = merge_twos(front.yw, keys.yw);
    let middle = ordered(odd.y, even.z);
    front = vec4u(even.x, ordered(odd.x, even.y), middle.x);
    return vec4u(middle.y, ordered(odd.z, even.w), odd.w);
}

fn is_safe(keys: vec4u) -> bool {
    return (keys.w < bound) | !is_open(0u);
}

fn blend_front() {
    let differences = front ^ vec4u(front.yzw, second.x);
    if (min(min(differences.x, differences.y), min(differences.z, differences.w)) <= SLOT_MASK) & is_open(0u) {
        write_back();
        break_ties(4u * head, 4u * head + 4u);
    }
    for (var i = 0u; i < 4u; i++) {
        blend_key(front[i]);
    }
}

// Brings `queue` up to date.
fn write_back() {
    queue[head] = front;
    if head < QUADS - 1u {
        queue[head + 1u] = second;
    }
}

fn grow() {
    write_back();
    second = front;
    head--;
    if head < least_head {
        least_head = head;
        front = first_blanks(head);
    } else {
        front = queue[head];
    }
}

fn shrink() {
    queue[head] = front;
    front = second;
    head++;
    second = select(queue[min(head + 1u, QUADS - 1u)], vec4u(LAST_KEY), head == QUADS - 1u);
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
    for (var i = 0u; i < 4u; i++) {
        front[i] = admit(first + i, front[i]);
    }
    if limited {
        front = within_pass(front);
    }
    front = sort_four(front);
    if head < QUADS - 1u {
        for (var quad = QUADS - 1u; quad > head + 1u; quad--) {
            queue[quad] = merge_with_front(queue[quad]);
        }
        second = merge_with_front(second);
    }

    bound = later_bounds[first / STEP];
    if any_thread(!is_safe(front)) {
        if any_thread(head > 0u) {
            grow();
            return;
        }
        limited = true;
        evict_farthest();
    }
    blend_safe_quads();
}

// Frees a quad of a full queue. Where the front is not safe it stays, and blanks take its place.
//
// With an early return in place of the selects, NVIDIA's 580 driver makes the whole shader a tenth slower.
fn evict_farthest() {
    let evicts = !is_safe(front);
    write_back();
    let farthest = queue[QUADS - 1u];
    if evicts & (ties(queue[QUADS - 2u].w, farthest.x) | ties(farthest.x, farthest.y)) {
        break_ties(0u, QUEUE_PLACES);
    }
    horizon = Hit(select(horizon.key, farthest.x, evicts), select(horizon.id, hit_of(farthest.x).id, evicts));
    second = select(second, front, evicts);
    front = select(front, blanks(farthest), evicts);
    for (var quad = QUADS - 1u; quad > 0u; quad--) {
        // The lavapipe of Mesa 22 miscompiles a select here.
        if evicts {
            queue[quad] = queue[quad - 1u];
        }
    }
}

// Blends the front, and then shrinks the queue for as long as its next quad is safe at every pixel.
fn blend_safe_quads() {
    loop {
        blend_front();
        if any_thread((head == QUADS - 1u) | !is_safe(second)) {
            return;
        }
        shrink();
    }
}

// Once the bound has passed the horizon, the queue holds all that this pass will blend.
fn wants_more() -> bool {
    return is_open(0u) && bound <= horizon.key;
}

fn end_pass() -> bool {
    bound = LAST_KEY;
    if any_thread(head < QUADS - 1u) {
        shrink();
        blend_safe_quads();
    }
    if horizon.key == LAST_KEY {
        close(0u);
    }
    horizon.key = select(LAST_KEY, horizon.key, is_open(0u));
    return is_open(0u);
}
