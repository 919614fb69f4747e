// A batch for the orders that sort per pixel, in which each thread works out all the pixels that one splat hits. Then a
// thread visits only its own hits, so a tiny splat costs the other pixels nothing. batch_by_test.wgsl has the interface.
//
// The primitive provides:
//
//   hit_mask(splat, rays) -> u32   a bit for each thread whose pixel it hits

// Each is a splat's id plus that of its depth, which is the same or the next. So no load has to wait for another.
var<workgroup> id_sums: array<u32, BATCH>;
var<private> own_hits: u32;

fn share_batch(id: u32, is_listed: bool) {
    id_sums[thread] = id + depth_id_of(id);
    let mask = select(0u, hit_mask(load_splat(id), rays), is_listed);
    own_hits = transpose_masks(mask);
    own_splats = own_hits;
    // A splat that hits any pixel has been evaluated at all of them.
    if COUNTS_TESTS {
        own_splats = vote(mask != 0u);
    }
    workgroupBarrier();
}

fn take_own_splat() -> Candidate {
    let is_left = own_splats != 0u;
    let i = firstTrailingBit(own_splats) % BATCH;
    own_splats &= own_splats - 1u;
    let id = id_sums[i] / 2u;
    let depth_id = id_sums[i] - id;
    record_test(0u, id, is_left & is_active(0u));
    let hits = is_left & (!COUNTS_TESTS || ((own_hits >> i) & 1u) != 0u);
    return Candidate(id, depth_at(load_splat(depth_id), load_depth_record(depth_id), pixels[0].sample_point), hits);
}
