// The global order: hits are blended as they are listed.

// uses order/feed_as_listed

const READ_AHEAD = true;

fn begin_pass() {}

fn visit(first: u32) {
    for (var i = 0u; i < STEP; i++) {
        blend_splat(batch_splat(first + i));
    }
}

fn blend_splat(splat: Splat) {
    let color = color_of(splat);
    for (var p = 0u; p < STACK; p++) {
        // Naming one x lets the compiler share the terms that depend on it alone.
        let strength = log2_alpha(splat, vec2f(pixels[0].center.x, pixels[p].center.y));
        blend(p, is_hit(p, strength), strength, color);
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
