// The global order: hits are blended as they are listed.

// uses order/feed_as_listed

fn begin_pass() {}

fn visit(i: u32) {
    let splat = batch[i];
    let color = color_of(splat);
    for (var p = 0u; p < STACK; p++) {
        // Naming one x lets the compiler share the terms that depend on it alone.
        let strength = log2_alpha(splat, vec2f(pixels[0].center.x, pixels[p].center.y));
        if is_hit(p, strength) {
            blend(p, strength, color);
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
