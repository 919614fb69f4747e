// Blends many hits at one depth straight from the list, for the exact order.
//
// No bound can pass such hits, so the queue would take them a queueful to a pass. But equal depths keep the global
// order, and that is usually the order of the list. One walk finds how far this holds, and a second blends that far.

// uses order/k_buffer
// uses order/list_reader

const AFTER_ALL = vec3u(MAX_KEY);
// Hits are taken this many at a time, so that their loads overlap. The heavier primitives would compile too slowly.
const RUN_STEP = select(1u, 2u, HAS_TIGHT_COVERAGE);

// A pass has blended the hits before `near`, and those before `far` whose keys are below `reached`.
struct Progress {
    near: vec3u,
    far: vec3u,
    reached: u32,
}

// The order of the farthest hit that can be blended as listed, and of the nearest that cannot, with its id.
var<private> run_farthest: vec3u;
var<private> run_limit: vec3u;
var<private> run_limit_id: u32;

fn tie_break_key_of_limit(limit: Hit) -> vec3u {
    return select(select(tie_break_key(limit.id), AFTER_ALL, limit.key == MAX_KEY), vec3u(), limit.key == 0u);
}

fn next_listed_batch() {
    let entry = read_entry();
    share_batch(entry.id, entry.is_listed);
}

fn has_own_splats() -> bool {
    return (own_splats != 0u) & is_active(0u);
}

fn is_due(candidate: Candidate, progress: Progress) -> bool {
    let order = tie_break_key_at(candidate.id, candidate.depth);
    let is_reached = key_of(candidate.depth) < progress.reached;
    let is_blended = is_less(order, progress.near) | (is_reached & is_less(order, progress.far));
    return candidate.is_hit & !is_blended & is_less(order, run_limit);
}

fn find_run_limit(progress: Progress, run_key: u32) {
    run_farthest = vec3u();
    run_limit = AFTER_ALL;
    rewind_list();
    while workgroup_any(has_unread() & is_active(0u)) {
        next_listed_batch();
        while has_own_splats() {
            for (var i = 0u; i < RUN_STEP; i++) {
                let candidate = take_own_splat();
                let order = tie_break_key_at(candidate.id, candidate.depth);
                let due = is_due(candidate, progress);
                let is_left = due & ((key_of(candidate.depth) > run_key) | is_less(order, run_farthest));
                run_limit = select(run_limit, order, is_left);
                run_limit_id = select(run_limit_id, candidate.id, is_left);
                run_farthest = select(run_farthest, order, due & !is_left);
            }
        }
    }
}

fn blend_up_to_run_limit(progress: Progress) {
    let has_no_limits = (progress.near.x == 0u) & (progress.far.x == MAX_KEY) & (run_limit.x == MAX_KEY);
    rewind_list();
    while workgroup_any(has_unread() & is_active(0u)) {
        next_listed_batch();
        while has_no_limits & has_own_splats() {
            for (var i = 0u; i < RUN_STEP; i++) {
                let candidate = take_own_splat();
                blend_splat(candidate.is_hit & (key_of(candidate.depth) >= progress.reached), candidate.id);
            }
        }
        while has_own_splats() {
            let candidate = take_own_splat();
            blend_splat(is_due(candidate, progress), candidate.id);
        }
    }
}

// Goes on from where a pass has stopped, no farther than the hits that tie with `run_key`. Returns the nearest that is left.
fn blend_tied_run(near_limit: Hit, far_limit: Hit, reached: u32, run_key: u32) -> Hit {
    let progress = Progress(tie_break_key_of_limit(near_limit), tie_break_key_of_limit(far_limit), reached);
    find_run_limit(progress, run_key);
    blend_up_to_run_limit(progress);
    return Hit(select(key_of(bitcast<f32>(run_limit.x)), MAX_KEY, run_limit.x == MAX_KEY), run_limit_id);
}
