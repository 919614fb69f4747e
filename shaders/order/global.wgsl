// The global order: hits are blended as they are listed.

// uses order/feed_as_listed

const HAS_EXTRA_COST = false;

var<workgroup> batch: array<Staged, BATCH>;
// Only given NEEDS_IDS.
var<workgroup> batch_ids: array<u32, BATCH>;

fn begin_pass() {}

fn put_in_batch(i: u32, entry: Entry) {
    batch[i] = stage(entry.splat, area);
    if NEEDS_IDS {
        batch_ids[i] = entry.id;
    }
}

fn pad_batch(i: u32) {
    batch[i] = stage_nothing();
}

fn visit(first: u32) {
    for (var i = 0u; i < STEP; i++) {
        let staged = batch[first + i];
        var id = 0u;
        if NEEDS_IDS {
            id = batch_ids[first + i];
        }
        for (var p = 0u; p < STACK; p++) {
            let shaded = shade_staged(staged, vec2f(pixel_offset(p)), pixels[p].sight);
            blend(p, is_hit(p, first + i, id, shaded.a), id, shaded);
        }
    }
}

fn wants_more() -> bool {
    var open = false;
    for (var p = 0u; p < STACK; p++) {
        open |= is_open(p);
    }
    return open;
}

fn end_pass() -> bool {
    return false;
}
