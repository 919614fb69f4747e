// The exact order, for any number of hits, in bounded memory.
//
// Splats arrive with a bound that no hit still to come is nearer than. A waiting hit that is nearer than the bound
// is safe to blend. When the queue is full and none is safe, the farthest is given up and becomes the horizon: this
// pass blends only what precedes it, and the next pass starts from it. A pass with a horizon blends at least a
// queue's worth of hits, so the passes end.

// uses order/feed_nearest_first
// uses order/hit_queue

const NO_HORIZON = GREATEST_DEPTH + 1u;

// This pass takes the hits from `resume` up to `horizon`, which it leaves out.
var<private> resume: Hit;
var<private> horizon: Hit;
var<private> latest_bound: u32;

var<workgroup> resume_depths: array<u32, BATCH>;

fn begin_pass() {
    clear_queue(QUEUE_PLACES);
    resume = horizon;
    horizon = Hit(NO_HORIZON, 0u);
    latest_bound = 0u;

    // Every open pixel has a horizon after the first pass, and none before it.
    if vote(resume.depth != 0u) != 0u {
        resume_depths[thread] = select(GREATEST_DEPTH, resume.depth, wants_more());
        workgroupBarrier();
        var least = GREATEST_DEPTH;
        for (var other = 0u; other < BATCH; other++) {
            least = min(least, resume_depths[other]);
        }
        finished_depth = bitcast<f32>(least);
    }
}

fn visit(i: u32) {
    latest_bound = bitcast<u32>(batch_depths[i].nearest);
    if !is_hit(0u, log2_alpha(batch[i], pixels[0].center)) {
        return;
    }
    let hit = batch_hit(i);
    if precedes(hit, resume) || !precedes(hit, horizon) {
        return;
    }
    if queue[0].x < key_of(max(latest_bound, LEAST_DEPTH)) {
        push_and_blend(admit(hit));
    } else {
        horizon = hit_of(exchange_farthest(admit(hit)));
    }
}

fn wants_more() -> bool {
    return is_open(0u) && latest_bound <= horizon.depth;
}

fn end_pass() -> bool {
    drain_queue(QUEUE_PLACES);
    if horizon.depth == NO_HORIZON {
        pixels[0].log2_threshold = NO_HITS;
    }
    return is_open(0u);
}
