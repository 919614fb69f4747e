// The global order: hits are blended as they are listed.

// uses order/list_reader

const HAS_QUEUE = false;
// Splats are blended in fours, whose work overlaps.
const STEP = 4u;

var<workgroup> batch: array<BatchSplat, BATCH>;
// Only given NEEDS_IDS.
var<workgroup> batch_ids: array<u32, BATCH>;
// This thread's part of the next batch, which is requested while the workgroup blends this one.
var<private> next_entry: Entry;
var<private> next_splat: Splat;
var<private> has_next_batch: bool;

fn read_ahead() {
    has_next_batch = has_unread();
    next_entry = read_entry();
    next_splat = load_splat(next_entry.id);
}

fn begin_block() {}

fn begin_pass() {
    rewind_list();
    read_ahead();
}

fn needs_batch() -> bool {
    var any_active = false;
    for (var p = 0u; p < STACK; p++) {
        any_active |= is_active(p);
    }
    return has_next_batch & any_active;
}

// Returns the batch's length.
fn fill_batch() -> u32 {
    let keep = next_entry.is_listed & (HAS_TIGHT_COVERAGE || may_hit(next_splat, rays));
    let kept = vote(keep);
    if keep {
        batch[rank_in(kept)] = to_batch_splat(next_splat, rays);
        if NEEDS_IDS {
            batch_ids[rank_in(kept)] = next_entry.id;
        }
    }
    if thread >= countOneBits(kept) {
        batch[thread] = empty_batch_splat();
    }
    return countOneBits(kept);
}

fn blend_splat(i: u32, is_in_batch: bool) {
    let batched = batch[i];
    var id = 0u;
    if NEEDS_IDS {
        id = batch_ids[i];
    }
    for (var p = 0u; p < STACK; p++) {
        record_test(p, id, is_active(p) & is_in_batch);
        let shaded = shade_batch_splat(batched, vec2f(pixel_offset(p)), pixels[p].sample_point);
        blend(p, is_hit(shaded), id, shaded);
    }
}

fn take_batch() {
    let len = fill_batch();
    read_ahead();
    workgroupBarrier();
    for (var first = 0u; first < len; first += STEP) {
        for (var i = 0u; i < STEP; i++) {
            blend_splat(first + i, first + i < len);
        }
    }
}

fn end_pass() -> bool {
    return false;
}
