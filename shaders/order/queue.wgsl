// The queue order: hits arrive in global order, and whenever frame.queue_size are waiting the nearest is blended.

// uses order/feed_as_listed
// uses order/hit_queue

fn begin_pass() {
    clear_queue(frame.queue_size - 1u);
}

fn visit(i: u32) {
    if is_hit(0u, log2_alpha(batch[i], pixels[0].center)) {
        push_and_blend(admit(batch_hit(i)));
    }
}

fn wants_more() -> bool {
    return is_open(0u);
}

fn end_pass() -> bool {
    drain_queue(frame.queue_size - 1u);
    return false;
}
