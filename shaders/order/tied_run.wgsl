// Blends many hits at one depth straight from the list, for the exact order.
//
// No bound can pass such hits, so the queue would take them a queueful to a pass. But equal depths keep the global
// order, and that is usually the order of the list. One walk finds how far this holds, and a second blends that far.

// uses order/k_buffer
// uses order/list_reader

const AFTER_ALL = vec3u(MAX_KEY);

fn tie_break_key_of_limit(limit: Hit) -> vec3u {
    return select(select(tie_break_key(limit.id), AFTER_ALL, limit.key == MAX_KEY), vec3u(), limit.key == 0u);
}

// The hits before `near_limit` have been blended, and so have those before `far_limit` with keys below `reached`. This
// goes on, no farther than the hits that tie with `run_key`, and returns the nearest hit that is left.
fn blend_tied_run(near_limit: Hit, far_limit: Hit, reached: u32, run_key: u32) -> Hit {
    let near = tie_break_key_of_limit(near_limit);
    let far = tie_break_key_of_limit(far_limit);
    let has_limits = (near_limit.key != 0u) | (far_limit.key != MAX_KEY);
    var farthest = vec3u();
    var nearest_left = AFTER_ALL;
    var nearest_id = 0u;
    for (var walk = 0u; walk < 2u; walk++) {
        let takes_all = (walk == 1u) & !has_limits & (nearest_left.x == MAX_KEY);
        rewind_list();
        while workgroup_any(has_unread() & is_active(0u)) {
            let entry = read_entry();
            share_batch(entry.id, entry.is_listed);
            while takes_all & (own_splats != 0u) & is_active(0u) {
                let candidate = take_own_splat();
                blend_splat(candidate.is_hit & (key_of(candidate.depth) >= reached), candidate.id);
            }
            while (own_splats != 0u) & is_active(0u) {
                let candidate = take_own_splat();
                let hit = tie_break_key_at(candidate.id, candidate.depth);
                let key = key_of(candidate.depth);
                var is_blended = key < reached;
                if has_limits {
                    is_blended = is_less(hit, near) | (is_blended & is_less(hit, far));
                }
                let is_due = candidate.is_hit & !is_blended & is_less(hit, nearest_left);
                if walk == 1u {
                    blend_splat(is_due, candidate.id);
                } else {
                    let is_left = is_due & ((key > run_key) | is_less(hit, farthest));
                    nearest_left = select(nearest_left, hit, is_left);
                    nearest_id = select(nearest_id, candidate.id, is_left);
                    farthest = select(farthest, hit, is_due & !is_left);
                }
            }
        }
    }
    return Hit(select(key_of(bitcast<f32>(nearest_left.x)), MAX_KEY, nearest_left.x == MAX_KEY), nearest_id);
}
