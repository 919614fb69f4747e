// A batch for the orders that sort per pixel, in which each thread tests the splats at its own pixel.
//
// Like batch_by_mask.wgsl, it provides:
//
//   share_batch(id, is_listed)     makes a batch of a splat from each thread, and sets `own_splats`
//   take_own_splat() -> Candidate  it is no hit once `own_splats` is empty

var<workgroup> batch_ids: array<u32, BATCH>;

fn share_batch(id: u32, is_listed: bool) {
    batch_ids[thread] = id;
    own_splats = vote(is_listed & may_hit(load_splat(id), rays));
    workgroupBarrier();
}

fn take_own_splat() -> Candidate {
    let is_left = own_splats != 0u;
    let id = batch_ids[firstTrailingBit(own_splats) % BATCH];
    own_splats &= own_splats - 1u;
    record_test(0u, id, is_left & is_active(0u));
    let splat = load_splat(id);
    let sample_point = pixels[0].sample_point;
    return Candidate(id, depth_at(splat, load_depth(id), sample_point), is_left & is_hit(shade(splat, sample_point)));
}
