// The exact order, for any number of hits, in bounded memory.
//
// Splats arrive with a bound that no later hit is nearer than, so a waiting hit that is nearer is safe to blend.
// Four hits at a time are merged into the queue, and its nearest four go out. While those are not safe at every pixel
// the queue grows instead, and it shrinks again when it can, so the cost of a hit follows the queue's current length.
//
// A pixel whose queue is full evicts its farthest four, and the nearest of them becomes its far limit. This pass
// blends only what precedes that limit, and the next pass starts from it. A pass with a far limit blends most of a
// full queue, so the number of passes is finite.

// uses order/feed_nearest_first
// uses order/k_buffer
// uses order/tied_run

// Fewer than the queue order has, since the pool takes workgroup memory too.
const FAST_SLOTS = 12u;
const DEEP_QUEUE_QUADS = 6u;

// The waiting hits are in the quads of `queue` after quad `head`, which is the same in every thread. The quads before
// it only carry free slots. WGSL cannot prove `head` uniform, so a branch on it before a vote must be a vote too.
var<private> head: u32;
// The quads before this one have not been written in this pass.
var<private> min_head: u32;
// Quad `head` and the next, in registers. The front holds the keys that are going out, and between steps their slots.
var<private> front: vec4u;
var<private> second: vec4u;
// This pass takes the hits from `near_limit` up to, but not including, `far_limit`.
var<private> near_limit: Hit;
var<private> far_limit: Hit;
// Whether any pixel of the workgroup has had a far limit.
var<private> has_evicted: bool;
// No hit that is still to come has a key below this.
var<private> bound: u32;
// If this pass has stopped at a run of tied hits, a key of that run. Otherwise 0.
var<private> run_key: u32;
// The pass after such a stop goes to its end, in case the run was out of order.
var<private> may_stop: bool;

fn begin_block() {
    far_limit = Hit();
    has_evicted = false;
    finished_depth = 0.0;
    may_stop = true;
    use_small_pool();
}

fn begin_pass() {
    rewind();
    head = QUADS - 1u;
    min_head = head;
    front = initial_keys(head);
    second = vec4u(MAX_KEY);
    bound = 0u;
    near_limit = far_limit;
    far_limit = Hit(MAX_KEY, 0u);
    if any_thread(has_evicted) {
        // The minimum of the threads' keys, a bit at a time.
        var min_key = 0u;
        for (var bit = 1u << 31u; bit > SLOT_MASK; bit >>= 1u) {
            min_key |= select(bit, 0u, any_thread(near_limit.key < (min_key | bit)));
        }
        finished_depth = depth_of(min_key);
    }
}

// Whether the queue has outgrown the fast slots, whose memory is then better spent on a larger pool.
fn is_queue_deep() -> bool {
    return head + DEEP_QUEUE_QUADS < QUADS;
}

fn empty_keys(keys: vec4u) -> vec4u {
    return vec4u(empty_key(keys.x), empty_key(keys.y), empty_key(keys.z), empty_key(keys.w));
}

// The slots that a quad starts with. The last quads, which are used most, have the fast ones.
fn initial_keys(quad: u32) -> vec4u {
    return empty_keys(4u * (QUADS - 1u - quad) + vec4u(0u, 1u, 2u, 3u));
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
    return (keys.w < bound) | !is_active(0u);
}

