// The global order: hits are blended as they are listed.

// uses order/feed_as_listed

const HAS_EXTRA_COST = false;

var<workgroup> batch: array<BatchSplat, BATCH>;
// Only given NEEDS_IDS.
var<workgroup> batch_ids: array<u32, BATCH>;

fn begin_pass() {}

fn put_in_batch(i: u32, entry: Entry) {
    batch[i] = to_batch_splat(entry.splat, rays);
    if NEEDS_IDS {
        batch_ids[i] = entry.id;
    }
}

fn pad_batch(i: u32) {
    batch[i] = empty_batch_splat();
}

fn visit(first: u32) {
    for (var i = 0u; i < STEP; i++) {
        let batched = batch[first + i];
        var id = 0u;
        if NEEDS_IDS {
            id = batch_ids[first + i];
        }
        for (var p = 0u; p < STACK; p++) {
            let shaded = shade_batch_splat(batched, vec2f(pixel_offset(p)), pixels[p].sample_point);
            blend(p, is_hit(p, first + i, id, shaded.a), id, shaded);
        }
    }
}

fn needs_more() -> bool {
    var any_active = false;
    for (var p = 0u; p < STACK; p++) {
        any_active |= is_active(p);
    }
    return any_active;
}

fn end_pass() -> bool {
    return false;
}