fn blend_front() {
    let differences = front ^ vec4u(front.yzw, second.x);
    if (min(min(differences.x, differences.y), min(differences.z, differences.w)) <= SLOT_MASK) & is_active(0u) {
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
    if head < min_head {
        min_head = head;
        front = initial_keys(head);
    } else {
        front = queue[head];
    }
}

fn shrink() {
    queue[head] = front;
    front = second;
    head++;
    second = select(queue[min(head + 1u, QUADS - 1u)], vec4u(MAX_KEY), head == QUADS - 1u);
}

// Empties the keys that belong to another pass.
fn within_pass(keys: vec4u) -> vec4u {
    var kept = keys;
    let outside = ((keys | vec4u(SLOT_MASK)) < vec4u(near_limit.key)) | ((keys & vec4u(~SLOT_MASK)) > vec4u(far_limit.key));
    let on_edge = min(keys ^ vec4u(near_limit.key), keys ^ vec4u(far_limit.key)) <= vec4u(SLOT_MASK);
    if any(on_edge & (keys >= vec4u(MIN_HIT_KEY))) {
        for (var i = 0u; i < 4u; i++) {
            let hit = hit_of(kept.x);
            let inside = hit.key >= MIN_HIT_KEY && !precedes(hit, near_limit) && precedes(hit, far_limit);
            kept = vec4u(kept.yzw, select(empty_key(hit.key), hit.key, inside));
        }
    }
    return select(kept, empty_keys(keys), outside);
}

fn take_four() {
    for (var i = 0u; i < 4u; i++) {
        let candidate = take_own_splat();
        set_slot(front[i], candidate.id);
        front[i] = select(empty_key(front[i]), key_of(candidate.depth) | (front[i] & SLOT_MASK), candidate.is_hit);
    }
    if has_evicted {
        front = within_pass(front);
    }
    front = sort_four(front);
    if head < QUADS - 1u {
        for (var quad = QUADS - 1u; quad > head + 1u; quad--) {
            queue[quad] = merge_with_front(queue[quad]);
        }
        second = merge_with_front(second);
    }

    bound = max(bound, later_bounds[countTrailingZeros(own_splats)]);
    if any_thread(!is_safe(front)) {
        if any_thread(head > 0u) {
            grow();
            return;
        }
        has_evicted = true;
        if any_thread(may_stop & ties(queue[QUADS / 2u].x, queue[QUADS - 1u].x) & is_active(0u)) {
            stop_at_tied_run();
        } else {
            evict_farthest();
        }
    }
    blend_safe_quads();
}

// Frees a quad of a full queue. Where the front is not safe it stays, and empty keys replace it.
//
// With an early return in place of the selects, NVIDIA's 580 driver makes the whole shader a tenth slower.
fn evict_farthest() {
    let evicts = !is_safe(front);
    write_back();
    let farthest = queue[QUADS - 1u];
    if evicts & (ties(queue[QUADS - 2u].w, farthest.x) | ties(farthest.x, farthest.y)) {
        break_ties(0u, QUEUE_CAPACITY);
    }
    far_limit = Hit(select(far_limit.key, farthest.x, evicts), select(far_limit.id, hit_of(farthest.x).id, evicts));
    second = select(second, front, evicts);
    front = select(front, empty_keys(farthest), evicts);
    for (var quad = QUADS - 1u; quad > 0u; quad--) {
        // The lavapipe of Mesa 22 miscompiles a select here.
        if evicts {
            queue[quad] = queue[quad - 1u];
        }
    }
}

// Drops the hits that are not safe, and the rest of the batch.
fn stop_at_tied_run() {
    run_key = queue[QUADS - 1u].x | SLOT_MASK;
    own_splats = 0u;
    write_back();
    for (var quad = 0u; quad < QUADS; quad++) {
        queue[quad] = select(queue[quad], empty_keys(queue[quad]), queue[quad] >= vec4u(bound));
    }
    front = queue[0];
    second = queue[1];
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

// Once the bound has passed the far limit, the queue holds all that this pass will blend.
fn needs_batch() -> bool {
    return has_batch() & is_active(0u) & (bound <= far_limit.key) & (run_key == 0u);
}

fn take_batch() {
    next_batch();
    while any_thread((own_splats != 0u) & is_active(0u)) {
        take_four();
    }
}

fn end_pass() -> bool {
    may_stop = run_key == 0u;
    if uniform_bool(!may_stop) {
        far_limit = blend_tied_run(near_limit, far_limit, bound, run_key);
        run_key = 0u;
    }
    bound = MAX_KEY;
    if any_thread(head < QUADS - 1u) {
        shrink();
        blend_safe_quads();
    }
    if far_limit.key == MAX_KEY {
        terminate(0u);
    }
    far_limit.key = select(MAX_KEY, far_limit.key, is_active(0u));
    return is_active(0u);
}
